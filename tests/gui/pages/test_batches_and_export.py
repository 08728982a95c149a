from PySide6.QtWidgets import QApplication

from tests.files import photo, read, stripes, write_pairs

SCRIPT = """
import torchvision.transforms as T
train = T.Compose([T.RandomCrop(cfg.size), T.Normalize(0.5, 0.5)])
val = T.Compose([T.Resize(6)])
"""


def test_paste_choose_answer_fix_and_copy(user, colors):
    user.drop(colors)
    page = user.go_to("Batches")
    user.pick(page.loader.choices["as_stored"], "through the palette")
    QApplication.clipboard().setText(SCRIPT)
    user.press("Paste code")
    assert [user.front.pipelines.itemText(row) for row in range(2)] == ["train (line 3)", "val (line 4)"]
    user.type("10", user.front.answers["cfg.size"])
    user.press("Use these steps")
    assert "img should be Tensor Image" in user.text()
    user.press("Put ToTensor in its place ✓")
    assert page.verdict.title.text() == "The only batch passes."
    user.press("Copy as code")
    exec(QApplication.clipboard().text(), script := {})
    assert [tuple(tensor.shape) for tensor in next(iter(script["loader"]))] == [(3, 3, 10, 10), (3, 10, 10)]


def test_findings_that_need_pixels_follow(user, colors):
    user.drop(colors)
    page = user.go_to("Batches")
    user.pick(page.loader.choices["as_stored"], "through the palette")
    user.add_step(page.steps, "Resize")
    user.type("2, 2", page.steps.cards[0].fields["size"])
    assert "Shrinking erases a class from 1 mask" in user.text()
    user.pick(page.transforms.apart, "has steps")
    user.press("Resample the mask by nearest ✓")
    assert "interpolation='nearest'" in str(user.workspace.project.mask_pipeline)


def test_batches_follow_a_conversion_taken_on_overview(user, tmp_path):
    user.drop(write_pairs(tmp_path / "data", dict.fromkeys("abc", stripes([0, 1])), {"a": photo(channels=1)}))
    page = user.go_to("Batches")
    assert page.simulation.first_failure.code == "shape-mismatch"
    user.go_to("Overview")
    user.press("Convert all to RGB")
    user.go_to("Batches")
    assert page.verdict.title.text() == "The only batch passes."


def test_your_own_dataset(user, colors, tmp_path):
    (tmp_path / "mine.py").write_text("import torch\ndata = [(torch.zeros(3, 4, 4 + n), 0) for n in (0, 1)]")
    user.drop(colors)
    user.go_to("Batches")
    user.press("Run your own Dataset…")
    user.type(str(tmp_path / "mine.py"), user.front.file)
    user.type("data", user.front.name)
    user.press("Import and run")
    assert "at index 1: RuntimeError: stack expects" in user.text()
    user.press("Close")


def test_the_prediction_follows_typing_and_a_fix_passes_a_real_run(user, colors):
    user.drop(colors)
    page = user.go_to("Batches")
    user.pick(page.loader.choices["as_stored"], "through the palette")
    user.add_step(page.steps, "Resize")
    size = page.steps.cards[0].fields["size"]
    user.type("6", size)
    assert "[3, 6, 12] at entry 0 and [3, 6, 15] at entry 2" in user.text()
    user.type("six", size)
    assert size.property("invalid")
    user.press("Resize to 6 × 12 ✓")
    assert (size.text(), page.verdict.title.text()) == ("6, 12", "The only batch passes.")
    user.pick(page.loader.choices["as_stored"], "as stored")
    assert "only batches of spatial targets supported" in user.text()
    user.press("Use the palette ✓")

    user.press("Run for real")
    assert "Observed in a real run on" in user.text()
    user.wait_for(lambda: all(tile.image for tile in page.batch.gallery.tiles))
    assert [(tile.image.height(), tile.image.width()) for tile in page.batch.gallery.tiles] == [(6, 12)] * 3
    assert not page.steps.cards[0].picture.pixmap().isNull()


def test_a_refusal_gives_its_reason_and_a_way_out(user, colors, tmp_path):
    user.drop(colors)
    user.click_row("class 1")
    user.keys("Del")
    page = user.go_to("Export")
    user.type(str(colors / "out"), page.destination.field)
    assert "overlaps" in user.text()
    user.type(str(tmp_path / "out"), page.destination.field)
    assert "no class for 1 value: 0,200,0" in user.text()
    assert not page.export_button.isEnabled()
    user.press("Write them as ignored")
    user.pick(page.settings.choices["sizing"], "fixed")
    user.type("4", page.settings.height_box)
    user.type("10", page.settings.width_box)
    user.press("Export")
    assert read(tmp_path / "out/masks/c.png")[0].tolist() == [2, 2, 2, 255, 255, 255, 255, 0, 0, 0]
