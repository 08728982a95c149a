import random
import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from torchvision.datasets import ImageFolder

import inspector
from inspector.basics.errors import UnreadableFile
from inspector.dataset.decoding import read_raster

# Pairs, a part of the first mask's path, and the values or their number.
DATASETS = {
    "kitti": (200, "training/semantic/", 31),
    "camvid": (13, "_L.png", 23),
    "cityscapes-color": (1, "gtFine_color", 14),
    "cityscapes-tree": (1, "gtFine_label", None),
    "voc": (1, "SegmentationClass", [0, 9, 12, 255]),
    "cvat": (4, "SegmentationClass", 2),
    "roboflow-small": (9, "_mask.png", None),
    "dubai": (27, "Tile 1/masks", 7),
    "drive": (4, "1st_manual", [0, 255]),
    "lgg-mri": (8, "_mask.tif", [0, 255]),
    "kvasir-seg": (5, "masks/", 18),
    "refuge": (1, "ann_dir", [0, 1, 2]),
}


@pytest.mark.parametrize("name", DATASETS)
def test_each_dataset_opens_from_its_root(real_data, name):
    pairs, mask, values = DATASETS[name]
    scan = inspector.scan(real_data / name).facts
    found = [count.value for count in scan.values]
    assert (len(scan.dataset), scan.errors, scan.dataset.ambiguous) == (pairs, {}, ())
    assert mask in Path(scan.dataset.samples[0].mask).as_posix()
    assert values in (None, found, len(found))


@pytest.mark.parametrize("name", DATASETS)
def test_they_still_pair_with_their_folders_renamed(real_data, tmp_path, name):
    draw, new_names = random.Random(name), {}

    def renamed(path):
        *folders, file = Path(path).relative_to(real_data / name).parts
        for folder in folders:
            new_names.setdefault(folder, "".join(draw.choices("bcdfhjkqwxz", k=6)))
        return str(tmp_path.joinpath(*map(new_names.get, folders), file))

    for path in sorted((real_data / name).rglob("*")):
        if path.is_file():
            Path(renamed(path)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, renamed(path))
    expected = {tuple(map(renamed, sample.files)) for sample in inspector.open(real_data / name).samples}
    assert {sample.files for sample in inspector.open(tmp_path).samples} == expected


def test_what_the_readme_of_each_says(real_data):
    assert inspector.scan(real_data / "dubai").facts.census.reading.has_colors
    assert [inspector.open(real_data / name).uncertain for name in ("drive", "kitti", "voc")] == [True, False, False]
    assert inspector.open(real_data / "drive").splits == {"train": 2, "test": 2}
    assert len(inspector.open(real_data / "voc").unpaired_images) == 1
    for name in ("drive", "lgg-mri"):
        assert inspector.scan(real_data / name).facts.choose_palette().palette.mapping == {0: 0, 255: 1}


def test_hymenoptera(real_data):
    data = inspector.open(real_data / "hymenoptera")
    truth = ImageFolder(real_data / "hymenoptera/train").samples
    assert len(data) == 25
    assert [
        (s.image, data.classes[s.label]) for s in data.samples if s.split == "train" and s.image[-3:] != "gif"
    ] == truth


def test_pngsuite(real_data):
    paths, rejected = sorted((real_data / "pngsuite/png").glob("*.png")), []
    for path in paths:
        try:
            raster = read_raster(str(path))
        except UnreadableFile as error:
            rejected.append(error.path)
            continue
        header, truth = raster.header, np.array(Image.open(path))
        if header.bits == 16 and header.channels > 1:  # Pillow keeps the high bytes.
            assert np.array_equal(raster.pixels >> 8, truth[..., [0, 3]] if header.channels == 2 else truth)
        else:
            scale = 255 // (2**header.bits - 1) if header.mode == "gray" and header.bits in (2, 4) else 1
            assert np.array_equal(raster.pixels * scale, truth)
    assert (len(paths), len(rejected)) == (175, 14)
    assert rejected == [str(path) for path in paths if path.name.startswith("x")]


def test_tiff_samples_equal_tifffile(real_data):
    paths = list((real_data / "tiff").rglob("*.tif*"))
    assert len(paths) == 10
    for path in paths:
        with tifffile.TiffFile(path) as tiff:
            truth = tiff.asarray() if tiff.series[0].axes[0] == "Y" else np.moveaxis(tiff.asarray(), 0, -1)
        assert np.array_equal(read_raster(str(path)).pixels, truth)
