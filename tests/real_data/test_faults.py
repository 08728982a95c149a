from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import inspector
from tests.files import read

# Every error and warning.
FAULTS = {
    "dubai": {"color-mask", "palette-drift", "label-map-mismatch"},
    "cvat": {"color-mask", "duplicate-image", "conflicting-labels"},
    "voc": {"missing-mask"},
    "lgg-mri": {"binary-255"},
    "kvasir-seg": {"color-mask", "lossy-mask", "binary-255"},
    "drive": {"binary-255", "unsure-decision"},
    "camvid": {"color-mask"},
    "refuge": {"color-mask"},
    "exif": {"exif-rotation"},
    "kitti": set(),
    "roboflow-small": set(),
    "hymenoptera": set(),
}


def faults(data):
    return {finding.code: finding for finding in inspector.check(data) if finding.severity != "note"}


@pytest.mark.parametrize("name", FAULTS)
def test_the_real_faults_and_no_others(real_data, name):
    assert faults(real_data / name).keys() == FAULTS[name]


@pytest.mark.parametrize(("masks", "code"), [("semantic_rgb", "color-mask"), ("instance", "instance-mask")])
def test_kittis_other_masks(real_data, masks, code):
    assert list(faults(inspector.open(real_data / "kitti", mask_set=masks))) == [code]


def test_the_files_behind_them(real_data):
    assert {Path(path).stem for path in faults(real_data / "cvat")["conflicting-labels"].files} == {"SSI8", "SSI19"}
    unreadable = faults(real_data / "pngsuite")["unreadable-file"].files
    assert list(unreadable) == sorted(map(str, (real_data / "pngsuite/png").glob("x*.png")))


def test_kvasir_comes_out_as_two_classes(real_data, tmp_path):
    inspector.export(real_data / "kvasir-seg", tmp_path / "out", unmapped="repair", masks_only=True)
    for path in (real_data / "kvasir-seg/masks").iterdir():
        assert np.array_equal(
            read(tmp_path / f"out/masks/{path.stem}.png"), np.array(Image.open(path).convert("L")) > 127
        )
