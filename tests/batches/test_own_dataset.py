"""The user's own Dataset: its previews, and its tensors on a device without float64."""

import sys

import numpy as np
import pytest
import torch
from PIL import Image
from torch.overrides import TorchFunctionMode

from inspector import InspectorError
from inspector.batches.loader import Loader
from inspector.batches.own_dataset import own_dataset_request
from inspector.batches.run import epoch
from inspector.batches.run.gauges import ProcessGauge
from inspector.batches.run.own_dataset import run_own_dataset, running
from inspector.batches.run.own_dataset.previews import preview_of
from tests.files import BLACK, BLUE, RED, indexed, stripes

WHITE = (255, 255, 255)
PIXELS = stripes([BLACK, RED, WHITE])
PLANES = torch.from_numpy(PIXELS).permute(2, 0, 1)
LABELS = stripes([0, 2, 1])


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(returned, count=4, **options):
        lines = [
            "import numpy as np, PIL.Image, torch",
            "class Data:",
            "    calls = 0",
            f"    def __len__(self): return {count}",
        ]
        lines += ["    def __getitem__(self, index):", "        self.calls += 1", f"        return {returned}"]
        (tmp_path / "mine.py").write_text("\n".join(lines))
        request = own_dataset_request(f"{tmp_path / 'mine.py'}:Data", Loader(**options), "cpu")
        return run_own_dataset(request, lambda *_: None)

    return run


@pytest.mark.parametrize(
    "image",
    [
        PLANES,
        PLANES / 255,
        (PLANES / 255 - 0.45) / 0.22,
        PLANES.float().requires_grad_(),
        PIXELS,
        PIXELS / 255,
        PIXELS[:, ::-1].copy()[:, ::-1],
        (PIXELS.astype(np.uint16) * 257).astype(">u2"),
        np.dstack([PIXELS, PIXELS]),
        Image.fromarray(PIXELS),
        Image.fromarray(PIXELS).convert("RGBA"),
        Image.fromarray(PIXELS).convert("CMYK"),
        indexed(stripes([0, 1, 2]), [BLACK, RED, WHITE]),
    ],
)
def test_every_form_of_an_image_looks_the_same(image):
    assert np.array_equal(preview_of(0, image, None).picture.image, PIXELS)


@pytest.mark.parametrize(
    "mask",
    [
        LABELS,
        LABELS[..., None],
        torch.from_numpy(LABELS)[None].float(),
        indexed(LABELS, [BLACK, RED, BLUE]),
        np.eye(3)[LABELS],
        torch.from_numpy(np.eye(3, dtype=bool)[LABELS]).permute(2, 0, 1),
    ],
)
def test_every_form_of_a_mask_gives_its_labels(mask):
    sample = preview_of(0, PLANES, mask)
    assert (sample.picture.target.tolist(), sample.target_shape) == (LABELS.tolist(), np.asarray(mask).shape)


@pytest.mark.parametrize("mask", [PIXELS, PLANES / 255])
def test_a_color_mask_keeps_its_colors(mask):
    assert np.array_equal(preview_of(0, PLANES, mask).picture.target, PIXELS)


@pytest.mark.parametrize("target", [3, torch.tensor(3), torch.ones(5, 4), torch.ones(7), "cat", {"boxes": []}, None])
def test_other_targets_are_not_laid_over_the_image(target):
    sample = preview_of(0, PLANES, target)
    is_number = isinstance(target, int) or getattr(target, "ndim", None) == 0
    assert (sample.picture.target, sample.label) == (None, 3 if is_number else None)


@pytest.mark.parametrize("image", ["a.png", 1.5, torch.ones(9), torch.ones(2, 3, 8, 8), torch.ones(3, 0, 8), None])
def test_what_is_no_picture_gets_none(image):
    assert preview_of(0, image, LABELS).picture is None


@pytest.mark.parametrize("size", [(1, 5000), (5000, 1), (1500, 2000)])
def test_a_preview_is_small(size):
    picture = preview_of(0, torch.full((3, *size), float("nan")), torch.zeros(size)).picture
    assert (max(picture.image.shape) <= 480, picture.shape) == (True, (3, *size))


def test_the_first_batch_is_shown_with_the_values_that_were_run(run):
    preview = run("torch.full((3, 8, 8), self.calls, dtype=torch.uint8), 0", batch_size=2, classes=2).preview
    assert [(sample.index, sample.picture.image.max()) for sample in preview.samples] == [(0, 1), (1, 2)]


def test_the_first_failing_batch_is_shown(run):
    result = run("torch.ones(3, 8, 8), 1 // (index not in (3, 5))", count=6, batch_size=2)
    shown = [(sample.index, sample.picture is not None) for sample in result.preview.samples]
    assert (result.preview.batch.number, shown) == (1, [(2, True), (3, False)])


def test_a_large_batch_shows_its_odd_sample(run):
    result = run("torch.ones(3, 8, 9 if index == 37 else 8), 0", count=40, batch_size=40)
    assert ([sample.index for sample in result.preview.samples], result.failing_indices) == ([*range(15), 37], [37])


def test_every_sample_that_torch_cannot_collate_is_blamed(run):
    result = run("torch.ones(3, 8, 8) if index == 1 else PIL.Image.new('RGB', (8, 8)), 0")
    assert (result.failing_indices, "PIL.Image.Image" in result.failures[0].error) == ([0, 2, 3], True)


@pytest.mark.parametrize(("shape", "is_named"), [((8, 8, 3), True), ((3, 8, 9), False)])
def test_channels_last_are_named_as_the_cause(run, shape, is_named):
    (finding,) = run(f"np.ones({shape}, np.float32), np.zeros((8, 8), np.int64)").findings
    assert (finding.code, "channels last" in finding.message) == ("target-shape", is_named)


def test_an_empty_dataset_has_no_preview(run):
    assert run("None", count=0).preview is None


def test_samples_without_sides(run):
    assert run("torch.tensor(1.0), 0").ok
    with pytest.raises(InspectorError, match="no height and width to pad"):
        run("torch.ones(5), 0", collate="pad")


class Mps(TorchFunctionMode):
    """Refuses float64 as MPS does, and leaves other tensors on the CPU."""

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        if function is not torch.Tensor.to or arguments[1:] != (torch.device("mps"),):
            return function(*arguments, **keywords or {})
        if arguments[0].dtype == torch.float64:
            raise TypeError(
                "Cannot convert a MPS Tensor to float64 dtype as the MPS framework doesn't support float64."
            )
        return arguments[0]


@pytest.mark.parametrize("returned", ["np.ones((3, 8, 8)), 1.0", "torch.ones(3, 8, 8), np.ones((8, 8))"])
def test_float64_on_mps_runs_with_a_warning(run, monkeypatch, returned):
    assert run(returned, loss="bce").findings == ()
    monkeypatch.setattr(running, "device_named", lambda _: torch.device("mps"))
    monkeypatch.setattr(epoch, "gauge_for", lambda _: ProcessGauge())
    with Mps():
        result = run(returned, loss="bce")
    assert (result.failures, [finding.severity for finding in result.findings]) == ((), ["warning"])
    assert result.fields["target"].dtypes == {"float64": 4}
