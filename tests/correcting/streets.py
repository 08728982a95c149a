"""Writes a few street scenes as each kind of mask, and draws random strokes for the product and the model alike."""

import shutil
from itertools import pairwise, product

import numpy as np

from inspector.correcting.edits import Erase, Fill, Paint
from inspector.dataset.objects.region import Region
from tests.correcting.model import IGNORED, Model
from tests.files import indexed, photo, save, write_pairs
from tests.formats.writers import Box, coco_document, write, write_volume

SIDE, COUNT = 24, 3
LABELS = {
    "unlabeled": (0, (0, 0, 0)),
    "road": (7, (128, 64, 128)),
    "building": (11, (70, 70, 70)),
    "sky": (23, (70, 130, 180)),
    "person": (24, (220, 20, 60)),
    "car": (26, (0, 0, 142)),
}
"""These are Cityscapes' ids and colors."""


def scenes(draw):
    """Each scene is tiled with boxes, one for each label."""

    def tiles():
        rows, columns = (0, draw.randrange(7, 17), SIDE), (0, draw.randrange(5, 10), draw.randrange(14, 20), SIDE)
        places = zip(draw.sample(list(LABELS), len(LABELS)), product(pairwise(rows), pairwise(columns)), strict=True)
        return [Box(label, top, left, bottom, right) for label, ((top, bottom), (left, right)) in places]

    return {f"street{at}": tiles() for at in range(COUNT)}


def words(boxes):
    mask = np.empty((SIDE, SIDE), object)
    for box in boxes:
        mask[box.top : box.bottom, box.left : box.right] = box.label
    return mask


def _numbers(boxes, number_of):
    return np.array([[number_of(word) for word in row] for row in words(boxes)], np.uint8)


def _ids(boxes):
    return _numbers(boxes, lambda word: LABELS[word][0])


def index_png(root, streets):
    return write_pairs(root, {name: _ids(boxes) for name, boxes in streets.items()})


def color_png(root, streets):
    return write_pairs(root, {name: _numbers(boxes, lambda word: LABELS[word][1]) for name, boxes in streets.items()})


def palette_png(root, streets):
    colors = [color for _, color in LABELS.values()]
    masks = {name: indexed(_numbers(boxes, list(LABELS).index), colors) for name, boxes in streets.items()}
    return write_pairs(root, masks)


def coco_polygons(root, streets):
    document = coco_document(streets)
    for image in document["images"]:
        image.update(height=SIDE, width=SIDE)
        save(root / "images" / image["file_name"], photo((SIDE, SIDE), image["id"]))
    write(root / "annotations/instances.json", document)
    return root


def nifti_slices(root, streets):
    write_volume(root / "images/case.nii.gz", np.dstack([photo((SIDE, SIDE), at, 1) for at in range(COUNT)]))
    write_volume(root / "labels/case.nii.gz", np.dstack([_ids(boxes) for boxes in streets.values()]))
    return root


def zipped(root, streets):
    shutil.make_archive(root, "zip", index_png(root, streets))
    shutil.rmtree(root)
    return root.with_suffix(".zip")


SOURCES = (index_png, color_png, palette_png, coco_polygons, nifti_slices, zipped)


def model_of(streets, palette, first_labels):
    """The model starts from the default palette, whose names and indices are the product's to choose."""
    files, names = [words(boxes) for boxes in streets.values()], {label.index: label.name for label in palette.classes}
    class_of = {word: names.get(index, IGNORED) for word, index in zip(files[0].flat, first_labels.flat, strict=True)}
    assert len(set(class_of.values())) == len(LABELS)
    return Model(files, class_of, {name: index for index, name in names.items()})


def some_class(draw, model):
    """Favors the classes that have pixels, since a preset has many that have none."""
    in_use = sorted(set(model.class_of.values()))
    return draw.choice(in_use if draw.random() < 0.6 else [*model.index_of, IGNORED])


def stroke(draw, model):
    """Returns a sample's position, an edit of its mask, and the model after it. A brush may reach over the edge."""
    at, name = draw.randrange(COUNT), some_class(draw, model)
    kind = draw.choice(["paint", "paint", "paint over", "erase", "fill"])
    row, column, radius = draw.randrange(SIDE), draw.randrange(SIDE), draw.randrange(9)
    if kind == "fill":
        return at, Fill(row, column, model.index(name)), model.fill(at, row, column, name)
    region = Region(
        row - radius, column - radius, np.hypot(*np.ogrid[-radius : radius + 1, -radius : radius + 1]) <= radius
    )
    where = np.hypot(*np.ogrid[-row : SIDE - row, -column : SIDE - column]) <= radius
    if kind == "erase":
        return at, Erase(region), model.erase(at, where)
    over = model.classes(at)[row, column] if kind == "paint over" else None
    return at, Paint(region, model.index(name), over and model.index(over)), model.paint(at, where, name, over)
