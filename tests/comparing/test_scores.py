import json
import pickle
import re
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import inspector
from inspector import LabelClass, Palette, comparing
from inspector.dataset.masks.mask import Mask
from inspector.inspection import Inspection
from inspector.palette import edits
from inspector.project.model import Project
from inspector.scanning import scan_dataset
from inspector.work import Work
from tests.comparing.truth import VOID, assert_equals_truth, blocks, blurred, scaled, write_predictions
from tests.files import DATUMARO_PYTHON, cli, indexed, photo, read, save, snapshot, stripes, write_pairs

LABELS = {name: blocks(seed, 4) for seed, name in enumerate("abcde")}
PREDICTED = {name: blurred(labels) for name, labels in LABELS.items()}


@pytest.fixture
def data(tmp_path):
    write_predictions(tmp_path / "out", PREDICTED)
    return write_pairs(tmp_path / "data", LABELS)


@given(
    seed=st.integers(0, 10_000),
    labels_as=st.sampled_from(["ids", "colors", "palette"]),
    predicted_as=st.sampled_from(["indices", "stored", "colors", "npy"]),
    sizes=st.lists(st.sampled_from([(24, 36), (12, 18), (48, 72), (7, 11), (31, 17), (1, 1)]), min_size=1, max_size=4),
    owners=st.lists(st.sampled_from([VOID, 0, 1, 2, 5, 300]), min_size=2, max_size=7).filter(lambda own: max(own) >= 0),
)
def test_equals_plain_numpy_at_any_scale_with_merges_and_ignored_values(
    tmp_path_factory, seed, labels_as, predicted_as, sizes, owners
):
    root, random, owners = tmp_path_factory.mktemp("case"), np.random.default_rng(seed), np.array(owners)
    ids = random.choice(200, len(owners), replace=False).astype(np.uint8)
    colors = np.column_stack([ids, 255 - ids, np.full(len(ids), 250)]).astype(np.uint8)
    stored = [tuple(color) for color in colors.tolist()] if labels_as == "colors" else ids.tolist()
    members = {index: [stored[at] for at in np.flatnonzero(owners == index)] for index in {*owners.tolist(), VOID}}
    classes = [
        LabelClass(index, f"c{index}", (index % 250, 9, 99), own) for index, own in members.items() if index >= 0
    ]
    palette = Palette.of(classes, members[VOID])

    def as_stored(slots):
        if labels_as == "palette":
            return indexed(ids[slots], [(number, 255 - number, 250) for number in range(200)])
        return colors[slots] if labels_as == "colors" else ids[slots]

    labels = {f"s{at}": blocks(seed + at, len(owners)) for at in range(len(sizes))}
    slots = {name: scaled(blurred(own), size) for (name, own), size in zip(labels.items(), sizes, strict=True)}
    (root / "out").mkdir()
    for name, own in slots.items():
        indices = np.where(owners[own] == VOID, palette.ignore_index, owners[own])
        if predicted_as == "npy":
            np.save(root / f"out/{name}.npy", indices)
        elif predicted_as == "indices":
            save(root / f"out/{name}.png", indices.astype(palette.dtype))
        elif predicted_as == "stored":
            save(root / f"out/{name}.png", as_stored(own))
        else:
            shown = [(1, 2, 3) if index == VOID else (index % 250, 9, 99) for index in owners]
            save(root / f"out/{name}.png", np.array(shown, np.uint8)[own])
    data = write_pairs(root / "data", {name: as_stored(own) for name, own in labels.items()})
    answer = "indices" if predicted_as == "npy" else predicted_as
    result = inspector.compare(data, root / "out", palette=palette, prediction_values=answer)
    assert_equals_truth(result, *({name: owners[own] for name, own in side.items()} for side in (labels, slots)))


@pytest.mark.skipif(not DATUMARO_PYTHON.exists(), reason="needs Datumaro's environment, which `make test` sets up")
def test_equals_datumaro(data, tmp_path):
    script = """
import json, sys
import numpy as np
from datumaro import Mask
from datumaro.util.annotation_util import segment_iou
labels, predicted = (np.array(side) for side in json.load(sys.stdin))
masks = [(Mask(labels == index), Mask(predicted == index)) for index in range(4)]
# For masks, it divides the intersection by the first one's area. Recall and precision together give the IoU.
print(json.dumps([1 / (1 / segment_iou(a, b) + 1 / segment_iou(b, a) - 1) for a, b in masks]))
"""
    sides = json.dumps([np.vstack(list(side.values())).tolist() for side in (LABELS, PREDICTED)])
    theirs = json.loads(subprocess.check_output([DATUMARO_PYTHON, "-c", script], input=sides, text=True))
    assert [own.iou for own in inspector.compare(data, tmp_path / "out").classes] == pytest.approx(theirs)


def test_a_cell_and_a_class_lead_to_their_samples_worst_first(tmp_path):
    data = write_pairs(tmp_path / "data", dict.fromkeys("abc", stripes([0, 1, 1, 2])))
    predicted = {"a": stripes([0, 1, 2, 2]), "b": stripes([0, 1, 1, 2]), "c": stripes([0, 2, 2, 2])}
    result = inspector.compare(data, write_predictions(tmp_path / "out", predicted), prediction_values="indices")
    assert [(own.sample.name, own.pixels) for own in result.samples_in(1, "class 2")] == [("c", 144), ("a", 72)]
    assert [(own.sample.name, own.iou) for own in result.samples_of(1)] == [("c", 0), ("a", 0.5), ("b", 1)]
    assert [own.sample.name for own in result.samples_in(1, 1)] == ["a", "b"]
    assert result.samples_in(2, 1) == result.samples_in(2, None) == ()
    with pytest.raises(inspector.InspectorError, match="no class 'car'"):
        result.samples_of("car")


def test_a_palette_edit_reads_no_pixel(data, tmp_path, monkeypatch):
    work, dataset = Work(memo={}), inspector.open(data)
    inspection = Inspection.of(scan_dataset(dataset, work), Project(dataset.source))
    comparing.compare_predictions(comparing.pair_predictions(inspection.context, tmp_path / "out", work), work)
    monkeypatch.setattr(Mask, "read", None)
    merged = inspection.changed({"palette": edits.assign(inspection.context.choice.palette, [3], 1)}).context
    result = comparing.compare_predictions(comparing.pair_predictions(merged, tmp_path / "out", work), work)
    table = np.array([0, 1, 2, 1])
    assert_equals_truth(result, *({name: table[own] for name, own in side.items()} for side in (LABELS, PREDICTED)))


def test_a_prediction_can_be_sent_to_a_worker(data, tmp_path):
    save(tmp_path / "out/a.png", stripes([0, 255, 3]))
    (tmp_path / "out/b.png").unlink()
    predictions = comparing.pair_predictions(inspector.scan(data).context, tmp_path / "out", Work())
    first, second = inspector.open(data).samples[:2]
    assert pickle.loads(pickle.dumps(predictions.of(first))).labels((2, 3)).tolist() == [[0, -1, 3]] * 2
    assert predictions.of(second) is None


def test_excluded_samples_do_not_count(data, tmp_path):
    (tmp_path / "out/b.png").write_bytes(b"")
    inspector.mark(data, tmp_path / "work.inspector", ["a", "b"], exclude=True)
    result = inspector.compare(tmp_path / "work.inspector", tmp_path / "out")
    assert_equals_truth(result, LABELS, {name: PREDICTED[name] for name in "cde"})
    assert result.warnings == ()


def test_noisy_labels_are_left_out_until_they_are_repaired(tmp_path):
    labels = {name: blocks(seed, 2, (60, 90), 15) for seed, name in enumerate("abc")}
    for name, own in labels.items():
        save(tmp_path / f"data/images/{name}.png", photo(own.shape))
        save(tmp_path / f"data/masks/{name}.jpg", own * 255, quality=80)
    out = write_predictions(tmp_path / "out", labels)
    assert [own.code for own in inspector.compare(tmp_path / "data", out).warnings] == ["unmapped-label"]
    inspector.fix(tmp_path / "data", tmp_path / "work.inspector", codes=["lossy-mask"])
    result = inspector.compare(tmp_path / "work.inspector", out)
    assert_equals_truth(result, labels, labels)
    assert result.warnings == ()


def test_the_command_and_its_page(data, tmp_path, capsys):
    classes = [LabelClass(index, f"<b>{index}", (index, 0, 0), (index,)) for index in range(5)]
    inspector.Palette.of(classes).save(tmp_path / "palette.json")
    before, page = snapshot(data), tmp_path / "page.html"
    words = ["compare", data, "--predictions", tmp_path / "out", "--palette", tmp_path / "palette.json"]
    status, answer = cli(*words, "--html", page)
    assert (status, answer["classes"][4]["iou"], snapshot(data)) == (0, None, before)
    assert np.trace(answer["confusion"]) / np.sum(answer["confusion"]) == answer["pixel_accuracy"]
    worst = answer["mistakes"][0]
    example = worst["samples"][0]["image"]
    labels = read(example.replace("images", "masks"))
    assert worst["samples"][0]["pixels"] == np.sum((labels == worst["label"]) & (blurred(labels) == worst["predicted"]))
    html = page.read_text("utf-8")
    assert "<b>0" not in html
    assert str(tmp_path) not in html
    assert set(re.findall(r'href="#(list-\d+)"', html)) == set(re.findall(r'id="(list-\d+)"', html)) != set()
    assert inspector.cli.run(list(map(str, words))) == 0
    assert f"mean IoU {answer['mean_iou']:.3f}" in capsys.readouterr().out


def test_the_page_is_not_written_over_an_input(data, tmp_path):
    for path in (data / "page.html", tmp_path / "out/a.png"):
        assert cli("compare", data, "--predictions", tmp_path / "out", "--html", path)[0] == 2
    assert np.array_equal(read(tmp_path / "out/a.png"), PREDICTED["a"])


def test_a_dataset_without_masks_is_refused(data, tmp_path):
    status, answer = cli("compare", data / "images", "--predictions", tmp_path / "out")
    assert (status, "has no masks" in answer["error"]) == (2, True)
