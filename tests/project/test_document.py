"""An open project shares its file with other programs, and loses neither their edits nor its own."""

import json
import os
import random
import stat
import sys
from dataclasses import replace

import pytest

import inspector
from inspector.dataset import Source
from inspector.project.document import Document
from inspector.project.file import load_project, save_project
from inspector.project.model import Project
from inspector.project.reopening import autosave_of


@pytest.fixture
def path(colors, tmp_path):
    save_project(Project(Source(str(colors))), tmp_path / "work.inspector")
    return tmp_path / "work.inspector"


def setting(name, value):
    return lambda project: project.changed({name: value})


def excluding(name):
    return lambda project: project.changed({"corrections.excluded": (*project.corrections.excluded, name)})


def test_two_programs_that_edit_one_field_in_turns_lose_nothing(path):
    draw, programs = random.Random(0), [Document.load(path), Document.load(path)]
    for number in range(40):
        draw.choice(programs).edit("Exclude", excluding(f"{number}.png"))
    assert load_project(path).corrections.excluded == tuple(f"{number}.png" for number in range(40))


def test_undo_does_not_take_back_an_edit_that_the_user_has_not_seen(path):
    ours, theirs = Document.load(path), Document.load(path)
    ours.edit("Seed", setting("loader.seed", 1))
    theirs.edit("Exclude", excluding("a.png"))
    ours.undo()
    assert ours.project == load_project(path) == theirs.project


def test_edits_wait_for_a_damaged_file_and_then_join_its_changes(path):
    document, text = Document.load(path), path.read_text()
    path.write_text("{half")
    document.edit("Seed", setting("loader.seed", 1))
    assert (path.read_text(), "damaged" in str(document.failure)) == ("{half", True)
    path.write_text(
        text.replace('"batch_size": 8', '"batch_size": 3').replace('"value_255": null', '"value_255": "ignore"')
    )
    document.edit("Exclude", excluding("a.png"))
    saved = load_project(path)
    assert (saved.loader.seed, saved.loader.batch_size, saved.source.value_255) == (1, 3, "ignore")
    assert (saved.corrections.excluded, document.failure) == (("a.png",), None)


def test_an_unknown_key_is_kept(path):
    path.write_text(json.dumps(json.loads(path.read_text()) | {"team": {"owner": ["vision"]}}))
    document = Document.load(path)
    document.edit("Seed", setting("loader.seed", 1))
    document.undo()
    assert json.loads(path.read_text())["team"] == {"owner": ["vision"]}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
def test_the_files_mode_is_kept(path):
    path.chmod(0o660)
    Document.load(path).edit("Seed", setting("loader.seed", 1))
    assert stat.S_IMODE(path.stat().st_mode) == 0o660


def test_an_edit_does_not_wait_for_the_disk(path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: pytest.fail("synced"))
    Document.load(path).edit("Seed", setting("loader.seed", 1))
    assert load_project(path).loader.seed == 1


def test_keystrokes_undo_together(path):
    document = Document.load(path)
    for size in (1, 12):
        document.edit("Type", setting("loader.batch_size", size), typing=True)
    document.undo()
    assert (document.project.loader.batch_size, document.done) == (8, [])
    document.redo()
    assert load_project(path).loader.batch_size == 12


def test_a_damaged_autosave_is_set_aside(colors):
    source = Source(str(colors))
    document = autosave_of(source).document
    document.edit("Strict", lambda project: replace(project, strict=True))
    assert autosave_of(source).document.project.strict
    document.path.write_text("{half")
    assert "kept as" in autosave_of(source).warning
    assert [path.read_text() for path in document.path.parent.iterdir()] == ["{half"]


def test_fix_keeps_what_was_edited_during_its_scan(colors, tmp_path):
    inspector.fix(colors, path := tmp_path / "mine.inspector", exclude=["a"])

    def edit(task, done, total):
        if task == "Scanning":
            save_project(load_project(path).changed({"loader.batch_size": 3}), path)

    inspector.fix(path, path, exclude=["b"], progress=edit)
    project = load_project(path)
    assert (project.loader.batch_size, len(project.corrections.excluded)) == (3, 2)


def test_mark_keeps_what_was_edited_during_its_scan(colors, tmp_path):
    inspector.mark(colors, path := tmp_path / "mine.inspector", "a", review=True)

    def edit(task, done, total):
        save_project(load_project(path).changed({"loader.batch_size": 3}), path)

    with pytest.warns(UserWarning, match="lacks"):
        inspector.mark(path, path, "b", review=True, palette="cityscapes", progress=edit)
    project = load_project(path)
    assert (project.loader.batch_size, len(project.marks.reviewed), len(project.palette.classes)) == (3, 2, 19)
