"""Wrong regions and wrong folders, found with a tiny model and with predictions."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import inspector
from inspector import InspectorError
from inspector.basics.errors import Cancelled
from inspector.reviewing import judges
from inspector.reviewing.lessons import syllabus_of
from inspector.reviewing.opinions import Opinion, Reliability
from inspector.reviewing.regions import region_suspects
from inspector.reviewing.subjects import subjects_of
from inspector.scanning.cache import cache_bytes
from inspector.work import Work
from tests.files import cli, photo, read, save, snapshot, stripes, write_pairs
from tests.reviewing.scenes import COLORS, box_of, inspection_of, relabelled, scene, write_scenes

DAMAGE = {
    2: relabelled(3, instead=1),
    9: relabelled(0, instead=2),
    15: lambda mask: np.array([0, 2, 1, 3], np.uint8)[mask],
}


@pytest.fixture
def damaged(tmp_path):
    return write_scenes(tmp_path / "data", damage=DAMAGE)


class Counting:
    """This stands before the torch process, and counts what is asked of it."""

    def __init__(self, child):
        self.child, self.images, self.trainings = child, 0, 0

    def warm_up(self, function, request):
        self.child.warm_up(function, request)

    def call(self, function, request, work):
        result = self.child.call(function, request, work)
        self.images += len(result) if "encode" in function else 0
        self.trainings += "train" in function
        return result


def assert_finds_the_damage(review, root):
    found = {int(Path(sample.image).stem): sample.suspects[0] for sample in review.samples[:3]}
    assert {number: own.kind for number, own in found.items()} == {2: "wrong-class", 9: "missing-object", 15: "swapped"}
    assert review.samples[2].score > 2 * review.samples[3].score
    assert [(found[number].given, found[number].proposed) for number in (2, 9)] == [(3, 1), (0, 2)]
    assert found[2].box == pytest.approx(box_of(scene(2)[1] == 1), abs=3)
    assert found[9].box == pytest.approx(box_of(scene(9)[1] == 2), abs=8)
    mended = {number: own.proposal(read(root / f"masks/{number:02}.png")) for number, own in found.items()}
    assert [np.mean(mended[number] == scene(number)[1]) for number in (2, 9, 15)] == pytest.approx([1, 1, 1], abs=0.01)


def test_a_model_finds_relabelled_missing_and_swapped_objects(damaged, tiny_model, child):
    before, updates = snapshot(damaged), []
    review = inspection_of(damaged, tiny_model).review(Work(), child, updates.append)
    assert_finds_the_damage(review, damaged)
    assert (len(review), review.model, review.is_complete) == (20, str(tiny_model), True)
    assert [sample.score for sample in review] == sorted((sample.score for sample in review), reverse=True)
    assert {update.is_complete for update in updates} == {False}
    assert snapshot(damaged) == before


def test_predictions_find_them_without_a_model(damaged, tmp_path):
    for number in range(19):
        save(tmp_path / f"predicted/{number:02}.png", scene(number)[1][::2, ::2])
    review = inspector.review(damaged, tmp_path / "predicted", model="none")
    assert_finds_the_damage(review, damaged)
    assert len(review.suspect_samples) == 3
    assert any("1 sample without a prediction" in note for note in review.notes)


def test_predictions_add_to_the_model_and_take_nothing_away(damaged, tmp_path, tiny_model, child):
    def scores(predictions):
        inspection = inspection_of(damaged, tiny_model).changed({"review.predictions": predictions})
        return [sample.score for sample in inspection.review(Work(), child).samples[:3]]

    truth = write_scenes(tmp_path / "truth") / "masks"
    alone, with_truth, with_the_same_errors = scores(None), scores(str(truth)), scores(str(damaged / "masks"))
    assert with_the_same_errors == pytest.approx(alone, rel=0.1)
    assert all(np.greater(with_truth, alone))


def test_only_what_changed_is_worked_out_again(damaged, tiny_model, child):
    def review():
        counting = Counting(child)
        return (
            inspection_of(damaged, tiny_model).review(Work(), counting).to_json(),
            counting.images,
            counting.trainings,
        )

    first, *cost = review()
    assert cost == [20, 1]
    assert review() == (first, 0, 0)
    os.utime(damaged / "images/07.png")
    assert review() == (first, 1, 1)
    save(damaged / "masks/02.png", scene(2)[1])
    mended, *cost = review()
    assert (cost, sorted(Path(sample["image"]).stem for sample in mended["samples"][:2])) == ([0, 1], ["09", "15"])


def test_a_stopped_review_resumes_though_the_features_do_not_fit(tmp_path, tiny_model, child, monkeypatch):
    monkeypatch.setenv("INSPECTOR_CACHE_MB", "1")
    monkeypatch.setattr(judges.MaskJudge, "most_lessons", 16)
    inspection = inspection_of(write_scenes(tmp_path, 64, DAMAGE), tiny_model)

    def stop(task, done, total):
        if task == "Looking for wrong labels" and done >= 48:
            raise Cancelled

    with pytest.raises(Cancelled):
        inspection.review(Work(1, progress=stop), child)
    resumed = inspection.review(Work(1), counting := Counting(child))
    assert 0 < counting.images <= 32
    assert (counting.trainings, cache_bytes() <= 2**20) == (0, True)
    assert resumed.to_json() == inspection.review(Work(2, cache=False), child).to_json()


def test_the_lessons_are_bounded_and_hold_the_rare_classes(tmp_path, monkeypatch):
    monkeypatch.setattr(judges.MaskJudge, "most_lessons", 20)
    root = write_pairs(tmp_path, {f"{at:03}": stripes([0, 2 if at % 50 == 7 else 1]) for at in range(200)})
    context = inspection_of(root, "none").context
    syllabus = syllabus_of(subjects_of(context), judges.MaskJudge(context))
    rare = [syllabus.folds[str(root / f"images/{at:03}.png")] for at in (7, 57, 107, 157)]
    assert (len(syllabus.subjects), len(set(rare)), syllabus.untaught) == (20, 4, set())


@pytest.mark.parametrize(("room", "untaught"), [(120, 0), (100, 20)])
def test_many_classes_share_the_lessons_and_the_untaught_are_known(tmp_path, monkeypatch, room, untaught):
    monkeypatch.setattr(judges.MaskJudge, "most_lessons", room)
    root = write_pairs(tmp_path, {f"{at:03}": stripes([at % 40]) for at in range(240)})
    context = inspection_of(root, "none").context
    syllabus = syllabus_of(subjects_of(context), judges.MaskJudge(context))
    taught = Counter(int(own.sample.name) % 40 for own in syllabus.subjects)
    assert (len(taught), len(syllabus.untaught)) == (40, untaught)
    assert syllabus.untaught == {index for index, count in taught.items() if count < 3}


def test_an_opinion_does_not_doubt_a_class_that_it_was_not_taught():
    labels, sure = stripes([0, 1], (40, 60)).astype(int), Reliability({0: 1, 1: 1}, {0: 1, 1: 1})
    opinion = Opinion.of_prediction(np.zeros_like(labels), labels, sure)
    assert [own.given for own in region_suspects(labels, [opinion], labels.shape)] == [1]
    assert region_suspects(labels, [replace(opinion, untaught={1})], labels.shape) == []


def write_folders(root, misfiled):
    for number in range(36):
        picture = (0.7 * COLORS[1 + number % 3] + 0.3 * photo((40, 48), number)).astype(np.uint8)
        save(root / misfiled.get(number, ("red", "green", "blue")[number % 3]) / f"{number:02}.png", picture)
    return root


def test_an_image_in_the_wrong_folder_is_found(tmp_path, tiny_model, child):
    review = inspection_of(write_folders(tmp_path, {6: "blue"}), tiny_model).review(Work(), child)
    (sample,) = review.suspect_samples
    assert (Path(sample.image).stem, sample.suspects[0].box) == ("06", (0, 0, 40, 48))
    assert review.sentence(sample.suspects[0]) == "The image is labelled blue, and looks like red."


def test_class_folders_without_a_model_are_not_called_clean(tmp_path):
    assert inspector.review(write_folders(tmp_path, {}), model="none").summary == "No sample could be judged"


def test_similar_images_are_of_the_same_kind_with_a_model(tmp_path, tiny_model, child):
    root = write_folders(tmp_path, {})
    save(root / "red/copy.png", read(root / "red/00.png"))
    for model in (tiny_model, "none"):
        similar = inspection_of(root, model).similar(str(root / "red/00.png"), Work(), child)
        assert (Path(similar.images[0]).stem, len(similar.images), similar.by_model) == ("copy", 36, model != "none")
        assert similar.scores[0] == pytest.approx(1)
        assert not similar.by_model or {Path(image).parent.name for image in similar.images[:12]} == {"red"}


def test_a_model_that_cannot_be_fetched_leaves_the_borders(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    status, answer = cli("review", write_scenes(tmp_path, 8, {3: np.fliplr}), "--model", "owner/absent")
    assert (status, answer["model"], answer["samples"][0]["suspects"][0]["kind"]) == (0, None, "mirrored")
    assert "Cannot download owner/absent" in answer["notes"][0]
    assert "--model FOLDER" in answer["notes"][0]


@pytest.mark.parametrize("name", ["nowhere", "a--b/c..d", "~/models/dino"])
def test_a_folder_without_a_model_is_refused(damaged, name):
    with pytest.raises(InspectorError, match=r"holds no model: there is no config\.json"):
        inspector.review(damaged, model=name)


def test_a_damaged_model_is_named(damaged, tiny_model, tmp_path, child):
    (folder := tmp_path / "model").mkdir()
    for file in tiny_model.iterdir():
        (folder / file.name).write_bytes(file.read_bytes()[: None if file.suffix == ".json" else 100])
    with pytest.raises(InspectorError, match=f"Cannot load the model in {folder}"):
        inspection_of(damaged, folder).review(Work(), child)


def test_images_without_labels_are_refused(tmp_path):
    for number in range(3):
        save(tmp_path / f"{number}.png", photo(seed=number))
    with pytest.raises(InspectorError, match="needs masks or classes"):
        inspector.review(tmp_path)
