"""Names and arguments of earlier versions are translated, each with a note."""

import pytest

from inspector.batches.parsing import parse_pipeline
from inspector.batches.parsing.library.earlier_versions import VERSION_1
from inspector.batches.steps import STEP_TYPES
from tests.batches.parsing.reading import notes_in, steps_in


@pytest.mark.parametrize(
    ("old", "new", "note"),
    [
        ("A.RandomBrightness(0.1)", "RandomBrightnessContrast(brightness_limit=0.1, contrast_limit=0)", "no RandomBr"),
        ("A.RandomContrast(0.1)", "RandomBrightnessContrast(brightness_limit=0, contrast_limit=0.1)", "no RandomCon"),
        (
            "A.Cutout(2, 5, 6)",
            "CoarseDropout(num_holes_range=(2, 2), hole_height_range=(5, 5), hole_width_range=(6, 6))",
            "no Cutout",
        ),
        ("A.JpegCompression(50, 90)", "ImageCompression(quality_range=(50, 90))", "no JpegCompression"),
        ("A.IAASharpen(p=0.2)", "Sharpen(p=0.2)", "no IAASharpen"),
        ("A.RandomResizedCrop(8, 9)", "RandomResizedCrop((8, 9))", "write size"),
        ("A.RandomResizedCrop(height=8, width=9)", "RandomResizedCrop((8, 9))", "write size"),
        ("A.Transpose(always_apply=True), A.IAAFliplr()", "Transpose(p=1), HorizontalFlip()", "always_apply"),
        (
            "A.OneOf([A.Blur(always_apply=True, p=0.2), A.IAAFliplr()])",
            "OneOf([Blur(p=0.2), HorizontalFlip()])",
            "always_apply",
        ),
        ("A.Compose([A.ToTensor()])", "ToFloat(), ToTensorV2()", "no ToTensor"),
        ("T.Scale(8)", "Resize(8)", "no longer has Scale"),
        ("T.RandomSizedCrop(8)", "RandomResizedCrop(8)", "no longer has RandomSizedCrop"),
        ("T.RandomRotation(5, fillcolor=3)", "RandomRotation(5, fill=3)", "no longer takes fillcolor"),
    ],
)
def test_translations(old, new, note):
    assert steps_in(old) == new
    assert note in " ".join(notes_in(old, "old"))


def test_flip_is_one_of_three_flips():
    (step,) = parse_pipeline("A.Flip(p=0.3)").steps
    assert (step.name, step.arguments["p"], len(step.inner)) == ("OneOf", 0.3, 3)


@pytest.mark.parametrize("name", sorted(VERSION_1.keys() - STEP_TYPES["albumentations"].keys() - {"IAACropAndPad"}))
def test_every_removed_step_has_a_successor(name):
    assert f"has no {name};" in " ".join(notes_in(f"A.{name}()", "old"))


def test_code_that_runs_in_version_2_is_read_as_it_runs_there():
    code = "A.PadIfNeeded(8, 8, mask_value=255), A.Transpose(always_apply=True)"
    assert steps_in(code) == "PadIfNeeded(min_height=8, min_width=8), Transpose()"
    assert not parse_pipeline(code).is_version_1
    assert notes_in(code, "old") == [
        "Albumentations 2 ignores mask_value, which version 1 obeys; write fill_mask.",
        "Albumentations 2 ignores always_apply, which version 1 obeys; write p=1.",
    ]


def test_code_that_needs_version_1_has_its_arguments_and_defaults():
    padding = parse_pipeline("A.PadIfNeeded(8, 8, mask_value=255), A.IAASharpen()").steps[0].arguments
    assert (padding["fill_mask"], padding["border_mode"]) == (255, "reflect-101")
