"""Compressed masks, whose flat areas are off their true values, exported with the true palette."""

import numpy as np
import pytest
from PIL import Image

import inspector
from tests.files import photo, read, save
from tests.noise.damage import compressed, palette_of, shapes

COLORS = [(128, 64, 128), (107, 142, 35), (152, 251, 152), (180, 165, 180)]
GRAYS = [0, 85, 170, 255]
BANDS = (np.mgrid[:144, :192][1] + 6) // 51


def write(root, table, truths, ending, quality):
    """A PNG is a JPEG that was saved again, unless it has no quality."""
    for at, truth in enumerate(truths):
        save(root / f"images/{at}.png", photo(truth.shape, at))
        pixels = np.array(table, np.uint8)[truth]
        pixels = compressed(pixels, quality) if ending == "png" and quality else pixels
        (root / "masks").mkdir(exist_ok=True)
        Image.fromarray(pixels).save(root / f"masks/{at}.{ending}", quality=quality)
    return root


@pytest.mark.parametrize("quality", [60, 75, 90])
@pytest.mark.parametrize("ending", ["jpg", "webp", "png"])
@pytest.mark.parametrize("table", [COLORS, GRAYS], ids=["color", "gray"])
def test_they_repair_onto_it(tmp_path, table, ending, quality):
    truths = [shapes(table)[0], shapes(table, 1)[0]]
    root = write(tmp_path / "in", table, truths, ending, quality)
    codes = {finding.code for finding in inspector.check(root, palette_of(table))}
    assert codes.isdisjoint({"unmapped-value", "unused-class"})
    assert codes & {"lossy-mask", "blended-edges"}
    inspector.export(root, tmp_path / "out", palette=palette_of(table), unmapped="repair")
    for at, truth in enumerate(truths):
        assert (read(tmp_path / f"out/masks/{at}.png") != truth).mean() < 0.01


@pytest.mark.parametrize("ending", ["jpg", "webp", "png"])
@pytest.mark.parametrize("off", [14, 60])
def test_a_solid_color_without_a_class_is_refused_and_named(tmp_path, ending, off):
    unknown = (180, 165 - off, 180)
    root = write(tmp_path / "in", [COLORS[3], *COLORS[:2], unknown], [BANDS], ending, 85)
    with pytest.raises(inspector.InspectorError, match="no class for 1 value") as refusal:
        inspector.export(root, tmp_path / "out", palette=palette_of(COLORS), unmapped="repair")
    named = str(refusal.value).split(": ")[1].split()[0].split(",")
    assert np.abs(np.array(named, int) - unknown).max() <= 3


@pytest.mark.parametrize(
    ("stored", "known"), [([0, 86, 170, 255], GRAYS), ([0, 1, 2, 255], [0, 255]), ([0, 1, 2, 3], [0, 1, 2])]
)
def test_a_near_value_in_a_clean_mask_is_no_noise(tmp_path, stored, known):
    root = write(tmp_path / "in", stored, [BANDS], "png", None)
    with pytest.raises(inspector.InspectorError, match="no class"):
        inspector.export(root, tmp_path / "out", palette=palette_of(known), unmapped="repair")


def test_shifted_values_are_not_written_without_repair(tmp_path):
    root = write(tmp_path / "in", COLORS, [BANDS], "jpg", 85)
    with pytest.raises(inspector.InspectorError, match=r"noise values.*--unmapped repair"):
        inspector.export(root, tmp_path / "out", palette=palette_of(COLORS))
