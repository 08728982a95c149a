"""Shows a pipeline as nested cards, and turns what the user does with them into edits of the project."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from inspector.batches.pipeline import Pipeline, Place, Step
from inspector.batches.predicting.tracing import StepResult
from inspector.batches.steps import StepType
from inspector.gui.kit.widgets import column, label, literal, show_text
from inspector.gui.pages.batches.step_editor import arranging
from inspector.gui.pages.batches.step_editor.arranging import Gap
from inspector.gui.pages.batches.step_editor.card import KEYS, CardStack, StepCard
from inspector.gui.pages.batches.step_editor.catalog import new_step
from inspector.gui.pages.batches.step_editor.dragging import DropMark, scroll_area_of
from inspector.gui.pages.batches.step_editor.picker import StepPicker
from inspector.gui.pages.batches.step_editor.wording import name_of, numbered, share_of, spelled_result, told_apart
from inspector.gui.state.workspace import Workspace

_MOST_OPEN = 4
"""The cards of a longer pipeline start closed."""
_MOVES: dict[str, Callable[[Pipeline, Place], Gap | None]] = {
    "up": arranging.gap_above,
    "down": arranging.gap_below,
    "in": arranging.gap_inside,
    "out": arranging.gap_outside,
}


class StepList(QWidget):
    rearranged = Signal()
    """Controls have come or changed places, so the order of Tab is out of date."""

    def __init__(self, workspace: Workspace, field: str) -> None:
        """Edits the project's `field`, which is `pipeline` or `mask_pipeline`."""
        super().__init__()
        self._workspace = workspace
        self._field = field
        self._shown = Pipeline()
        self._results: list[StepResult] = []
        """These belong to the pipeline that is shown. After an edit, the cards keep their texts until new ones come."""
        self._is_rearranged = False
        self._source = label(role="code", wrap=True)
        self._stack = CardStack("Add a step")
        self.add_button = self._stack.add_button
        self.add_button.clicked.connect(partial(self._offer_steps, self._stack))
        self.setLayout(column(self._source, self._stack, spacing=4))
        self._source.hide()
        self.menu = QMenu(self)
        self._drop_mark = DropMark(self, self._stack)
        self._scrolling = QTimer(self, singleShot=True, interval=30)  # New cards have no place until the next layout.
        self._scrolling.timeout.connect(self._scroll_to_focus)

    @property
    def cards(self) -> list[StepCard]:
        return self._stack.cards

    @property
    def _is_short(self) -> bool:
        return len(list(arranging.places(self._shown))) <= _MOST_OPEN

    def card_at(self, place: Place) -> StepCard | None:
        return next((card for card in self._stack.walk() if card.place == place), None)

    def refresh(self) -> None:
        pipeline = getattr(self._workspace.project, self._field) or Pipeline()
        is_new, self._shown = pipeline != self._shown, pipeline  # An equal one may note another choice.
        if is_new:
            self._results = []
            for popup in (self.menu, *self.findChildren(StepPicker)):  # They were opened on places that may be gone.
                popup.close()
            self._drop_mark.end()
            self._show_cards()

    def show_stages(self, stages: list[StepResult]) -> None:
        """Shows what goes into the pipeline, and then what comes out of each step."""
        self._results = stages
        show_text(self._source, stages[0].summary)
        self._show_cards()

    def show_pictures(self, images: list[QImage]) -> None:
        for position, card in enumerate(self.cards):
            card.show_picture(images[position] if position < len(images) and card.step.enabled else None)

    def fold(self) -> None:
        """Opens or closes the cards as if all were new. Some may be left from the pipeline before."""
        for card in self.findChildren(StepCard):
            card.is_open, card.has_failed = self._is_short, False
        self._show_cards()

    def reveal(self, place: Place, is_open: bool = True) -> None:
        """Opens the containers around a card, and gives it the focus."""
        for depth in range(1, len(place) + 1):
            if card := self.card_at(place[:depth]):
                card.is_open = is_open or depth < len(place)
                self._show_cards()
        if card := self.card_at(place):
            self._focus(card)

    def _show_cards(self) -> None:
        self._is_rearranged = False
        self._fill(self._stack, (), self._results[1:], self._results[:1])
        if self._is_rearranged:
            self.rearranged.emit()

    def _fill(
        self, stack: CardStack, within: Place, results: Sequence[StepResult], before: Sequence[StepResult]
    ) -> None:
        """Shows the steps `within` a container. `before` holds the result that goes into it, if that is known."""
        steps = arranging.steps_within(self._shown, within)
        container = self._shown.step_at(within) if within else None
        stack.within = within
        self._is_rearranged |= stack.hold(steps, self._new_card)
        previous = list(before)
        for position, (card, step) in enumerate(zip(stack.cards, steps, strict=True)):
            result = results[position] if results else None
            self._show_card(card, step, (*within, position), result)
            card.show_share(share_of(step, container, position), container)
            if result and card.is_open and any(inner.failure_chance for inner in result.inner):
                card.show_result("", False)  # The failure stands on the step that raises.
            elif result and step.enabled:
                # A branch may follow its neighbor, or take the container's own input.
                earlier = (*previous, *before) if within else previous
                card.show_result(spelled_result(step, result, earlier), result.is_bad)
            elif self._results:
                card.show_result("", False)
            if card.stack and card.is_open:
                self._fill(card.stack, card.place, result.inner if result and step.enabled else (), previous)
            previous = [result] if result and step.enabled else previous

    def _show_card(self, card: StepCard, step: Step, place: Place, result: StepResult | None) -> None:
        """A card opens when something in it starts to fail. The user may then close it again."""
        if self._results:
            inner = result.inner if result else ()
            has_failed = any(own.problem for own in step.walk()) or any(own.failure_chance for own in inner)
            card.is_open |= has_failed and not card.has_failed
            card.has_failed = has_failed
        had_form = card.form is not None
        card.show_step(step, place)
        if card.form and not had_form:
            self._is_rearranged = True
            if card.stack:
                card.stack.add_button.clicked.connect(partial(self._offer_steps, card.stack))

    def _new_card(self, step: Step) -> StepCard:
        card = StepCard(step, is_open=self._is_short)
        card.edited.connect(partial(self._replace, card))
        card.commanded.connect(partial(self._obey, card))
        card.menu_wanted.connect(partial(self._offer_menu, card))
        card.dragged.connect(partial(self._drag, card))
        card.grown.connect(self.rearranged)
        return card

    def _obey(self, card: StepCard, command: str) -> None:
        self._drop_mark.end()
        if command == "open":
            card.is_open = not card.is_open
            self._show_cards()
            self._focus(card)
        elif command == "remove":
            self._remove(card)
        elif command in ("previous", "next"):
            cards = list(self._stack.walk())
            self._focus(cards[min(max(cards.index(card) + (1 if command == "next" else -1), 0), len(cards) - 1)])
        elif command in _MOVES and (gap := _MOVES[command](self._shown, card.place)):
            self._move(card, gap)

    def _offer_menu(self, card: StepCard, point: QPoint) -> None:
        pipeline, place, menu = self._shown, card.place, self.menu
        menu.clear()

        def offer(text: str, command: str | None, act: Callable[[], object] | None) -> None:
            keys = QKeySequence(KEYS[command]).toString(QKeySequence.SequenceFormat.NativeText) if command else ""
            menu.addAction(f"{text}\t{keys}", act or (lambda: None)).setEnabled(act is not None)

        def offer_move(text: str, command: str | None, gap: Gap | None) -> None:
            offer(text, command, partial(self._move, card, gap) if gap else None)

        offer_move("Move up", "up", arranging.gap_above(pipeline, place))
        offer_move("Move down", "down", arranging.gap_below(pipeline, place))
        if outside := arranging.gap_outside(pipeline, place):
            offer_move(f"Move out of {pipeline.step_at(place[:-1]).name}", "out", outside)
        nearest = arranging.gap_inside(pipeline, place) or ()
        for other in arranging.containers_for(pipeline, place):
            text = literal(f"Move into {told_apart(pipeline.step_at(other))}")
            is_nearest = other == nearest[:-1]
            offer_move(text, "in" if is_nearest else None, nearest if is_nearest else arranging.end_of(pipeline, other))
        menu.addSeparator()
        offer("Remove", "remove", partial(self._remove, card))
        menu.popup(point)

    def _offer_steps(self, stack: CardStack) -> None:
        StepPicker(self, stack.add_button, self._shown.dialect, partial(self._add, stack.within))

    def _drag(self, card: StepCard, point: QPoint, is_dropped: bool) -> None:
        gap = self._drop_mark.follow(card, point)
        if is_dropped:
            self._drop_mark.end()
            self._move(card, gap)

    def _add(self, within: Place, step_type: StepType) -> None:
        step = new_step(step_type)
        gap = arranging.usual_gap(self._shown, step, within)
        self._edit(f"Add {step.name}", lambda pipeline: arranging.inserted(pipeline, gap, step))
        self.reveal(gap)

    def _replace(self, card: StepCard, step: Step, argument: str) -> None:
        place, card.step = card.place, step
        name = f"step {numbered(place)}, {step.name}"
        title = f"Set {argument} of {name}" if argument else f"Switch {'on' if step.enabled else 'off'} {name}"
        self._edit(title, lambda pipeline: pipeline.with_step(place, step), typing=bool(argument))

    def _remove(self, card: StepCard) -> None:
        place = card.place
        neighbors = ((*place[:-1], place[-1] + 1), (*place[:-1], place[-1] - 1), place[:-1])
        # Left to itself, the focus would go anywhere, and the panel would scroll there.
        (next(filter(None, map(self.card_at, neighbors)), None) or self.add_button).setFocus()
        self._edit(f"Remove {name_of(card.step)}", lambda pipeline: arranging.removed(pipeline, place))

    def _move(self, card: StepCard, gap: Gap) -> None:
        place, is_open = card.place, card.is_open
        if (new_place := arranging.place_after_move(place, gap)) != place:
            self.setFocus()  # The card may be replaced, and must not hand the focus on.
            self._edit(f"Move {name_of(card.step)}", lambda pipeline: arranging.moved(pipeline, place, gap))
            self.reveal(new_place, is_open)

    def _edit(self, title: str, change: Callable[[Pipeline], Pipeline], typing: bool = False) -> None:
        shown = self._shown
        self._workspace.edit(title, lambda project: project.changed({self._field: change(shown)}), typing)

    def _focus(self, card: StepCard) -> None:
        card.show()
        card.setFocus(Qt.FocusReason.OtherFocusReason)
        self._scrolling.start()

    def _scroll_to_focus(self) -> None:
        if (area := scroll_area_of(self)) and isinstance(card := self.focusWidget(), StepCard):
            area.ensureWidgetVisible(card, 0, 8)
            area.ensureWidgetVisible(card.title, 0, 16)  # A container can be taller than the panel.
