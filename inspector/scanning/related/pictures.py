"""Decides which pairs of a dataset's images match. The more their names have in common, the less likeness it takes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from inspector.basics.values import Array
from inspector.scanning.duplicates import connected
from inspector.scanning.facts import PixelFacts
from inspector.scanning.related import matching
from inspector.scanning.related.neighbors import nearest_pairs

_CHUNK = 250
_NEAREST = 3
_RIVALS, _CLOSE_RIVALS = 40, 4
_TYPICAL = (0.32, 0.48)
# The likeness that a pair needs rises from the first number to the second as its images get more typical.
_UNNAMED, _NUMBERED, _NAMED = (0.62, 0.87), (0.55, 0.85), (0.42, 0.72)
EXACT = 0.95
_LEAST_START, _MOST_GAIN = 0.42, 0.2
"""A pose is only fitted if it starts with such a correlation, and this close to the likeness that is needed."""
_LEAST_CROPPED_START = 0.3
_LEAST_CROPS, _IMAGES_PER_CROP = 500, 10
"""These bound how many pairs are tried as crops, since most of them are none."""
_LEAST_DEGREES = 8
_VERSIONS_TRIED, _LOOK_ALIKES_TRIED = 3, 2
_MOST_SEARCHED = 1000
"""A wide search takes ten times as long. Beyond so many pairs, the names have to stand on their own."""

Pair = tuple[int, int]


class Match(NamedTuple):
    likeness: float = 0
    is_turned: bool = False
    """One image is mirrored or rotated."""
    is_clear: bool = False
    """The content would do without the names."""


@dataclass(frozen=True, eq=False)
class Pictures:
    """Images go by their positions. The `usable` ones are decoded, and not blank."""

    images: Sequence[PixelFacts]
    usable: Array

    def signatures(self, positions: Iterable[int]) -> Array:
        return np.array([self.images[at].signature for at in positions]).astype(np.float32)

    def match_unnamed(self, positions: set[int]) -> dict[Pair, Match]:
        if len(own := np.array(sorted(positions))) < 2:
            return {}
        turned = own[nearest_pairs(np.sqrt(np.abs(self._spectra[own])), _NEAREST)]
        found = self._match(turned.tolist(), _UNNAMED, may_shift=False)
        return self._match_cropped(own, found) | found

    def _match_cropped(self, own: Array, known: dict[Pair, Match]) -> dict[Pair, Match]:
        """Rings need the center to stay. This tries the pairs of the most similar layout, plain and mirrored."""
        layouts = np.vstack([matching.layouts(self.signatures(chunk)) for chunk in _chunks(own)])
        pairs = [(one, other) for one, other in own[nearest_pairs(layouts, 1)].tolist() if (one, other) not in known]
        found: dict[Pair, Match] = {}
        for chunk in _chunks(np.array(pairs[: max(_LEAST_CROPS, len(own) // _IMAGES_PER_CROP)])):
            first, second = (matching.relief(self.signatures(side)) for side in chunk.T)
            (poses, scores), (mirrored, others) = (matching.best_shifts(first, second[..., ::way]) for way in (1, -1))
            mirrored[:, 1] *= -1
            poses = np.where((others > scores)[:, None, None], mirrored, poses)
            is_hopeful = np.maximum(scores, others) > _LEAST_CROPPED_START
            found |= self._confirmed(chunk[is_hopeful], poses[is_hopeful], _UNNAMED)
        return found

    def match_numbered(self, pairs: Sequence[Pair]) -> dict[Pair, Match]:
        return self._match(pairs, _NUMBERED)

    def match_versions(self, groups: list[list[int]]) -> dict[Pair, Match]:
        """Tries each version against the first few of its group, and searches wider for those that stay alone."""
        pairs = [(one, other) for own in groups for at, other in enumerate(own) for one in own[:at][:_VERSIONS_TRIED]]
        found = self._match(pairs, _NAMED)
        part = self._parts(found)
        for chunk in _chunks(np.array([pair for pair in pairs if part[pair[0]] != part[pair[1]]][:_MOST_SEARCHED])):
            sizes = np.array([header.size for at in chunk[:, 0] if (header := self.images[at].header)])
            poses = matching.searched(
                self.signatures(chunk[:, 0]), self.signatures(chunk[:, 1]), sizes[:, 1] / sizes[:, 0]
            )
            found |= self._confirmed(chunk, poses, _NAMED)
        return found

    def without_look_alikes(self, pairs: Sequence[Pair]) -> list[Pair]:
        """Returns the near-duplicates that are more than two of a kind, as two handwritten sevens are.

        A fixed camera gives dozens of pairs for each image. A few are fitted, and vouch for all that they join.
        """
        is_typical = (self._typicality > _TYPICAL[0]).tolist()
        tries, tried = [0] * len(self.images), []
        for one, other in pairs:
            if is_typical[one] and is_typical[other] and min(tries[one], tries[other]) < _LOOK_ALIKES_TRIED:
                tried.append((one, other))
                tries[one] += 1
                tries[other] += 1
        part = self._parts(self._match(tried, _NUMBERED))
        return [(one, other) for one, other in pairs if part[one] == part[other] or not (tries[one] and tries[other])]

    def patterns(self, positions: set[int]) -> set[int]:
        """Returns the images that repeat themselves. They match any other piece of the same cloth."""
        chunks = _chunks(np.array(sorted(positions)))
        return {at for own in chunks for at in own[matching.is_pattern(self.signatures(own))].tolist()}

    def _parts(self, pairs: Iterable[Pair]) -> dict[int, int]:
        return {at: own[0] for own in connected(len(self.images), pairs) for at in own}

    def _match(self, pairs: Sequence[Pair], needed: tuple[float, float], may_shift: bool = True) -> dict[Pair, Match]:
        found: dict[Pair, Match] = {}
        for chunk in _chunks(np.array(pairs)):
            poses, scores = matching.best_rotations(*self._spectra[chunk.T])
            if may_shift:
                shifts, others = matching.best_shifts(*(matching.relief(self.signatures(own)) for own in chunk.T))
                poses, scores = np.where((others > scores)[:, None, None], shifts, poses), np.maximum(scores, others)
            is_hopeful = scores > np.maximum(_LEAST_START, self._needed(chunk, needed) - _MOST_GAIN)
            found |= self._confirmed(chunk[is_hopeful], poses[is_hopeful], needed)
        return found

    def _confirmed(self, pairs: Array, starts: Array, needed: tuple[float, float]) -> dict[Pair, Match]:
        if not len(pairs):
            return {}
        poses, likeness = matching.fitted(self.signatures(pairs[:, 0]), self.signatures(pairs[:, 1]), starts)
        is_turned, is_clear = matching.is_turned(poses, _LEAST_DEGREES), likeness > self._needed(pairs, _UNNAMED)
        rows = zip(np.sort(pairs).tolist(), likeness.tolist(), is_turned.tolist(), is_clear.tolist(), strict=True)
        passes = likeness > self._needed(pairs, needed)
        return {(one, other): Match(*own) for ((one, other), *own), ok in zip(rows, passes, strict=True) if ok}

    def _needed(self, pairs: Array, needed: tuple[float, float]) -> Array:
        return np.interp(self._typicality[pairs].max(axis=1), _TYPICAL, needed)

    @cached_property
    def _spectra(self) -> Array:
        parts = [matching.ring_spectra(matching.relief(self.signatures(own))) for own in _chunks(self.usable)]
        spectra = np.zeros((len(self.images), *parts[0].shape[1:]), np.complex64)
        for own, part in zip(_chunks(self.usable), parts, strict=True):
            spectra[own] = part
        return spectra

    @cached_property
    def _typicality(self) -> Array:
        """Returns how well each image matches others drawn at random. All chest X-rays match a little."""
        typicality = np.zeros(len(self.images))
        rivals = np.random.default_rng(0).permutation(self.usable)[:_RIVALS]
        for own in _chunks(self.usable):
            scores = matching.rotation_scores(self._spectra[own], self._spectra[rivals])
            typicality[own] = np.sort(np.where(scores > EXACT, 0, scores))[:, -_CLOSE_RIVALS:][:, 0]
        return typicality


def _chunks(rows: Array) -> Iterator[Array]:
    return (rows[start : start + _CHUNK] for start in range(0, len(rows), _CHUNK))
