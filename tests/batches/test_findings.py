"""Each finding of `simulate` with its case, a near miss, and fixes that pass a real run."""

import re

import numpy as np
import pytest
from PIL import Image

import inspector
from inspector.batches.fixes import keywords_of
from inspector.batches.protocol import RunRequest
from inspector.batches.run.epoch import run_epoch
from inspector.findings import RULES
from tests.files import BLUE, RED, cli, indexed, photo, save, stripes, write_pairs

SQUARE, WIDE, BINARY = stripes([0, 1], (16, 16)), stripes([0, 1], (16, 24)), stripes([0, 255], (16, 16))
THREE = stripes([0, 1, 2], (16, 16))
SPECK = np.pad([[2]], ((5, 10), (5, 10))).astype(np.uint8) + np.pad(np.ones((16, 4), np.uint8), ((0, 0), (12, 0)))
HALF_IGNORED = stripes([0, 1, 255, 255], (16, 16))
NO_BLUE = inspector.Palette.of([inspector.LabelClass(0, "red", RED, (RED,))])
NEAREST = "Resize(9, InterpolationMode.NEAREST)"
MASK2FORMER = {"target_format": "mask2former"}

# The masks, the options that raise the finding, and the change that must not.
CASES = {
    "shape-mismatch": ([SQUARE, WIDE], {"transforms": "Resize(8)"}, {"transforms": "Resize((8, 8))"}),
    "transform-fails": ([SQUARE] * 2, {"transforms": "RandomCrop(17)"}, {"transforms": "RandomCrop(16)"}),
    "range-clipped": (
        [SQUARE] * 2,
        {"transforms": "ToTensor(), Normalize(0.5, 0.5), ColorJitter(0.2)"},
        {"transforms": "ColorJitter(0.2), ToTensor(), Normalize(0.5, 0.5)"},
    ),
    "range-misread": (
        [SQUARE] * 2,
        {"transforms": "v2.ToImage(), v2.ToDtype(torch.float32), v2.Normalize([0.5], [0.5])"},
        {"transforms": "v2.ToImage(), v2.ToDtype(torch.float32), v2.Normalize([128], [64])"},
    ),
    "unscaled-input": ([SQUARE] * 2, {"transforms": "A.ToTensorV2()"}, {"transforms": "A.Normalize(), A.ToTensorV2()"}),
    "target-shape": ([stripes([RED, BLUE])] * 2, {}, {"loss": "none"}),
    "target-out-of-range": ([BINARY] * 2, {"loss": "bce"}, {"mask_transforms": "ToTensor()"}),
    "foreground-ignored": ([BINARY] * 2, {}, {"ignore_index": -100}),
    "all-ignored": (
        [HALF_IGNORED, THREE],
        {"transforms": "RandomCrop(8)", "batch_size": 1},
        {"transforms": "RandomCrop(9)"},
    ),
    "mask-blended": (
        [THREE] * 2,
        {"transforms": "Resize(9)", "mask_transforms": "Resize(9)"},
        {"mask_transforms": NEAREST},
    ),
    "mask-scaled": ([BINARY] * 2, {"mask_transforms": "ToTensor()"}, {"loss": "bce"}),
    "unshared-randomness": (
        [THREE] * 2,
        dict.fromkeys(["transforms", "mask_transforms"], "RandomCrop(8)"),
        {"mask_transforms": None},
    ),
    "mask-padded-with-class": ([THREE] * 2, {"transforms": "Pad(4)"}, {"transforms": "Pad(4, fill=255)"}),
    "class-lost": ([SPECK] * 2, {"transforms": "Resize(4)"}, {"transforms": "Resize(8)"}),
    "stride-mismatch": ([WIDE] * 2, {"stride": 16}, {"stride": 8}),
    "model-input": (
        [SQUARE] * 2,
        {"model": "lraspp_mobilenet_v3_large", "transforms": "PILToTensor()"},
        {"transforms": "ToTensor()"},
    ),
    "batch-of-one": (
        [SQUARE] * 5,
        {"batch_size": 4, "model": "deeplabv3_mobilenet_v3_large"},
        {"model": "resnet18", "transforms": "Resize(64)"},
    ),
    "out-of-memory": (
        [SQUARE] * 8,
        {"model": "fcn_resnet50", "transforms": "Resize(512)", "memory": "8GB"},
        {"memory": "24GB"},
    ),
    "unmapped-value": ([stripes([RED, BLUE])] * 2, {"palette": NO_BLUE}, {"palette": None}),
    "ragged-target": ([SQUARE, THREE], MASK2FORMER, {"collate": "list"}),
    "colors-merged": ([stripes([RED, (0, 102, 0)])] * 2, MASK2FORMER, {"target_format": None}),
    "ignore-as-class": ([HALF_IGNORED] * 2, MASK2FORMER, {"ignore_index": 255}),
}


def simulate(root, masks, **options):
    return inspector.simulate(write_pairs(root, {f"s{at}": mask for at, mask in enumerate(masks)}), **options)


def severities(simulation):
    return {finding.code: finding.severity for finding in simulation.findings}


def run(setup):
    return run_epoch(RunRequest.of(setup, setup.epoch, "cpu"), lambda *_: None)


def test_every_code_has_a_case():
    tested_elsewhere = {"unreadable-file", "dataset-raises", "bad-box", "empty-class", "pillow-refuses"}
    tested_elsewhere |= {"unsure-decision", "label-list-conflict", "index-among-colors"}
    tested_elsewhere |= {"unknown-step", "assumed-value", "old-transform", "unused-value"}
    assert set(CASES) | tested_elsewhere == {code for code, rule in RULES.items() if "simulate" in rule.commands}


@pytest.mark.parametrize("code", CASES)
def test_the_case_its_near_miss_and_its_fixes(tmp_path, code):
    masks, options, near_miss = CASES[code]
    simulation = simulate(tmp_path, masks, **options)
    assert severities(simulation)[code] == RULES[code].severity
    assert code not in severities(simulate(tmp_path, masks, **options | near_miss))
    fixes = [fix for own, fix in simulation.fixes if own == code and fix.safe]
    assert fixes or code == "unmapped-value"
    remedies = [fix for _, fix in simulation.fixes] + [one for found in simulation.findings for one in found.remedies]
    assert remedies
    assert [remedy.title for remedy in remedies if not re.search(r"\d", remedy.effect)] == []
    if code != "out-of-memory":
        assert run(simulation.setup).stops == simulation.outcome.stops
        for fix in fixes:
            assert run(simulate(tmp_path, masks, **options | keywords_of(fix)).setup).stops == {}, fix.title


def test_the_right_values(tmp_path):
    def message(name, masks, **options):
        return simulate(tmp_path / name, masks, **options).findings[0].message

    assert "192 pixels of class 0" in message("a", [stripes([3], (8, 8))] * 2, transforms="Pad(4)")
    assert "0, 1, 2, 255 become 0, 0, 0, 1" in message("b", [stripes([0, 1, 2, 255])] * 2, mask_transforms="ToTensor()")
    assert "chance of 66.67%" in message("c", [SQUARE, SQUARE, WIDE, WIDE], batch_size=2)


def test_an_order_or_a_batch_of_one_that_hides_shapes_is_a_warning(tmp_path):
    for size in (1, 2):
        assert (
            severities(simulate(tmp_path, [SQUARE, SQUARE, WIDE, WIDE], batch_size=size))["shape-mismatch"] == "warning"
        )
    assert severities(simulate(tmp_path / "b", [SQUARE] * 5, batch_size=4)) == {"batch-of-one": "note"}


def test_pillow_resamples_palette_masks_by_nearest(tmp_path):
    options = dict.fromkeys(["transforms", "mask_transforms"], "Resize(9)")
    assert "mask-blended" not in severities(simulate(tmp_path, [indexed(THREE, [RED, BLUE, RED])] * 2, **options))


def test_a_gray_image_among_rgb_is_named_and_a_broken_one_too(tmp_path):
    root = write_pairs(tmp_path, dict.fromkeys("abc", SQUARE), {"a": photo((16, 16), channels=1)})
    simulation = inspector.simulate(root)
    assert (simulation.first_failure.files, simulation.fixes[0][1].title) == (
        (str(root / "images/a.png"),),
        "Load as RGB",
    )
    (root / "images/a.png").write_bytes(b"")
    assert inspector.simulate(root).first_failure.code == "unreadable-file"


def test_buckets_waste_less_padding(tmp_path):
    simulation = simulate(tmp_path, [SQUARE, WIDE] * 2, batch_size=2, collate="bucket")
    assert (simulation.ok, simulation.padding) == (True, {"pad": pytest.approx(1 / 6), "bucket": 0})


def test_the_memory_estimate_is_near_torchs_own_tracker(tmp_path):
    """`MemTracker` gives 2,947 MiB for the second AdamW step of ResNet-50 on 32 images of 224 × 224."""
    memory = simulate(
        tmp_path, [SQUARE], transforms="Resize(224)", model="resnet50", batch_size=32, memory="24GB"
    ).memory
    assert (memory.is_estimate, memory.peak_bytes / 2**20) == (True, pytest.approx(2947, rel=0.06))


SOURCE = """
import torch
class Mine(torch.utils.data.Dataset):
    def __len__(self):
        return 8
    def __getitem__(self, index):
        print("noise")
        if index == 2:
            raise KeyError("gone")
        width = 5 if index == 5 else 4
        return {"image": torch.ones(3, 4, width), "mask": torch.full((4, width), 7 if index == 6 else 1)}
"""


def test_your_own_dataset(tmp_path):
    (tmp_path / "train.py").write_text(SOURCE)
    status, result = cli("simulate", "--source", f"{tmp_path / 'train.py'}:Mine", "--batch-size", 2, "--classes", 3)
    assert (status, result["failing_indices"], result["fields"]["target"]["values"]) == (1, [2, 5, 6], [1, 7])
    assert [failure["code"] for failure in result["failures"]] == [
        "dataset-raises",
        "shape-mismatch",
        "target-out-of-range",
    ]
    assert result["first_failure"]["error"] == "'gone' (line 9)"
    assert "imported and run" in result["assumptions"]


@pytest.mark.parametrize("extension", ["png", "jpg"])
def test_a_truncated_image_stops_its_batch(tmp_path, extension):
    for seed, name in enumerate("abcd"):
        save(tmp_path / f"images/{name}.{extension}", photo((48, 64), seed))
        save(tmp_path / f"masks/{name}.png", stripes([0, 1], (48, 64)))
    cut = tmp_path / f"images/c.{extension}"
    cut.write_bytes(cut.read_bytes()[:-200])
    with pytest.raises(OSError, match="truncated"), Image.open(cut) as image:
        image.load()
    (failure,) = inspector.simulate(tmp_path, batch_size=2).failures
    assert (failure.batch, failure.code, failure.files) == (1, "unreadable-file", (str(cut),))
