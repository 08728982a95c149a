"""This module finds a sample's objects, in its shapes, its instance ids or its connected regions, and fits them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from inspector.basics import values
from inspector.basics.values import Array
from inspector.dataset.masks.mask import Mask, nearest_positions
from inspector.dataset.objects.painting import Painting, Shape
from inspector.dataset.objects.region import Region, Size, union
from inspector.exporting.converting.geometry import Geometry
from inspector.labeling.labeler import Labeler

_WITH_CORNERS = np.ones((3, 3), bool)


@dataclass(frozen=True, eq=False)
class Instance:
    index: int
    region: Region
    is_crowd: bool = False


def from_shapes(painting: Painting, labeler: Labeler) -> Iterator[Instance]:
    """Yields each object whole, also where another covers it. Shapes of one class and one group are one object."""
    groups: dict[object, list[Shape]] = defaultdict(list)
    regions = dict(_outlined(painting))
    for shape in painting.objects:
        groups[shape if shape.group is None else (shape.value, shape.group)].append(shape)
    for first, *others in groups.values():
        index = int(labeler.indices(labeler.match(values.encode_all([first.value])))[0])
        region = union(regions[shape] for shape in (first, *others))
        for part in [region] if first.is_object else _connected(region):
            yield Instance(index, part, first.is_crowd)


def _outlined(painting: Painting) -> Iterator[tuple[Shape, Region]]:
    """Yields each object's pixels, without the holes that background and void shapes cut into it."""
    objects, holes = set(painting.objects), list[Region]()
    for number, shape in reversed(list(enumerate(painting.shapes, 1))):
        region = shape.region
        if shape not in objects:
            holes += [] if shape.is_crowd else [region]
        elif painting.drawing.hides_parts:
            yield shape, Region.of(painting.owners[region.window] == number, region.top, region.left)
        else:
            for hole in holes:
                region = region.without(hole)
            yield shape, region


def from_ids(mask: Mask, labeler: Labeler) -> Iterator[Instance]:
    """Yields an object for each stored value, in however many parts it lies."""
    from scipy import ndimage

    match = labeler.match(mask.entries)
    _, firsts, places = np.unique(match.values, return_index=True, return_inverse=True)
    ids, indices = mask.paint((places + 1).astype(np.int32)), labeler.indices(match)[firsts].tolist()
    for number, (index, window) in enumerate(zip(indices, ndimage.find_objects(ids), strict=True), 1):
        yield Instance(index, Region(window[0].start, window[1].start, ids[window] == number))


def from_regions(labels: Array, indices: list[int]) -> Iterator[Instance]:
    for index in indices:
        yield from (Instance(index, part) for part in _connected(Region.of(labels == index)))


def _connected(region: Region) -> Iterator[Region]:
    """Yields the parts of a region. Pixels that share only a corner belong together."""
    from scipy import ndimage

    if region.area:
        parts = ndimage.label(region.bitmap, _WITH_CORNERS)[0]
        for number, (rows, columns) in enumerate(ndimage.find_objects(parts), 1):
            yield Region(region.top + rows.start, region.left + columns.start, parts[rows, columns] == number)


def fitted_objects(instances: list[Instance], original: Size, geometry: Geometry) -> list[Instance]:
    """Returns the objects that a piece shows, sampled at the same pixels as a mask would be."""
    if geometry.keeps(original):
        return instances
    rows, columns = (
        nearest_positions(old, new)[start : start + length]
        for old, new, start, length in zip(
            original, geometry.scaled, (geometry.top, geometry.left), geometry.size, strict=True
        )
    )
    kept = []
    for instance in instances:
        region = instance.region
        top, bottom = rows.searchsorted([region.top, region.bottom]).tolist()
        left, right = columns.searchsorted([region.left, region.right]).tolist()
        if top < bottom and left < right:
            bitmap = region.bitmap[np.ix_(rows[top:bottom] - region.top, columns[left:right] - region.left)]
            kept.append(replace(instance, region=Region.of(bitmap, top, left)))
    return [instance for instance in kept if instance.region.area]
