from PySide6.QtWidgets import QApplication

from tests.files import photo, stripes, write_pairs

STACKING = (
    "RuntimeError: stack expects each tensor to be equal size, but got [3, 6, 12] at entry 0 and [3, 6, 15] at entry 2"
)


def paste(user, text):
    QApplication.clipboard().setText("")
    user.keys("Ctrl+E")
    QApplication.clipboard().setText(text)
    user.keys("Ctrl+V")
    QApplication.clipboard().setText("")
    return user.front


def test_a_link_opens_the_sample_and_a_button_fixes_the_batches(user, colors):
    user.drop(colors)
    paste(user, STACKING)
    assert "Samples differ in shape" in user.text()
    user.press("images/c.png")
    assert (user.front, user.workspace.focus.sample.name) == (user.window, "c")
    user.keys("Ctrl+E")
    assert user.front.text.toPlainText() == STACKING
    user.press("Resize to 6 × 12")
    user.press("Use the palette ✓")
    assert user.window.page("Batches").simulation.failing_batches == 0
    assert str(user.workspace.project.pipeline) == "Resize((6, 12))"


def test_a_broken_file_is_excluded(user, tmp_path):
    root = write_pairs(tmp_path, {name: stripes([0, 1]) for name in "abc"}, {"b": photo(seed=1)})
    (broken := root / "images/b.png").write_bytes(broken.read_bytes()[:-300])
    user.drop(root)
    paste(user, "OSError: image file is truncated")
    user.press("Exclude 1 sample")
    assert user.workspace.project.corrections.excluded == ("images/b.png",)


def test_a_change_of_labels_is_previewed(user, colors):
    user.drop(colors)
    paste(user, "only batches of spatial targets supported (3D tensors) but got targets of dimension: 4")
    user.press("Use the palette as shown…")
    assert user.workspace.project.palette is None
    user.press("Apply")
    assert len(user.workspace.project.palette.classes) == 3


def test_it_invites_an_error_and_keeps_another_programs_flags(user):
    dialog = paste(user, "")
    assert "Paste what stopped your training" in user.text()
    user.type("RuntimeError: DataLoader worker (pid 7) is killed by signal: Bus error.", dialog.text)
    assert "--shm-size" in user.text()
    user.press("Close")


def test_without_a_dataset_and_for_an_unknown_error(user):
    dialog = paste(user, STACKING)
    assert "Open a dataset first." in user.text()
    user.type("ValueError: <b>new</b>", dialog.text)
    assert "This error is not known\nValueError: <b>new</b>" in user.text()
    user.press("Close")
