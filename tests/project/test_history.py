"""Undo and Redo go on after a restart, and a history that is damaged or foreign costs no work."""

import random
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import inspector
from inspector.basics.errors import InspectorError
from inspector.dataset import Source, open_dataset
from inspector.palette import LabelClass, Palette
from inspector.project import document as documents
from inspector.project import history, steps
from inspector.project.autosave import saved_work
from inspector.project.document import Document
from inspector.project.file import load_project, save_project
from inspector.project.model import Project
from inspector.project.moving import landmarks_of
from inspector.project.reopening import autosave_of, moved_to, work_on
from tests.correcting.projects import labels as mask_labels

THEIRS = "Changes by another program"


@pytest.fixture
def path(colors, tmp_path):
    save_project(Project(Source(str(colors))), tmp_path / "work.inspector")
    return tmp_path / "work.inspector"


def change(document, label, values):
    document.edit(label, lambda project: project.changed(values))


def seeded(document, *seeds):
    for seed in seeds:
        change(document, f"Seed {seed}", {"loader.seed": seed})
    return document


def labels(document):
    return [step.label for step in document.done], [step.label for step in document.undone]


def palette_named(name):
    return Palette((LabelClass(0, name, (1, 2, 3), (0,)), LabelClass(1, "other", (4, 5, 6), (1,))))


def random_change(draw, folder):
    keys = tuple(sorted(f"images/{number}\udcff é\n.png" for number in draw.sample(range(30), draw.randrange(9))))
    return draw.choice(
        [
            {"loader.seed": draw.randrange(1000)},
            {"corrections.excluded": keys},
            {"marks.reviewed": keys},
            {"marks.notes": dict.fromkeys(keys, 'a",\n "palette": b')},
            {"palette": draw.choice([None, palette_named(f"class {draw.randrange(9)}")])},
            {"review.predictions": draw.choice([None, str(folder / f"run {draw.randrange(9)}")])},
            {"strict": draw.random() < 0.5},
        ]
    )


@pytest.mark.parametrize("seed", range(6))
def test_edits_undo_restarts_and_saving_elsewhere_agree_with_a_list_of_projects(path, tmp_path, seed):
    draw, document = random.Random(seed), Document.load(path)
    now, done, undone = document.project, [], []
    for number in range(120):
        action = draw.choice(["edit"] * 4 + ["undo"] * 3 + ["redo", "redo", "restart", "restart", "out", "save as"])
        if action == "edit":
            values, label = random_change(draw, tmp_path), f"Edit {number} of \udcff.png"
            change(document, label, values)
            if now.changed(values) != now:
                done, undone, now = [*done, (label, now)], [], now.changed(values)
        elif action in ("undo", "redo"):
            getattr(document, action)()
            origin, destination = (done, undone) if action == "undo" else (undone, done)
            if origin:
                label, project = origin.pop()
                destination.append((label, now))
                now = replace(project, out=now.out, other_mask_set=now.other_mask_set)
        elif action == "out":
            values = {"out": str(tmp_path / f"out {number}"), "other_mask_set": f"set {number}"}
            now = now.changed(values)
            change(document, None, values)
        elif action == "save as":
            document.save_as(tmp_path.joinpath(*"abc"[: draw.randrange(4)], "other.inspector"))
        else:
            document = Document.load(document.path)
        assert document.project == load_project(document.path) == now
        assert labels(document) == ([label for label, _ in done], [label for label, _ in undone])
        assert document.history.done.palettes() == [project.palette for _, project in done if project.palette]


def test_a_change_between_two_starts_is_one_step(path):
    seeded(Document.load(path), 1, 2).undo()
    save_project(load_project(path).changed({"strict": True}), path)
    document = Document.load(path)
    assert labels(document) == (["Seed 1", THEIRS], [])
    document.undo()
    assert (load_project(path).strict, load_project(path).loader.seed) == (False, 1)


def test_a_change_that_the_window_has_taken_in_is_a_step_after_a_restart(path):
    document = Document.load(path)
    for seed in (1, 2):
        save_project(load_project(path).changed({"loader.seed": seed}), path)
        document.catch_up()
    assert labels(Document.load(path)) == ([THEIRS, THEIRS], [])


def test_a_window_that_only_watches_leaves_the_other_windows_steps(path):
    watching = Document.load(path)
    assert watching.done == []
    seeded(Document.load(path), 1, 2)
    assert watching.catch_up()
    assert labels(Document.load(path)) == (["Seed 1", "Seed 2"], [])


def test_a_step_that_changes_nothing_is_stored_as_undone(path):
    document = Document.load(path)
    for size in (1, 8):
        document.edit("Type", lambda project, size=size: project.changed({"loader.batch_size": size}), typing=True)
    document.undo()
    assert labels(Document.load(path)) == ([], ["Type"])


@pytest.mark.parametrize(
    ("module", "name", "expected"),
    [(documents, "save_project", (["Seed 1", "Seed 2"], [])), (history, "rename", (["Seed 1"], ["Seed 2"]))],
)
def test_a_stop_between_the_writes_leaves_the_history_that_fits_the_project(path, monkeypatch, module, name, expected):
    def stop(*arguments, **options):
        raise KeyboardInterrupt

    document = seeded(Document.load(path), 1, 2)
    with monkeypatch.context() as patch:
        patch.setattr(module, name, stop)
        with pytest.raises(KeyboardInterrupt):
            document.undo()
    assert labels(Document.load(path)) == expected
    assert load_project(path).loader.seed == len(expected[0])


def test_another_datasets_project_at_the_same_path_has_no_history(path, tmp_path):
    seeded(Document.load(path), 1)
    save_project(Project(Source(str(tmp_path / "elsewhere"))), path)
    assert labels(Document.load(path)) == ([], [])


def test_new_work_at_the_path_of_deleted_work_has_no_history(colors):
    seeded(autosave_of(Source(str(colors))).document, 1).path.unlink()
    autosave_of(Source(str(colors))).document.save()
    assert labels(autosave_of(Source(str(colors))).document) == ([], [])


def test_a_damaged_history_is_never_used(path, home):
    seeded(Document.load(path), 1, 2)
    (file,) = (home / "data/history").iterdir()
    whole, draw = file.read_bytes(), random.Random(0)
    for _ in range(100):
        at = draw.randrange(whole.index(b"body_checksum"), len(whole))
        file.write_bytes(whole[:at] + draw.choice([b"", bytes([whole[at] ^ 1]) + whole[at + 1 :]]))
        assert labels(Document.load(path)) == ([], [])
    seeded(Document.load(path), 3)
    assert labels(Document.load(path)) == (["Seed 3"], [])


def test_a_history_that_cannot_be_written_costs_no_work(path, home):
    (home / "data").write_text("in the way")
    document = seeded(Document.load(path), 1, 2)
    document.undo()
    assert (document.failure, load_project(path).loader.seed) == (None, 1)


def test_a_step_that_cannot_be_parsed_is_skipped(path, monkeypatch):
    with monkeypatch.context() as patch:
        text = documents.project_text
        patch.setattr(documents, "project_text", lambda *given: text(*given).replace('"seed": 1', '"sown": 1'))
        seeded(Document.load(path), 1, 2)
    document = Document.load(path)
    with pytest.raises(InspectorError, match=r"Seed 2.*skipped"):
        document.undo()
    assert document.project.loader.seed == 2
    document.undo()
    assert document.project.loader == Project(document.project.source).loader


def test_two_windows_leave_a_history_that_leads_back_through_real_states(path):
    draw, windows = random.Random(0), [Document.load(path), Document.load(path)]
    for seed in range(1, 30):
        seeded(draw.choice(windows), seed)
    document, seeds = Document.load(path), [29]
    while document.done:
        document.undo()
        seeds.append(document.project.loader.seed or 0)
    assert seeds == sorted(set(seeds), reverse=True)
    assert (seeds[1], seeds[-1]) == (28, 0)


def test_listing_the_work_reads_no_history(colors, monkeypatch):
    seeded(autosave_of(Source(str(colors))).document, 1)
    monkeypatch.setattr(documents, "load_history", lambda *_: pytest.fail("read"))
    assert [document.has_work for document in saved_work()] == [True]


def test_the_history_follows_a_moved_project_but_not_a_copy(path, tmp_path, tmp_path_factory):
    seeded(Document.load(path), 1, 2)
    moved = tmp_path.rename(tmp_path_factory.mktemp("new") / "place") / path.name
    assert labels(Document.load(moved)) == (["Seed 1", "Seed 2"], [])
    assert labels(Document.load(shutil.copyfile(moved, moved.with_name("copy.inspector")))) == ([], [])
    Document.load(moved).undo()
    assert (load_project(moved).loader.seed, load_project(moved).source.path) == (1, str(moved.parent / "colors"))


@pytest.mark.parametrize("is_recognized", [True, False])
def test_the_history_follows_the_autosave_of_a_moved_dataset(colors, tmp_path, is_recognized):
    document = seeded(autosave_of(Source(str(colors))).document, 1, 2)
    change(document, None, {"landmarks": landmarks_of(open_dataset(document.project.source))})
    source = Source(str(colors.rename(tmp_path / "moved")))
    (work_on(source) if is_recognized else moved_to(Document.load(document.path), source)).document.save()
    document = autosave_of(source).document
    document.undo()
    assert (labels(document), document.project.source) == ((["Seed 1"], ["Seed 2"]), source)


@pytest.mark.parametrize("is_in_a_folder", [False, True])
def test_the_autosave_of_a_moved_archive_comes_along_even_if_all_is_undone(colors, tmp_path, is_in_a_folder):
    archive = Path(shutil.make_archive(tmp_path / "old/data", "zip", colors))
    opened = archive.parent if is_in_a_folder else archive
    document = seeded(autosave_of(Source(str(opened))).document, 1)
    change(document, None, {"landmarks": landmarks_of(open_dataset(document.project.source))})
    document.undo()
    moved = opened.rename(tmp_path / f"moved{opened.suffix}")
    assert labels(work_on(Source(str(moved))).document) == ([], ["Seed 1"])


def test_earlier_strokes_are_found_after_saving_elsewhere_and_moving_both(path, tmp_path, tmp_path_factory):
    for index in (0, 1):
        inspector.paint(path, "a", np.ones((12, 24), bool), index)
        seeded(Document.load(path), index + 1)
    Document.load(path).save_as(tmp_path / "later/new.inspector")
    moved = tmp_path.rename(tmp_path_factory.mktemp("new") / "place") / "later/new.inspector"
    for _ in range(2):
        Document.load(moved).undo()
    assert not mask_labels(moved, "a").any()


def test_a_step_stores_only_what_it_changes(path, home):
    document = Document.load(path)
    change(document, "Exclude", {"corrections.excluded": tuple(f"{number**3}.png" for number in range(5000))})
    for number in range(20):
        change(document, "Dismiss", {"corrections.dismissed": (str(number),), "palette": palette_named(f"{number}")})
    (file,) = (home / "data/history").iterdir()
    assert file.stat().st_size < path.stat().st_size + 20 * 200


def test_steps_bytes_and_histories_are_capped(path, home, monkeypatch):
    monkeypatch.setattr(steps, "MOST_STEPS", 3)
    document = seeded(Document.load(path), 1, 2, 3, 4)
    assert labels(Document.load(path))[0] == ["Seed 2", "Seed 3", "Seed 4"]
    monkeypatch.setattr(history, "_MOST_BYTES", 1)
    assert (len(seeded(document, 5).done), labels(Document.load(path))[0]) == (3, ["Seed 5"])
    monkeypatch.setattr(history, "_MOST_FILES", 3)
    for number in range(5):
        document.save_as(path.with_name(f"{number}.inspector"))
    assert labels(Document.load(path))[0] == ["Seed 5"]
    assert len(list((home / "data/history").iterdir())) == 3
