"""What the libraries refuse never passes, and what they take is never refused."""

import pytest
import torch
from PIL import Image

import inspector
from inspector.batches.fixes import keywords_of
from inspector.batches.parsing import parse_pipeline
from inspector.batches.pipeline import Pipeline, Step
from tests.batches.steps.drawing import built, real_run, require
from tests.files import photo, stripes, write_pairs

A, SIZE = "albumentations", (24, 32)
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def apply(code, dialect, pixels):
    require(dialect)
    compose = built(code, dialect)
    return compose(image=pixels, mask=stripes([0, 1], SIZE)) if dialect == A else compose(Image.fromarray(pixels))


def simulate(root, code, dialect, pixels):
    return inspector.simulate(write_pairs(root, {"a": stripes([0, 1], SIZE)}, {"a": pixels}), code, dialect=dialect)


@pytest.mark.parametrize(
    ("dialect", "code", "channels"),
    [
        ("v2", "ToTensor(), Normalize(0.5, 0.5)", 3),
        (A, "ToTensorV2(), HorizontalFlip(p=1)", 3),
        (A, "ToTensorV2(), Normalize()", 3),
        (A, "ColorJitter(p=1)", 4),
        (A, "CLAHE(p=1)", 4),
        (A, "HueSaturationValue(p=1)", 4),
        ("v1", "Pad(2, fill=(0, 0, 0))", 1),
        ("v2", "RandomRotation((10, 20), fill=(0, 0, 0))", 1),
        ("v1", "RandomAutocontrast(p=1)", 4),
        ("v1", "ToTensor(), Resize(8, InterpolationMode.BOX)", 3),
        ("v1", "ToTensor(), Resize(8, InterpolationMode.LANCZOS)", 3),
        ("v2", "ToImage(), RandomResizedCrop(8, interpolation=InterpolationMode.HAMMING)", 3),
    ],
)
def test_a_step_that_raises_on_an_image_fails_its_batch(tmp_path, dialect, code, channels):
    pixels = photo(SIZE, channels=channels)
    require(dialect)
    with pytest.raises(Exception) as raised:  # noqa: PT011 - its type is compared below
        apply(code, dialect, pixels)
    simulation = simulate(tmp_path, code, dialect, pixels)
    failure = simulation.first_failure
    assert (failure.code, failure.exception) == ("transform-fails", raised.type.__name__)
    assert [stop.code for stop in real_run(simulation).stops.values()] == ["transform-fails"]


@pytest.mark.parametrize(
    ("dialect", "code", "argument"),
    [
        (A, "RandomResizedCrop(20)", "size"),
        (A, "RandomResizedCrop((20, 20), scale=(0.5, 2.0))", "scale"),
        (A, "HorizontalFlip(p=2)", "p"),
        ("v1", "RandomAffine(10, translate=(10, 10))", "translate"),
        ("v1", "RandomAffine(0, translate=0.1)", "translate"),
        ("v2", "RandomAffine(0, scale=0.5)", "scale"),
        ("v1", "GaussianBlur(3, 0)", "sigma"),
        ("v2", "GaussianBlur(4)", "kernel_size"),
    ],
)
def test_an_argument_that_the_library_refuses_is_named(dialect, code, argument):
    require(dialect)
    with pytest.raises((ValueError, TypeError)):
        built(code, dialect)
    with pytest.raises(inspector.InspectorError, match=rf"{code.partition('(')[0]}.*\b{argument} must"):
        parse_pipeline(code, dialect)


@pytest.mark.parametrize(
    ("dialect", "code"),
    [
        (A, "Rotate((30, 30), 1, 0, 'largest_box', True, p=1)"),
        (A, "Rotate((20, 20), crop_border=True, p=1)"),
        (A, "ShiftScaleRotate(0.1, 0.1, 10, 1, 0, p=1)"),
        (A, "LongestMaxSize(None, (12, 20))"),
        (A, "SmallestMaxSize(max_size_hw=(12, 20))"),
        (A, "CenterCrop(30, 30, True)"),
        (A, "RandomCrop(30, 30, True, 'top_left')"),
        (A, "Transpose(1)"),
        (A, "Normalize(normalization='min_max')"),
        ("v1", "ToTensor(), ToPILImage(mode='RGB')"),
        ("v1", "ToTensor(), RandomErasing(1, value='random')"),
    ],
)
def test_arguments_mean_what_they_do_in_the_library(tmp_path, dialect, code):
    result = apply(code, dialect, photo(SIZE))
    size = result["image"].shape[:2] if dialect == A else SIZE
    simulation = simulate(tmp_path, code, dialect, photo(SIZE))
    assert (simulation.failures, simulation.shapes[0].image) == ((), (3, *size))


def test_a_crop_takes_a_size_that_arithmetic_has_made_a_float(tmp_path):
    simulation = simulate(tmp_path, "CenterCrop(20 * 0.875)", "v1", photo(SIZE))
    assert simulation.shapes[0].image[1:] == apply("CenterCrop(20 * 0.875)", "v1", photo(SIZE)).size


@pytest.mark.parametrize("code", ["FiveCrop(8), ToTensor()", "ToTensor(), ToPILImage(), Normalize(0.5, 0.5)"])
def test_every_fix_leaves_a_tensor(tmp_path, code):
    fixes = [keywords_of(fix)["transforms"] for _, fix in simulate(tmp_path, code, "v1", photo(SIZE)).fixes]
    assert [fixed for fixed in fixes if not torch.is_tensor(apply(fixed, "v1", photo(SIZE)))] == []


def test_a_stored_step_that_is_now_refused_fails_its_batches(tmp_path):
    pipeline = Pipeline((Step.of("RandomResizedCrop", {"size": 8, "scale": (-10, 10)}, checked=False),))
    assert "scale must be" in simulate(tmp_path, pipeline, None, photo(SIZE)).first_failure.error


def test_sizes_are_blamed_before_a_few_gray_images(tmp_path):
    masks = {f"s{at}": stripes([0, 1], (16, 16 + at % 3)) for at in range(12)}
    simulation = inspector.simulate(write_pairs(tmp_path, masks, {"s9": photo((16, 16), channels=1)}))
    assert simulation.findings[0].message.startswith(
        "The images have different sizes, and no step fixes both sides. They also have different numbers of channels."
    )
