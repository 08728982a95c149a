"""The dialog that runs the user's own Dataset shows one batch of it."""

SOURCE = """
import numpy as np
class Data:
    def __len__(self):
        return 6
    def __getitem__(self, index):
        if index == 4:
            raise KeyError("<b>gone</b>")
        mask = np.zeros((10, 20), np.int64)
        mask[:, 10:] = 255
        return np.full((3, 10, 20), 0.6, np.float32), mask
"""


def test_the_failing_batch_is_shown_with_its_masks(user, colors, tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE)
    user.drop(colors)
    user.go_to("Batches")
    user.press("Run your own Dataset…")
    dialog = user.front
    user.type(str(tmp_path / "mine.py"), dialog.file)
    user.type("Data", dialog.name)
    user.press("Import and run")
    tiles = dialog.gallery.tiles
    assert dialog.title.text() == "Batch 0, the first that fails, as your Dataset returned it"
    assert [(tile.at_fault, tile.image is None) for tile in tiles] == [(index == 4,) * 2 for index in range(6)]
    assert (tiles[0].caption, tiles[4].caption) == ("Index 0 · [3, 10, 20]", "Index 4")
    tinted = [(153 + part) // 2 for part in user.workspace.palette.classes[0].color]
    assert [list(tiles[0].image.pixelColor(x, 5).getRgb()[:3]) for x in (5, 15)] == [tinted, [153] * 3]
    assert "<b>gone</b>" in user.text()
    user.type("Absent", dialog.name)
    user.press("Import and run")
    assert (dialog.verdict.title.text(), len(dialog.gallery.tiles)) == ("It could not be run.", 0)
    user.press("Close")
