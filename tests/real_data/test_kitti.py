from collections import Counter

import numpy as np
import pytest
import torch
from PIL import Image
from torchvision.datasets import Cityscapes

from tests.batches.truth import Pairs, real_failures
from tests.files import cli, read

TRAIN_IDS = np.array([label.train_id for label in Cityscapes.classes if label.id >= 0], np.uint8)


@pytest.fixture
def kitti(real_data):
    return real_data / "kitti/training"


@pytest.fixture
def options(kitti):
    return [kitti / "image_2", "--masks", kitti / "semantic_rgb"]


def test_scan_counts_as_pillow_does(kitti, options):
    pixels, files = Counter(), Counter()
    for path in (kitti / "semantic_rgb").iterdir():
        for count, color in Image.open(path).getcolors():
            pixels[color] += count
            files[color] += 1
    _, scan = cli("scan", *options)
    assert (scan["samples"], len(scan["sizes"]), len(scan["values"])) == (200, 4, 29)
    assert scan["values"] == [{"value": list(c), "pixels": pixels[c], "files": files[c]} for c in sorted(pixels)]


def test_the_default_export_numbers_the_sorted_colors(kitti, options, tmp_path):
    colors = np.array([entry["value"] for entry in cli("scan", *options)[1]["values"]], np.uint8)
    assert cli("export", *options, tmp_path / "out", "--masks-only")[0] == 0
    assert (colors[0].tolist(), colors[28].tolist()) == ([0, 0, 0], [255, 0, 0])
    for path in (kitti / "semantic_rgb").iterdir():
        assert np.array_equal(colors.take(read(tmp_path / "out/masks" / path.name), axis=0), read(path))


@pytest.mark.parametrize("masks", ["semantic_rgb", "semantic"])
def test_cityscapes_gives_the_training_ids(kitti, tmp_path, masks):
    cli(
        "export",
        kitti / "image_2",
        tmp_path / "out",
        "--masks",
        kitti / masks,
        "--masks-only",
        "--palette",
        "cityscapes",
    )
    for path in (kitti / "semantic").iterdir():
        ids = read(path)
        expected = TRAIN_IDS[np.where(ids == 18, 17, ids) if masks == "semantic_rgb" else ids]
        assert np.array_equal(read(tmp_path / "out/masks" / path.name), expected)


def test_color_masks_fail_in_the_loss(options):
    status, simulation = cli("simulate", *options, "--transforms", "Resize(224), ToTensor()", "--batch-size", 4)
    failure = simulation["first_failure"]
    assert (status, failure["batch"], failure["stage"], failure["code"]) == (1, 0, "loss", "target-shape")
    assert "only batches of spatial targets supported" in failure["error"]


def test_resize_fails_only_at_batch_42_as_a_real_loader_does(kitti, options):
    code = "Resize(224), ToTensor()"
    _, simulation = cli("simulate", *options, "--transforms", code, "--batch-size", 4, "--palette", "cityscapes")
    files = list(zip(sorted((kitti / "image_2").iterdir()), sorted((kitti / "semantic").iterdir()), strict=True))
    pairs = Pairs(files, code, lambda mask: Image.fromarray(TRAIN_IDS[np.array(mask)]))
    assert real_failures(pairs, 4, 19) == (50, {42: f"RuntimeError: {simulation['first_failure']['error']}"})
    assert (simulation["batches"], simulation["failing_batches"], simulation["first_failure"]["batch"]) == (50, 1, 42)


@pytest.mark.parametrize("run", [[], ["--run"]])
def test_a_fixed_size_passes(options, run):
    code = "Resize((224, 741)), ToTensor()"
    status, simulation = cli(
        "simulate", *options, "--transforms", code, "--batch-size", 4, "--palette", "cityscapes", *run
    )
    assert (status, simulation["first_failure"], bool(simulation["device"])) == (0, None, bool(run))
    assert simulation["shapes"] == [{"image": [3, 224, 741], "target": [224, 741], "samples": 200}]


def test_a_fixed_size_export_trains(options, tmp_path):
    out = tmp_path / "out"
    assert cli("export", *options, out, "--palette", "cityscapes", "--size", "192x640")[0] == 0
    files = list(zip(sorted((out / "images").iterdir()), sorted((out / "masks").iterdir()), strict=True))
    torch.manual_seed(0)
    images, targets = next(iter(torch.utils.data.DataLoader(Pairs(files, "ToTensor()"), 8, shuffle=True)))
    model, loss = torch.nn.Conv2d(3, 19, 1), torch.nn.CrossEntropyLoss(ignore_index=255)
    before = loss(model(images), targets)
    before.backward()
    torch.optim.SGD(model.parameters(), 0.1).step()
    assert (len(files), images.shape) == (200, (8, 3, 192, 640))
    assert loss(model(images), targets) < before
