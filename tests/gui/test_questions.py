"""Open questions are shown with pictures, answered in one click, and kept."""

import pytest
from PySide6.QtWidgets import QPushButton

import inspector
from inspector.gui.overview.question_cards import QuestionCard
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
    CASES["mask-set"](tmp_path / "in")
    user.drop(tmp_path / "in")
    user.press("Exclude")
    page = user.go_to("Overview")
    user.press("masks_bob")
    user.click(next(button for button in page.questions.findChildren(QPushButton) if button.isVisible()))
    user.press("masks_anna")
    assert (user.workspace.dataset.mask_sets[0], len(user.workspace.project.corrections.excluded)) == ("masks_anna", 1)
    user.keys("Ctrl+Z")
    assert (user.workspace.project.source.mask_set, user.workspace.project.corrections.excluded) == ("masks_anna", ())


def test_the_export_page_is_not_ready_until_the_answer(user, tmp_path):
    CASES["mask-set"](tmp_path / "in")
    user.drop(tmp_path / "in")
    user.window.banner.hide()
    assert "1 warning" in user.go_to("Export").verdict.title.text()
    user.press("Answer…")
    user.press("masks_anna")
    assert user.go_to("Export").verdict.title.text().startswith("Ready")
