"""This module finds the connected regions of a class in a sample, and cuts small pictures of them."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from inspector.basics.values import Array, Codes, Value
from inspector.dataset import Sample
from inspector.labeling.coverage import Coverage
from inspector.viewing.coloring import matching
from inspector.viewing.display import stride_for
from inspector.viewing.sample import SampleView, view_sample
from inspector.viewing.spotting import Region, flags_of

OUTLINE = (255, 230, 0)
_LONGEST_LABELED_SIDE = 2048
_CONTEXT = 1.3
_LEAST_WINDOW = 24
_OUTSIDE_BRIGHTNESS = 0.6
_SPECK, _RING = 0.16, 0.14
"""These are shares of a crop's side: the most that a speck spans, and how far from it its ring lies."""
_NO_IMAGE = 128
_MOST_DECODED_PIXELS = 40_000_000


@dataclass(frozen=True, eq=False)
class Component:
    """A component is one connected region of a mask. Pixels that touch at a corner are connected."""

    box: Region
    flags: Array
    """Marks the component's pixels within its box."""

    @property
    def pixels(self) -> int:
        return int(np.count_nonzero(self.flags))


@dataclass(frozen=True, eq=False)
class Crop:
    sample: Sample
    box: Region
    picture: Array


def examples_of(coverage: Coverage, value: Value, count: int, side: int, orientation: str | None = None) -> list[Crop]:
    """Returns up to `count` crops of a value, from several samples if several hold it.

    It decodes masks of 40 megapixels in all, so that huge ones give fewer crops or none.
    """
    scan, entries = coverage.scan, entries_of(coverage, stored=[value])
    holders = richest_samples(coverage, entries).tolist()
    # The very richest are often frames of one scene, so the picks are spread over the richer half.
    picks = holders[:: max(1, len(holders) // (2 * count))][:count]
    budget, by_sample = _MOST_DECODED_PIXELS, []
    for position in picks:
        facts = scan.masks[position]
        budget -= int(facts.counts.sum()) if facts else 0
        if budget < 0:
            break
        view = view_sample(scan.dataset.samples[position], orientation=orientation)
        components = components_of(view, entries, most=count - len(picks) + 1)
        by_sample.append([Crop(view.sample, one.box, crop_of(view, one, side)) for one in components])
    return [crops[rank] for rank in range(count) for crops in by_sample if rank < len(crops)][:count]


def entries_of(coverage: Coverage, indices: Collection[int] = (), stored: Collection[Value] = ()) -> Codes:
    """Returns the entries that have one of these class indices or values."""
    return coverage.scan.census.entries[matching(coverage.match, indices, stored)]


def richest_samples(coverage: Coverage, entries: Codes) -> Array:
    """Returns the positions of the samples that hold any of the entries, those with the most such pixels first."""
    rows = coverage.scan.occurrences
    is_wanted = np.isin(coverage.scan.census.entries, entries)[rows.entries]
    pixels = np.bincount(rows.samples[is_wanted], rows.pixels[is_wanted])
    return np.argsort(-pixels, kind="stable")[: np.count_nonzero(pixels)]


def components_of(view: SampleView, entries: Codes, most: int | None = None, smallest: bool = False) -> list[Component]:
    """Returns the largest connected regions of these entries, or the smallest, in that order.

    A huge mask is searched in blocks of a few pixels, so regions that nearly touch there count as one.
    """
    from scipy import ndimage

    if view.slots is None:
        return []
    flags = flags_of(view.slots, np.isin(view.entries, entries))
    step = stride_for(flags.shape, _LONGEST_LABELED_SIDE)
    counts = _block_counts(flags, step)
    labels, _ = ndimage.label(counts, structure=np.ones((3, 3)))
    is_set = labels > 0
    sizes = np.bincount(labels[is_set], counts[is_set])[1:]
    blocks = ndimage.find_objects(labels)
    chosen = np.argsort(sizes if smallest else -sizes, kind="stable")[:most].tolist()
    return [_component(flags, labels[blocks[at]] == at + 1, blocks[at], step) for at in chosen]


def crop_of(view: SampleView, component: Component, side: int, least_window: int = _LEAST_WINDOW) -> Array:
    """Returns a square RGB picture of the outlined component, and of at least `least_window` pixels across around it.

    The surroundings are darker. A speck is only known by its surroundings, so they stay bright, and a ring marks it.
    """
    from scipy import ndimage

    assert view.slots is not None
    left, top, width, height = component.box
    window = max(least_window, round(_CONTEXT * max(width, height)))
    # A square around a long region, such as a road, would be mostly empty. A part of it shows more.
    window = min(window, *view.slots.shape)
    row, column = _center(component, window)
    y = min(max(0, top + row - window // 2), view.slots.shape[0] - window)
    x = min(max(0, left + column - window // 2), view.slots.shape[1] - window)
    inside = _scaled_flags(component, (x, y, window, window), side)
    picture = _scaled_picture(view, (x, y, window, window), side)
    if max(width, height) < _SPECK * window:
        distance = ndimage.distance_transform_edt(~inside)
        picture[abs(distance - _RING * side) <= max(0.5, side / 128)] = OUTLINE
    else:
        picture[~inside] = picture[~inside] * _OUTSIDE_BRIGHTNESS
    picture[ndimage.binary_dilation(inside, iterations=max(1, side // 64)) & ~inside] = OUTLINE
    return picture


def _block_counts(flags: Array, step: int) -> Array:
    if step == 1:
        return flags
    counts = np.zeros(flags[::step, ::step].shape, np.int32)
    for row, column in np.ndindex(step, step):
        part = flags[row::step, column::step]
        counts[: part.shape[0], : part.shape[1]] += part
    return counts


def _component(flags: Array, own_blocks: Array, blocks: tuple[slice, ...], step: int) -> Component:
    rows, columns = (slice(part.start * step, part.stop * step) for part in blocks)
    own = flags[rows, columns]
    own = own & own_blocks.repeat(step, axis=0).repeat(step, axis=1)[: own.shape[0], : own.shape[1]]
    ys, xs = np.flatnonzero(own.any(axis=1)).tolist(), np.flatnonzero(own.any(axis=0)).tolist()
    own = own[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1]
    return Component((columns.start + xs[0], rows.start + ys[0], own.shape[1], own.shape[0]), own)


def _center(component: Component, window: int) -> tuple[int, int]:
    """Returns the row and column in the box to center on: its middle, or the median pixel where the box is cut."""

    def along(counts: Array) -> int:
        if len(counts) <= window:
            return len(counts) // 2
        return int(np.searchsorted(counts.cumsum(), counts.sum() / 2))

    return along(component.flags.sum(axis=1)), along(component.flags.sum(axis=0))


def _scaled_flags(component: Component, square: Region, side: int) -> Array:
    """Marks each pixel of the crop that covers any of the component, so that a thin line does not vanish."""
    x, y, window, _ = square
    left, top, _, _ = component.box
    flags = np.zeros((window, window), bool)
    part = component.flags[max(0, y - top) : y + window - top, max(0, x - left) : x + window - left]
    row, column = max(0, top - y), max(0, left - x)
    flags[row : row + part.shape[0], column : column + part.shape[1]] = part
    starts = np.arange(side) * window // side
    return np.logical_or.reduceat(np.logical_or.reduceat(flags, starts, axis=0), starts, axis=1)


def _scaled_picture(view: SampleView, square: Region, side: int) -> Array:
    """Cuts the square out of the image, which is stretched to its mask if their sizes differ."""
    from PIL import Image

    if view.picture is None or view.slots is None:
        return np.full((side, side, 3), _NO_IMAGE, np.uint8)
    x, y, window, _ = square
    down, across = (view.picture.shape[axis] / view.slots.shape[axis] for axis in (0, 1))
    top, left = int(y * down), int(x * across)
    bottom, right = max(top + 1, round((y + window) * down)), max(left + 1, round((x + window) * across))
    step = stride_for((bottom - top, right - left), 8 * side)
    part = Image.fromarray(np.ascontiguousarray(view.picture[top:bottom:step, left:right:step]))
    return np.array(part.resize((side, side), Image.Resampling.BILINEAR))
