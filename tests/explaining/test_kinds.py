"""Each kind of error is provoked in several ways. A cause that ends in `?` must be called a guess, and no other."""

import os
import random
import signal
import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn, zeros
from torch.nn import functional
from torch.utils.data import ConcatDataset, DataLoader, WeightedRandomSampler, default_collate, random_split
from torchvision import transforms as v1

import inspector
from tests.explaining.raising import array, assign, longs, traceback_of, verdict

IMAGES = zeros(1, 3, 8, 8)


def convolve(images, weights=torch.float32, bias=False):
    return nn.Conv2d(3, 4, 3, bias=bias).to(weights)(images)


def confusion(labels):
    return np.bincount(labels, minlength=36).reshape(6, 6)


def draw(mask, rr, cc):
    mask[rr, cc] = 1


def channels_of(image):
    _, _, channels = image.shape
    return channels


def mean_loss(loader):
    return 0.0 / len(loader)


PROVOKED = {
    "input-dtype": [
        *(lambda kind=kind: convolve(IMAGES.to(kind)) for kind in (torch.int64, torch.int32, torch.int16, torch.half)),
        lambda: convolve(IMAGES.to(torch.uint16)),
        lambda: convolve(IMAGES.long(), bias=True),
        lambda: convolve(IMAGES, torch.half),
        lambda: convolve(IMAGES, torch.half, bias=True),
        lambda: convolve(zeros(2, 3, 64, 64), torch.bfloat16),
        lambda: nn.Linear(3, 4)(longs(2, 3)),
        lambda: nn.BatchNorm2d(3)(IMAGES.long()),
        lambda: nn.BatchNorm2d(3)(IMAGES.double()),
    ],
    "array-dtype": [
        lambda: Image.fromarray(array(8, 8, 3, dtype="float32")),
        lambda: Image.fromarray(array(3, 8, 8)),
        lambda: v1.functional.adjust_brightness(Image.new("I;16", (2, 2)), 2),
        lambda: functional.interpolate(IMAGES.long(), (4, 4)),
    ],
    "target-dtype": [lambda: functional.one_hot(zeros(2), 3)],
    "target-dtype?": [lambda: zeros(2, 6).scatter_(1, zeros(2, 1), 1), lambda: np.eye(6)[np.zeros(2)]],
    "target-not-float": [
        lambda: nn.BCELoss()(zeros(2), zeros(2).byte()),
        lambda: nn.BCEWithLogitsLoss()(zeros(2), longs(2)),
    ],
    "target-not-float?": [lambda: IMAGES.byte().div_(255)],
    "missing-sigmoid?": [lambda: nn.BCELoss()(zeros(2) + 2, zeros(2)), lambda: nn.BCELoss()(zeros(2) / 0, zeros(2))],
    "target-out-of-range?": [
        lambda: zeros(2, 6, 4, 4).scatter_(1, longs(2, 1, 4, 4, value=255), 1),
        lambda: zeros(2, 4, 4, 6).scatter_(3, longs(2, 4, 4, 1, value=-1), 1),
        lambda: zeros(2, 6).gather(1, longs(2, 1, value=9)),
        lambda: torch.eye(6)[longs(4, value=255)],
        lambda: torch.eye(6).index_select(0, longs(4, value=255)),
        lambda: zeros(6).take(longs(4, value=255)),
        lambda: nn.Embedding(6, 2)(longs(4, value=255)),
        lambda: torch.bincount(longs(4, value=-1)),
        lambda: np.eye(6)[array(4) + 255],
        lambda: confusion(array(4) + 255),
    ],
    "target-shape?": [
        lambda: assign(array(8, 8), array(8, 8, 3)),
        lambda: assign(array(8, 8), array(4, 8, 8)),
        lambda: assign(array(5, 8, 8), array(5, 8, 8, 3)),
        lambda: assign(zeros(8, 8), zeros(8, 8, 3)),
    ],
    "channel-mismatch?": [
        lambda: assign(array(8, 8, 3), array(8, 8)),
        lambda: assign(array(8, 8, 3), array(8, 8, 4)),
        lambda: assign(array(3, 8, 8), array(4, 8, 8)),
        lambda: array(8, 8, 4) - array(3),
        lambda: array(8, 8) - array(3),
        lambda: channels_of(array(8, 8)),
        lambda: zeros(2, 4, 8, 8) - zeros(3, 1, 1),
        lambda: Image.frombytes("RGB", (8, 8), bytes(64)),
        lambda: array(8, 8)[:, :, 0],
        lambda: array(8, 8).transpose(2, 0, 1),
        lambda: zeros(8, 8).permute(2, 0, 1),
    ],
    "shape-mismatch?": [
        lambda: assign(array(8, 8, 3), array(8, 9, 3)),
        lambda: np.array([array(8, 8, 3), array(8, 9, 3)]),
        lambda: np.concatenate([array(1, 8, 8), array(1, 8, 9)]),
    ],
    "operand-mismatch": [
        lambda: array(8, 8) * array(8, 9),
        lambda: array(8, 8)[array(8, 9) > 0],
        lambda: zeros(8, 8)[zeros(8, 9) > 0],
        lambda: assign(zeros(3, 8, 8), zeros(3, 8, 9)),
        lambda: assign(array(5), array(7)),
    ],
    "layer-mismatch": [
        lambda: nn.Conv2d(64, 4, 3)(zeros(1, 32, 8, 8)),
        lambda: nn.Linear(3, 4)(zeros(2, 5)),
        lambda: nn.BatchNorm2d(4)(IMAGES),
    ],
    "input-axes": [
        lambda: convolve(zeros(8, 8)),
        lambda: convolve(IMAGES[None]),
        lambda: functional.interpolate(zeros(1, 8, 8), (4, 4)),
    ],
    "input-axes?": [lambda: zeros(2, 6, 4).scatter_(1, longs(2, 4), 1)],
    "input-channels-last?": [lambda: v1.ToPILImage()(zeros(8, 8, 3))],
    "input-too-small?": [
        lambda: Image.new("L", (2, 2)).resize((0, 1)),
        lambda: v1.Resize((0, 1))(IMAGES),
        lambda: convolve(zeros(1, 3, 2, 2)),
        lambda: functional.max_pool2d(zeros(1, 3, 1, 1), 2),
    ],
    "crop-too-large": [lambda: v1.FiveCrop(64)(IMAGES)],
    "crop-too-large?": [
        lambda: random.randint(0, -5),
        lambda: np.random.randint(0, -5),
        lambda: torch.randint(0, -5, (1,)),
    ],
    "missing-sample": [
        lambda: default_collate([zeros(2), None]),
        lambda: default_collate([array(2), None]),
        lambda: v1.ToTensor()(None),
    ],
    "missing-sample?": [lambda: default_collate([(1, 2), None]), lambda: default_collate([{"a": 1}, None])],
    "not-a-tensor": [
        lambda: default_collate([zeros(2), array(2)]),
        lambda: torch.tensor(Image.new("L", (2, 2))),
        lambda: torch.from_numpy(array(2, dtype=object)),
        lambda: convolve(IMAGES.numpy()),
    ],
    "not-a-tensor?": [lambda: functional.cross_entropy(zeros(2, 5), default_collate(["cat", "dog"]))],
    "wrong-image-type": [lambda: channels_of(Image.new("L", (2, 2)))],
    "channel-mismatch": [lambda: v1.Pad(1, fill=(0, 0, 0))(Image.new("L", (2, 2)))],
    "byte-order": [lambda: torch.from_numpy(array(2, dtype=">u2"))],
    "empty-dataset": [lambda: DataLoader([], shuffle=True), lambda: WeightedRandomSampler([], 0)],
    "empty-dataset?": [
        lambda: next(iter(DataLoader([]))),
        lambda: next(iter(DataLoader([1], 2, drop_last=True))),
        lambda: mean_loss(DataLoader([])),
        lambda: list(WeightedRandomSampler([], 3)),
        lambda: ConcatDataset([]),
        lambda: torch.stack([]),
        lambda: np.stack([]),
    ],
    "no-objects?": [
        lambda: np.array([])[:, :4],
        lambda: torch.tensor([])[:, :4],
        lambda: array(0)[0],
        lambda: np.nonzero(array(8, 8))[0].min(),
        lambda: zeros(0, 3).max(0),
        lambda: zeros(0).max(),
        lambda: zeros(0).view(0, -1),
    ],
    "outside-image?": [lambda: draw(array(8, 8), [8], [2])],
    "bad-exif?": [lambda: Image.Exif().load(b"Exif\0\0abcdefgh")],
    "split-lengths": [lambda: random_split([], [8, 2])],
    "out-of-memory": [lambda: array(2**55)],
    None: [
        lambda: array(1)[1],
        lambda: array(7).reshape(6, 6),
        lambda: {}.get("a")["b"],
        lambda: os.stat("no-such-weights.pth"),
        lambda: next(iter([])),
    ],
}


@pytest.mark.parametrize(("cause", "action"), [(cause, own) for cause, actions in PROVOKED.items() for own in actions])
def test_a_kind_in_the_librarys_own_words(cause, action):
    text = traceback_of(action)
    assert verdict(text) == cause, text


def test_the_frames_tell_an_image_from_a_target():
    said = traceback_of(lambda: convolve(IMAGES.long())).splitlines()[-1]
    in_loss = '  File "functional.py", line 3, in cross_entropy\n    return torch._C._nn.cross_entropy_loss(input)\n'
    assert (verdict(said), verdict(in_loss + said)) == ("target-dtype?", "target-dtype")
    assert verdict(traceback_of(lambda: functional.cross_entropy(convolve(IMAGES.long()), None))) == "input-dtype"
    old = "Expected object of scalar type Long but got scalar type Float for argument #2 'weight'"
    assert verdict(old) == "input-dtype"
    assert inspector.explain(said).title.startswith("Possible cause: ")


def test_bce_is_not_told_to_ignore_an_index():
    explanation = inspector.explain(traceback_of(lambda: nn.BCELoss()(zeros(2), zeros(2) + 255)))
    assert explanation.cause == "target-out-of-range"
    assert "ignore_index" not in explanation.message + explanation.fix


BUS_ERROR = f"""
import os
from torch.utils.data import DataLoader
def collate(batch): os.kill(os.getpid(), {getattr(signal, "SIGBUS", 0)})
list(DataLoader([1], num_workers=1, collate_fn=collate, multiprocessing_context="fork"))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="torch reports a worker's signal on Linux")
def test_a_worker_with_a_bus_error(tmp_path):
    child = subprocess.run([sys.executable, "-c", BUS_ERROR], capture_output=True, text=True, cwd=tmp_path)
    assert verdict(child.stderr) == "shared-memory?", child.stderr
