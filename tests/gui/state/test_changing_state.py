"""The state changes under a job, a dialog, an editor or the project's file."""

import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from inspector.dataset import Source
from inspector.gui.dialogs import opening as open_dialog
from inspector.gui.pages.palette.model import COLOR, INDEX, NAME
from inspector.gui.shell.opener import Start
from inspector.palette import edits
from inspector.project.file import load_project, save_project
from inspector.project.model import Project
from inspector.project.reopening import autosave_of, moved_to
from tests.files import GREEN, RED, save, stripes, write_pairs
from tests.gui.user import LEFT, PLAIN


@pytest.fixture
def project_file(user, colors, tmp_path):
    path = tmp_path / "work.inspector"
    save_project(Project(Source(str(colors))), path)
    user.drop(path)
    return path


def edit_elsewhere(path):
    project = load_project(path)
    save_project(replace(project, corrections=replace(project.corrections, excluded=("images/b.png",))), path)


def test_opening_a_project_leaves_its_file_alone(user, project_file):
    project_file.write_text(text := project_file.read_text() + "\n\n")
    user.keys("F5")
    assert project_file.read_text() == text


@pytest.mark.parametrize("keys", [("I",), ("F5",), ("I", "Ctrl+Z")])
def test_another_programs_edit_is_kept(user, project_file, keys):
    user.click_row("class 1")
    edit_elsewhere(project_file)
    user.keys(*keys)
    saved = load_project(project_file)
    assert saved.corrections.excluded == user.workspace.project.corrections.excluded == ("images/b.png",)
    assert (saved.palette is not None) == (keys == ("I",))


def test_a_damaged_project_file_is_not_overwritten(user, project_file):
    project_file.write_text("{half an edit")
    user.click_row("class 1")
    user.keys("I")
    assert (project_file.read_text(), user.workspace.palette.ignore) == ("{half an edit", (GREEN,))
    assert "not saved" in user.text()
    project_file.unlink()


def test_a_project_is_back_with_its_mask_set(user, colors, project_file):
    for sample in "abc":
        save(colors / f"second/{sample}.png", stripes([RED, GREEN]))
    user.keys("F5")
    for name in user.workspace.dataset.mask_sets[1::-1]:
        user.choose(user.window.mask_sets.menu(), name)
    assert user.workspace.document.path == project_file


def test_work_without_a_palette_moves_along_and_is_not_overwritten(user, colors, tmp_path):
    user.drop(colors)
    user.keys("X")
    moved = colors.rename(tmp_path / "moved")
    user.keys("F5")
    user.type(str(moved), user.front.images)
    user.press("Open")
    assert user.workspace.project.corrections.excluded == ("images/a.png",)
    other = autosave_of(Source(str(tmp_path / "other"))).document
    assert moved_to(other, Source(str(moved))).document.project == user.workspace.project


@pytest.mark.parametrize("column", [NAME, INDEX])
def test_undo_ends_typing_in_a_class_that_it_takes_away(user, colors, column):
    user.drop(colors)
    user.keys("N", "Escape")
    user.double_click_row("class 3", column)
    user.type("7")
    user.window.commands["undo"].trigger()
    user.keys("Return")
    assert user.classes() == {0: "class 0", 1: "class 1", 2: "class 2"}


def test_undo_ends_a_drag(user, colors):
    user.drop(colors)
    user.keys("N", "Escape")
    start, end, rows = user.cell("class 0"), user.cell("class 3"), user.table.viewport()
    QTest.mousePress(rows, LEFT, PLAIN, start)
    for point in (start + QPoint(15, 0), end):
        QTest.mouseMove(rows, point)
    user.keys("Ctrl+Z")
    QTest.mouseRelease(rows, LEFT, PLAIN, end)
    assert len(user.classes()) == 3


@pytest.mark.parametrize("dialog", ["color", "remedy"])
@pytest.mark.parametrize("change", ["dataset", "palette"])
def test_a_dialog_closes_with_the_state_that_it_is_about(user, colors, tmp_path, dialog, change):
    user.drop(colors)
    if dialog == "color":
        user.double_click_row("class 2", COLOR)
    else:
        user.go_to("Overview")
        user.press("Use the palette as shown…")
    assert user.front is not user.window
    if change == "dataset":
        user.window.opener.start(Start(str(write_pairs(tmp_path / "other", {"a": stripes([0, 1])}))))
    else:
        user.workspace.edit_palette("Remove", lambda palette: edits.remove(palette, [2]))
    user.settle()
    assert user.front is user.window


def test_outdated_findings_offer_no_remedy(user, colors):
    user.drop(colors)
    page = user.go_to("Overview")
    user.workspace.edit_palette("Rename", lambda palette: edits.rename(palette, 0, "sky"))
    assert [b.isEnabled() for b in page.findChildren(QPushButton) if b.text().startswith("Use the")] == [False]


def test_a_selection_follows_its_class_while_the_scan_renumbers(user, colors, monkeypatch):
    from inspector.gui.state import loading

    go_on, scan_dataset = threading.Event(), loading.scan_dataset

    def in_two_halves(dataset, work, stream):
        scan = scan_dataset(dataset, work)
        stream(scan.subset([0]))
        go_on.wait(20)
        return scan

    monkeypatch.setattr(loading, "scan_dataset", in_two_halves)
    user.window.opener.start(Start(str(colors)))
    user.wait_for(lambda: len(user.classes()) == 2)
    QTest.mouseClick(user.table.viewport(), LEFT, PLAIN, user.cell("class 1"))
    go_on.set()
    user.settle()
    assert user.workspace.focus.selection.indices == {user.workspace.palette.mapping[RED]} == {2}


@pytest.mark.parametrize("page", ["Overview", "Export"])
def test_a_stopped_scan_is_not_waited_for(user, colors, page):
    user.window.show_page(page)  # The tabs are disabled until a dataset is open.
    user.workspace.jobs.changed.connect(lambda: user.workspace.jobs.cancel("scan"))
    user.drop(colors)
    assert "The scan was stopped. Press F5 to go on." in user.text()


def test_an_export_that_ends_out_of_sight_says_so(user, colors, tmp_path):
    user.drop(colors)
    page = user.go_to("Export")
    user.type(str(tmp_path / "out"), page.destination.field)
    QTest.mouseClick(page.export_button, LEFT)
    user.go_to("Inspect")
    assert "Exported 3 samples to" in user.text()
    user.go_to("Export")
    assert page.verdict.title.text() == "Exported 3 samples."
    user.press("Export again")
    assert page.export_button.isEnabled()


def test_undo_leaves_the_typed_export_folder(user, colors, tmp_path):
    user.drop(colors)
    page = user.go_to("Export")
    user.pick(page.settings.choices["masks_only"], "masks only")
    user.type(str(tmp_path / "out"), page.destination.field)
    user.press("Undo")
    assert not user.workspace.project.export.masks_only
    assert page.destination.field.text() == str(page.destination.path) == str(tmp_path / "out")


def test_typing_a_path_does_not_search_the_folders_above_it(user, colors, monkeypatch):
    searched, open_dataset = [], open_dialog.open_dataset
    monkeypatch.setattr(
        open_dialog, "open_dataset", lambda s, work: searched.append(s.path) or open_dataset(Source(str(colors)))
    )
    user.keys("Ctrl+Shift+O")
    user.type(str(colors), user.front.images)
    assert searched == [str(colors)]
