import re
import textwrap
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from torch import nn, zeros
from torch.nn.functional import binary_cross_entropy_with_logits as bce
from torch.nn.functional import cross_entropy, one_hot
from torch.utils.data import default_collate
from torchvision import transforms as v1
from torchvision import tv_tensors
from torchvision.ops import roi_align
from torchvision.transforms import v2

import inspector
from inspector.explaining.causes import CAUSES, ROWS
from inspector.explaining.conditions import CONDITIONS
from inspector.explaining.searches import SEARCHES
from inspector.findings import RULES
from tests.explaining.raising import epoch_error, longs, traceback_of

LOGITS, THREE = zeros(2, 5, 8, 8), ([0.5] * 3, [0.5] * 3)


def pair(*sizes):
    return tv_tensors.Image(zeros(3, *sizes[0])), tv_tensors.Mask(zeros(sizes[1]))


PROVOKED = [
    ("shape-mismatch", lambda: default_collate([zeros(3, 8, 8), zeros(3, 8, 9)])),
    ("shape-mismatch", lambda: default_collate([zeros(8, 8), zeros(8, 8, 3)])),
    ("shape-mismatch", lambda: torch.cat([zeros(1, 3, 8, 8), zeros(1, 3, 8, 9)])),
    ("shape-mismatch", lambda: np.stack([np.zeros(2), np.zeros(3)])),
    ("ragged-target", lambda: default_collate([[1, 2], [1]])),
    ("ragged-target", lambda: default_collate([zeros(2, 4), zeros(3, 4)])),
    ("ragged-target", lambda: default_collate([longs(4), longs(2)])),
    ("ragged-target", lambda: torch.tensor([[1, 2], [1]])),
    ("mixed-depths", lambda: default_collate([zeros(2, dtype=torch.uint8), zeros(2, dtype=torch.uint16)])),
    ("not-a-tensor", lambda: default_collate([Image.new("L", (2, 2))])),
    ("not-a-tensor", lambda: v1.Normalize(*THREE)(Image.new("RGB", (2, 2)))),
    ("wrong-image-type", lambda: v1.ToTensor()(zeros(3, 2, 2))),
    ("missing-sample", lambda: default_collate([None])),
    ("missing-key", lambda: default_collate([{"a": 1, "b": 2}, {"a": 1}])),
    ("negative-stride", lambda: default_collate([np.zeros((2, 2))[::-1]])),
    ("ragged-nested", lambda: torch.nested.nested_tensor([zeros(3, 4, 5), zeros(3, 6, 7)], layout=torch.jagged)),
    ("target-shape", lambda: cross_entropy(LOGITS, longs(2, 8, 8, 3))),
    ("target-shape", lambda: cross_entropy(LOGITS, longs(2, 1, 8, 8))),
    ("target-shape", lambda: cross_entropy(zeros(2, 3, 8, 8), longs(2, 3, 8, 8))),
    ("target-shape", lambda: cross_entropy(zeros(2, 5), longs(2, 1))),
    ("target-shape", lambda: bce(zeros(2, 1, 8, 8), zeros(2, 3, 8, 8))),
    ("target-shape", lambda: bce(zeros(2, 1, 8, 8), zeros(2, 8, 8, 3))),
    ("target-dtype", lambda: cross_entropy(LOGITS, zeros(2, 8, 8))),
    ("target-dtype", lambda: cross_entropy(LOGITS, zeros(2, 8, 8, dtype=torch.uint8))),
    ("target-dtype", lambda: cross_entropy(zeros(2, 5), zeros(2))),
    ("logits-channels-last", lambda: cross_entropy(zeros(2, 8, 8, 5), longs(2, 8, 8))),
    ("logits-channels-last", lambda: cross_entropy(zeros(2, 6, 9, 19), longs(2, 6, 9))),
    ("size-mismatch", lambda: cross_entropy(LOGITS, longs(2, 4, 4))),
    ("size-mismatch", lambda: bce(zeros(2, 1, 8, 8), zeros(2, 1, 4, 4))),
    ("size-mismatch", lambda: v2.RandomCrop(2)(*pair((8, 8), (4, 4)))),
    ("batch-size-mismatch", lambda: cross_entropy(LOGITS, longs(3, 8, 8))),
    ("batch-size-mismatch", lambda: bce(zeros(2, 1), zeros(1, 1))),
    ("extra-axis", lambda: bce(zeros(2, 1, 8, 8), zeros(2, 8, 8))),
    ("extra-axis", lambda: nn.BCELoss()(zeros(2, 1), zeros(2))),
    ("target-out-of-range", lambda: cross_entropy(LOGITS, longs(2, 8, 8, value=255))),
    ("target-out-of-range", lambda: cross_entropy(LOGITS, longs(2, 8, 8, value=-1))),
    ("target-out-of-range", lambda: one_hot(longs(2, value=7), 5)),
    ("target-out-of-range", lambda: nn.BCELoss()(zeros(2), zeros(2) + 255)),
    ("class-weights", lambda: cross_entropy(LOGITS, longs(2, 8, 8), torch.ones(4))),
    ("target-not-float", lambda: bce(zeros(2), longs(2))),
    ("batch-of-one", lambda: nn.BatchNorm2d(4)(zeros(1, 4, 1, 1))),
    ("channel-mismatch", lambda: v1.Normalize(*THREE)(zeros(1, 8, 8))),
    ("channel-mismatch", lambda: v2.Normalize(*THREE)(zeros(4, 8, 8))),
    ("channel-mismatch", lambda: v2.ColorJitter(0.5)(zeros(4, 8, 8))),
    ("channel-mismatch", lambda: v1.ColorJitter(0.5)(zeros(4, 8, 8))),
    ("channel-mismatch", lambda: nn.Conv2d(3, 4, 3)(zeros(1, 4, 8, 8))),
    ("input-channels-last", lambda: nn.Conv2d(3, 4, 3)(zeros(1, 8, 8, 3))),
    ("input-dtype", lambda: v2.Normalize(*THREE)(zeros(3, 8, 8, dtype=torch.uint8))),
    ("input-dtype", lambda: nn.Conv2d(3, 4, 3)(zeros(1, 3, 8, 8, dtype=torch.uint8))),
    ("input-dtype", lambda: nn.Conv2d(3, 4, 3)(zeros(1, 3, 8, 8, dtype=torch.float64))),
    ("operand-mismatch", lambda: zeros(2, 3, 8, 8) - zeros(2, 3, 8, 9)),
    ("stride-mismatch", lambda: torch.cat([zeros(1, 3, 8, 8), zeros(1, 3, 9, 8)], 1)),
    ("crop-too-large", lambda: v1.RandomCrop(64)(zeros(3, 50, 80))),
    ("crop-too-large", lambda: v2.RandomCrop(64, padding=1)(zeros(3, 50, 80))),
    ("box-format", lambda: roi_align(LOGITS, zeros(3, 4), 7)),
    ("box-format", lambda: roi_align(LOGITS, [zeros(3, 5)], 7)),
    ("box-format", lambda: roi_align(LOGITS, longs(3, 5), 7)),
    ("out-of-memory", lambda: torch.empty(2**50)),
    (None, lambda: zeros(2).view(3)),
    (None, lambda: {}["key"]),
]


@pytest.mark.parametrize(("cause", "action"), PROVOKED)
def test_errors_in_the_librarys_own_words(cause, action):
    text = traceback_of(action)
    assert inspector.explain(text).cause == cause, text.splitlines()[-1]


# From other versions, from TensorFlow and from CUDA, which cannot be provoked here.
QUOTED = {
    "shape-mismatch": (
        "invalid argument 0: Sizes of tensors must match except in dimension 0. Got 3 and 1 in dimension 1"
    ),
    "stride-mismatch": "Sizes of tensors must match except in dimension 1. Got 25 and 24 in dimension 2",
    "target-shape": "only batches of spatial targets supported (3D tensors) but got targets of size: : [4, 64, 64, 3]",
    "extra-axis": "only batches of spatial targets supported (3D tensors) but got targets of size: : [4, 1, 64, 64]",
    "target-out-of-range": "Assertion `cur_target >= 0 && cur_target < n_classes' failed.  at THNN/generic",
    "logits-channels-last": (
        "input and target batch or spatial sizes don't match: target [128 x 32 x 32], input [128 x 32 x 32 x 4]"
    ),
    "size-mismatch": (
        "input and target batch or spatial sizes don't match: target [4 x 64 x 64], input [4 x 2 x 60 x 60]"
    ),
    "batch-size-mismatch": "Target size (torch.Size([1, 1])) must be the same as input size (torch.Size([2, 1]))",
    "box-index-rank": (
        "Shape must be rank 1 but is rank 0 for 'CropAndResize' with input shapes: [?,8,8,3], [1,4], [], [2]."
    ),
    "device-side-assert": "CUDA error: device-side assert triggered",
    "tensor-conversion": "Unable to create tensor, you should probably activate padding with 'padding=True'",
    "numpy-mismatch": "expected np.ndarray (got numpy.ndarray)",
    "out-of-memory": "CUDA out of memory. Tried to allocate 20.00 MiB",
    "crop-too-large": "Crop size (height, width) exceeds image dimensions (height, width): (8, 8) vs (5, 5)",
}


@pytest.mark.parametrize("cause", QUOTED)
def test_quoted_errors_however_they_are_wrapped(cause):
    text = f"RuntimeError: {QUOTED[cause]}"
    plain = inspector.explain(QUOTED[cause])
    assert plain.cause == inspector.explain(text.replace("'", "\u2019")).cause == cause
    for width in range(20, 90, 7):
        for wrapped in (textwrap.fill(text, width), "\n".join(re.findall(f".{{1,{width}}}", text))):
            explanation = inspector.explain(wrapped)
            assert (explanation.cause, explanation.message) == (cause, plain.message), wrapped


def test_the_root_of_a_chain_wins():
    def convert():
        try:
            raise TypeError("expected np.ndarray (got numpy.ndarray)")
        except TypeError:
            raise ValueError(QUOTED["tensor-conversion"])  # noqa: B904

    def step():
        try:
            cross_entropy(LOGITS, longs(2, 8, 8, value=9))
        except IndexError as error:
            raise RuntimeError("image file is truncated") from error

    explanation = inspector.explain(traceback_of(convert))
    assert (explanation.cause, explanation.error) == ("numpy-mismatch", f"TypeError: {QUOTED['numpy-mismatch']}")
    assert "doctor" in explanation.fix
    with pytest.raises(RuntimeError) as caught:
        step()
    assert inspector.explain(caught.value).cause == "target-out-of-range"


def test_a_symptom_yields_to_its_cause_wherever_that_is_printed():
    kernel = "NLLLoss2d.cu:103: block: [0,0,0], thread: [5,0,0] Assertion `t >= 0 && t < n_classes` failed."
    text = f"RuntimeError: {QUOTED['device-side-assert']}\n{kernel}"
    assert inspector.explain(text).cause == "target-out-of-range"


def test_what_a_log_says_earlier_is_not_the_error():
    log = "Premature end of JPEG file\nstep 3 loss: nan\n"
    assert inspector.explain(log + traceback_of(lambda: bce(zeros(2), longs(2)))).cause == "target-not-float"
    assert inspector.explain(log + traceback_of(lambda: 1 / 0)).cause is None
    kernel = "Loss.cu:250: Assertion `t >= 0 && t < n_classes` failed.\n"
    assert inspector.explain(f"{log}{kernel}RuntimeError: CUBLAS_STATUS_ALLOC_FAILED").cause == "target-out-of-range"


def test_errors_of_a_worker():
    def from_worker(*samples):
        return epoch_error(range(2), samples.__getitem__, num_workers=1, multiprocessing_context="fork")

    larger_first = from_worker(zeros(3, 9, 9), zeros(3, 8, 8))
    assert "Trying to resize storage" in larger_first
    assert inspector.explain(larger_first).cause == "shape-mismatch"
    assert inspector.explain(from_worker(zeros(2, dtype=torch.uint8), zeros(2))).cause == "mixed-depths"
    assert inspector.explain(from_worker({"a": 1}, {"b": 1})).cause == "missing-key"
    unknown = inspector.explain(from_worker(zeros(1)))
    assert (unknown.cause, unknown.error) == (None, "IndexError: tuple index out of range")


NOTEBOOK = """\x1b[0;31m---------------------------------------------------------------------------\x1b[0m
\x1b[0;31mRuntimeError\x1b[0m                              Traceback (most recent call last)
\x1b[0;32m<ipython-input-7-1f2e>\x1b[0m in \x1b[0;36m<cell line: 1>\x1b[0;34m()\x1b[0m
\x1b[0;32m----> 1\x1b[0;31m next(iter(loader))

3 frames
/usr/local/lib/python3.10/dist-packages/torch/utils/data/_utils/collate.py in collate(batch)
\x1b[1;32m    138\x1b[0m         raise RuntimeError('each element in list of batch should be of equal size')
\x1b[0;32m--> 162\x1b[0;31m     return torch.stack(batch, 0, out=out)

\x1b[0;31mRuntimeError\x1b[0m: {}"""


@pytest.mark.parametrize(
    "copied",
    [
        lambda text: text,
        lambda text: text.replace("\x1b", ""),
        lambda text: text.replace("\x1b", "\\u001b").replace("\n", "\\n"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: textwrap.indent(text, "[rank0]: "),
        lambda text: f"a.py:3: UserWarning: Numpy is not available\n  warn()\n{text}",
    ],
)
def test_a_notebooks_source_lines_and_warnings_are_not_errors(copied):
    stacking = (
        "stack expects each tensor to be equal size, but got [16, 192, 144] at entry 0 and [14, 192, 144] at entry 3"
    )
    explanation = inspector.explain(copied(NOTEBOOK.format(stacking)))
    assert (explanation.cause, explanation.error) == ("shape-mismatch", f"RuntimeError: {stacking}")
    assert "axis 0 (16 against 14)" in explanation.message
    unknown = inspector.explain(copied(NOTEBOOK.format("something new")))
    assert (unknown.cause, unknown.error) == (None, "RuntimeError: something new")


@given(st.text(min_size=1).filter(str.strip))
def test_any_text_gets_an_answer(text):
    assert inspector.explain(text).message


def test_the_table_is_sound_and_documented():
    page = (Path(__file__).parents[2] / "docs/errors.md").read_text()
    assert set(re.findall(r"\| `([a-z-]+)` \|", page)) == set(CAUSES)
    assert {cause.when for cause in ROWS} == set(CONDITIONS)
    assert {cause.search for cause in ROWS} == {"", *SEARCHES}
    assert {code for cause in ROWS for code in cause.findings} <= set(RULES)
