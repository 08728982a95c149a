"""Each test holds one job back while the state changes, and then lets it go."""

import pytest
from PySide6.QtWidgets import QPushButton

import inspector
from inspector.dataset.masks.mask import Mask
from inspector.gui.pages.palette.model import FILES, SHARE
from inspector.gui.shell.opener import Start
from inspector.gui.state import loading
from inspector.palette import edits
from inspector.palette.presets import preset_named
from tests.files import BLUE, GREEN, RED, stripes, write_pairs


@pytest.fixture
def other(tmp_path):
    return write_pairs(tmp_path / "other", {"a": stripes([0, 1])})


def test_a_real_run_outlasts_the_check_and_ends_with_its_dataset(held, user, colors, other):
    user.drop(colors)
    held.release_all(but=["decode"])
    user.go_to("Batches")
    user.press("Run for real")
    held.release_all()
    user.workspace.edit_palette("Rename", lambda palette: palette)  # The palette is now given, which changes the run.
    assert "run was stopped" in user.text()
    user.press("Run for real")
    run = user.workspace.jobs.active["run"]
    user.workspace.edit_palette("Rename", lambda palette: edits.rename(palette, 0, "sky"))
    held.release_all()
    assert not run.cancelled
    user.drop(other)
    held.release_all()
    assert run.cancelled


def test_a_real_run_that_starts_before_the_check_ends_is_shown(held, user, colors):
    user.drop(colors)
    held.release_all(but=["decode"])
    user.go_to("Batches")
    user.press("Run for real")
    held.release_all()
    assert user.workspace.scan.is_decoded
    held.release_all(but=["batch pictures"])
    assert user.window.page("Batches").simulation.device


def test_the_smallest_size_does_not_reach_the_next_dataset(held, user, colors, other):
    user.drop(colors)
    held.release_all()
    user.go_to("Export").settings.set_sizing("smallest")
    user.drop(other)
    held.release_all(but=["smallest size"])
    held.release_all()
    assert (user.workspace.dataset.name, user.workspace.project.export.size) == ("other", None)


@pytest.fixture
def half_scanned(held, user, monkeypatch):
    """Returns a function that opens a dataset, and shows a scan of its first sample only."""
    scan_dataset = loading.scan_dataset

    def in_two_halves(dataset, work, stream):
        scan = scan_dataset(dataset, work)
        stream(scan.subset([0]))
        return scan

    def open_halfway(path):
        monkeypatch.setattr(loading, "scan_dataset", in_two_halves)
        user.window.opener.start(Start(str(path)))
        user.wait_for(lambda: user.workspace.scan.images)
        assert not user.workspace.scan_complete

    return open_halfway


def test_a_rename_during_the_scan_does_not_freeze_the_palette(held, user, half_scanned, colors):
    half_scanned(colors)
    user.inspect.editor.commands.rename(0, "sky")
    assert "still finding classes" in user.text()
    held.release_all()
    assert user.workspace.palette.mapping.keys() == {RED, GREEN, BLUE}


def test_a_preset_during_the_scan_is_fitted_to_all_masks(held, user, half_scanned, tmp_path):
    root = write_pairs(tmp_path / "ids", {"a": stripes([7, 8]), "b": stripes([26, 33])})
    half_scanned(root)
    user.choose(user.inspect.editor.presets_button.menu(), "Cityscapes")
    held.release_all()
    assert [user.workspace.palette.mapping[value] for value in (7, 26)] == [0, 13]


def test_window_and_api_take_color_masks_alike(user, colors):
    user.drop(colors)
    page, project = user.go_to("Batches"), user.workspace.document.path
    user.workspace.set("Size", {"loader.batch_size": 1})
    user.settle()
    assert page.loader.choices["as_stored"].currentText() == "as stored"
    assert (page.simulation.ok, inspector.simulate(project).ok) == (False, False)
    user.press("Use the palette ✓")
    assert (page.simulation.ok, inspector.simulate(project).ok) == (True, True)


def test_no_mask_is_decoded_again_for_a_batch_size_a_seed_or_a_name(user, colors, monkeypatch):
    from inspector.batches.parsing import parse_pipeline

    user.drop(colors)
    workspace = user.workspace
    settings = {"palette": workspace.palette, "pipeline": parse_pipeline("Resize((2, 2))"), "export.size": (2, 2)}
    workspace.set("Shrink", settings)
    decoded, read = [], Mask.read
    monkeypatch.setattr(Mask, "read", lambda blob: decoded.append(blob.id) or read(blob))

    def look_at_all_pages():
        decoded.clear()
        for name in ("Batches", "Export", "Overview", "Inspect"):
            user.go_to(name)
        return len(decoded)

    assert look_at_all_pages() >= 6
    renamed = edits.rename(workspace.palette, 1, "grass")
    for change in (
        {"loader.batch_size": 2},
        {"loader.seed": 5, "loader.shuffle": True},
        {"export.seed": 3},
        {"palette": renamed},
    ):
        workspace.set("Change", change)
        assert look_at_all_pages() == 0, change
    workspace.edit_palette("Merge", lambda palette: edits.merge(palette, [1], 0))
    assert look_at_all_pages() >= 6


def test_a_merge_shows_at_once_and_its_files_are_counted_in_a_job(held, user, tmp_path):
    user.drop(write_pairs(tmp_path, {"a": stripes([0, 1]), "b": stripes([0, 2]), "c": stripes([1, 2])}))
    held.release_all()
    model = user.inspect.editor.model

    def class_rows():
        rows = [at for at, row in enumerate(model.rows) if row.kind == "class"]
        return [[model.index(at, column).data() for column in (SHARE, FILES)] for at in rows]

    user.workspace.edit_palette("Merge", lambda palette: edits.merge(palette, [2], 1))
    assert class_rows() == [["33.33%", "2"], ["66.67%", "…"]]
    held.release_all()
    assert class_rows() == [["33.33%", "2"], ["66.67%", "3"]]


def test_a_stale_fix_cannot_be_taken(held, user, colors):
    def live_buttons():
        return [one.text() for one in page.verdict.findChildren(QPushButton) if one.isVisible() and one.isEnabled()]

    user.drop(colors)
    held.release_all()
    page = user.go_to("Batches")
    held.release_all()
    assert live_buttons()
    user.workspace.set("Set batch size", {"loader.batch_size": 2})
    assert live_buttons() == []
    held.release_all()
    assert live_buttons()


@pytest.mark.parametrize("name", ["Batches", "Export"])
def test_a_verdict_does_not_reach_the_next_dataset(held, user, colors, other, name):
    user.drop(colors)
    held.release_all()
    page = user.go_to(name)
    held.release_all()
    before = page.verdict.title.text()
    user.go_to("Inspect")
    user.drop(other)
    held.release_all()
    assert user.go_to(name).verdict.title.text() != before


def test_a_waiting_preset_outlasts_a_new_scan(held, user, other):
    user.drop(other)
    held.release_all(but=["scan"])
    user.workspace.use_palette("Use preset", preset_named("voc").palette())
    user.keys("F5")
    held.release_all()
    assert user.workspace.project.palette.by_index[1].name == "aeroplane"


def test_save_as_outlasts_its_dataset(held, user, colors, other, tmp_path):
    user.drop(colors)
    held.release_all()
    user.workspace.save_as(path := str(tmp_path / "mine.inspector"))
    user.drop(other)
    held.release_all(but=[("save as", path)])
    held.release_all()
    assert inspector.open(path).name == "colors"
    assert str(user.workspace.document.path) != path
