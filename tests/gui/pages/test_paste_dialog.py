import json

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QApplication, QFileDialog, QPushButton

SCRIPT = """import cfg
from torchvision import transforms as T
val = T.Compose([T.Resize((6, 6))])
train = T.Compose([T.RandomCrop(cfg.size), T.Lambda(lambda x: x if "<b>" else x)])
mask_steps = T.Compose([T.CenterCrop(4)])
"""


@pytest.fixture
def paste(user, colors):
    def opened(code):
        QApplication.clipboard().setText(code)
        user.press("Paste code")
        return user.front

    user.drop(colors)
    user.go_to("Batches")
    return opened


def test_the_training_pipeline_is_shown_and_another_is_a_click_away(user, paste):
    dialog = paste(SCRIPT)
    assert (dialog.pipelines.currentText(), dialog.code.textCursor().blockNumber()) == ("train (line 4)", 3)
    assert "The code names it for training." in user.text()
    assert "'<b>' else x)\nThis step is not simulated, and is assumed to keep the shape." in user.text()
    user.pick(dialog.pipelines, "val")
    assert (dialog.code.textCursor().blockNumber(), dialog.answers) == (2, {})
    user.press("Use these steps")
    assert str(user.workspace.project.pipeline) == "Resize((6, 6))"


def test_a_guessed_value_has_a_field(user, paste):
    field = paste(SCRIPT).answers["cfg.size"]
    assert field.placeholderText() == "224"
    assert "224 stands in" in user.text()
    user.type("8, 9", field)
    assert "stands in" not in user.text()
    user.press("Use these steps")
    step = user.workspace.project.pipeline.steps[0]
    assert (str(step), step.notes) == ("RandomCrop((8, 9))", ())


def test_the_masks_own_pipeline_is_found_by_its_name(user, paste):
    user.pick(paste(SCRIPT).role, "the mask alone")
    user.press("Use these steps")
    assert str(user.workspace.project.mask_pipeline) == "CenterCrop(4)"


def test_a_notebook_is_opened_without_its_outputs(user, paste, tmp_path, monkeypatch):
    cell = {"cell_type": "code", "source": ["%cd ..\n", "Compose([Pad(2)])"], "outputs": [{"text": "Epoch 1"}]}
    path = tmp_path / "train.ipynb"
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    dialog = paste("")
    user.press("Open a file…")
    assert "train.ipynb" in user.text()
    path.write_text(json.dumps({"cells": [cell]}))
    user.press("Open a file…")
    assert dialog.code.toPlainText().strip() == "# %% cell 1\n%cd ..\nCompose([Pad(2)])"
    user.press("Use these steps")
    assert str(user.workspace.project.pipeline) == "Pad(2)"


def test_many_long_problems_leave_the_controls_in_place(user, paste):
    dialog = paste("Pad(1)")
    (use,) = (one for one in dialog.findChildren(QPushButton) if one.text() == "Use these steps")

    def places():
        return [QRect(one.mapTo(dialog, QPoint()), one.size()) for one in (dialog, dialog.code, use)]

    before = places()
    dialog.code.setPlainText("".join(f"Pad('{'x' * 70}'),\n" for _ in range(50)))
    user.settle()
    assert "Line 50: " in user.text()
    assert (places(), use.isEnabled()) == (before, False)
    assert dialog.width() < user.window.width()


LONG_SCRIPT = SCRIPT + "".join(f"def helper_{number}(x):\n    return x + {number}\n" for number in range(300))


@pytest.mark.parametrize("copied_before", [LONG_SCRIPT, "print('other')", ""], ids=["the same", "other", "nothing"])
def test_a_pasted_script_replaces_what_the_clipboard_had_put_there(user, paste, copied_before):
    dialog = paste(copied_before)
    QApplication.clipboard().setText(LONG_SCRIPT)
    user.keys("Ctrl+V", "Ctrl+V")
    assert dialog.code.toPlainText() == LONG_SCRIPT
    user.press("Use these steps")
    assert user.workspace.project.pipeline.steps[0].name == "RandomCrop"


def test_a_paste_at_a_chosen_place_adds_to_the_code(user, paste):
    dialog = paste(SCRIPT)
    QApplication.clipboard().setText("SIZE = 3\n")
    user.keys("Ctrl+Home", "Ctrl+V")
    assert dialog.code.toPlainText() == "SIZE = 3\n" + SCRIPT


def test_long_code_can_be_used_right_after_the_last_key(user, paste):
    paste(LONG_SCRIPT + "(")
    user.keys("Ctrl+End", "Backspace")
    user.press("Use these steps")
    assert user.workspace.project.pipeline.steps[0].name == "RandomCrop"
