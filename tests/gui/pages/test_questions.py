"""Open questions are shown with pictures, answered in one click, and kept."""

import pytest
from PySide6.QtWidgets import QPushButton

import inspector
from inspector.gui.pages.overview.question_cards import QuestionCard
from tests.trust.test_decisions import CASES


def cards(user):
    return [card for card in user.window.findChildren(QuestionCard) if card.isVisible()]


def decision_in(user, code):
    return next(one for one in user.window.questions.account.decisions if one.code == code)


@pytest.mark.parametrize("code", CASES)
def test_one_click_answers_and_the_answer_comes_back(user, tmp_path, colors, code):
    CASES[code](tmp_path / "in")
    user.drop(tmp_path / "in")
    guess = decision_in(user, code)
    assert guess.question.text in user.text()
    user.press("Answer…")
    (card,) = cards(user)
    assert [answer.gallery.tiles[0].image is not None for answer in card.answers] == [True] * len(guess.answers)
    user.click(card.answers[1].gallery)
    assert cards(user) == []
    user.drop(colors)
    user.drop(tmp_path / "in")
    for decisions in (user.window.questions.account.decisions, inspector.check(user.workspace.document.path).decisions):
        assert [(one.chosen, one.sure) for one in decisions if one.code == code] == [(guess.others[0], True)]


def test_the_pictures_show_the_difference(user, tmp_path):
    CASES["value-255"](tmp_path / "in")
    user.drop(tmp_path / "in")
    user.go_to("Overview")
    first, second = (answer.gallery.tiles[0].image for answer in cards(user)[0].answers)
    assert first.pixelColor(30, 5) != second.pixelColor(30, 5)
    assert "255 → class 2" in user.text()
    assert "255 → ignored" in user.text()


def test_an_answer_keeps_the_undo_list_and_can_be_changed(user, tmp_path):
    CASES["image-set"](tmp_path / "in")
    user.drop(tmp_path / "in")
    user.press("Exclude")
    page = user.go_to("Overview")
    user.press("B")
    user.click(next(button for button in page.questions.findChildren(QPushButton) if button.isVisible()))
    user.press("A")
    assert (user.workspace.project.source.image_set, len(user.workspace.project.corrections.excluded)) == ("A", 1)
    user.keys("Ctrl+Z")
    assert (user.workspace.project.source.image_set, user.workspace.project.corrections.excluded) == ("A", ())


def test_each_mask_set_keeps_its_own_work_through_an_answer(user, tmp_path, colors):
    CASES["mask-set"](tmp_path / "in")
    user.drop(tmp_path / "in")
    for name, index in (("masks_anna", 1), ("masks_bob", 2), ("masks_anna", None)):
        user.choose(user.window.mask_sets.menu(), name)
        if index:
            user.click_row(f"class {index}")
            user.keys("I")
    user.go_to("Overview")
    user.press("masks_bob")
    user.drop(colors)
    user.drop(tmp_path / "in")
    assert (user.workspace.dataset.mask_sets[0], user.workspace.palette.ignore) == ("masks_bob", (2,))
    user.choose(user.window.mask_sets.menu(), "masks_anna")
    assert user.workspace.palette.ignore == (1,)


def test_editing_another_class_is_no_answer_about_255(user, tmp_path):
    CASES["value-255"](tmp_path / "in")
    user.drop(tmp_path / "in")
    user.click_row("class 1")
    user.keys("I")
    project = user.workspace.document.path
    assert [one.code for one in inspector.check(project).decisions if not one.sure] == ["value-255"]
    assert 255 in inspector.scan(inspector.open(project, value_255="ignore")).context.choice.palette.ignore
    user.go_to("Overview")
    user.press("Pixels to ignore")
    assert (cards(user), set(user.workspace.palette.ignore)) == ([], {100, 255})


def test_two_quick_answers_are_both_kept(user, tmp_path):
    CASES["image-set"](tmp_path / "in")
    user.drop(tmp_path / "in")
    user.window.questions.answer(decision_in(user, "image-set"), "B")
    user.window.questions.answer(decision_in(user, "pairing"), "name")
    user.settle()
    assert (user.workspace.project.source.image_set, user.workspace.project.source.pairing) == ("B", "name")


def test_an_answer_whose_files_are_gone_is_dropped_and_the_work_stays(user, tmp_path, colors):
    CASES["label-map"](tmp_path / "in")
    user.drop(tmp_path / "in")
    user.press("Exclude")
    user.go_to("Overview")
    user.press("labels.txt")
    user.drop(colors)
    (tmp_path / "in/labels.txt").unlink()
    user.drop(tmp_path / "in")
    assert "no longer fits" in user.text()
    assert (user.classes()[1], len(user.workspace.project.corrections.excluded)) == ("cat", 1)


def test_the_export_page_is_not_ready_until_the_answer(user, tmp_path):
    CASES["mask-set"](tmp_path / "in")
    user.drop(tmp_path / "in")
    user.window.banner.hide()
    assert "1 warning" in user.go_to("Export").verdict.title.text()
    user.press("Answer…")
    user.press("masks_anna")
    assert user.go_to("Export").verdict.title.text().startswith("Ready")
