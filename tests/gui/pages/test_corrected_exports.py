import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

import inspector
from tests.correcting.projects import box, labels, pixels, project_for
from tests.files import read, save, stripes, write_pairs

STORED = stripes([0, 10, 20])
WHERE = pixels(box(2, 0, 5, 3), (12, 24))
PAINTED = np.where(WHERE, 20, STORED).astype(np.uint8)


@pytest.fixture
def work(tmp_path):
    return project_for(write_pairs(tmp_path / "data", dict.fromkeys("abc", STORED)))


def test_the_page_lists_corrections_and_writes_only_them(user, work, tmp_path):
    inspector.paint(work, "a", WHERE, int(labels(work, "a")[0, -1]))
    user.drop(work)
    page = user.go_to("Export")
    assert "9 pixels corrected in 1 mask" in user.text()
    user.pick(page.settings.choices["masks_only"], "corrected")
    user.type(str(tmp_path / "out"), page.destination.field)
    assert "Ready to write 1 corrected mask." in user.text()
    user.press("Export")
    assert np.array_equal(read(tmp_path / "out/masks/a.png"), PAINTED)
    user.pick(page.settings.choices["masks_only"], "images and masks")
    assert "write 3 samples" in user.text()


@pytest.mark.parametrize(
    ("remedy", "is_kept"), [("Keep the corrections on the new masks", True), ("Drop the corrections", False)]
)
def test_the_buttons_of_a_stale_correction_let_the_export_go_on(user, work, tmp_path, remedy, is_kept):
    inspector.paint(work, "a", WHERE, int(labels(work, "a")[0, 12]))
    save(tmp_path / "data/masks/a.png", STORED[:, ::-1])
    user.drop(work)
    user.go_to("Export")
    assert "changed since it was corrected" in user.text()
    user.press(f"{remedy}…")
    user.press("Apply")
    assert "write 3 samples" in user.text()
    assert ("9 pixels corrected" in user.text()) == is_kept


def test_edited_masks_are_taken_in_after_a_question_and_a_summary_as_one_step(user, tmp_path, monkeypatch):
    root = write_pairs(tmp_path / "data", dict.fromkeys("abc", stripes([7, 8, 26])))
    inspector.fix(root, work := tmp_path / "work.inspector", palette="cityscapes")
    for name in "ab":
        save(tmp_path / f"edited/{name}.png", stripes([11]))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "edited"))
    user.drop(work)
    user.choose(user.window.menuBar().actions()[0].menu(), "Take in edited masks")
    user.press("Class indices")
    assert "Corrects 576 pixels in 2 masks" in user.text()
    assert inspector.find(work, corrected=True) == []
    user.press("Take them in")
    assert (labels(work, "b") == 11).all()
    user.keys("Ctrl+Z")
    assert inspector.find(work, corrected=True) == []
