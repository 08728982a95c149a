"""Shows one transform as a card, which opens to its form. A container's card holds further cards."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QImage, QKeyEvent, QKeySequence, QMouseEvent, QPixmap
from PySide6.QtWidgets import QApplication, QCheckBox, QFrame, QLabel, QSizePolicy, QWidget

from inspector.batches.pipeline import Place, Step
from inspector.gui.kit.widgets import ElidedLabel, Growing, button, column, label, refill, restyle, row, show_text, tip
from inspector.gui.pages.batches.step_editor import wording
from inspector.gui.pages.batches.step_editor.form import StepForm

_PICTURE_SIZE = QSize(34, 18)
_INDENT = 36
KEYS = {
    "open": "Return; Enter; Space",
    "previous": "Up",
    "next": "Down",
    "up": "Alt+Up",
    "down": "Alt+Down",
    "in": "Alt+Right",
    "out": "Alt+Left",
    "remove": "Del",
    "cancel": "Esc",
}
"""These keys give a command while a card itself has the focus."""


class StepCard(QFrame):
    edited = Signal(object, str)
    """This is the step after an edit of the named argument. The name is empty if it was switched on or off."""
    commanded = Signal(str)
    """The user has asked for one of the commands in `KEYS`."""
    menu_wanted = Signal(QPoint)
    dragged = Signal(QPoint, bool)
    """The card was dragged to this point of the screen. True means that it was dropped there."""
    grown = Signal()
    """The card's form has new fields."""

    def __init__(self, step: Step, is_open: bool) -> None:
        super().__init__()
        self.setProperty("card", "step")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.step, self.is_open = step, is_open
        self.place: Place = ()
        self.form: StepForm | None = None
        self.stack: CardStack | None = None
        """The form and a container's cards are built when the card first opens."""
        self.has_failed = False
        self._pressed_at: QPoint | None = None
        self._is_dragged = self._is_bad = False
        self._marks: list[tuple[str, str]] = []
        self._build()

    @property
    def fields(self) -> dict[str, QWidget]:
        return self.form.fields if self.form else {}

    @property
    def cards(self) -> list["StepCard"]:
        """Returns the cards that are in sight in this one."""
        return self.stack.cards if self.stack and self.is_open else []

    def show_step(self, step: Step, place: Place) -> None:
        self.step, self.place = step, place
        self.setAccessibleName(f"Step {wording.numbered(place)}, {wording.name_of(step)}")
        restyle(self, "shade", len(place) % 2 == 0)
        self.switch.setChecked(step.enabled)
        self.title.setText(wording.name_of(step))
        self.title.setToolTip(tip(f"{wording.name_of(step)}\n{step.type.summary}"))
        restyle(self.title, "role", "step" if step.enabled else "off")
        self.opener.setText("▾" if self.is_open else "▸")
        self.brief.setText("" if self.is_open else wording.brief_of(step))
        self.brief.setToolTip(tip(self.brief.text()) if self.brief.text() else "")
        show_text(self.members, wording.members_of(step) if step.type.is_container and not self.is_open else "")
        self.remove_button.setVisible(self.is_open)
        self.show_result(self.result.text() if step.enabled else "", self._is_bad)
        self.picture.setVisible(len(place) == 1)
        self._show_marks()
        if self.is_open and self.form is None:
            self._build_inside()
        if self.form:
            self.form.show_step(step)
            self.form.setVisible(self.is_open)
        if self.stack:
            self.stack.setVisible(self.is_open)

    def show_share(self, share: float | None, container: Step | None) -> None:
        """Shows how often the step applies. Outside containers, "always" goes without saying."""
        text = "" if share is None or (share == 1 and container is None) else wording.spelled_share(share)
        whole = f"the times that {container.name} does" if container else "the draws"
        show_text(self.share, text)
        self.share.setToolTip(tip(f"Applies in {text} of {whole}"))

    def show_result(self, text: str, is_bad: bool) -> None:
        """A closed card spends a line on its result only if the step changes something, or fails."""
        self._is_bad = is_bad
        self.result.setText(text)
        self.result.setVisible(bool(text) and (self.is_open or text not in (wording.SAME, wording.NOT_REACHED)))
        self.result.setToolTip(tip("The shapes and the type stay as they are" if text == wording.SAME else text))
        restyle(self.result, "role", "failure" if is_bad else "code")
        restyle(self, "failing", is_bad and bool(text))

    def show_picture(self, image: QImage | None) -> None:
        ratio, smooth = self.devicePixelRatioF(), Qt.TransformationMode.SmoothTransformation
        small = image.scaled(_PICTURE_SIZE * ratio, Qt.AspectRatioMode.KeepAspectRatio, smooth) if image else QImage()
        small.setDevicePixelRatio(ratio)
        self.picture.setPixmap(QPixmap.fromImage(small))

    def event(self, event: QEvent) -> bool:
        # The window has the same keys for the palette.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and self._command_of(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (command := self._command_of(event)):
            super().keyPressEvent(event)
            return
        self._end_drag()
        self.commanded.emit(command)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_wanted.emit(event.globalPos())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at = event.position().toPoint()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None:
            return
        point = event.position().toPoint()
        if self._is_dragged or (point - self._pressed_at).manhattanLength() >= QApplication.startDragDistance():
            self._is_dragged = True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.dragged.emit(self.mapToGlobal(point), False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed_at, was_dragged = self._pressed_at, self._is_dragged
        self._end_drag()
        if was_dragged:
            self.dragged.emit(self.mapToGlobal(event.position().toPoint()), True)
        elif pressed_at is not None and (not self.is_open or pressed_at.y() <= self.menu_button.geometry().bottom()):
            self.commanded.emit("open")

    def _build(self) -> None:
        self.switch = QCheckBox()
        self.switch.setAccessibleName(f"Use {self.step.name}")
        self.switch.setToolTip("Untick to leave the step out")
        self.switch.clicked.connect(lambda on: self.edited.emit(replace(self.step, enabled=on), ""))
        self.title, self.share = ElidedLabel("step"), label(role="small")
        self.opener = button("▸", partial(self.commanded.emit, "open"), "flat", "Open or close (Enter)")
        self.opener.setFixedWidth(16)
        self.menu_button = button("⋯", self._want_menu, "flat", "Move or remove")
        self.remove_button = remove = button("✕", partial(self.commanded.emit, "remove"), "flat", "Remove (Del)")
        for shortcut in (self.opener, remove):  # The card has keys for these, which spares Tab two stops a step.
            shortcut.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.brief = ElidedLabel("small", Qt.TextElideMode.ElideRight)
        self.brief.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # The name comes first.
        self.tags, self.members, self.result = label(role="tag"), _text("", "small"), ElidedLabel("code")
        self.picture = label()
        self.picture.setAccessibleName("The sample after this step")
        self.picture.setFixedSize(_PICTURE_SIZE)  # Or the cards would shift under the pointer when it arrives.
        self.picture.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._mark_lines, self._inside = column(spacing=2), column(spacing=4)
        name = row(self.switch, self.opener, self.title, spacing=0)
        buttons = row(remove, self.menu_button, spacing=0)
        head = row(name, Growing(self.brief), self.tags, self.share, self.picture, buttons, spacing=5)
        head.setAlignment(self.tags, Qt.AlignmentFlag.AlignVCenter)
        marks = column(self.members, self._mark_lines, margin=(_INDENT, 0, 4, 0), spacing=0)
        self.result.setContentsMargins(_INDENT, 0, 4, 2)
        self.setLayout(column(head, marks, self._inside, self.result, margin=(5, 1, 2, 1), spacing=0))

    def _build_inside(self) -> None:
        self.form = StepForm(self.step)
        self.form.edited.connect(self.edited)
        self.form.grown.connect(self.grown)
        self.form.setContentsMargins(_INDENT, 3, 4, 3)
        self._inside.addWidget(self.form)
        if self.step.type.is_container:
            self.stack = CardStack(f"Add a step to {self.step.name}", "link")
            self.stack.setContentsMargins(12, 0, 2, 2)
            self._inside.addWidget(self.stack)

    def _show_marks(self) -> None:
        """Says where the step is not the user's code as written, or is refused. A closed card has only tags."""
        step = self.step
        tags = {} if self.is_open else wording.tags_of(step.walk())
        show_text(self.tags, " · ".join(tags))
        self.tags.setToolTip(tip("\n".join(dict.fromkeys(text for texts in tags.values() for text in texts))))
        marks = [*(wording.marks_of(step) if self.is_open else ()), (step.problem or "", "error")]
        marks = [(text, role if step.enabled else "small") for text, role in dict.fromkeys(marks) if text]
        if marks != self._marks:
            self._marks = marks
            refill(self._mark_lines, *(_text(text, role) for text, role in marks))
        restyle(self, "unknown", step.type.is_unknown and step.enabled)

    def _command_of(self, event: QKeyEvent) -> str | None:
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        pressed = QKeySequence(modifiers.value | event.key())
        commands = (command for command, keys in KEYS.items() if pressed in QKeySequence.listFromString(keys))
        return next(commands, None) if self.hasFocus() else None

    def _want_menu(self) -> None:
        self.menu_wanted.emit(self.menu_button.mapToGlobal(self.menu_button.rect().bottomLeft()))

    def _end_drag(self) -> None:
        self._pressed_at, self._is_dragged = None, False
        self.unsetCursor()


class CardStack(QWidget):
    """Holds the cards of a pipeline or of a container, above a button that adds one."""

    def __init__(self, add_text: str, role: str | None = None) -> None:
        super().__init__()
        self.cards: list[StepCard] = []
        self.within: Place = ()
        self.add_button = button(f"{add_text} ▾", role=role)
        self.add_button.setMinimumWidth(1)
        self._column = column(self.add_button, spacing=2)
        self.setLayout(self._column)

    def hold(self, steps: tuple[Step, ...], new_card: Callable[[Step], StepCard]) -> bool:
        """Gives each step a card, and returns whether that changed them. A card that stays keeps the focus."""
        kept = self._kept(steps)
        cards = [kept.get(position) or new_card(step) for position, step in enumerate(steps)]
        if cards == self.cards:
            return False
        for card in self.cards:
            self._column.removeWidget(card)
            if card not in cards:
                card.hide()
                card.deleteLater()
        for position, card in enumerate(cards):
            self._column.insertWidget(position, card)
        self.cards = cards
        return True

    def walk(self) -> Iterator[StepCard]:
        """Yields the cards that are in sight, from the top."""
        for card in self.cards:
            yield card
            if card.stack and card.is_open:
                yield from card.stack.walk()

    def _kept(self, steps: tuple[Step, ...]) -> dict[int, StepCard]:
        """Finds the cards of the steps that are unchanged, then of those that have moved, then of the edited ones."""
        fits: tuple[Callable[[int, int], bool], ...] = (
            lambda old, new: old == new and self.cards[old].step == steps[new],
            lambda old, new: self.cards[old].step == steps[new],
            lambda old, new: self.cards[old].step.type is steps[new].type,
        )
        free, kept = list(range(len(self.cards))), {}
        for fit in fits:
            for new in range(len(steps)):
                if new not in kept and (old := next((old for old in free if fit(old, new)), None)) is not None:
                    free.remove(old)
                    kept[new] = self.cards[old]
        return kept


def _text(text: str, role: str) -> QLabel:
    widget = label(text, role, wrap=True)
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)  # A press on it belongs to the card.
    return widget
