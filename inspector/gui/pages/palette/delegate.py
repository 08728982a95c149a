"""The delegate draws the editor's cells. A row has its name and counts in one line, and what it holds below."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QCompleter,
    QLineEdit,
    QSpinBox,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from inspector.gui.kit import theme
from inspector.gui.kit.painting import picture, rounded, write
from inspector.gui.pages.palette.examples import Example, Examples
from inspector.gui.pages.palette.model import Index, PaletteModel
from inspector.gui.pages.palette.rows import COLOR, CROPS, FILES, INDEX, NAME, SHARE, Row
from inspector.palette import UNMAPPED
from inspector.palette.model import HIGHEST_INDEX

ROW_HEIGHT = 34
CROP_PITCH = 32
INDENT = 18
"""The arrow of a group and the swatch of a member take this width before the name."""

MEMBER_LINE = 13
"""A row grows by this height for each further line of members."""

_LINE = 16
_MEMBER_SIZE = 11
_SURVIVOR = "Merge keeps this"
_RIGHT, _CENTER = Qt.AlignmentFlag.AlignRight, Qt.AlignmentFlag.AlignHCenter
_LEAVING_KEYS = (Qt.Key.Key_Tab, Qt.Key.Key_Backtab, Qt.Key.Key_Return, Qt.Key.Key_Enter)


def has_assign_button(row: Row, column: int) -> bool:
    return row.index == UNMAPPED and row.kind != "more" and column == SHARE


class Suggestions(QCompleter):
    def __init__(self, names: list[str], editor: QLineEdit) -> None:
        super().__init__(names, editor)
        self.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        if popup := self.popup():
            popup.setObjectName("suggestions")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Qt hands the open list's keys straight to the editor, so the table would never see Tab or Enter."""
        is_press = event.type() == QEvent.Type.KeyPress
        if is_press and isinstance(event, QKeyEvent) and event.key() in _LEAVING_KEYS and watched is self.popup():
            watched.hide()
            QApplication.sendEvent(self.widget(), event)
            return True
        return super().eventFilter(watched, event)


class PaletteDelegate(QStyledItemDelegate):
    def __init__(
        self, table: QTableView, model: PaletteModel, examples: Examples, names: Callable[[], list[str]]
    ) -> None:
        super().__init__(table)
        self._table, self._model, self._examples, self._names = table, model, examples, names
        self.survivor: int | None = None
        """A merge of the selection would keep this class."""
        self.hovered_row = -1

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        if index.column() == INDEX:
            return QSpinBox(parent, maximum=HIGHEST_INDEX)
        editor = QLineEdit(parent)
        if names := self._names():
            suggestions = Suggestions(names, editor)
            editor.setCompleter(suggestions)
            QTimer.singleShot(0, editor, suggestions.complete)
        return editor

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        area = self._text_area(option.rect) if index.column() == NAME else QRectF(option.rect)
        area.setHeight(ROW_HEIGHT)
        editor.setGeometry(area.toRect().adjusted(0, 3, 0, -3))

    def examples_in(self, row: Row, cell: QRect) -> list[tuple[QRectF, Example]]:
        side, fitting = CROP_PITCH - 2, (self._examples.of(row) or [])[: cell.width() // CROP_PITCH]
        return [
            (QRectF(cell.left() + 2 + at * CROP_PITCH, cell.top() + 2, side, side), example)
            for at, example in enumerate(fitting)
        ]

    def lines_for(self, row: Row) -> int:
        """Returns how many lines it takes to name all members of a group."""
        font = self._table.font()
        font.setPixelSize(_MEMBER_SIZE)
        names = row.members or ()
        return len(_wrapped(names, len(row.values), QFontMetrics(font), self._members_width(), len(names)))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, column, area = self._model.rows[index.row()], index.column(), QRectF(option.rect)
        painter.save()
        painter.setClipRect(area)
        if fill := self._background(row, option, index):
            painter.fillRect(area, fill)
        area.setHeight(ROW_HEIGHT)
        if has_assign_button(row, column):
            rounded(painter, area.adjusted(1, 6, -1, -6), theme.color("card"), theme.color("line"), 5)
            _set_size(painter, 12)
            write(painter, area, "Assign ▾", "text", _CENTER)
        elif column == INDEX:
            self._paint_index(painter, area.adjusted(4.5, 6.5, -3.5, -6.5), row)
        elif column == COLOR and row.kind == "class":
            _swatch(painter, area, row, 16)
        elif column == CROPS and row.kind != "unmapped":
            for place, example in self.examples_in(row, option.rect):
                picture(painter, place, example.small)
        elif column in (NAME, SHARE, FILES):
            self._paint_text(painter, option.rect, row, index)
        painter.restore()

    def _background(self, row: Row, option: QStyleOptionViewItem, index: Index) -> QColor | None:
        if option.state & QStyle.StateFlag.State_Selected:
            return theme.color("selected")
        if row.index == UNMAPPED:
            tint = theme.color("warning")
            tint.setAlpha(28)
            return tint
        return theme.color("card") if index.row() == self.hovered_row else None

    def _text_area(self, cell: QRect) -> QRectF:
        """Returns the part of a row from its name to its counts."""
        left, right = self._table.columnViewportPosition(NAME), self._table.columnViewportPosition(CROPS)
        return QRectF(left, cell.top(), right - left, cell.height())

    def _members_width(self) -> int:
        """Returns the width for members' names. It leaves room for the scroll bar, whose coming must move no row."""
        table = self._table
        other_columns = sum(map(table.columnWidth, (INDEX, COLOR, CROPS)))
        return table.width() - table.verticalScrollBar().sizeHint().width() - other_columns - INDENT - 8

    def _paint_index(self, painter: QPainter, area: QRectF, row: Row) -> None:
        if row.kind in ("class", "ignored"):
            rounded(painter, area, theme.color("page"), theme.color("line"), 5)
            _set_size(painter, 13 if row.index < 10_000 else 11)
            write(painter, area.adjusted(-4, 0, 4, 0), str(row.index), "text", _CENTER)
        elif row.kind == "unmapped":
            write(painter, area, "⚠", "warning", _CENTER)

    def _paint_text(self, painter: QPainter, cell: QRect, row: Row, index: Index) -> None:
        """Paints a cell's own text, and its part of the second line, which runs through three cells."""
        has_two_lines = row.index != UNMAPPED and (row.members is not None or bool(self._model.stored_as(row)))
        line = QRectF(cell).adjusted(4, 0, -4, 0)
        if has_two_lines:
            line = QRectF(line.left(), line.top() + 1, line.width(), _LINE)
        indent = INDENT if row.members or row.kind == "value" else 0
        if index.column() == NAME:
            self._paint_marker(painter, QRectF(cell.left(), cell.top(), INDENT, ROW_HEIGHT), row)
            self._paint_name(painter, line.adjusted(indent, 0, 0, 0), row)
        elif row.kind != "more":
            self._paint_count(painter, line, row, index)
        if has_two_lines:
            area = self._text_area(cell).adjusted(4 + indent, _LINE + 2, -4, -2)
            self._paint_contents(painter, area, row)

    def _paint_marker(self, painter: QPainter, area: QRectF, row: Row) -> None:
        if row.kind == "value":
            _swatch(painter, area, row, 12)
        elif row.members:
            write(painter, area, "▾" if row.is_open else "▸", "text", _CENTER)

    def _paint_name(self, painter: QPainter, area: QRectF, row: Row) -> None:
        font = painter.font()
        font.setBold(row.kind == "class" and row.members is not None)
        painter.setFont(font)
        if row.kind == "unmapped":
            _set_size(painter, 11)
            painter.setPen(theme.color("warning"))
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap, row.name)
        else:
            write(painter, area, row.name, "dim" if row.kind == "more" else "text")
        font.setBold(False)
        painter.setFont(font)

    def _paint_contents(self, painter: QPainter, area: QRectF, row: Row) -> None:
        _set_size(painter, _MEMBER_SIZE)
        most_lines = int(area.height() // MEMBER_LINE)
        area.setHeight(MEMBER_LINE + 1)
        if row.kind == "class" and row.index == self.survivor:
            tag = QRectF(area)
            tag.setLeft(area.right() - painter.fontMetrics().horizontalAdvance(_SURVIVOR) - 10)
            rounded(painter, tag, theme.color("accent"), radius=4)
            painter.setPen(QColor("white"))
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, _SURVIVOR)
            area = area.adjusted(0, 0, -tag.width() - 4, 0)
        if row.members is None:
            text = self._model.stored_as(row)
            lines = [f"value {text}" if isinstance(row.values[0], int) else text]
        else:
            width = min(area.width(), self._members_width())
            lines = _wrapped(row.members, len(row.values), painter.fontMetrics(), width, most_lines) or ["empty"]
        for at, line in enumerate(lines):
            write(painter, area.translated(0, at * MEMBER_LINE), line, "dim")

    def _paint_count(self, painter: QPainter, area: QRectF, row: Row, index: Index) -> None:
        if index.column() == SHARE and row.tally.pixels:
            track = QRectF(area.right() - 44, area.center().y() + 7, 44, 2)
            painter.fillRect(track, theme.color("line"))
            track.setWidth(max(1, track.width() * row.tally.pixels / self._model.most_pixels))
            painter.fillRect(track, theme.color("bar"))
        _set_size(painter, 12)
        write(painter, area.adjusted(-4, 0, 0, 0), index.data(), "dim", _RIGHT)


def _wrapped(names: Sequence[str], total: int, metrics: QFontMetrics, width: float, most_lines: int) -> list[str]:
    """Lists as many whole names as fit into the lines, and counts the rest."""
    separator = ";" if any("," in name for name in names) else ","
    lines: list[str] = []
    for at, name in enumerate(names):
        ending = "" if at + 1 == total else f" +{total - at - 1:,}" if len(lines) == most_lines else separator
        if lines and metrics.horizontalAdvance(f"{lines[-1]}{separator} {name}{ending}") < width:
            lines[-1] += f"{separator} {name}"
        elif len(lines) < most_lines:
            lines = [*lines[:-1], lines[-1] + separator, name] if lines else [name]
        else:
            return [*lines[:-1], f"{lines[-1]} +{total - at:,}"]
    return [*lines[:-1], f"{lines[-1]} +{total - len(names):,}"] if lines and total > len(names) else lines


def _set_size(painter: QPainter, pixels: int) -> None:
    font = painter.font()
    font.setPixelSize(pixels)
    painter.setFont(font)


def _swatch(painter: QPainter, area: QRectF, row: Row, side: int) -> None:
    square = QRectF(0, 0, side, side)
    square.moveCenter(area.center())
    rounded(painter, square, QColor(*row.color) if row.color else None, theme.color("faint"))
