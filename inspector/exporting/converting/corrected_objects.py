"""This module carries a correction of a mask's pixels over to the mask's objects."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

import numpy as np

from inspector.basics import values
from inspector.basics.values import NO_CODE, Array, Codes
from inspector.dataset.objects.painting import Painting
from inspector.dataset.objects.region import EMPTY, Region, Size, union
from inspector.dataset.patches.overlay import Overlay, Placement, laid_over
from inspector.dataset.patches.runs import Runs
from inspector.exporting.converting.objects import Instance, from_ids, from_regions, from_shapes
from inspector.labeling.labeler import Labeler
from inspector.palette.reserved import without_reserved

_RIM_SHARE, _CRUMB_SHARE = 0.1, 0.01


def corrected_shapes(
    painting: Painting, overlay: Overlay, labels: Array, labeler: Labeler, classes: Collection[int]
) -> list[Instance]:
    """Returns the annotated objects as the corrected `labels` leave them. Only `classes` get new objects."""
    instances, size = list(from_shapes(painting, labeler)), painting.drawing.size
    for placement in overlay.placements:
        instances, size = _placed(instances, size, placement), placement.size
    before = labeler.labels_of(overlay.base.as_mask(overlay.stored.header)).indices
    return _repainted(instances, before, labels, overlay.outlines, classes)


def corrected_ids(overlay: Overlay, labels: Array, labeler: Labeler, classes: Collection[int]) -> list[Instance]:
    """Does the same for instance ids. Paint that holds one id of a class with several says itself whose it is."""
    ids = [value for label in without_reserved(labeler.palette).classes if label.values[1:] for value in label.values]

    def named(entries: Codes) -> Array:
        match = labeler.match(entries)
        return np.where((entries != NO_CODE) & np.isin(match.values, values.encode_all(ids)), entries, NO_CODE)

    below = laid_over(overlay.patch.mapped(named), overlay.base)
    mask = below.as_mask(overlay.stored.header)
    return _repainted(list(from_ids(mask, labeler)), labeler.labels_of(mask).indices, labels, overlay.outlines, classes)


def _placed(instances: list[Instance], size: Size, placement: Placement) -> list[Instance]:
    """Moves each object within its own box. A move takes whole rows and columns, so two lists describe it."""
    move = placement.move
    rows, columns = (move.applied(own, placement.size) for own in np.indices(size, np.int32))
    down, across = (columns[:, 0], rows[0]) if move.swaps_axes else (rows[:, 0], columns[0])

    def moved(region: Region) -> Region:
        if move.swaps_axes:
            region = Region(region.left, region.top, region.bitmap.T)
        ys = np.flatnonzero((region.top <= down) & (down < region.bottom))
        xs = np.flatnonzero((region.left <= across) & (across < region.right))
        if not (len(ys) and len(xs)):
            return EMPTY
        return Region.of(region.bitmap[np.ix_(down[ys] - region.top, across[xs] - region.left)], int(ys[0]), int(xs[0]))

    return [replace(instance, region=moved(instance.region)) for instance in instances]


def _repainted(
    instances: list[Instance], before: Array, after: Array, outlines: Runs | None, classes: Collection[int]
) -> list[Instance]:
    paint = before != after
    whole = [own for own in _outlined(outlines, after, paint) if own.index in classes] if outlines else []
    # An outline around several objects of its class would lose what tells them apart, so it counts as plain paint.
    whole = [outline for outline in whole if sum(_is_same(own, outline) for own in instances) < 2]
    instances = [_with_new_class(instance, before, after, paint, classes) for instance in instances]
    instances = [_cut(instance, after, paint) for instance in instances]
    instances = _with_outlined(instances, whole)
    for own in instances:  # Paint may uncover what an object has already.
        paint[own.region.window] &= ~own.region.bitmap
    painted = [index for index in values.distinct(after[paint]).tolist() if index in classes]
    return _with_strokes(instances, from_regions(np.where(paint, after, np.int32(-1)), painted), whole)


def _with_strokes(instances: list[Instance], strokes: Iterable[Instance], outlined: list[Instance]) -> list[Instance]:
    """Joins each connected piece of paint to the object that it touches, or else adds it as a new one."""
    instances, added = list(instances), []
    for stroke in strokes:
        around = _grown(stroke.region)
        alike = (at for at, own in enumerate(instances) if own.index == stroke.index)
        touched = [at for at in alike if _shared(around, instances[at].region)]
        regions = [instances[at].region for at in touched]
        # Paint that was parted into objects later leaves a rim around them.
        is_left_over = any(own.index == stroke.index and _shared(around, own.region) for own in outlined)
        is_left_over &= stroke.region.area <= _RIM_SHARE * sum(region.area for region in regions)
        if len(touched) == 1 or is_left_over:
            for at, share in zip(touched, _shared_out(stroke.region, regions), strict=True):
                instances[at] = replace(instances[at], region=union([instances[at].region, share]))
        else:
            added.append(stroke)
    return instances + added


def _outlined(outlines: Runs, after: Array, paint: Array) -> Iterator[Instance]:
    """Yields the objects that were painted as one, each with the class that most of its paint has now."""
    from scipy import ndimage

    numbers, slots = outlines.slots()
    for slot, window in enumerate(ndimage.find_objects(slots.astype(np.int32) + 1)):
        inside, labels = slots[window] == slot, after[window]
        if numbers[slot] != NO_CODE and (painted := labels[inside & paint[window]]).size:
            index = _commonest(painted)
            yield Instance(index, Region.of(inside & (labels == index), window[0].start, window[1].start))


def _with_outlined(instances: list[Instance], outlined: list[Instance]) -> list[Instance]:
    """Adds each outline as an object, which takes in those that it is another drawing of."""
    for outline in outlined:
        same = [own for own in instances if _is_same(own, outline)]
        region = union(own.region for own in (outline, *same))
        instances = [own for own in instances if own not in same] + [replace((same or [outline])[0], region=region)]
    return instances


def _is_same(first: Instance, second: Instance) -> bool:
    """Tells whether two objects of one class share most of the smaller."""
    smaller = min(first.region.area, second.region.area)
    return first.index == second.index and 2 * _shared(first.region, second.region) > smaller


def _shared(first: Region, second: Region) -> int:
    return first.area - first.without(second).area


def _shared_out(paint: Region, owners: list[Region]) -> list[Region]:
    """Gives each pixel of the paint to the nearest of the regions that it touches."""
    from scipy import ndimage

    if len(owners) == 1:
        return [paint]
    height, width = np.add(paint.bitmap.shape, 2).tolist()
    places = np.full((height, width), -1)
    for at, own in enumerate(owners):
        part = Region(own.top - paint.top + 1, own.left - paint.left + 1, own.bitmap).within((height, width))
        places[part.window][part.bitmap] = at
    nearest = places[tuple(ndimage.distance_transform_edt(places < 0, return_distances=False, return_indices=True))]
    return [Region.of(paint.bitmap & (nearest[1:-1, 1:-1] == at), paint.top, paint.left) for at in range(len(owners))]


def _with_new_class(
    instance: Instance, before: Array, after: Array, paint: Array, classes: Collection[int]
) -> Instance:
    """Relabels an object if all that shows of it is repainted with one class, or all but a rim.

    Those pixels are taken off `paint`, so that the objects below them stay whole. An object that is painted away
    loses its rim.
    """
    region, labels = instance.region, after[instance.region.window]
    shown = region.bitmap & (before[region.window] == instance.index)
    if not shown.any() or (index := _commonest(labels[shown])) == instance.index:
        return instance
    rest = Region.of(shown & (labels != index), region.top, region.left)
    if not _is_rim(rest, Region.of(shown)):
        return instance
    if index not in classes:
        return replace(instance, region=region.without(rest))
    paint[region.window] &= ~(shown & (labels == index))
    return replace(instance, index=index)


def _is_rim(rest: Region, whole: Region) -> bool:
    """A stroke or a click leaves crumbs, or a thin line that would be an object with nearly the whole one's box."""
    is_spread = 2 * rest.bitmap.size > whole.bitmap.size
    return rest.area <= (_RIM_SHARE if is_spread else _CRUMB_SHARE) * whole.area


def _commonest(labels: Array) -> int:
    return int(np.bincount(labels).argmax())


def _cut(instance: Instance, after: Array, paint: Array) -> Instance:
    region = instance.region
    lost = paint[region.window] & (after[region.window] != instance.index)
    return replace(instance, region=region.without(Region(region.top, region.left, lost)))


def _grown(region: Region) -> Region:
    """Adds the pixels that touch the region, also at a corner."""
    from scipy import ndimage

    return Region(region.top - 1, region.left - 1, ndimage.binary_dilation(np.pad(region.bitmap, 1), np.ones((3, 3))))
