"""This half of the side panel shows the transforms' library, their steps, and the mask's own steps."""

from functools import partial
from typing import cast

from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QLabel, QMenu, QSizePolicy, QWidget

from inspector.basics.errors import InspectorError
from inspector.batches.parsing import parse_pipeline
from inspector.batches.pipeline import Pipeline, Step
from inspector.batches.predicting.tracing import StepResult
from inspector.batches.steps import STEP_TYPES, StepType
from inspector.dataset import Kind
from inspector.gui.dialogs.base import ask
from inspector.gui.kit.widgets import (
    STRETCH,
    Choice,
    button,
    column,
    form,
    framed,
    label,
    menu_button,
    refill,
    restyle,
    row,
    show_text,
    tip,
)
from inspector.gui.pages.batches.paste_dialog import DIALECT_TITLES, PasteDialog
from inspector.gui.pages.batches.step_card import StepCard
from inspector.gui.state.workspace import Workspace


class TransformsPanel(QWidget):
    def __init__(self, workspace: Workspace, copy_button: QWidget) -> None:
        super().__init__()
        self._workspace = workspace
        self.steps, self.mask_steps = StepList(workspace, "pipeline"), StepList(workspace, "mask_pipeline")
        self.dialect = Choice("Library", DIALECT_TITLES, self._set_dialect)
        self.apart = Choice("Mask", {False: "moves with the image", True: "has steps of its own"}, self._set_apart)
        self._form = form({"Library": self.dialect, "Mask": self.apart})
        self._own_title = label(role="heading")
        self._mask_part = framed(column(self._own_title, self.mask_steps))
        paste = button("Paste code", partial(PasteDialog, self, workspace), hint="Read the steps from your code")
        self.setLayout(
            column(
                row(label("Transforms", "heading"), STRETCH, paste, copy_button, spacing=4),
                self._form,
                self.steps,
                self._mask_part,
            )
        )

    def refresh(self) -> None:
        project = self._workspace.project
        self.dialect.show_value(project.pipeline.dialect)
        self.apart.show_value(project.mask_pipeline is not None)
        dataset = self._workspace.dataset
        self._form.setRowVisible(self.apart, dataset.has_masks or dataset.kind is Kind.PICTURES)
        cast(QLabel, self._form.labelForField(self.apart)).setText(dataset.partner.capitalize())
        self._own_title.setText(f"The {dataset.partner}'s own steps")
        self._mask_part.setVisible(project.mask_pipeline is not None)
        self.steps.refresh()
        self.mask_steps.refresh()

    def _set_dialect(self, dialect: str) -> None:
        change = partial(self._workspace.set, "Change the library")
        try:
            change({"pipeline": self._workspace.project.pipeline.in_dialect(dialect)})
        except InspectorError as error:
            self.refresh()
            ask(
                self,
                "These steps do not carry over",
                str(error),
                {"Start with no steps": partial(change, {"pipeline": Pipeline((), dialect)})},
            )

    def _set_apart(self, apart: bool) -> None:
        """The mask starts with the image's steps, as in code that uses one transform for both."""
        steps = self._workspace.project.pipeline if apart else None
        self._workspace.set("Change the mask's steps", {"mask_pipeline": steps})


class StepList(QWidget):
    def __init__(self, workspace: Workspace, field: str) -> None:
        """Edits the project's `field`, which is `pipeline` or `mask_pipeline`."""
        super().__init__()
        self._workspace = workspace
        self._field = field
        self.cards: list[StepCard] = []
        self._source = label(role="code", wrap=True)
        self._source.hide()
        self._cards = column(spacing=6)
        self._menu = QMenu(self, toolTipsVisible=True)
        self._menu.aboutToShow.connect(self._list_steps)
        self.add_button = menu_button("Add a step", self._menu)
        self.add_button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setLayout(column(self._source, self._cards, self.add_button, spacing=6))

    @property
    def _pipeline(self) -> Pipeline:
        return getattr(self._workspace.project, self._field) or Pipeline()

    def refresh(self) -> None:
        steps = self._pipeline.steps
        if [card.step.type for card in self.cards] != [step.type for step in steps]:
            self.cards = [self._card(place, step) for place, step in enumerate(steps)]
            refill(self._cards, *self.cards)
        for card, step in zip(self.cards, steps, strict=True):
            card.show_step(step)

    def show_stages(self, stages: list[StepResult]) -> None:
        """Shows what goes into the pipeline, and then what comes out of each step."""
        show_text(self._source, stages[0].summary)
        for card, stage in zip(self.cards, stages[1:], strict=False):
            card.show_result(f"→ {stage.summary}" if card.step.enabled else "", stage.is_bad)

    def show_pictures(self, images: list[QImage]) -> None:
        for place, card in enumerate(self.cards):
            card.show_picture(images[place] if place < len(images) and card.step.enabled else None)

    def _list_steps(self) -> None:
        self._menu.clear()
        for step_type in STEP_TYPES[self._pipeline.dialect].values():
            self._menu.addAction(step_type.name, partial(self._add, step_type)).setToolTip(tip(step_type.summary))

    def _card(self, place: int, step: Step) -> StepCard:
        card = StepCard(step)
        card.edited.connect(lambda step: self._splice(f"Edit step {place + 1}", place, 1, step, typing=True))
        card.moved.connect(partial(self._move, place))
        card.dragged.connect(partial(self._drag, place))
        card.removed.connect(partial(self._splice, "Remove step", place, 1))
        return card

    def _splice(self, name: str, start: int, count: int, *steps: Step, typing: bool = False) -> None:
        self._workspace.set(name, {self._field: self._pipeline.spliced(start, start + count, *steps)}, typing)

    def _add(self, step_type: StepType) -> None:
        """Adds a step in the usual order: geometry, then color, then the steps that change the type."""
        pipeline = self._pipeline
        step = parse_pipeline(f"{step_type.name}({step_type.example})", pipeline.dialect).steps[0]
        later = (place for place, other in enumerate(pipeline.steps) if _rank(other) > _rank(step))
        self._splice(f"Add {step.name}", next(later, len(pipeline.steps)), 0, step)

    def _move(self, place: int, by: int) -> None:
        steps = list(self._pipeline.steps)
        if by and 0 <= place + by < len(steps):
            steps.insert(place + by, steps.pop(place))
            self._splice("Move step", 0, len(steps), *steps)

    def _drag(self, place: int, point: QPoint, is_dropped: bool) -> None:
        target = sum(card.geometry().bottom() < point.y() for card in self.cards[:-1])
        for at, card in enumerate(self.cards):
            restyle(card, "card", "target" if at == target != place and not is_dropped else "plain")
        if is_dropped:
            self._move(place, target - place)


def _rank(step: Step) -> int:
    return 3 if step.type.needs_tensor else 2 if step.type.converts else 0 if step.type.geometric else 1
