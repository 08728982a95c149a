"""The Suspects tab has the queue on the left, and on the right the sample under review with the verdicts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QStackedWidget, QWidget

from inspector.dataset import Sample
from inspector.dataset.marks import SampleSet
from inspector.gui.correcting.editor import MaskEditor
from inspector.gui.correcting.toolbox import Toolbox
from inspector.gui.kit.actions import REVIEW_ACTIONS, Actions
from inspector.gui.kit.flow import Flow
from inspector.gui.kit.widgets import (
    STRETCH,
    ElidedLabel,
    Growing,
    action_button,
    button,
    column,
    framed,
    label,
    literal,
    row,
    slider,
)
from inspector.gui.pages.grid.dialogs import TagDialog
from inspector.gui.pages.page import Page
from inspector.gui.pages.review.desk import Desk
from inspector.gui.pages.review.panes import SuspectPanes
from inspector.gui.pages.review.queue import Queue, QueueView, brief
from inspector.gui.pages.review.run import Run
from inspector.gui.pages.review.run_panel import RunPanel
from inspector.gui.pages.review.verdicts import Verdicts
from inspector.gui.state.workspace import Workspace
from inspector.reviewing.suspects import Suspect

_PANEL_WIDTH = 300
_LONGEST_TAG = 140
_INTRODUCTION = (
    "The review ranks all samples by how likely their label is wrong, and needs no model of yours. "
    "It names suspects for you to judge, and changes nothing by itself. "
    "Its results are cached, so an earlier review comes back in moments."
)


class SuspectsTab(Page):
    def __init__(self, workspace: Workspace, actions: Actions, editor: MaskEditor) -> None:
        super().__init__(workspace)
        self._actions, self._editor = actions, editor
        self.run, self.verdicts = Run(workspace), Verdicts(workspace)
        self.queue = Queue(workspace, self.run, self.verdicts)
        self._place = 0
        """This one of the sample's suspects is in sight."""
        self.panel, self.list, self.panes = RunPanel(workspace, self.run), QueueView(self.queue), SuspectPanes()
        self.desk, self.toolbox = Desk(self.panes, editor, self.run, self.queue), Toolbox(editor, self.panes)
        self.panes.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.panes.addAction(editor.whole_masks.menu.menuAction())
        self._accept = action_button(actions["accept"])
        self._correction_row = framed(row(action_button(actions["before"]), action_button(actions["revert"])))
        self._correct = action_button(actions["correct"])
        self._others = button("", self._add_others, hint="They are ranked too, and may hold what the review missed")
        self._message = label(role="dim", wrap=True)
        self._message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._position, self._name = label(role="dim"), ElidedLabel("strong")
        self.sentence = label(role="title", wrap=True)
        self._choices = Flow()
        self._opacity = slider("Overlay opacity", 100, 45)
        self._mask_controls = framed(row(label("Opacity", "dim"), self._opacity, action_button(actions["whole_image"])))
        self._end = label(role="dim")
        self._stack = QStackedWidget()
        self._stack.addWidget(framed(column(self._message, margin=80)))
        self._stack.addWidget(framed(column(self._header(), Growing(self.toolbox), self._verdict_bar(), spacing=0)))
        left = framed(column(self.panel, Growing(self.list), self._others, margin=10), "panel")
        left.setFixedWidth(_PANEL_WIDTH)
        self.setLayout(row(left, Growing(self._stack), spacing=0))
        self.panes.set_opacity(self._opacity.value())
        self._connect()

    def refresh(self) -> None:
        ranking, queue = self.run.ranking, self.queue
        self.panel.setEnabled(self._has_labels)
        self.panel.refresh()
        self.list.viewport().update()
        self._others.setVisible(bool(ranking and ranking.others and self.run.is_complete and not queue.has_others))
        self._others.setText(f"Go on with the other {len(ranking.others):,}" if ranking else "")
        self._message.setText(self._without_a_sample())
        self._stack.setCurrentIndex(1 if queue.current else 0)
        if queue.current and self.isVisible():
            self._editor.attach(self.desk.surface)
        else:
            self._editor.detach(self.desk.surface)
        if queue.current:
            self.desk.show(self._place)
            self.panes.favor_label(self._editor.is_on)
            self._describe()
        self._enable_actions(queue.current is not None)

    def showEvent(self, event: QShowEvent) -> None:
        self.queue.is_watched = True
        zooms = {"zoom_in": partial(self.panes.zoom, 1.5), "zoom_out": partial(self.panes.zoom, 1 / 1.5)}
        steps = {"previous": partial(self._step, -1), "next": partial(self._step, 1)}
        self._actions.divert(fit=self.panes.viewport.fit, **zooms, **steps)
        self.refresh()
        self.list.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        """Keys must not judge a sample that is out of sight."""
        self.queue.is_watched = False
        self._actions.divert()
        self._editor.detach(self.desk.surface)
        self._enable_actions(False)

    def _header(self) -> QWidget:
        inspect = button("Show in Inspect", self._inspect, "link", "Open this sample on the Inspect page")
        top = row(self._position, self._name, _unfocused(inspect), STRETCH, self._mask_controls)
        top.addWidget(action_button(self._actions["brighten"]))
        top.addWidget(self._correction_row)
        top.addWidget(self._correct)
        top.setStretch(3, 1)
        choices = row(Growing(self._choices), self._end)
        return framed(column(top, self.sentence, choices, margin=(12, 6, 12, 8), spacing=4))

    def _verdict_bar(self) -> QWidget:
        back = button("←  Back", partial(self._step, -1), hint="Go to the previous sample  (Left)")
        onward = button("Next  →", partial(self._step, 1), hint="Go on without a verdict  (Right)")
        names = ("accept", "label_is_right", "exclude_suspect", "tag_suspect", "choose_tag")
        verdicts = [self._accept, *(action_button(self._actions[name]) for name in names[1:])]
        self._actions["accept_and_go_on"].setAutoRepeat(False)
        for name, widget in zip(names, verdicts, strict=True):
            self._actions[name].setAutoRepeat(False)  # A key that is held down would judge samples unseen.
            widget.setProperty("role", "verdict")
            widget.setAccessibleName(self._actions[name].text())
        steps = (_unfocused(back), _unfocused(onward))
        return framed(row(*verdicts, STRETCH, *steps, margin=(12, 8, 12, 8), spacing=8))

    def _connect(self) -> None:
        actions, verdicts = self._actions, self.verdicts
        actions.on(label_is_right=partial(self._judge, verdicts.confirm))
        actions.on(exclude_suspect=partial(self._judge, verdicts.exclude))
        actions.on(tag_suspect=partial(self._judge, verdicts.give_tag), choose_tag=self._ask_for_tag)
        actions.on(accept=self._accept_shown, accept_and_go_on=partial(self._judge, lambda _: self._accept_shown()))
        self.desk.changed.connect(self._refresh_if_visible)
        self._editor.session.changed.connect(
            lambda: self._enable_actions(self.isVisible() and bool(self.queue.current))
        )
        actions.on(other_suspect=lambda: self._choose(self._place + 1))
        actions["whole_image"].toggled.connect(self.panes.show_whole)
        actions["brighten"].toggled.connect(self.panes.brighten)
        self._opacity.valueChanged.connect(self.panes.set_opacity)
        self._opacity.valueChanged.connect(lambda: self._editor.tool.refresh())
        self.panes.readout.connect(self.status)
        self.run.changed.connect(self._refresh_if_visible)
        for starter in (self.panel.start_button, self.panel.again):
            starter.clicked.connect(self.list.setFocus)
        self.queue.moved.connect(partial(self._choose, 0))

    @property
    def _has_labels(self) -> bool:
        return self.workspace.dataset.has_masks or bool(self.workspace.dataset.classes)

    @property
    def _suspects(self) -> tuple[Suspect, ...]:
        return self.queue.current.suspects if self.queue.current else ()

    def _without_a_sample(self) -> str:
        if not self._has_labels:
            return "The review needs masks, or images with a class each. This dataset has neither."
        if self.run.job:
            return "There is no suspect so far."
        if (ranking := self.run.ranking) and self.run.is_complete:
            if not ranking.others:
                return "No sample could be judged. The list of skipped samples gives the reasons."
            return "The review found no suspect. That does not prove every label right."
        return _INTRODUCTION

    def _enable_actions(self, is_possible: bool) -> None:
        can_accept = self.desk.can_accept or self._editor.tool.can_finish
        for name in REVIEW_ACTIONS:
            self._actions[name].setEnabled(is_possible and (can_accept or not name.startswith("accept")))

    def _describe(self) -> None:
        queue, suspects, name_of = self.queue, self._suspects, self.run.class_name
        sample = queue.sample(queue.row)
        self._position.setText(f"{queue.row + 1:,} of {queue.rowCount():,}")
        self._name.setText(sample.name)
        plain = "Later evidence has cleared this sample." if queue.is_cleared else "Nothing is suspect here."
        if sample.label:
            plain = f"The image is labelled {sample.label}. {plain}"
        self.sentence.setText(suspects[self._place].sentence(name_of) if suspects else plain)
        self._offer_suspects([brief(suspect, name_of) for suspect in suspects])
        for widget in (self._mask_controls, self._accept, self._correct):
            widget.setVisible(self.workspace.dataset.has_masks)
        self._correction_row.setVisible(self.workspace.corrected(sample).is_corrected)
        tag = self.fontMetrics().elidedText(self.verdicts.tag, Qt.TextElideMode.ElideRight, _LONGEST_TAG)
        texts = {"label_is_right": "Label is right", "exclude_suspect": "Exclude", "tag_suspect": f"Tag “{tag}”"}
        for name, text in ({"accept": "Accept"} | texts).items():
            self._actions[name].setIconText(literal(f"{text}  ({self._actions[name].shortcut().toString()})"))
        is_done = queue.row == queue.rowCount() - 1 and self.verdicts.is_judged(sample)
        ending = "That was the last so far." if self.run.job else "That was the last in the queue."
        self._end.setText(ending if is_done else "")

    def _offer_suspects(self, titles: list[str]) -> None:
        choices = []
        for place, title in enumerate(titles):
            hint = f"Show the sample's suspect {place + 1} of {len(titles)}  (Shift+Down)"
            choices.append(choice := _unfocused(button(title, partial(self._choose, place), "finding", hint)))
            choice.setCheckable(True)
            choice.setChecked(place == self._place)
        self._choices.hold(choices)

    def _choose(self, place: int) -> None:
        self._place = place % max(1, len(self._suspects))
        self._refresh_if_visible()

    def _step(self, offset: int) -> None:
        self.queue.go_to(self.queue.row + offset)

    def _add_others(self) -> None:
        self.queue.add_others()
        self.refresh()
        self.list.setFocus()

    def _accept_shown(self) -> bool:
        """The user's own outline goes before the proposal."""
        if not self._editor.tool.can_finish:
            return self.desk.accept()
        self._editor.tool.finish()
        return self.workspace.corrected(self.queue.sample(self.queue.row)).is_corrected

    def _judge(self, give: Callable[[Sample], bool]) -> None:
        if self.queue.current and give(self.queue.sample(self.queue.row)):
            self.queue.go_on()
        self._refresh_if_visible()

    def _ask_for_tag(self) -> None:
        sample = self.queue.sample(self.queue.row)

        def apply(tag: str, is_on: bool) -> None:
            if not is_on:
                self.verdicts.take_tag(sample, tag)
            elif self.verdicts.give_tag(sample, tag):
                self.queue.go_on()
            self._refresh_if_visible()

        dataset = self.workspace.dataset
        counts = self.verdicts.index.tag_counts(SampleSet(dataset, dataset.positions([sample.image])))
        TagDialog(self, sample.name, 1, counts, apply)

    def _inspect(self) -> None:
        sample, region = self.queue.sample(self.queue.row), self.panes.view.region
        if region:
            self.workspace.focus.show_region(sample, region)
        else:
            self.workspace.focus.inspect(sample)


def _unfocused(widget: QAbstractButton) -> QAbstractButton:
    """A click leaves the focus in the queue, where Up and Down work."""
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget
