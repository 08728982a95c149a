"""The list of transforms, with what comes out of each."""

from functools import partial

from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from inspector.batches import Pipeline, Step, parse_pipeline
from inspector.batches.steps import STEP_TYPES, StepType
from inspector.batches.tracing import Stage
from inspector.gui.batches.step_card import StepCard
from inspector.gui.widgets import column, label, menu_button, refill, tip
from inspector.gui.workspace import Workspace


class StepList(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.cards: list[StepCard] = []
        self._source = label(role="code", wrap=True)
        self._cards = column(spacing=6)
        menu = QMenu(self, toolTipsVisible=True)
        for step_type in STEP_TYPES.values():
            menu.addAction(step_type.name, partial(self._add, step_type)).setToolTip(tip(step_type.summary))
        self.add_button = menu_button("Add a step", menu)
        self.add_button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setLayout(column(label("Transforms", "heading"), self._source, self._cards, self.add_button, spacing=6))

    @property
    def _pipeline(self) -> Pipeline:
        return self._workspace.project.pipeline

    def refresh(self) -> None:
        steps = self._pipeline.steps
        if [card.step.name for card in self.cards] != [step.name for step in steps]:
            self.cards = [self._card(place, step) for place, step in enumerate(steps)]
            refill(self._cards, *self.cards)
        for card, step in zip(self.cards, steps, strict=True):
            card.show_step(step)

    def show_stages(self, stages: list[Stage]) -> None:
        """The first is the source, and the others follow the steps."""
        self._source.setText(stages[0].summary)
        for card, stage in zip(self.cards, stages[1:], strict=False):
            card.show_result(f"→ {stage.summary}" if card.step.enabled else "", stage.is_bad)

    def _card(self, place: int, step: Step) -> StepCard:
        card = StepCard(step)
        card.edited.connect(partial(self._replace, place))
        card.moved.connect(partial(self._move, place))
        card.removed.connect(partial(self._remove, place))
        return card

    def _add(self, step_type: StepType) -> None:
        """Geometry goes ahead of the steps that change the type, where it belongs."""
        step, steps = parse_pipeline(f"{step_type.name}({step_type.example})").steps[0], self._pipeline.steps
        later = [place for place, other in enumerate(steps) if step_type.geometric and not other.type.geometric]
        place = later[0] if later else len(steps)
        self._workspace.edit(f"Add {step.name}", pipeline=self._pipeline.spliced(place, place, step))

    def _replace(self, place: int, step: Step) -> None:
        self._workspace.edit(f"Edit step {place + 1}", True, pipeline=self._pipeline.spliced(place, place + 1, step))

    def _remove(self, place: int) -> None:
        self._workspace.edit("Remove step", pipeline=self._pipeline.spliced(place, place + 1))

    def _move(self, place: int, by: int) -> None:
        steps, first = self._pipeline.steps, min(place, place + by)
        if 0 <= first < len(steps) - 1:
            pipeline = self._pipeline.spliced(first, first + 2, steps[first + 1], steps[first])
            self._workspace.edit("Move step", pipeline=pipeline)
