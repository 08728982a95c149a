import numpy as np
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtWidgets import QApplication, QFileDialog

from tests.files import BLUE, RED, photo, read, save, stripes
from tests.findings.cases import SIZE, Data, blurred
from tests.findings.test_groups import with_copies


def test_a_repair_is_previewed_applied_undone_and_exported(user, tmp_path):
    data = Data(tmp_path / "data")
    data.masks(blurred)
    user.drop(data.root)
    assert "3 classes, and 4 noise colors in 4 files" in user.text()
    user.go_to("Overview")
    user.press("Repair the masks…")
    assert "changes for 192 pixels" in user.text()
    assert [name for name, pane in user.front.lineup.panes.items() if pane.image.image is not None] == [
        "Before",
        "After",
        "Changed pixels",
    ]
    assert user.workspace.project.export.unmapped == "error"
    user.press("Apply")
    assert "✓ Class borders are blended" in user.text()
    user.keys("Ctrl+Z")
    assert "Fixed or left out on export" not in user.text()
    user.keys("Ctrl+Y")
    user.type(str(tmp_path / "out"), user.go_to("Export").destination.field)
    user.press("Export")
    assert np.array_equal(read(tmp_path / "out/masks/val/d.png"), stripes([0, 2, 1], SIZE))


def test_a_finding_leads_to_its_samples_and_can_be_dismissed(user, tmp_path):
    data = Data(tmp_path / "data")
    data.image("train/b", photo(SIZE, 1, 1))
    user.drop(data.root)
    user.go_to("Overview")
    user.press("Show 1 sample")
    assert user.inspect.sample_bar.text.text() == "train/b · The images differ in channels"
    user.keys("X")
    user.go_to("Overview")
    assert "Nothing is wrong" in user.text()
    user.keys("Ctrl+Z")
    user.press("Dismiss")
    assert user.window.tabs.tabText(1) == "Overview"
    user.press("Restore")
    assert user.window.badge.text() == "1"


def test_a_bar_and_a_dot_filter_the_samples(user, colors):
    user.drop(colors)
    for name, point, expected in (("classes", QPointF(5, 1), [2]), ("sizes", QPointF(24, 12), [0, 1])):
        chart = getattr(user.go_to("Overview").figures, name)
        user.click(chart.viewport(), chart.mapFromScene(chart.getViewBox().mapViewToScene(point)))
        assert list(user.inspect.samples.model.positions) == expected


def test_copy_the_numbers_and_save_the_report(user, colors, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "r.html"), ""))
    user.drop(colors)
    user.go_to("Overview")
    user.press("Copy as code")
    exec(QApplication.clipboard().text(), numbers := {})
    assert len(numbers["MEDIAN_FREQUENCY"]) == 3
    user.press("Save report…")
    assert "color-mask" in (tmp_path / "r.html").read_text()


def test_sorting_by_a_classs_share(user, colors):
    save(colors / "masks/b.png", stripes([BLUE, RED, RED]))
    user.drop(colors)
    user.pick(user.inspect.samples.order, "most class 2")
    assert list(user.inspect.samples.model.positions) == [1, 0, 2]


def test_the_readers_view(user, colors):
    user.drop(colors)
    user.press("Readers…")
    assert "[12, 24] of uint8\n2 values: 23; 60" in user.text()
    user.press("Close")


def test_findings_appear_while_the_check_goes_on(user, tmp_path, held):
    data = Data(tmp_path / "data")
    data.mask("train/b", stripes([0, 1, 2], (24, 32)))
    data.image("train/c", np.zeros((*SIZE, 3), np.uint8))
    user.drop(data.root)
    held.release_all(but=["decode"])
    page = user.go_to("Overview")
    assert page.title.text() == "Still checking every file…"
    held.release_all(but=["decode"])
    assert page.title.text() == "Still checking. So far 1 error, 0 warnings, 0 notes"
    assert "Excludes" not in user.text()
    assert [tile.caption for tile in page.findings.pictures[0].tiles if tile.image] == ["train/b"]
    held.release_all()
    assert page.title.text() == "1 error, 1 warning, 0 notes"


def test_a_stopped_check_is_never_called_clean(user, tmp_path, held):
    user.drop(Data(tmp_path / "data").root)
    held.release_all(but=["decode"])
    page = user.go_to("Overview")
    user.workspace.jobs.cancel("decode")
    held.release_all()
    assert "stopped" in page.title.text()
    assert user.window.badge.text() == "…"


def test_the_card_under_the_pointer_stays_when_one_arrives_above(user, tmp_path, held):
    data = Data(tmp_path / "data")
    data.image("train/lonely", photo(SIZE, 9))
    data.image("val/d", read(data.path("images", "train/a")))
    user.drop(data.root)
    held.release_all(but=["decode"])
    page = user.go_to("Overview")
    held.release_all(but=["decode"])
    (pictures,) = page.findings.pictures
    place = pictures.mapTo(user.window, QPoint(20, 2))
    user.point_at(place)
    held.release_all()
    user.settle()
    assert page.findings.pictures.index(pictures) == 1
    assert pictures.mapTo(user.window, QPoint(20, 2)) == place
    assert page.list.to_top.isVisible()
    user.point_at(QPoint(900, 400))
    assert (page.list.area.verticalScrollBar().value(), page.list.to_top.isVisible()) == (0, False)


def test_cards_show_pictures_instead_of_paths(user, tmp_path):
    data = Data(tmp_path / "data")
    data.image("train/lonely", np.full((*SIZE, 3), RED, np.uint8))
    data.image("train/c", photo(SIZE, 2, 1))
    user.drop(data.root)
    gray, lonely = user.go_to("Overview").findings.pictures
    assert lonely.tiles[0].image.pixelColor(5, 5).getRgb()[:3] == RED
    assert str(tmp_path) not in user.text()
    user.click(gray, QPoint(20, 20))
    assert (user.inspect.isVisible(), user.workspace.focus.sample.name) == (True, "train/c")


def test_a_fix_does_not_scroll_the_list(user, tmp_path):
    data = with_copies(tmp_path / "data")
    data.image("train/lonely", photo(SIZE, 9))
    user.drop(data.root)
    page = user.go_to("Overview")
    user.press("Exclude the training copies")
    assert (len(user.workspace.excluded), page.list.area.verticalScrollBar().value()) == (1, 0)
