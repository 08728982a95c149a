"""Tells whether the order of numbered images follows their content, as with frames, slices and tiles.

Such images need not match. It is enough that each is more like the next than like those a few steps away, or that its
edge goes on in the next. If the numbers mean nothing, that holds for half of the comparisons.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import numpy as np

from inspector.basics.values import Array
from inspector.scanning.related.names import Series

_RIVALS = (3, 4, 6)
_LEAST_MEAN, _LEAST_BESIDE_PROVEN = 0.78, 0.7
_LEAST_EXCESS = 1.4
"""The mean must exceed a half by this over the root of the count, which is about four standard errors."""
_LEAST_TO_JOIN = 0.6
_SHORT, _LONG = 7, 20
_CHUNK = 2000


def runs_of(series: Sequence[Series], signatures: Callable[[Sequence[int]], Array]) -> Iterator[list[int]]:
    """Yields the samples of each recording or tiled image. A series that may hold several is cut at jumps."""
    ordered = [found for measure in _measured(series, signatures) for found in _ordered(series, measure).items()]
    has_several = len({number for number, _ in ordered}) > 1
    for number, closeness in ordered:
        steps, is_whole = series[number].steps, series[number].has_id and has_several
        for run in np.split(np.arange(len(steps)), np.flatnonzero(~((closeness > _LEAST_TO_JOIN) | is_whole)) + 1):
            if len(run) > 1:
                yield list(chain.from_iterable(steps[step] for step in run))


def _measured(series: Sequence[Series], signatures: Callable[[Sequence[int]], Array]) -> Iterator[list[Array]]:
    """Yields for each measure of closeness its values along each series."""
    positions = [step[0] for one in series for step in one.steps]
    owners = np.repeat(np.arange(len(series)), [len(one.steps) for one in series])
    reach, parts = max(_RIVALS) + 1, []
    for start in range(0, len(positions), _CHUNK):
        before = min(start, reach)
        part = slice(start - before, start + _CHUNK + reach)
        parts.append(_closeness(signatures(positions[part]), owners[part])[:, before : before + _CHUNK])
    for measure in np.hstack(parts) if parts else ():
        yield [own[:-1] for own in np.split(measure, np.flatnonzero(np.diff(owners)) + 1)]


def _ordered(series: Sequence[Series], closeness: list[Array]) -> dict[int, Array]:
    """Returns the series whose order follows their content. One may be short, so those named alike vouch for it."""
    by_pattern = defaultdict(list)
    for number, one in enumerate(series):
        by_pattern[one.pattern].append(number)
    proven = {number for number, own in enumerate(closeness) if len(own) > _SHORT and _is_beyond_chance([own])}
    vouching = [own for own in by_pattern.values() if _is_beyond_chance([closeness[number] for number in own])]
    # Frames that lie seconds apart say little. But if `0016E5_#` is a recording, `0001TP_#` may well be one.
    long = [number for number, one in enumerate(series) if one.has_id and one.counts_last and len(one.steps) > _LONG]
    if not proven.isdisjoint(long) and _is_beyond_chance([closeness[number] for number in long], _LEAST_BESIDE_PROVEN):
        vouching.append(long)
    vouched = {number for own in vouching for number in own if not closeness[number].mean() < _LEAST_TO_JOIN}
    return {number: closeness[number] for number in sorted(proven | vouched)}


def _is_beyond_chance(parts: list[Array], least: float = _LEAST_MEAN) -> bool:
    closeness = np.concatenate(parts)
    known = closeness[~np.isnan(closeness)]
    return len(known) > 0 and known.mean() >= max(least, 0.5 + _LEAST_EXCESS / np.sqrt(len(known)))


def _closeness(signatures: Array, owners: Array) -> Array:
    """Returns the share of comparisons that each step wins: as a frame, and as a tile beside or below.

    It is NaN where the series ends, or is too short to compare.
    """
    flat = signatures.reshape(len(signatures), -1)
    flat = flat - flat.mean(axis=1, keepdims=True)
    flat /= np.linalg.norm(flat, axis=1, keepdims=True).clip(1e-6)

    def correlation(distance: int) -> Array:
        products = np.full(len(flat), np.nan)
        is_own = owners[:-distance] == owners[distance:]
        products[:-distance] = np.where(is_own, np.einsum("ij,ij->i", flat[:-distance], flat[distance:]), np.nan)
        return products

    step, far = correlation(1), {distance: correlation(distance) for distance in _RIVALS}
    # The rivals lie before the step and after it, so that a cut loses to both.
    rivals = [np.roll(own, shift) for distance, own in far.items() for shift in (distance, -1)]
    shares = [_share_won(step, np.array(rivals))]
    for edges in (signatures[:, :, [0, -1]].swapaxes(1, 2), signatures[:, [0, -1]]):
        gaps = np.abs(edges[:, :, None] - np.roll(edges, -1, axis=0)[:, None]).mean(axis=3).reshape(-1, 4).T
        shares.append(_share_won(np.where(np.isnan(step), np.nan, -gaps[2]), -gaps[[0, 1, 3]]))
    return np.array(shares)


def _share_won(scores: Array, rivals: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return (scores > rivals).sum(axis=0) / (~np.isnan(scores + rivals)).sum(axis=0)
