import tracemalloc

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import interpolate

from inspector import InspectorError
from inspector.segmenting import Prompt
from inspector.segmenting.frames import Frame
from tests.segmenting.clicking import pixels_of

sizes = st.tuples(st.integers(1, 90), st.integers(1, 90))


def blank(size):
    return np.broadcast_to(np.uint8(0), (*size, 3))


def by_torch(logits, size):
    return interpolate(torch.tensor(logits)[None, None], size, mode="bilinear")[0, 0].numpy()


def noise(seed, bias):
    return np.random.default_rng(seed).normal(bias, 1, (12, 12)).astype(np.float32)


@given(sizes, sizes, st.integers(0, 999), st.sampled_from([-9, -2.5, -1, 0, 9]))
def test_a_region_is_what_torch_enlarges(picture_size, size, seed, bias):
    logits = noise(seed, bias)
    ours, theirs = pixels_of(Frame.of(blank(picture_size)).region(logits, size), size), by_torch(logits, size)
    assert (np.abs(theirs[ours != (theirs > 0)]) < 1e-4).all()


@given(sizes, sizes, st.integers(1, 3), st.integers(0, 999), st.sampled_from([-2, 0, 9]))
def test_the_region_of_a_part_lies_in_that_part(start, extent, scale, seed, bias):
    (top, left), (bottom, right), logits = start, np.add(start, extent), noise(seed, bias)
    frame, size = Frame.of(blank((200, 190)), (top, left, bottom, right)), (200 * scale, 190 * scale)
    theirs = np.full(size, -1.0)
    theirs[top * scale : bottom * scale, left * scale : right * scale] = by_torch(logits, [scale * n for n in extent])
    assert (np.abs(theirs[pixels_of(frame.region(logits, size), size) != (theirs > 0)]) < 1e-4).all()


@pytest.mark.parametrize(("side", "most_megabytes"), [(4, 2), (128, 45)])
def test_a_region_in_a_huge_mask_costs_only_its_box(side, most_megabytes):
    frame, logits = Frame.of(blank((100, 100))), np.full((256, 256), -1, np.float32)
    logits[64 : 64 + side, 64 : 64 + side] = 1
    tracemalloc.start()
    region = frame.region(logits, (10_000, 10_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (region.top, region.bottom) == (2500, round((64 + side) * 10_000 / 256))
    assert peak < most_megabytes * 1e6


def test_a_huge_picture_is_kept_small_and_in_place():
    picture = np.zeros((200, 9000, 3), np.uint8)
    picture[:, 4500:] = 255
    pixels = Frame.of(picture).pixels
    assert pixels.shape == (200, 1024, 3)
    assert (pixels[0, :, 0] > 127).tolist() == [False] * 512 + [True] * 512


def test_places_become_shares_of_the_part_and_those_outside_are_left_out():
    frame = Frame.of(blank((100, 200)), (10, 100, 30, 140))
    question = frame.question(Prompt(((14.5, 129.5), (0, 0)), ((19.5, 103.5),), (40, 120, 20, 90)))
    assert question.points.tolist() == [[0.75, 0.25], [0.1, 0.5]]
    assert question.labels.tolist() == [True, False]
    assert question.corners.tolist() == [[0, 0.5], [0.5, 1]]


@pytest.mark.parametrize(
    "prompt",
    [Prompt(), Prompt(negative=((1, 1),)), Prompt(((50, 1),)), Prompt(box=(2, 2, 2, 8)), Prompt(((np.nan, 1),))],
)
def test_a_prompt_that_points_at_nothing_asks_nothing(prompt):
    assert Frame.of(blank((10, 10))).question(prompt) is None


@pytest.mark.parametrize(
    ("picture", "part", "message"),
    [
        (np.zeros((4, 4), np.uint8), None, "8-bit RGB"),
        (np.zeros((4, 4, 3)), None, "not float64"),
        (blank((0, 4)), None, "holds no pixel"),
        (blank((4, 4)), (5, 0, 9, 4), "holds no pixel"),
    ],
)
def test_what_is_no_picture_is_refused(picture, part, message):
    with pytest.raises(InspectorError, match=message):
        Frame.of(picture, part)
