import pytest

import inspector
from inspector import Palette
from inspector.palette import choose_palette

# The number of classes, then one class's index, name and value.
EXPECTED = {
    "camvid/class_dict.csv": (32, 17, "Road", (128, 64, 128)),
    "camvid/codes.txt": (32, 17, "Road", 17),
    "camvid/label_colors.txt": (32, 31, "Wall", (64, 192, 0)),
    "camvid/other_label_colors.txt": (32, 4, "Building", (128, 0, 0)),
    "coco/panoptic_coco_categories.json": (133, 3, "car", (0, 0, 142)),
    "cvat/labelmap.txt": (2, 1, "tool", (250, 50, 83)),
    "id2label/id2label.json": (2, 1, "sealant", 1),
    "itk-snap/MRIcrop-seg.label": (12, 8, "corpus-callosum", 8),
    "labelme/labels.txt": (21, 16, "potted plant", 16),
    "mapillary/mapillary-vistas-dataset_public_v1.1_config.json": (66, 2, "Curb", (196, 196, 196)),
    "roboflow/_classes.csv": (11, 10, "wall", 10),
    "slicer/hncma-atlas-lut.ctbl": (344, 12, "left putamen", 12),
    "supervisely-dubai/classes.json": (6, 2, "Road", (222, 89, 127)),
}


def default_for(root):
    scan = inspector.scan(root).facts
    return scan.choose_palette(), choose_palette(scan.census, None)


def test_every_label_map_imports(real_data):
    root = real_data / "label-maps"
    assert {path.relative_to(root).as_posix() for path in root.glob("*/*")} == EXPECTED.keys()
    for file, (count, index, name, value) in EXPECTED.items():
        palette = Palette.load(root / file)
        label = palette.by_index[index]
        assert (len(palette.classes), label.name, label.values) == (count, name, (value,)), file


@pytest.mark.parametrize(
    ("folder", "file", "fits", "preset"),
    [
        ("camvid", "label_colors.txt", True, "camvid"),
        ("cvat", "labelmap.txt", True, None),
        ("roboflow-small", "_classes.csv", True, None),
        ("dubai", "classes.json", False, None),
    ],
)
def test_discovery(real_data, folder, file, fits, preset):
    choice, without = default_for(real_data / folder)
    assert choice.label_map.path.endswith(file)
    assert (choice.label_map.fits, choice.label_map.fits_swapped, bool(choice.warnings)) == (fits, False, not fits)
    assert getattr(without.suggestion, "name", None) == preset


def test_voc_is_recognized(real_data):
    choice, _ = default_for(real_data / "voc")
    assert choice.suggestion.name == "voc"
    assert {label.index: label.name for label in choice.palette.classes} == {0: "background", 9: "chair", 12: "dog"}
