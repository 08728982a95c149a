"""The window neither hides an export's warnings nor saves over the user's files."""

from PySide6.QtWidgets import QFileDialog

from inspector.gui.pages.palette.files import save_palette
from tests.files import cli, stripes, write_pairs


def test_splits_that_miss_their_shares_are_not_ready(user, tmp_path):
    sizes = {"a": 12, "b": 7, "c": 1}
    user.drop(write_pairs(tmp_path / "in", {f"{p}/{n}": stripes([0, 1]) for p in sizes for n in range(sizes[p])}))
    page = user.go_to("Export")
    user.type(str(tmp_path / "out"), page.destination.field)
    assert "Ready" in user.text()
    user.pick(page.settings.choices["make_splits"], "make 80/10/10")
    assert "Ready" not in user.text()
    assert "You asked for 80/10/10, and get 60/" in user.text()
    user.press("Export")
    assert (page.verdict.title.text(), page.verdict.property("card")) == (
        "Exported 20 samples, with 1 warning.",
        "warning",
    )


def test_a_palette_replaces_neither_a_project_nor_a_file_that_the_dialog_did_not_name(user, colors, monkeypatch):
    project, other = colors.with_name("work.inspector"), colors.with_name("mine.json")
    cli("fix", colors, "-o", project)
    other.write_text("{}")
    user.drop(colors)
    for chosen, victim in ((project, project), (other.with_suffix(""), other)):
        before = victim.read_bytes()
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, chosen=chosen: (str(chosen), ""))
        save_palette(user.window, user.workspace)
        user.settle()
        assert victim.read_bytes() == before
        assert victim.name in user.text()
