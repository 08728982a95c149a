from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QPushButton, QWidget

from inspector.batches.parsing import parse_pipeline, parse_value
from inspector.batches.pipeline import Note, Pipeline, Step
from inspector.batches.steps import DIALECTS, REQUIRED, STEP_TYPES
from inspector.gui.pages.batches import batch_view
from inspector.gui.pages.batches.step_editor import arranging, catalog, wording
from inspector.project.document import Document
from inspector.project.file import load_project
from tests.gui.user import LEFT, PLAIN

ALBUMENTATIONS = "albumentations"
NESTED = "Resize(8, 8), OneOf([Blur(p=0.75), CLAHE(p=0.25)], p=0.4), HorizontalFlip(), VerticalFlip()"


@pytest.fixture
def show(user, colors):
    """Returns a function that shows a pipeline, or its code, on the Batches page."""
    user.drop(colors)
    page = user.go_to("Batches")
    user.pick(page.loader.choices["as_stored"], "through the palette")

    def show(pipeline, dialect=ALBUMENTATIONS):
        user.workspace.set(
            "Paste", {"pipeline": parse_pipeline(pipeline, dialect) if isinstance(pipeline, str) else pipeline}
        )
        user.settle()
        return page

    return show


def outline(steps):
    return " ".join(f"{step.name}[{outline(step.inner)}]" if step.type.is_container else step.name for step in steps)


def saved(user):
    return outline(load_project(user.workspace.document.path).pipeline.steps)


def text_of(widget):
    return "\n".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


def toggle(user, card):
    user.click(card, card.title.geometry().center())


def drag(user, card, onto, point):
    user.drag(card, QPoint(3, 3), card.mapFromGlobal(onto.mapToGlobal(point)))


def test_a_closed_container_names_its_steps_and_opens_to_their_shares(user, show):
    container = show(NESTED).steps.cards[1]
    assert (container.members.text(), container.share.text(), container.cards) == ("Blur, CLAHE", "40%", [])
    toggle(user, container)
    assert [(card.share.text(), card.result.text()) for card in container.cards] == [
        ("75%", "→ same"),
        ("25%", "→ same"),
    ]
    user.click(container.cards[1].switch)
    assert [card.share.text() for card in container.cards] == ["100%", ""]
    user.keys("Ctrl+Z")
    assert container.cards[1].switch.isChecked()


def test_typing_in_a_branch_keeps_the_focus_and_undoes_at_once(user, show):
    steps = show(NESTED).steps
    toggle(user, steps.cards[1])
    toggle(user, steps.card_at((1, 0)))
    field = steps.card_at((1, 0)).fields["p"]
    user.type("0.250", field)
    assert (field.hasFocus(), field.text(), steps.card_at((1, 1)).share.text()) == (True, "0.250", "50%")
    user.workspace.undo()
    assert field.text() == "0.75"


def test_a_failing_branch_opens_its_containers_and_gives_its_chance(user, show):
    steps = show("Resize(8, 8), Blur(), Sequential([OneOf([NoOp(p=1), RandomCrop(9, 9)], p=1)], p=0.5)").steps
    assert steps.card_at((2, 0, 1)).result.text() == "→ raises in 25.00% of the draws"
    assert text_of(steps).count("raises") == 1
    assert not steps.cards[1].is_open
    toggle(user, steps.cards[2])
    user.click(steps.cards[1].switch)
    assert (steps.cards[2].is_open, text_of(steps.cards[2]).count("raises in 25.00%")) == (False, 1)
    user.press("Show the step")
    assert steps.card_at((2, 0, 1)).hasFocus()


def test_keys_move_a_step_into_through_and_out_of_a_container(user, show):
    show(NESTED).steps.cards[2].setFocus()
    outlines = [saved(user)]
    for key, expected in {
        "Alt+Right": "Resize OneOf[Blur CLAHE HorizontalFlip] VerticalFlip",
        "Alt+Up": "Resize OneOf[Blur HorizontalFlip CLAHE] VerticalFlip",
        "Alt+Left": "Resize OneOf[Blur CLAHE] HorizontalFlip VerticalFlip",
        "Alt+Down": "Resize OneOf[Blur CLAHE] VerticalFlip HorizontalFlip",
        "Del": "Resize OneOf[Blur CLAHE] VerticalFlip",
    }.items():
        user.keys(key)
        assert saved(user) == expected
        outlines.append(expected)
    for expected in reversed(outlines[:-1]):
        user.keys("Ctrl+Z")
        assert saved(user) == expected


def test_the_menu_moves_a_step_into_any_container(user, show):
    steps = show(NESTED).steps
    user.click(steps.cards[3].menu_button)
    user.choose(steps.menu, "Move into OneOf (Blur, CLAHE)")
    assert saved(user) == "Resize OneOf[Blur CLAHE VerticalFlip] HorizontalFlip"
    assert steps.card_at((1, 2)).hasFocus()


def test_steps_are_dragged_into_and_out_of_a_container(user, show):
    steps = show(NESTED).steps
    container = steps.cards[1]
    drag(user, steps.cards[0], container, container.rect().center())
    assert saved(user) == "OneOf[Blur CLAHE Resize] HorizontalFlip VerticalFlip"
    drag(user, steps.cards[2], container.cards[1], QPoint(9, 0))
    assert saved(user) == "OneOf[Blur VerticalFlip CLAHE Resize] HorizontalFlip"
    drag(user, container.cards[0], container, QPoint(9, 0))
    assert saved(user) == "Blur OneOf[VerticalFlip CLAHE Resize] HorizontalFlip"
    drag(user, container, container.cards[1], QPoint(9, 0))
    assert saved(user) == "Blur OneOf[VerticalFlip CLAHE Resize] HorizontalFlip"


def test_escape_ends_a_drag(user, show):
    first, *_, last = show(NESTED).steps.cards
    before, end = saved(user), first.mapFromGlobal(last.mapToGlobal(last.rect().bottomLeft()))
    first.setFocus()
    QTest.mousePress(first, LEFT, PLAIN, QPoint(3, 3))
    QTest.mouseMove(first, end)
    user.keys("Escape")
    QTest.mouseRelease(first, LEFT, PLAIN, end)
    assert saved(user) == before


def test_tab_follows_the_cards_after_a_move(user, show):
    steps = show(NESTED).steps
    steps.cards[3].setFocus()
    user.keys("Alt+Up", "Tab", "Tab", "Tab")
    assert QApplication.focusWidget().accessibleName() == "Step 4, HorizontalFlip"


def test_the_wheel_only_turns_a_field_that_has_the_focus(user, show):
    order = show(NESTED).loader.choices["shuffle"]
    for has_focus in (False, True):
        if has_focus:
            order.setFocus()
        point, down = QPointF(5, 5), QPoint(0, -120)
        turn = QWheelEvent(point, point, QPoint(), down, Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase(0), False)
        QApplication.sendEvent(order, turn)
        assert user.workspace.project.loader.shuffle == has_focus


def test_a_container_is_added_and_filled(user, show):
    steps = show("Resize(8, 8), Normalize(), ToTensorV2()").steps
    user.add_step(steps, "oneof")
    user.add_step(steps.cards[1].stack, "blur")
    user.add_step(steps.cards[1].stack, "bright contrast")
    assert saved(user) == "Resize OneOf[Blur RandomBrightnessContrast] Normalize ToTensorV2"


def test_the_list_of_steps_takes_arrows_and_clicks(user, show):
    steps = show(Pipeline((), ALBUMENTATIONS)).steps
    user.click(steps.add_button)
    user.type("no such step")
    user.keys("Return")
    assert "No step matches" in user.text()
    user.type("flip")
    user.keys("Down", "Return")
    user.click(steps.add_button)
    rows = user.front.list
    for item in (rows.topLevelItem(0), rows.topLevelItem(1)):  # The first is a heading.
        user.click(rows.viewport(), rows.visualItemRect(item).center())
    assert saved(user) == "VerticalFlip Resize"


def test_a_long_pipeline_builds_no_form_and_fits_the_panel(user, show):
    page = show("OneOf([Sequential([RandomBrightnessContrast(), OpticalDistortion()])]), " + "RandomSunFlare(), " * 20)
    assert page.steps.findChildren(QLineEdit) == []
    for place in ((0,), (0, 0), (0, 0, 0), (0, 0, 1), (1,)):
        toggle(user, page.steps.card_at(place))
    for more in page.steps.findChildren(QPushButton):
        if "more argument" in more.text():
            user.click(more)
    assert "keypoint_remapping_method" in text_of(page.steps)
    parts = [part for part in page.steps.findChildren(QWidget) if part.isVisible()]
    assert [part for part in parts if not part.parentWidget().rect().contains(part.geometry())] == []
    assert [part for part in parts if part.width() < part.minimumWidth()] == []
    assert page.steps.mapTo(page, page.steps.rect().topRight()).x() < page.results_area.x()


def test_an_unknown_step_is_marked_and_can_be_described(user, show):
    code = "Lambda(lambda x: x<b>1)"
    page = show(Pipeline((Step.unknown(code, "v2"),), "v2"))
    card = page.steps.cards[0]
    assert f"{code}\nNot simulated; assuming that it keeps the shape." in text_of(card)
    assert page.batch.caveat.text() == "The pictures lack the effect of Lambda."
    assert not page.simulation.ok
    user.type("8 x 8", card.fields["size"])
    assert "assuming that it gives 8 × 8 pixels" in text_of(card)
    assert page.verdict.title.text() == "The only batch passes."
    assert page.verdict.caveat.text().startswith("This rests on")
    offers = [one for one in page.findChildren(QPushButton) if one.isVisible() and "own Dataset" in one.text()]
    assert len(offers) == 3  # The panel, the verdict and the finding have one each.
    user.click(page.verdict.own_dataset)
    assert user.front.windowTitle() == "Run your own Dataset"
    user.keys("Escape")
    user.click(card.switch)
    assert not page.verdict.own_dataset.isVisible()


def test_a_guess_stands_on_the_card_until_it_is_edited(user, show):
    note = Note("guess", "cfg.size is taken as 224.", "size")
    card = show(Pipeline((replace(Step.of("Resize", {"size": 224}), notes=(note,)),))).steps.cards[0]
    assert note.text in text_of(card)
    user.type("8", card.fields["size"])
    assert note.text not in text_of(card)


def test_two_refused_arguments_are_repaired_one_after_the_other(user, show):
    card = show(Pipeline((Step.of("RandomCrop", {"size": 0, "padding": "a"}, checked=False),))).steps.cards[0]
    assert "RandomCrop's size must be" in text_of(card)
    user.type("4", card.fields["size"])
    user.type("2", card.fields["padding"])
    assert str(user.workspace.project.pipeline) == "RandomCrop(4, padding=2)"
    assert "must be" not in text_of(card)


@pytest.mark.parametrize("is_installed", [False, True])
def test_the_pictures_say_when_albumentations_is_imitated(show, monkeypatch, is_installed):
    monkeypatch.setattr(batch_view, "has_albumentations", lambda: is_installed)
    text = text_of(show(NESTED).batch)
    assert ("only imitate" in text, "lack the effect of Blur, CLAHE" in text) == (not is_installed,) * 2


def test_closed_cards_are_tagged_with_all_that_they_hold(user, show):
    steps = show("Resize(8, 8, p=cfg.chance), OneOf([RandomContrast(), Mine()]), Blur(), JpegCompression()").steps
    assert [card.tags.text() for card in steps.cards] == ["guess", "old · unknown", "", "old"]
    assert "has no JpegCompression" in steps.cards[3].tags.toolTip()
    toggle(user, steps.cards[3])
    assert "has no JpegCompression" in text_of(steps.cards[3])


def test_fifteen_steps_are_in_sight_in_the_smallest_window(show):
    steps = show("Resize(8, 8), " + "HueSaturationValue(10, 20, 30), " * 12 + "Normalize(), ToTensorV2()").steps
    assert [card.visibleRegion().boundingRect().height() for card in steps.cards] == [c.height() for c in steps.cards]


def test_nested_edits_and_marks_survive_reopening(user, show):
    steps = show("Resize(8, 8, p=cfg.chance), OneOf([RandomContrast(), Mine()]), Blur()").steps
    steps.cards[2].setFocus()
    user.keys("Alt+Right")
    user.click(steps.card_at((1, 0)).switch)
    edited = user.workspace.project.pipeline
    user.workspace.adopt(Document.load(user.workspace.document.path), user.workspace.dataset)
    assert user.workspace.project.pipeline == edited
    assert outline(card.step for card in steps.cards) == "Resize OneOf[RandomBrightnessContrast Unknown Blur]"
    assert (steps.cards[0].tags.text(), steps.card_at((1, 0)).switch.isChecked()) == ("guess", False)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_step_is_listed_once_and_can_be_added_and_typed_back(dialect):
    listed = [step_type for members in catalog.grouped(dialect).values() for step_type in members]
    assert sorted(step_type.name for step_type in listed) == sorted(STEP_TYPES[dialect])
    for step_type in listed:
        step = catalog.new_step(step_type)
        assert (step.type, step.problem, step.notes) == (step_type, None, ())
        for name, value in step.arguments.items():
            assert value is not REQUIRED
            assert step.with_arguments(**{name: parse_value(wording.spelled(value))}) == step


@pytest.mark.parametrize(
    ("code", "name", "brief"),
    [
        ("A.Lambda(image=f)", "A.Lambda", "image=f"),
        ("lambda x: x.repeat(3)", "lambda", "x: x.repeat(3)"),
        ("f", "f", ""),
    ],
)
def test_unknown_code_is_split_into_a_name_and_the_rest(code, name, brief):
    step = Step.unknown(code, "v2")
    assert (wording.name_of(step), wording.brief_of(step)) == (name, brief)


def test_weights_follow_their_steps():
    pipeline = parse_pipeline("RandomChoice([Pad(1), Pad(2), Pad(3)], p=[1, 2, 6]), Pad(4)", "v2")
    assert str(arranging.moved(pipeline, (0, 0), (0, 2))).startswith(
        "RandomChoice([Pad(2), Pad(1), Pad(3)], p=(2, 1, 6"
    )
    assert arranging.removed(pipeline, (0, 1)).steps[0].arguments["p"] == (1, 6)
    assert arranging.moved(pipeline, (1,), (0, 0)).steps[0].arguments["p"] == (3, 1, 2, 6)
