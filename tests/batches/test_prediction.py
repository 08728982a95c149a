"""The prediction and our run against a real DataLoader. INSPECTOR_TEST_CASES sets how many cases are drawn."""

import itertools
import os
import random

import pytest
import torch
from torchvision.transforms import v2

import inspector
from inspector.batches.diagnosis.failures import epoch_mixes
from inspector.batches.fixes import keywords_of
from inspector.batches.loader import loader_orders
from inspector.batches.protocol import RunRequest
from inspector.batches.run.epoch import run_epoch
from tests.batches.truth import Pairs, padding, real_failures
from tests.files import BLUE, RED, photo, stripes, write_pairs

os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"  # Or importing it asks the network for its latest version.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")


def random_step(draw, dialect):
    side, other = draw.randint(4, 24), draw.randint(4, 24)
    size, needed = draw.choice([side, (side, other)]), draw.random() < 0.5
    if dialect == "albumentations":
        sized = [
            f"Resize({side}, {other})",
            f"LongestMaxSize({side})",
            f"SmallestMaxSize({side})",
            f"PadIfNeeded({side}, {other})",
        ]
        crops = [f"{name}({side}, {other}, pad_if_needed={needed})" for name in ("RandomCrop", "CenterCrop")]
        others = [
            "PadIfNeeded(None, None, 8, 4)",
            f"RandomResizedCrop({(side, other)})",
            "HorizontalFlip()",
            "Rotate(20)",
        ]
        return draw.choice([*sized, *crops, *others, "Normalize(0.5, 0.2)"])
    angle, mode = draw.choice([17, 45, 133]), draw.choice(["constant", "edge", "reflect"])
    steps = [
        *(f"{name}({size})" for name in ("Resize", "Resize", "CenterCrop", "RandomResizedCrop")),
        f"Resize({draw.randint(4, 12)}, max_size={draw.randint(13, 20)})",
        f"RandomCrop({size}, padding={draw.choice([None, 2])}, pad_if_needed={needed})",
        f"Pad({draw.choice([3, (1, 2), (1, 2, 3, 4), 12])}, padding_mode={mode!r})",
        f"RandomRotation(({angle}, {angle}), expand={needed})",
        "RandomAffine(10, translate=(0.1, 0.1))",
        draw.choice(["RandomHorizontalFlip()", "RandomVerticalFlip(0.9)"]),
        draw.choice(["ColorJitter(0.2, 0.2)", "GaussianBlur(3)", "Grayscale()", "Grayscale(3)"]),
        draw.choice(["ToTensor()", "ToTensor()", "PILToTensor()", "ConvertImageDtype(torch.float32)"]),
        draw.choice(["ToTensor(), ", ""]) + "Normalize((0.5, 0.5, 0.5), (0.2, 0.2, 0.2))",
    ]
    only_v2 = [
        f"Resize(None, max_size={side + 8})",
        "RGB()",
        "ToImage()",
        "ToImage(), ToDtype(torch.float32, scale=True)",
    ]
    return draw.choice(steps + only_v2 * (dialect == "v2"))


@pytest.mark.parametrize("seed", range(int(os.environ.get("INSPECTOR_TEST_CASES", "200"))))
def test_prediction_and_run_equal_a_real_dataloader(tmp_path, seed):
    draw, dialect = random.Random(seed), ("v1", "v2", "v1", "v2", "albumentations")[seed % 5]
    if dialect == "albumentations":
        pytest.importorskip("albumentations", reason="needs Albumentations, from the peers extra")
    sizes = [(draw.randint(8, 30), draw.randint(8, 30)) for _ in range(draw.randint(1, 3))]
    masks, images, has_colors = {}, {}, draw.random() < 0.1
    for name in "abcdefg"[: draw.randint(2, 7)]:
        size = draw.choice(sizes)
        images[name] = photo(size, channels=draw.choices([3, 1, 4], [12, 1, 1])[0])
        masks[name] = stripes([RED, BLUE] if has_colors else draw.choices([[0, 1, 2], [255], [9]], [8, 1, 1])[0], size)
    data = inspector.open(write_pairs(tmp_path, masks, images))
    code = ", ".join(random_step(draw, dialect) for _ in range(draw.randint(0, 3)))
    loader = {
        "batch_size": draw.randint(1, 4),
        "drop_last": draw.random() < 0.3,
        "loss": draw.choice(["cross-entropy"] * 3 + ["bce"]),
    }
    mode, collate = draw.choice([None, None, "RGB"]), draw.choice(["stack", "stack", "pad"])

    options = {"shuffle": draw.random() < 0.5, "seed": seed, "image_mode": mode and mode.lower(), "collate": collate}
    options |= {"transforms": code, "dialect": dialect, "classes": 3, "cache": False, **loader}
    simulation = inspector.simulate(data, **options)
    setup, predicted = simulation.setup, simulation.outcome
    torch.manual_seed(seed)
    truth = Pairs([sample.files for sample in data.samples], code, dialect=dialect, mode=mode)
    order = loader_orders(data, setup.loader)[None]
    batches, errors = real_failures(
        truth, classes=3, order=order, collate=padding if collate == "pad" else None, **loader
    )
    observed = run_epoch(RunRequest.of(setup, setup.epoch, "cpu"), lambda *_: None)

    assert simulation.to_json()["batches"] == batches
    assert {place: stop.error for place, stop in predicted.stops.items()} == errors, code
    assert truth.shapes.items() <= predicted.shapes.items(), code
    assert (observed.stops, observed.shapes) == (predicted.stops, predicted.shapes), code
    for fix in [fix for _, fix in simulation.fixes if fix.safe][:1]:
        fixed = inspector.simulate(data, **options | keywords_of(fix)).setup
        assert run_epoch(RunRequest.of(fixed, fixed.epoch, "cpu"), lambda *_: None).stops == {}, fix.title


@pytest.mark.parametrize(
    "code",
    [
        "RandomResize(10, 14)",
        "RandomShortestSize((10, 12, 30), 40)",
        "ScaleJitter((30, 20), (0.5, 1.5))",
        "RandomRotation(30, expand=True)",
    ],
)
def test_the_range_of_random_sizes_is_torchvisions(tmp_path, code):
    root = write_pairs(tmp_path, {key: stripes([0, 1], (16, 24)) for key in "abcd"})
    simulation = inspector.simulate(root, code, dialect="v2")
    torch.manual_seed(0)
    heights, widths = zip(*(eval(code, vars(v2))(torch.zeros(3, 16, 24)).shape[1:] for _ in range(400)), strict=True)
    least, most = simulation.shape_range
    assert [*least[1:], *most[1:]] == pytest.approx([min(heights), min(widths), max(heights), max(widths)], abs=2)
    assert simulation.first_failure.code == "shape-mismatch"


@pytest.mark.parametrize("counts", [(4, 2), (3, 3), (4, 1), (2, 2, 2), (3, 1, 1), (5, 2)])
@pytest.mark.parametrize(("size", "drop_last"), [(2, False), (2, True), (3, False), (3, True)])
def test_the_chance_under_shuffling_equals_counting_all_orders(counts, size, drop_last):
    orders = set(itertools.permutations([group for group, count in enumerate(counts) for _ in range(count)]))
    starts = range(0, sum(counts) - sum(counts) % size * drop_last, size)
    mixing = sum(any(len(set(order[at : at + size])) > 1 for at in starts) for order in orders)
    assert epoch_mixes(counts, size, drop_last) == pytest.approx(mixing / len(orders))
