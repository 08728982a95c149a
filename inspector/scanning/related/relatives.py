"""Joins the evidence of names and of content. Both propose pairs, and only content confirms one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Literal, NamedTuple, cast

import numpy as np

from inspector.dataset import Dataset
from inspector.scanning.duplicates import Duplicates, connected
from inspector.scanning.facts import ImageFacts, PixelFacts, blank_images
from inspector.scanning.related.names import Names, Series, is_from_roboflow
from inspector.scanning.related.order import runs_of
from inspector.scanning.related.pictures import EXACT, Match, Pair, Pictures


class Link(NamedTuple):
    """A link joins two samples whose content matches."""

    first: int
    second: int
    relation: Literal["augmented", "frame", "near"]
    """`near` is a neighboring frame or a retouched copy, where nothing tells which."""
    is_sure: bool
    """The content leaves no doubt of the copy, or the two are nearly equal as they are."""


@dataclass(frozen=True)
class Relatives:
    """Samples go by their positions. A link may name only one of several exact copies."""

    links: tuple[Link, ...] = ()
    versions: tuple[tuple[int, ...], ...] = ()
    """By their names, each group is one image with its augmented copies."""
    sources: tuple[tuple[int, ...], ...] = ()
    """Each group seems to be one recording, patient or tiled image. That is a guess."""

    @property
    def guesses(self) -> list[tuple[int, ...]]:
        """Returns the groups that may belong together. They can overlap."""
        return [*self.sources, *self.versions, *(link[:2] for link in self.links if not link.is_sure)]


def find_relatives(dataset: Dataset, images: Sequence[ImageFacts], duplicates: Duplicates) -> Relatives:
    blank = blank_images(images)
    usable = {at for at, own in enumerate(images) if isinstance(own, PixelFacts) and not own.error and at not in blank}
    if len(usable) < 2:
        return Relatives()
    names, pictures = Names(dataset), Pictures(cast(Sequence[PixelFacts], images), np.array(sorted(usable)))
    copy_of = {at: group[0] for group in duplicates.same for at in group[1:]}

    def differ(pair: Pair) -> bool:
        return len({copy_of.get(at, at) for at in pair}) > 1

    versions, series = names.versions(), list(_usable_series(names, usable))
    steps = [(min(pair), max(pair)) for own in series for pair in pairwise(step[0] for step in own.steps)]
    near = set(pictures.without_look_alikes(duplicates.near))
    named = pictures.match_versions([[at for at in group if at in usable] for group in versions])
    versions = _believable(versions, named, names)
    version_of = _numbered(versions)
    named = {pair: match for pair, match in named.items() if match.is_clear or pair[0] in version_of}
    matches = dict.fromkeys(near, Match()) | pictures.match_unnamed(usable - copy_of.keys())
    matches |= pictures.match_numbered([pair for pair in steps if pair not in matches])
    patterns = pictures.patterns(set(chain.from_iterable(matches)))
    matches = {pair: match for pair, match in matches.items() if not patterns.issuperset(pair)} | named
    # An exact turn is a copy, even of the image with the next number.
    chained = [pair for pair in steps if pair in matches and differ(pair) and not _is_exact_turn(matches[pair])]
    sources = _sources(dataset, [*names.wholes(), *runs_of(series, pictures.signatures)], chained)
    source_of = _numbered(sources)

    def link(pair: Pair, match: Match) -> Link:
        is_one_source = source_of.get(pair[0], -1) == source_of.get(pair[1])
        if version_of.get(pair[0], -1) == version_of.get(pair[1]):
            return Link(*pair, "augmented", match.is_clear)
        if _is_exact_turn(match) or (match.is_turned and not is_one_source):
            return Link(*pair, "augmented", _is_exact_turn(match))
        return Link(*pair, "frame" if is_one_source else "near", pair in near)

    links = sorted(link(pair, match) for pair, match in matches.items() if differ(pair))
    return Relatives(tuple(links), tuple(map(tuple, versions)), tuple(sources))


def _is_exact_turn(match: Match) -> bool:
    return match.is_turned and match.likeness > EXACT


def _numbered(groups: Sequence[Sequence[int]]) -> dict[int, int]:
    return {at: number for number, group in enumerate(groups) for at in group}


def _usable_series(names: Names, usable: set[int]) -> Iterator[Series]:
    for one in names.series():
        steps = [own for step in one.steps if (own := [at for at in step if at in usable])]
        if len(steps) > 1:
            yield one._replace(steps=steps)


def _believable(versions: list[list[int]], matches: dict[Pair, Match], names: Names) -> list[list[int]]:
    """Returns the groups whose marks mean augmentation. `dark_01` and `bright_01` may as well be two scenes."""
    matched = set(chain.from_iterable(matches))
    backed = [len(group) for group in versions if 3 * len(matched.intersection(group)) > len(group)]
    # Those that content backs vouch for others of about their size, which may have been changed beyond recognition.
    largest = 2 * max(backed) if backed and 10 * len(backed) >= len(versions) else 0

    def is_believable(group: list[int]) -> bool:
        stems = [names.stems[at] for at in group]
        is_plain = any(map(is_from_roboflow, stems)) or (names.has_original(group) and "aug" in "/".join(stems))
        return is_plain or len(group) <= largest or 3 * len(matched.intersection(group)) > len(group)

    return list(filter(is_believable, versions))


def _sources(dataset: Dataset, groups: list[list[int]], pairs: list[Pair]) -> list[tuple[int, ...]]:
    """Joins the groups and the pairs. A whole class is no source: every split needs some of it."""
    sizes = Counter[str | None](sample.label for sample in dataset.samples if sample.label is not None)
    within = [(own[0], at) for own in groups if len(own) != sizes[dataset.samples[own[0]].label] for at in own[1:]]
    return [tuple(sorted(group)) for group in connected(len(dataset), [*within, *pairs]) if len(group) > 1]
