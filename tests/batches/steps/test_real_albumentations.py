"""Runs use Albumentations itself, and the warnings about ranges are true of it."""

import numpy as np
import pytest
import torch

import inspector
from inspector.batches.fixes import keywords_of
from inspector.batches.protocol import RunRequest
from inspector.batches.run.samples import loaded_batches, transform
from tests.batches.steps.drawing import built, require
from tests.files import photo, save, stripes

SIZE, CPU = (32, 48), torch.device("cpu")
MASK = stripes([0, 1, 2], SIZE)
GRAY = photo(SIZE, channels=1)
IMAGES = {
    "8 bits": photo(SIZE),
    "16 bits": GRAY.astype(np.uint16) * 257,
    "floats to 1": GRAY.astype(np.float32) / 255,
    "floats to 255": GRAY.astype(np.float32),
}


@pytest.fixture(autouse=True)
def _albumentations():
    require("albumentations")


def simulate(root, pixels, **options):
    save(root / "images/a.tif", pixels)
    save(root / "masks/a.png", MASK)
    return inspector.simulate(root, **{"dialect": "albumentations"} | options)


def run(simulation):
    request = RunRequest.of(simulation.setup, simulation.setup.epoch, "cpu")
    ((_, loaded),) = loaded_batches(request, CPU)
    result = transform(loaded, request, CPU)[0]
    return result.image.permute(1, 2, 0).squeeze(2).numpy(), result.target.numpy()


@pytest.mark.parametrize(
    "code",
    [
        "CLAHE((2, 2), p=1), Resize(20, 30)",
        "Rotate((25, 25), border_mode=4, p=1), Equalize(p=1)",
        "MedianBlur((5, 5), p=1), PadIfNeeded(40, 60, border_mode=3)",
        "Sequential([ToSepia(p=1), Affine(shear=(9, 9), fill_mask=255, p=1)], p=1)",
    ],
)
def test_the_pixels_are_the_librarys(tmp_path, code):
    code += ", Normalize()"
    image, mask = run(simulate(tmp_path, IMAGES["8 bits"], transforms=code))
    truth = built(code, "albumentations")(image=IMAGES["8 bits"], mask=MASK)
    np.testing.assert_array_equal(image, truth["image"])
    np.testing.assert_array_equal(mask, truth["mask"])


def keeps_its_detail(pixels):
    """Clipping makes many pixels equal, and a wrong scale leaves them far from 0 or close to each other."""
    most_common = np.unique(pixels, return_counts=True)[1].max()
    return most_common < 0.1 * pixels.size and np.abs(pixels).max() < 5 and pixels.std(axis=(0, 1)).min() > 0.05


BRIGHTER = "RandomBrightnessContrast((0.01, 0.01), 0, p=1)"


@pytest.mark.parametrize(
    ("image", "code", "expected"),
    [
        ("floats to 255", f"{BRIGHTER}, Normalize(0.5, 0.25)", "range-clipped"),
        ("8 bits", f"Normalize(), {BRIGHTER}", "range-clipped"),
        ("16 bits", "Normalize(0.5, 0.25)", "range-misread"),
        ("floats to 1", "Normalize(0.5, 0.25)", "range-misread"),
        ("8 bits", "ToFloat(), Normalize()", "range-misread"),
        ("8 bits", "Normalize(max_pixel_value=1)", "range-misread"),
        ("floats to 255", "ToFloat()", "unscaled-input"),
        ("floats to 1", "ToFloat()", None),
        ("8 bits", f"{BRIGHTER}, Normalize()", None),
        ("floats to 1", f"{BRIGHTER}, Normalize(0.5, 0.25, max_pixel_value=1)", None),
        ("floats to 255", "Normalize(0.5, 0.25)", None),
        ("16 bits", "Normalize(0.5, 0.25, max_pixel_value=65535)", None),
        ("16 bits", "Normalize(normalization='min_max')", None),
    ],
)
def test_a_range_is_warned_of_where_the_library_ruins_it(tmp_path, image, code, expected):
    pixels = IMAGES[image]
    simulation = simulate(tmp_path, pixels, transforms=code)
    assert [finding.code for finding in simulation.findings if finding.code.startswith(("range", "unscaled"))][:1] == (
        [expected] if expected else []
    )
    assert keeps_its_detail(built(code, "albumentations")(image=pixels)["image"]) == (expected is None)
    if expected:
        fix = next(fix for own, fix in simulation.fixes if own == expected)
        assert keeps_its_detail(run(simulate(tmp_path, pixels, **keywords_of(fix)))[0]), fix.title
