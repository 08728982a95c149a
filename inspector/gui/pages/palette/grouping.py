"""The group bar moves classes into named groups, at one key, click or drag for each.

The digits only mean groups while the bar shows them, and the list has the keyboard. Otherwise they switch the view.
"""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QLineEdit, QSizePolicy, QWidget

from inspector.gui.kit import painting, theme
from inspector.gui.kit.widgets import ElidedLabel, Growing, button, column, framed, row, tip
from inspector.gui.pages.palette.advice import GapsOffer
from inspector.gui.pages.palette.commands import Move, PaletteCommands
from inspector.gui.pages.palette.delegate import Suggestions
from inspector.gui.pages.palette.model import PaletteModel
from inspector.gui.pages.palette.rows import Row
from inspector.gui.pages.palette.table import PaletteTable
from inspector.gui.state.focus import Selection
from inspector.gui.state.workspace import Workspace
from inspector.palette import LabelClass, edits

_KEYS = tuple("123456789")
_COLUMNS = 3
_CHIP_HEIGHT, _LINE_HEIGHT = 22, 28
_NEW_GROUP = ("new group…", "Move to a new group")
_PASSING_FOCUS = (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason)


class _Key(QAbstractButton):
    """This button shows a key, and beside it what the key does."""

    def __init__(self, key: str, caption: str, purpose: str) -> None:
        super().__init__()
        self.key = key
        self._is_key_shown = True
        self.setFixedHeight(_CHIP_HEIGHT)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self._describe(caption, purpose)

    def show_key(self, is_shown: bool) -> None:
        self._is_key_shown = is_shown
        self.update()

    def _describe(self, caption: str, purpose: str, swatch: QColor | None = None) -> None:
        self._caption, self._swatch = caption, swatch
        self.setAccessibleName(purpose)
        self.setToolTip(tip(f"{purpose}  ({self.key})"))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        fill = "selected" if self.isDown() else "card" if self._swatch else "panel"
        border = "link" if self.isDown() else "dim" if self.underMouse() else "line"
        with QPainter(self) as painter:
            font = painter.font()
            font.setPixelSize(12)
            painter.setFont(font)
            painting.rounded(painter, area, theme.color(fill), theme.color(border), 5)
            cap = QRectF(3.5, 3.5, max(15, painter.fontMetrics().horizontalAdvance(self.key) + 7), area.height() - 6)
            if self._is_key_shown:
                painting.rounded(painter, cap, theme.color("page"), theme.color("faint"), 3)
                painting.write(painter, cap, self.key, "text", Qt.AlignmentFlag.AlignHCenter)
            area.setLeft(cap.right() + 5 if self._is_key_shown else 8)
            if self._swatch:
                swatch = QRectF(area.left(), area.center().y() - 5, 10, 10)
                painting.rounded(painter, swatch, self._swatch, theme.color("faint"), 2)
                area.setLeft(swatch.right() + 4)
            painting.write(painter, area.adjusted(0, 0, -2, 0), self._caption, "text" if self._swatch else "dim")


class _Chip(_Key):
    """A chip is the key of a group. One without a group makes a new one."""

    def __init__(self, key: str) -> None:
        super().__init__(key, *_NEW_GROUP)
        self.target: LabelClass | None = None

    def show_group(self, group: LabelClass | None) -> None:
        self.target = group
        if group:
            self._describe(group.name, f"Move to {group.name}", QColor(*group.color))
        else:
            self._describe(*_NEW_GROUP)


class GroupBar(QWidget):
    """The bar shows the keys while classes are left to group, and then offers to close the gaps in the indices."""

    toggled = Signal()

    def __init__(
        self, workspace: Workspace, commands: PaletteCommands, table: PaletteTable, model: PaletteModel
    ) -> None:
        super().__init__()
        self._workspace, self._commands, self._table, self._model = workspace, commands, table, model
        self._moves: list[Move] = []
        self._asked_by: _Chip | None = None
        """The name that is being typed is for this chip."""
        self.chips = [_Chip(key) for key in _KEYS]
        self._prompt = ElidedLabel(cut=Qt.TextElideMode.ElideMiddle)
        self._prompt.setFixedHeight(_LINE_HEIGHT)
        self.field = QLineEdit()
        self.field.setAccessibleName("Group")
        self.field.setFixedWidth(160)
        self._done = button("Done", self.end, "link", "Give the digits back to the views  (Esc)")
        self.ignore_key = _Key("I", "ignore", "Ignore the class")
        self.skip_key = _Key("Space", "skip", "Leave the class as it is, and go to the next")
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        for at, key in enumerate([*self.chips, self.ignore_key, self.skip_key]):
            grid.addWidget(key, *divmod(at, _COLUMNS))
        self._keys, self._gaps = framed(grid), GapsOffer(workspace)
        self.setLayout(column(row(Growing(self._prompt), self.field, self._done), self._keys, self._gaps, spacing=3))
        self.hide()
        self._connect()

    def _connect(self) -> None:
        self._table.installEventFilter(self)
        self.field.installEventFilter(self)
        self.field.returnPressed.connect(self._use_typed_name)
        for chip in self.chips:
            chip.clicked.connect(partial(self._use, chip))
        self.ignore_key.clicked.connect(self._ignore)
        self.skip_key.clicked.connect(self._skip)
        self._table.fold_wanted.connect(self._skip_if_loose)
        self._gaps.button.clicked.connect(self.end)
        self._commands.moved.connect(self._go_on)
        self._workspace.closing.connect(self._forget)
        self._workspace.focus.selection_changed.connect(self._follow_selection)

    def ask(self, chip: _Chip | None = None) -> None:
        """Shows the bar, and asks for the name of the group that the selection is to go to."""
        self.show()
        self.toggled.emit()
        self.follow_palette()
        if not self._commands.subject and (first := self._model.rows[:1]):
            loose = (shown for shown in self._model.rows if shown.is_loose)
            self._workspace.focus.select(next(loose, first[0]).selection)
        palette = self._workspace.palette
        names = [label.name for label in sorted(palette.classes, key=lambda label: not palette.is_group(label))]
        self._asked_by = chip
        self.field.setPlaceholderText(f"Name the group of {chip.key}" if chip else "Type a group's name")
        self.field.clear()
        self.field.setCompleter(Suggestions(names, self.field))
        self._show_field(True)
        QTimer.singleShot(0, self, self._table.reveal_cursor)  # By then, the bar has taken its room from the table.

    def end(self) -> None:
        if not self.isHidden():
            self._show_field(False)
            self.hide()
            self._moves.clear()
            self.toggled.emit()

    def follow_palette(self) -> None:
        """Gives new groups the free keys. After an undo, it puts the cursor back on what had been moved."""
        if self.isHidden():
            return
        palette = self._workspace.palette
        groups = {label.name: label for label in reversed(palette.classes) if palette.is_group(label)}
        for chip in self.chips:
            chip.show_group(groups.pop(chip.target.name, None) if chip.target else None)
        free = [chip for chip in sorted(self.chips, key=lambda chip: chip is not self._asked_by) if not chip.target]
        for chip, group in zip(free, reversed(groups.values()), strict=False):
            chip.show_group(group)
        if self._moves and self._moves[-1].before == palette:
            self._workspace.focus.select(self._moves.pop().selection)
        self._show_prompt()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self.isHidden():
            return False
        if watched is self.field and isinstance(event, QFocusEvent):
            if event.lostFocus() and event.reason() not in _PASSING_FOCUS and not self.field.isHidden():
                self._show_field(False, move_focus=False)
            return False
        if not isinstance(event, QKeyEvent) or self._table.is_busy:
            return False
        chip, is_escape = self._chip_for(event, watched), event.key() == Qt.Key.Key_Escape
        if not (chip or is_escape):
            return False
        if event.type() == QEvent.Type.KeyPress and chip and not event.isAutoRepeat():
            self._use(chip)
        elif event.type() == QEvent.Type.KeyPress and is_escape:
            self._escape()
        event.accept()  # An accepted ShortcutOverride keeps the digit from the window's views.
        return True

    def _chip_for(self, event: QKeyEvent, receiver: QObject) -> _Chip | None:
        if event.text() not in _KEYS or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            return None
        chip = self.chips[_KEYS.index(event.text())]
        is_part_of_name = receiver is self.field and bool(self.field.text() or self._asked_by)
        return None if is_part_of_name else chip

    def _escape(self) -> None:
        if not self.field.isHidden() and any(chip.target for chip in self.chips):
            self._show_field(False)
        else:
            self.end()

    def _use(self, chip: _Chip, checked: bool = False) -> None:
        if chip.target:
            self._show_field(False)
            self._commands.move_to_group(chip.target.name)
        else:
            self.ask(chip)

    def _use_typed_name(self) -> None:
        if name := self.field.text().strip():
            self._show_field(False)
            self._commands.move_to_group(name)
            self._give_key(edits.class_named(self._workspace.palette, name))
        self._asked_by = None

    def _give_key(self, group: LabelClass | None) -> None:
        """Puts a group on the chip that asked for its name, also if it had another key."""
        if self._asked_by and group and self._workspace.palette.is_group(group):
            for chip in self.chips:
                if chip.target == group:
                    chip.show_group(None)
            self._asked_by.show_group(group)

    def _go_on(self, move: Move) -> None:
        """Selects the next class to group or, while the bar is hidden, the class that the selection went to."""
        if self.isHidden():
            self._workspace.focus.select(move.destination)
        else:
            self._moves.append(move)
            self._workspace.focus.select(self._next_loose(move.rows, move.selection))

    def _ignore(self) -> None:
        self._show_field(False)
        self._commands.ignore()

    def _skip(self) -> None:
        self._show_field(False)
        self._workspace.focus.select(self._next_loose(self._model.rows, self._workspace.focus.selection))

    def _skip_if_loose(self, shown: Row) -> None:
        """Space opens a group, and so is free for skipping on any other row."""
        if self.isVisible() and shown.is_loose:
            self._skip()

    def _next_loose(self, rows: Sequence[Row], after: Selection) -> Selection:
        """Returns the next row that is in no group yet, going round to the top.

        After the last one nothing is selected, so that one key too many moves no whole group.
        """
        start = next((at + 1 for at, shown in enumerate(rows) if shown.is_in(after)), 0)
        loose = {shown.key for shown in self._model.rows if shown.is_loose}
        return next((shown.selection for shown in (*rows[start:], *rows[:start]) if shown.key in loose), Selection())

    def _show_field(self, is_shown: bool, move_focus: bool = True) -> None:
        if move_focus and not is_shown:
            self._table.setFocus()
        self.field.setVisible(is_shown)
        self._done.setVisible(not is_shown)
        for key in (self.ignore_key, self.skip_key):
            key.show_key(not is_shown)  # These keys now type into the name.
        if is_shown:
            self.field.setFocus()
        self._show_prompt()

    def _show_prompt(self) -> None:
        subject, palette = self._commands.subject, self._workspace.palette
        left = sum(not palette.is_group(label) for label in palette.classes) + len(self._workspace.coverage.unmapped)
        self._keys.setVisible(bool(left or subject) or not self.field.isHidden())
        self._gaps.refresh(is_wanted=self._keys.isHidden())
        if not self.field.isHidden():
            self._prompt.setText(f"Move {subject} to")
        elif not left:
            self._prompt.setText("Every class is in a group.")
        else:
            self._prompt.setText(f"{left:,} left. " + (f"Press a key for {subject}:" if subject else "Select a class."))

    def _follow_selection(self) -> None:
        """Takes the keyboard back after a click on a pixel, so that a digit moves that pixel's class."""
        if self.isVisible():
            if not isinstance(self.window().focusWidget(), QLineEdit):
                self._table.setFocus()
            self._show_prompt()

    def _forget(self) -> None:
        self.end()
        for chip in self.chips:
            chip.show_group(None)
