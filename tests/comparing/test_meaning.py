import numpy as np
import pytest
from PIL import Image

import inspector
from inspector import LabelClass, Palette
from tests.comparing.truth import VOID, assert_equals_truth, blocks, blurred, write_predictions
from tests.files import BLACK, BLUE, GREEN, RED, cli, indexed, write_pairs

LABELS = {name: blocks(seed, 3) for seed, name in enumerate("abcd")}
PREDICTED = {name: blurred(labels) for name, labels in LABELS.items()}
BINARY = {name: blocks(seed, 2) for seed, name in enumerate("abcd")}
COLORS = np.array([BLUE, GREEN, RED], np.uint8)
FOREIGN = np.array([(68, 1, 84), (33, 145, 140), (253, 231, 37)], np.uint8)


def palette(*stored):
    return Palette.of(LabelClass(at, f"c{at}", COLORS[at], (value,)) for at, value in enumerate(stored))


def compared(root, store, predict, labels=LABELS, **options):
    data = write_pairs(root / "data", {name: store(own) for name, own in labels.items()})
    out = write_predictions(root / "out", {name: predict(blurred(own)) for name, own in labels.items()})
    return inspector.compare(data, out, **options)


def same(indices):
    return indices


CASES = {
    "indices for colors": (COLORS.__getitem__, same, None, "indices", True),
    "indices as RGB": (COLORS.__getitem__, lambda own: np.dstack([own] * 3), None, "indices", True),
    "indices in another color table": (COLORS.__getitem__, lambda own: indexed(own, FOREIGN), None, "indices", True),
    "the masks' colors": (COLORS.__getitem__, COLORS.__getitem__, None, "stored", True),
    "colors under other indices": (
        COLORS.__getitem__,
        lambda own: indexed(2 - own, COLORS[::-1]),
        None,
        "stored",
        True,
    ),
    "colors of palette masks": (lambda own: indexed(own, FOREIGN), FOREIGN.__getitem__, None, "colors", True),
    "colors of the classes": (same, COLORS.__getitem__, palette(0, 1, 2), "colors", True),
    "colors as OpenCV writes them": (same, COLORS[:, ::-1].__getitem__, palette(0, 1, 2), "bgr", True),
    "indices counted from 1": (same, lambda own: own + 1, None, "from-1", True),
    "indices that could be ids": (lambda own: 2 - own, same, palette(2, 1, 0), "indices", True),
    "ids that could be indices": (lambda own: 2 - own, lambda own: 2 - own, palette(2, 1, 0), "stored", True),
    "a color map": (same, FOREIGN.__getitem__, None, "overlap", False),
    "spread gray levels": (same, lambda own: own * 127, None, "overlap", False),
}


@pytest.mark.parametrize("case", CASES)
def test_the_meaning_is_found_and_reported(tmp_path, case):
    store, predict, given, chosen, is_sure = CASES[case]
    result = compared(tmp_path, store, predict, palette=given)
    decision = result.decisions[-1]
    assert (decision.code, decision.chosen, decision.sure) == ("prediction-values", chosen, is_sure)
    assert_equals_truth(result, LABELS, PREDICTED)
    assert result.warnings == ()


@pytest.mark.parametrize("stored", [1, 255])
@pytest.mark.parametrize("predict", [same, lambda own: own * 255, lambda own: own > 0, lambda own: own * 120 + 60])
def test_two_classes(tmp_path, stored, predict):
    result = compared(tmp_path, lambda own: own * stored, predict, BINARY)
    assert result.decisions[-1].sure
    assert_equals_truth(result, BINARY, {name: blurred(own) for name, own in BINARY.items()})


def test_numbers_that_fit_both_ways_alike_are_a_question(tmp_path):
    data = write_pairs(tmp_path / "data", {name: 1 - own for name, own in BINARY.items()})
    predicted = {name: blocks(9 + at, 2) for at, name in enumerate(BINARY)}
    out = write_predictions(tmp_path / "out", predicted)
    decision = inspector.compare(data, out, palette=palette(1, 0)).decisions[-1]
    assert (decision.sure, set(decision.answers) >= {"indices", "stored"}) == (False, True)
    result = inspector.compare(data, out, palette=palette(1, 0), prediction_values="stored")
    assert result.decisions[-1].sure
    assert_equals_truth(result, BINARY, {name: 1 - own for name, own in predicted.items()})


def test_another_numbering_is_doubted_but_not_undone(tmp_path):
    result = compared(tmp_path, same, lambda own: (own + 1) % 3)
    decision = result.decisions[-1]
    assert (decision.chosen, decision.sure, "1 → class 0" in decision.reason) == ("indices", False, True)
    assert_equals_truth(result, LABELS, {name: (own + 1) % 3 for name, own in PREDICTED.items()})
    answered = inspector.compare(tmp_path / "data", tmp_path / "out", prediction_values="overlap")
    assert_equals_truth(answered, LABELS, PREDICTED)


@pytest.mark.parametrize(("value", "code"), [(9, "unknown-value"), (255, "ignored-value")])
def test_a_value_without_a_class_is_wrong_and_reported(tmp_path, value, code):
    odd = PREDICTED["b"].copy()
    odd[:6] = value
    out = write_predictions(tmp_path / "out", PREDICTED | {"b": odd})
    result = inspector.compare(write_pairs(tmp_path / "data", LABELS), out)
    assert [(own.code, own.files) for own in result.warnings] == [(code, (str(out / "b.png"),))]
    assert_equals_truth(result, LABELS, PREDICTED | {"b": np.where(odd == value, VOID, odd.astype(int))})
    assert sum(result.to_json()["no_class"]) == 6 * 36


def test_a_value_without_a_class_does_no_harm_where_the_label_is_ignored(tmp_path):
    ignoring = Palette.of(palette(0, 1).classes, [2])
    predicted = {name: np.where(own == 2, 9, own).astype(np.uint8) for name, own in LABELS.items()}
    out = write_predictions(tmp_path / "out", predicted)
    result = inspector.compare(write_pairs(tmp_path / "data", LABELS), out, palette=ignoring)
    assert (result.mean_iou, result.warnings) == (1, ())


@pytest.mark.parametrize("colors", [COLORS, np.array([0, 255], np.uint8), np.array([BLACK, RED], np.uint8)])
def test_jpeg_predictions_are_repaired(tmp_path, colors):
    labels = {name: blocks(seed, len(colors), (120, 180), 30) for seed, name in enumerate("abc")}
    pictures = {name: colors[own] for name, own in labels.items()}
    out = write_predictions(tmp_path / "out", pictures, "{}.jpg")
    result = inspector.compare(write_pairs(tmp_path / "data", pictures), out)
    assert result.pixel_accuracy > 0.995
    assert {own.code for own in result.warnings} <= {"lossy-prediction"}
    assert result.decisions[-1].sure


def test_blended_colors_are_repaired(tmp_path):
    labels = {name: blocks(seed, 3, (60, 90), 15) for seed, name in enumerate("abc")}
    pictures = {name: COLORS[own] for name, own in labels.items()}
    larger = {
        name: Image.fromarray(own).resize((270, 180), Image.Resampling.BILINEAR) for name, own in pictures.items()
    }
    larger = {name: own.resize((180, 120), Image.Resampling.BILINEAR) for name, own in larger.items()}
    result = inspector.compare(write_pairs(tmp_path / "data", pictures), write_predictions(tmp_path / "out", larger))
    assert (result.pixel_accuracy > 0.99, [own.code for own in result.warnings]) == (True, ["lossy-prediction"])


def scores(indices, classes=3):
    return np.eye(classes, dtype=np.float32)[indices] * 3.3 - 1.1


@pytest.mark.parametrize(
    ("labels", "predict"),
    [
        (LABELS, scores),
        (LABELS, lambda own: scores(own).transpose(2, 0, 1)[None].astype(np.float16)),
        (LABELS, lambda own: scores(own, 50).transpose(2, 0, 1)),
        (LABELS, lambda own: scores(own, 50)),
        (BINARY, lambda own: own * 0.5 + 0.2),
        (BINARY, lambda own: own[None] * 0.5 - 0.2),
    ],
)
def test_scores_become_classes(tmp_path, labels, predict):
    (tmp_path / "out").mkdir()
    for name, own in labels.items():
        np.save(tmp_path / f"out/{name}.npy", predict(blurred(own)))
    result = inspector.compare(write_pairs(tmp_path / "data", labels), tmp_path / "out")
    assert_equals_truth(result, labels, {name: blurred(own) for name, own in labels.items()})
    assert [own.code for own in result.warnings] == ["scores"]


@pytest.mark.parametrize("answer", ["indexes", "threshold"])
def test_an_answer_that_cannot_be_is_refused(tmp_path, answer):
    data, out = write_pairs(tmp_path / "data", LABELS), write_predictions(tmp_path / "out", PREDICTED)
    status, result = cli("compare", data, "--predictions", out, "--prediction-values", answer)
    assert (status, "Choose from: indices" in result["error"]) == (2, True)
