"""One suite for every device. An absent device is skipped."""

from contextlib import closing

import pytest
import torch

import inspector
from inspector.batches.protocol import RunRequest
from inspector.batches.run.epoch import run_epoch
from inspector.batches.run.samples import loaded_batches, transform
from inspector.batches.run.training import Trainer
from inspector.batches.runner import Runner
from inspector.devices import available_devices
from inspector.work import Work
from tests.batches.truth import Pairs
from tests.files import stripes, write_pairs


@pytest.fixture(params=["cpu", "cuda", "mps"])
def device(request):
    if request.param not in available_devices():
        pytest.skip(f"needs a {request.param} device")
    return request.param


@pytest.fixture
def labels(tmp_path):
    """Each image is its mask times 50, so that their alignment can be seen."""
    masks = {name: stripes(row, (20, 30)) for name, row in zip("abc", ([0, 1, 4], [4, 2, 0], [1, 3]), strict=True)}
    return write_pairs(tmp_path, masks, {name: mask * 50 for name, mask in masks.items()})


def request_for(root, code, device, **options):
    setup = inspector.simulate(root, code, **options).setup
    return RunRequest.of(setup, setup.epoch, device)


def tensors(root, code, device):
    request, device = request_for(root, code, device), torch.device(device)
    batches = (transform(loaded, request, device) for _, loaded in loaded_batches(request, device))
    return [(one.image, one.target) for results in batches for one in results.values()]


def test_every_tensor_is_on_the_device(labels, device):
    outcome = run_epoch(request_for(labels, "Resize(8), ToTensor(), Normalize(0.5, 0.2)", device), lambda *_: None)
    stages = ("transformed image", "transformed target", "stacked image", "stacked target", "loss")
    assert (outcome.placement, outcome.stops) == (dict.fromkeys(stages, device), {})


def test_values_equal_torchvision_on_pillow(labels, device):
    code = "Resize((10, 12)), Pad(2), CenterCrop(12), ToTensor(), Normalize(0.5, 0.5)"
    truth = Pairs([sample.files for sample in inspector.open(labels).samples], code)
    for position, (image, target) in enumerate(tensors(labels, code, device)):
        assert (image.device.type, target.device.type, target.dtype) == (device, device, torch.int64)
        assert torch.allclose(image.cpu(), truth[position][0], atol=2.1 / 255)
        assert torch.equal(target.cpu(), truth[position][1])


def test_image_and_mask_share_their_random_geometry(labels, device):
    code = (
        "RandomCrop(14, padding=3, padding_mode='reflect'), RandomCrop(12), RandomRotation(40), RandomHorizontalFlip()"
    )
    for image, target in tensors(labels, code, device):
        assert torch.equal((image[0] * 255).round().long(), target * 50)


def test_a_bad_label_is_named_and_the_run_goes_on(labels, device):
    outcome = run_epoch(request_for(labels, "", device, classes=4, batch_size=1), lambda *_: None)
    assert {place: stop.error for place, stop in outcome.stops.items()} == dict.fromkeys(
        [0, 1], "IndexError: Target 4 is out of bounds."
    )
    assert outcome.placement["loss"] == device


def test_a_model_trains_on_the_device(labels, device):
    outcome = run_epoch(
        request_for(labels, "Resize((32, 32))", device, image_mode="rgb", model="lraspp_mobilenet_v3_large"),
        lambda *_: None,
    )
    assert (outcome.stops, outcome.placement["model output"], outcome.placement["loss"]) == ({}, device, device)
    assert outcome.peak_bytes > 3_000_000 * 16
    assert (outcome.largest_batch is not None) == (outcome.training_peak_bytes is not None) == (device == "cuda")


def test_the_run_goes_on_after_running_out_of_memory(labels, device, monkeypatch):
    def train(trainer, collated, train=Trainer.train):
        if (0,) in collated:
            torch.empty(2**50, device=device)
        train(trainer, collated)

    monkeypatch.setattr(Trainer, "train", train)
    outcome = run_epoch(request_for(labels, "", device, batch_size=1, classes=5), lambda *_: None)
    assert {place: stop.code for place, stop in outcome.stops.items()} == {0: "out-of-memory"}
    assert outcome.placement["loss"] == device


@pytest.mark.parametrize(
    ("code", "options", "expected"),
    [
        ("Resize((32, 32))", {"model": "lraspp_mobilenet_v3_large"}, "model-input"),
        ("Resize((32, 32)), PILToTensor()", {"model": "lraspp_mobilenet_v3_large", "image_mode": "rgb"}, "model-input"),
        ("", {"stride": 16}, "stride-mismatch"),
    ],
)
def test_images_that_a_model_rejects_are_blamed_on_every_device(labels, device, code, options, expected):
    outcome = run_epoch(request_for(labels, code, device, **options), lambda *_: None)
    assert [stop.code for stop in outcome.stops.values()] == [expected]


def test_a_strong_shrinking_passes_on_every_device(tmp_path, device):
    """CUDA's antialiased resize refuses such a factor, and older MPS has none at all."""
    root = write_pairs(tmp_path, {"a": stripes([0, 1], (2000, 2000))})
    outcome = run_epoch(request_for(root, "Resize(8)", device), lambda *_: None)
    assert (outcome.stops, outcome.shapes) == ({}, {0: ((3, 8, 8), (8, 8))})


def test_your_own_dataset_with_float64(tmp_path, device):
    (tmp_path / "mine.py").write_text("import numpy as np\ndata = [(np.ones((3, 8, 8)), 1)] * 2")
    result = inspector.simulate_source(f"{tmp_path / 'mine.py'}:data", device=device)
    assert (result.failures, result.outcome.placement["loss"], len(result.preview.samples)) == ((), device, 2)


def test_the_child_process_reports_its_death_and_starts_anew(labels):
    setup = inspector.simulate(labels).setup
    with closing(Runner()) as runner:
        with pytest.raises(inspector.InspectorError, match=r"torch process ended.*when memory runs out"):
            runner.run(setup, "cpu", Work(progress=lambda *_: runner._torch._child._process.kill()))
        assert runner.run(setup, "auto", Work()).device == available_devices()[0]
        for absent in {"cuda", "mps"} - set(available_devices()):
            with pytest.raises(inspector.InspectorError, match=f"no {absent} device"):
                runner.run(setup, absent, Work())
