"""Draws the editor's cells."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QCompleter,
    QLineEdit,
    QSpinBox,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from inspector.gui.kit import theme
from inspector.gui.kit.painting import rounded, write
from inspector.gui.pages.palette.model import COLOR, INDEX, NAME, SHARE, Index, PaletteModel, Row
from inspector.palette import UNMAPPED
from inspector.palette.model import HIGHEST_INDEX

_RIGHT, _CENTER = Qt.AlignmentFlag.AlignRight, Qt.AlignmentFlag.AlignHCenter
_LEAVING_KEYS = (Qt.Key.Key_Tab, Qt.Key.Key_Backtab, Qt.Key.Key_Return, Qt.Key.Key_Enter)


def has_assign_button(row: Row, column: int) -> bool:
    return row.index == UNMAPPED and row.kind != "more" and column == SHARE


class _Suggestions(QCompleter):
    def __init__(self, names: list[str], editor: QLineEdit) -> None:
        super().__init__(names, editor)
        self.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        if popup := self.popup():
            popup.setObjectName("suggestions")
        QTimer.singleShot(0, editor, self.complete)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Qt hands the open list's keys straight to the editor, so the table would never see Tab or Enter."""
        is_press = event.type() == QEvent.Type.KeyPress
        if is_press and isinstance(event, QKeyEvent) and event.key() in _LEAVING_KEYS and watched is self.popup():
            watched.hide()
            QApplication.sendEvent(self.widget(), event)
            return True
        return super().eventFilter(watched, event)


class PaletteDelegate(QStyledItemDelegate):
    def __init__(self, parent: QObject, model: PaletteModel, names: Callable[[], list[str]]) -> None:
        super().__init__(parent)
        self._model = model
        self._names = names

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        if index.column() == INDEX:
            return QSpinBox(parent, maximum=HIGHEST_INDEX)
        editor = QLineEdit(parent)
        if names := self._names():
            editor.setCompleter(_Suggestions(names, editor))
        return editor

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, column, area = self._model.rows[index.row()], index.column(), QRectF(option.rect)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(area, theme.color("selected"))
        elif row.index == UNMAPPED:
            tint = theme.color("warning")
            tint.setAlpha(28)
            painter.fillRect(area, tint)
        inner = area.adjusted(4, 3.5, -4, -3.5)
        if has_assign_button(row, column):
            rounded(painter, inner, theme.color("card"), theme.color("line"), 5)
            write(painter, inner, "Assign ▾", "text", _CENTER)
        elif column == INDEX:
            self._paint_index(painter, inner, row)
        elif column == COLOR and row.kind == "class":
            _swatch(painter, area, row, 16)
        elif column == NAME:
            self._paint_name(painter, inner, row)
        elif column > NAME and row.kind != "more":
            self._paint_count(painter, inner, row, index)
        painter.restore()

    def _paint_index(self, painter: QPainter, area: QRectF, row: Row) -> None:
        if row.kind in ("class", "ignored"):
            rounded(painter, area.adjusted(0.5, 0, -0.5, 0), theme.color("page"), theme.color("line"), 5)
            write(painter, area.adjusted(-4, 0, 4, 0), str(row.index), "text", _CENTER)
        elif row.kind == "unmapped":
            write(painter, area, "⚠", "warning", _CENTER)

    def _paint_name(self, painter: QPainter, area: QRectF, row: Row) -> None:
        if row.kind == "value":
            _swatch(painter, QRectF(area.left(), area.top(), 13, area.height()), row, 12)
            area = area.adjusted(20, 0, 0, 0)
        tokens = {"unmapped": "warning", "class": "text", "ignored": "text"}
        write(painter, area, row.name, tokens.get(row.kind, "text" if row.index == UNMAPPED else "dim"))
        spare = area.adjusted(painter.fontMetrics().horizontalAdvance(row.name) + 8, 0, 0, 0)
        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        if painter.fontMetrics().horizontalAdvance(row.detail) <= spare.width():
            write(painter, spare, row.detail, "dim", _RIGHT)

    def _paint_count(self, painter: QPainter, area: QRectF, row: Row, index: Index) -> None:
        font = painter.font()
        font.setPixelSize(12)
        painter.setFont(font)
        write(painter, area, index.data(), "dim", _RIGHT)
        if index.column() == SHARE and row.kind != "value" and row.tally.pixels:
            track = QRectF(area.left() + 14, area.bottom() - 1.5, area.width() - 14, 3)
            rounded(painter, track, theme.color("line"), radius=1.5)
            track.setWidth(max(2, track.width() * row.tally.pixels / self._model.most_pixels))
            rounded(painter, track, theme.color("bar"), radius=1.5)


def _swatch(painter: QPainter, area: QRectF, row: Row, side: int) -> None:
    square = QRectF(0, 0, side, side)
    square.moveCenter(area.center())
    rounded(painter, square, QColor(*row.color) if row.color else None, theme.color("faint"))
