import shutil
from pathlib import Path

import numpy as np
import pytest

import inspector
from tests.comparing.truth import assert_equals_truth, blocks, blurred, scaled, write_predictions
from tests.files import photo, save, write_pairs
from tests.formats import writers

PLAIN = ("images/{split}/{split}_{n}.jpg", "masks/{split}/{split}_{n}.png")
REPEATING = ("{split}/images/{n}.jpg", "{split}/masks/{n}.png")
CITYSCAPES = (
    "leftImg8bit/{split}/{city}/{city}_{id}_leftImg8bit.png",
    "gtFine/{split}/{city}/{city}_{id}_gtFine_labelIds.png",
)
TILES = ("Tile {tile}/images/part_{n}.jpg", "Tile {tile}/masks/part_{n}.png")
NAMED_APART = ("images/{id}_training.tif", "1st_manual/{id}_manual1.png")
BOTH = ("train", "val")


def write(root, layout, pattern, splits=BOTH):
    """Returns the prediction that was written for each image."""
    written = {}
    for tile, split in enumerate(BOTH):
        for n in range(4):
            words = {"split": split, "n": n, "id": 21 + 4 * tile + n, "city": ("ulm", "bonn")[tile], "tile": tile + 1}
            labels = blocks(words["id"], 3)
            image = save(root / "data" / layout[0].format(**words), photo(labels.shape, words["id"]))
            save(root / "data" / layout[1].format(**words), labels)
            if split in splits:
                written[str(image)] = str(save(root / pattern.format(**words), blurred(labels)))
    return written


def pairs(result):
    return {own.image: own.prediction for own in result.samples}


def codes(result):
    return [own.code for own in result.warnings]


def names(result, code):
    return [Path(file).name for own in result.warnings if own.code == code for file in own.files]


@pytest.mark.parametrize(
    ("layout", "folder", "pattern", "splits"),
    [
        (PLAIN, "out", "{split}_{n}.png", BOTH),
        (PLAIN, "out", "{split}_{n}_pred.png", ["val"]),
        (PLAIN, "out", "pred_{split}_{n}.png", ["val"]),
        (PLAIN, "out", "{split}_{n}.jpg.png", BOTH),
        (PLAIN, "out", "{split}_{n}_unet_epoch50.png", BOTH),
        (PLAIN, "out", "{split}_{n}/prediction.png", BOTH),
        (PLAIN, "out", "masks/{split}/{split}_{n}.png", BOTH),
        (PLAIN, "data/predictions", "{split}_{n}.png", ["val"]),
        (PLAIN, "data/predictions", "{split}/{split}_{n}_pred.png", BOTH),
        (REPEATING, "out", "{split}/{n}.png", BOTH),
        (REPEATING, "out", "{split}/{n}.png", ["val"]),
        (REPEATING, "out", "{split}_{n}.png", BOTH),
        (REPEATING, "out", "{n}.png", ["val"]),
        (REPEATING, "out", "{n}_pred.png", ["train"]),
        (REPEATING, "data/val/predictions", "{n}.png", ["val"]),
        (CITYSCAPES, "out", "{city}_{id}_leftImg8bit.png", ["val"]),
        (CITYSCAPES, "out", "{city}/{city}_{id}_gtFine_labelIds.png", BOTH),
        (CITYSCAPES, "out", "{city}_{id}_pred.png", BOTH),
        (TILES, "out", "Tile {tile}/part_{n}.png", BOTH),
        (TILES, "out", "Tile {tile}/part_{n}.png", ["val"]),
        (TILES, "out", "Tile_{tile}_part_{n}.png", BOTH),
        (NAMED_APART, "out", "{id}_manual1.png", BOTH),
        (NAMED_APART, "out", "{id}_training_pred.png", BOTH),
    ],
)
def test_predictions_pair_as_people_save_them(tmp_path, layout, folder, pattern, splits):
    written = write(tmp_path, layout, f"{folder}/{pattern}", splits)
    result = inspector.compare(tmp_path / "data", tmp_path / folder)
    assert pairs(result) == written
    assert codes(result) == ([] if splits == BOTH else ["missing-prediction"])
    assert all(decision.sure for decision in result.predictions.decisions)


def test_a_split_that_nothing_tells_is_a_question(tmp_path):
    write(tmp_path, REPEATING, "", ())
    out = write_predictions(tmp_path / "out", {n: blocks(n, 3) for n in range(4)})
    decision = inspector.compare(tmp_path / "data", out).decisions[-2]
    assert (decision.option, decision.answers, decision.sure) == ("--prediction-split", ("val", "train"), False)
    result = inspector.compare(tmp_path / "data", out, prediction_split="train")
    assert ({own.sample.split for own in result.samples}, result.decisions[-2].sure) == ({"train"}, True)
    with pytest.raises(inspector.InspectorError, match="Choose from: val, train"):
        inspector.compare(tmp_path / "data", out, prediction_split="test")


def test_predictions_for_unlabelled_namesakes_are_not_taken_for_the_labelled(tmp_path):
    write(tmp_path, REPEATING, "", ())
    shutil.rmtree(tmp_path / "data/val/masks")
    predicted = {n: blocks(n, 3) for n in range(4)}
    assert not inspector.compare(tmp_path / "data", write_predictions(tmp_path / "out", predicted)).decisions[-2].sure
    with pytest.raises(inspector.InspectorError, match="No labelled sample pairs with 4 files"):
        inspector.compare(tmp_path / "data", write_predictions(tmp_path / "more/val", predicted).parent)


def test_a_folder_of_another_split_pairs_with_a_warning(tmp_path):
    written = write(tmp_path, CITYSCAPES, "out/test/{city}_{id}.png", ["val"])
    result = inspector.compare(tmp_path / "data", tmp_path / "out")
    assert (pairs(result), codes(result)) == (written, ["missing-prediction", "doubtful-pairing"])


def test_names_that_fit_several_samples_are_never_paired_by_chance(tmp_path):
    write(tmp_path, TILES, "out/part_{n}.png", ["val"])
    with pytest.raises(inspector.InspectorError, match="fits several samples"):
        inspector.compare(tmp_path / "data", tmp_path / "out")


def test_one_of_several_sets_of_files_is_chosen(tmp_path):
    written = write(tmp_path, PLAIN, "out/{split}_{n}_pred.png")
    for image, file in written.items():
        shutil.copy(image.replace("images", "masks").replace("jpg", "png"), file.replace("_pred.", "_gt."))
        shutil.copy(image, file.replace("_pred.png", "_overlay.jpg"))
    result = inspector.compare(tmp_path / "data", tmp_path / "out")
    assert (pairs(result), codes(result), result.decisions[-2].sure) == (written, [], True)
    assert inspector.compare(tmp_path / "data", tmp_path / "out", prediction_set="gt").mean_iou == 1


def test_two_runs_in_one_folder_are_a_question(tmp_path):
    write(tmp_path, PLAIN, "out/unet/{split}_{n}.png")
    written = write(tmp_path, PLAIN, "out/deeplab/{split}_{n}.png")
    decision = inspector.compare(tmp_path / "data", tmp_path / "out").decisions[-2]
    assert (set(decision.answers), decision.sure) == ({"unet", "deeplab"}, False)
    assert pairs(inspector.compare(tmp_path / "data", tmp_path / "out", prediction_set="deeplab")) == written


def test_every_file_that_is_left_out_or_stretched_is_named(tmp_path):
    labels = {f"s{n}": blocks(n, 3) for n in range(7)}
    predicted = {name: labels[name] for name in ("s0", "s1", "s2", "s5", "s6")}
    predicted |= {"s1": scaled(labels["s1"], (18, 18)), "s2": scaled(labels["s2"], (11, 17))}
    out = write_predictions(tmp_path / "out", {name: own.astype(np.uint8) for name, own in predicted.items()})
    save(out / "s99.png", labels["s0"])
    (out / "s3.png").write_bytes(b"no picture")
    data = write_pairs(tmp_path / "data", labels)
    (data / "masks/s6.png").write_bytes(b"")
    result = inspector.compare(data, out)
    assert {code: names(result, code) for code in codes(result)} == {
        "missing-prediction": ["s4.png"],
        "unpaired-prediction": ["s99.png"],
        "unreadable": ["s3.png", "s6.png"],
        "aspect-ratio": ["s1.png"],
    }
    del predicted["s6"]
    assert_equals_truth(result, labels, predicted)


def test_a_second_annotator_by_name_or_by_folder(tmp_path):
    labels = {f"s{n}": blocks(n, 3) for n in range(4)}
    data = write_pairs(tmp_path / "data", labels)
    (data / "masks").rename(data / "masks_anna")
    theirs = {name: blurred(own) for name, own in labels.items()}
    write_predictions(data / "masks_bob", theirs)
    dataset = inspector.open(data, mask_set="masks_anna")
    for place in ("masks_bob", data / "masks_bob"):
        assert_equals_truth(inspector.compare(dataset, place), labels, theirs)
    assert codes(inspector.compare(dataset, "masks_anna")) == ["same-as-labels"]
    with pytest.raises(inspector.InspectorError, match="Did you mean masks_bob"):
        inspector.compare(dataset, "masks_bop")


@pytest.mark.parametrize("writer", [writers.coco, writers.labelme, writers.nifti])
def test_an_export_of_other_formats_equals_its_labels(tmp_path, writer):
    writer(tmp_path / "data", writers.scene())
    exported = inspector.export(tmp_path / "data", tmp_path / "out")
    result = inspector.compare(tmp_path / "data", tmp_path / "out/masks")
    assert (result.mean_iou, len(result.samples), codes(result)) == (1, exported.samples, [])


def test_predicted_volumes(tmp_path):
    writers.nifti(tmp_path / "data", writers.scene())
    dataset = inspector.open(tmp_path / "data")
    shutil.copytree(Path(dataset.samples[0].annotation.container).parent, tmp_path / "out")
    result = inspector.compare(dataset, tmp_path / "out")
    assert (result.mean_iou, len(result.samples), codes(result)) == (1, len(dataset), [])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "is no folder"),
        ({"s0.pt": b""}, "holds no predictions. These cannot be read: s0.pt"),
        ({"cat.png": b""}, "Name each prediction after its image"),
        ({"s0.png": b""}, "s0.png: it is empty"),
    ],
)
def test_a_folder_without_usable_predictions_is_refused(tmp_path, files, message):
    data = write_pairs(tmp_path / "data", {"s0": blocks(0, 3), "s1": blocks(1, 3)})
    for name, content in files.items():
        (tmp_path / "out").mkdir(exist_ok=True)
        (tmp_path / "out" / name).write_bytes(content)
    with pytest.raises(inspector.InspectorError, match=message):
        inspector.compare(data, tmp_path / "out")


def test_unlabelled_namesakes_count_where_the_masks_have_a_folder_of_their_own(tmp_path):
    write(tmp_path, ("{split}/image_2/{n}.jpg", "{split}/semantic/{n}.png"), "out/{n}.png", ["train"])
    shutil.rmtree(tmp_path / "data/val/semantic")
    foreign = write_predictions(tmp_path / "foreign", {n: blocks(n, 3) for n in range(4)})
    for folder, is_sure in ((tmp_path / "out", True), (foreign, False)):
        decision = inspector.compare(tmp_path / "data", folder).decisions[-2]
        assert (decision.code, decision.chosen, decision.sure) == ("prediction-split", "train", is_sure)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("offset", "words"), [(1, "the next"), (-1, "the previous"), (4, "hardly better"), (0, None)])
def test_predictions_under_the_names_of_other_samples_are_doubted(tmp_path, seed, offset, words):
    labels = {f"s{n}": blocks(10 * seed + n, 3) for n in range(10)}
    predicted = {f"s{n}": blurred(labels[f"s{(n + offset) % 10}"]) for n in range(10)}
    out = write_predictions(tmp_path / "out", predicted)
    result = inspector.compare(write_pairs(tmp_path / "data", labels), out)
    assert [words in own.message for own in result.warnings] == ([True] if words else [])
    assert ("if the files are paired rightly" in repr(result)) == bool(words)


@pytest.mark.parametrize("seeds", [[7] * 8, range(8)], ids=["alike labels", "a poor model"])
def test_wrong_pixels_alone_are_no_doubt_about_the_pairing(tmp_path, seeds):
    labels = {f"s{n}": blocks(seed, 3) for n, seed in enumerate(seeds)}
    half = {name: np.vstack([own[:12], blocks(50 + n, 3)[12:]]) for n, (name, own) in enumerate(labels.items())}
    result = inspector.compare(write_pairs(tmp_path / "data", labels), write_predictions(tmp_path / "out", half))
    assert result.warnings == ()
