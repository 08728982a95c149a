import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import inspector
from inspector import LabelClass, Palette
from inspector.dataset.decoding import Header
from inspector.scanning import duplicates as twins
from inspector.scanning.facts import PixelFacts
from inspector.scanning.pixels import measure
from tests.files import RED, photo, stripes, write_pairs


@given(
    st.integers(1, 400), st.integers(1, 40), st.sampled_from([1, 3, 5]), st.sampled_from(["uint8", "uint16", "float32"])
)
def test_moments_equal_numpy(height, width, channels, dtype):
    pixels = np.random.default_rng(height).integers(200, 256, (height, width, channels)).astype(dtype)
    exact = pixels.reshape(-1, channels).astype(np.float64)
    assert np.array_equal(measure(pixels).moments, [[height * width] * channels, exact.sum(0), (exact**2).sum(0)])


def test_numbers_come_from_the_training_split_and_run_as_code(tmp_path):
    masks = {"train/a": stripes([0, 0, 0, 2]), "train/b": stripes([0, 255]), "val/c": stripes([1])}
    images = {name: photo(seed=seed) for seed, name in enumerate(masks)}
    palette = Palette.of((LabelClass(index, "", RED, (index,)) for index in range(3)), [255])
    statistics = inspector.check(write_pairs(tmp_path, masks, images), palette).statistics
    exec(statistics.code(), numbers := {})
    training = np.concatenate([images["train/a"], images["train/b"]]).reshape(-1, 3) / 255
    assert numbers["MEAN"] == pytest.approx(training.mean(0), abs=1e-4)
    assert numbers["STD"] == pytest.approx(training.std(0), abs=1e-4)
    # Class 0 has 360 of the 432 labelled pixels in its masks, and class 2 has 72 of 288.
    assert numbers["INVERSE_FREQUENCY"] == pytest.approx([432 / 720, 0, 432 / 144], rel=1e-4)
    median = (360 / 432 + 72 / 288) / 2
    assert numbers["MEDIAN_FREQUENCY"] == pytest.approx([median / (360 / 432), 0, median / (72 / 288)], rel=1e-4)
    assert torch.tensor(numbers["MEDIAN_FREQUENCY"]).isfinite().all()
    assert statistics.location(2)[0, [0, -1]].tolist() == [0, pytest.approx(1 / 3)]


def test_twins_are_found_among_thousands_without_comparing_all_pairs(monkeypatch):
    pictures = [photo((32, 32), seed) for seed in range(3000)]
    pictures += [(pictures[at] // 2 * 2 + 1).repeat(2, axis=0) for at in range(0, 3000, 100)]
    facts = [PixelFacts(Header("PNG", *p.shape[:2], "RGB", 3), None, *vars(measure(p)).values()) for p in pictures]
    compared, original = [], twins._candidates
    monkeypatch.setattr(twins, "_candidates", lambda *args: compared.append(original(*args)) or compared[0])
    assert twins.find_duplicates(facts).same == tuple((100 * number, 3000 + number) for number in range(30))
    assert len(compared[0]) < 20 * len(facts)
