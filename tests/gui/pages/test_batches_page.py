"""The Batches page offers the pasted code's other pipelines, fits its verdict, and starts torch early."""

import pytest

from inspector.batches.parsing import parse_pipeline
from inspector.gui.kit.flow import Flow
from inspector.work import torch_process

SCRIPT = """
train = T.Compose([T.Resize((8, 8)), T.RandomHorizontalFlip()])
val = T.Compose([T.CenterCrop(6)])
test = T.Compose([T.CenterCrop("six")])
"""


@pytest.fixture
def page(user, colors):
    user.drop(colors)
    page = user.go_to("Batches")
    user.pick(page.loader.choices["as_stored"], "through the palette")
    return page


def paste(user, code, choice=None):
    user.press("Paste code")
    user.front.code.setPlainText(code)
    if choice:
        user.pick(user.front.pipelines, choice)
    user.press("Use these steps")


def names(page):
    return [card.step.name for card in page.steps.cards]


def test_the_other_pipelines_are_a_click_away_and_follow_undo(user, page):
    offered = page.transforms.chooser.pipelines
    paste(user, SCRIPT)
    assert (offered.isVisible(), offered.currentText()) == (True, "train (line 2)")
    user.pick(offered, "val")
    assert names(page) == ["CenterCrop"]
    user.keys("Ctrl+Z")
    assert (offered.currentText(), names(page)) == ("train (line 2)", ["Resize", "RandomHorizontalFlip"])
    paste(user, "Resize(8)")
    assert not offered.isVisible()


def test_a_pipeline_chosen_in_the_dialog_stays_named_after_an_edit(user, page):
    offered = page.transforms.chooser.pipelines
    paste(user, SCRIPT, "val")
    user.add_step(page.steps, "ToTensor")
    assert (offered.isVisible(), offered.currentText()) == (True, "val (line 3)")
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert (offered.isVisible(), names(page)) == (False, [])


def test_a_long_pipeline_starts_closed_whatever_was_open_before(user, page):
    paste(user, "Resize(8), ToTensor()")
    assert [card.is_open for card in page.steps.cards] == [True, True]
    paste(user, "Resize(6), CenterCrop(6), Pad(1), RandomHorizontalFlip(), ToTensor()")
    assert [card.is_open for card in page.steps.cards] == [False] * 5


def test_a_pipeline_that_cannot_be_read_is_not_taken(user, page):
    offered = page.transforms.chooser.pipelines
    paste(user, SCRIPT.replace('"six"', "6, 7, 8"), "val")
    offered.activated.emit(2)
    assert "test (line 4) cannot be read." in user.text()
    assert (offered.currentText(), names(page)) == ("val (line 3)", ["CenterCrop"])


def test_a_range_warning_is_named_in_the_verdict_and_leads_to_its_card(user, page):
    user.workspace.set(
        "Paste", {"pipeline": parse_pipeline("A.Resize(8, 8), A.Normalize(), A.RandomGamma(), A.CLAHE()")}
    )
    user.settle()
    link = next(link for link in page.verdict.links.parts if "clips" in link.text())
    assert "After Normalize the values run from" in link.toolTip()
    user.window.resize(1280, 400)
    user.click(link)
    assert page.results_area.verticalScrollBar().value() > 0


def test_a_row_of_fixes_wraps_instead_of_squeezing_them(user, page):
    page.verdict.say("error", "Long " * 60, fixes={f"A rather long fix, number {n}": print for n in range(7)})
    user.settle()
    fixes = next(flow for flow in page.verdict.findChildren(Flow) if flow.parts)
    assert len({part.y() for part in fixes.parts}) > 1
    assert all(part.width() == part.sizeHint().width() for part in fixes.parts)
    assert all(fixes.rect().contains(part.geometry()) for part in fixes.parts)


def test_the_pictures_use_the_process_that_was_started_early(user, colors, monkeypatch):
    started, start = [], torch_process.start_child
    monkeypatch.setattr(
        torch_process, "start_child", lambda *arguments: started.append(start(*arguments)) or started[-1]
    )
    user.drop(colors)
    user.window.page("Batches").warm_up()
    user.settle()
    assert [process.poll() for process in started] == [None]
    gallery = user.go_to("Batches").batch.gallery
    user.wait_for(lambda: all(tile.image for tile in gallery.tiles))
    assert len(started) == 1


DATASET = """
from PIL import Image
from torchvision import transforms as T
class Data:
    def __getitem__(self, at):
        return steps(Image.open(self.images[at]).convert("L")), Image.open(self.masks[at])
steps = T.Compose([T.Resize((8, 8)), T.ToTensor()])
"""


def test_a_script_brings_its_image_mode_and_its_guess_about_the_mask(user, page):
    paste(user, DATASET)
    assert page.loader.choices["image_mode"].currentText() == "gray, as in the code"
    assert page.transforms.apart.currentText() == "has steps of its own"
    assert "without transforming it" in page.verdict.caveat.text()
    paste(user, "Resize((8, 8))")
    assert page.transforms.apart.currentText() == "moves with the image"
    user.keys("Ctrl+Z")
    user.pick(page.transforms.apart, "moves with the image")
    assert page.verdict.caveat.text() == ""


def test_a_script_leaves_the_users_own_mask_steps_alone(user, page):
    paste(user, "CenterCrop(6)")
    user.pick(page.transforms.apart, "has steps of its own")
    paste(user, DATASET)
    assert [card.step.name for card in page.transforms.mask_steps.cards] == ["CenterCrop"]
