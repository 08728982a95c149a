"""A steady list scrolls by itself as its cards come and grow, so that the one under the pointer stays there."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QLayout, QWidget

from inspector.gui.kit.widgets import button, column, scrolling

_LAYOUT_PASSES = 4  # A new height takes one pass for each widget that it has to climb.
_SMALLEST_CARD = 60


class SteadyList(QObject):
    def __init__(self, parent: QObject, cards: QLayout, name: str) -> None:
        super().__init__(parent)
        self._padded = column(cards)
        self.area = scrolling(self._padded, name)
        self._bar = self.area.verticalScrollBar()
        self._left_top_to: int | None = None
        """The list stood at its top, and has scrolled to here by itself."""
        self.to_top = button("↑ New findings above", partial(self._bar.setValue, 0), "primary")
        self.to_top.setParent(self.area)
        self.to_top.hide()
        self._bar.valueChanged.connect(self._hide_offer_at_top)
        self.area.installEventFilter(self)

    @contextmanager
    def changing(self) -> Iterator[None]:
        if (focused := self.area.window().focusWidget()) and self._content.isAncestorOf(focused):
            self.area.setFocus()  # If that button went or were disabled, Qt would scroll to the next.
        card, pointer = self._card_under_pointer()
        if card is None:
            yield
            return
        # Links stand at a card's top and fixes at its foot, with text between that may grow.
        by_foot = card.mapFrom(self.area, pointer).y() > card.height() / 2
        before, was_at_top = self._edge(card, by_foot), self._bar.value() in (0, self._left_top_to)
        yield
        self._show_new_widgets()
        self._lay_out()
        if card.isVisible() and (shift := self._edge(card, by_foot) - before):
            self._scroll_to(self._bar.value() + shift)
            self._left_top_to = self._bar.value() if was_at_top else None
            if shift > _SMALLEST_CARD:
                self.to_top.adjustSize()
                self.to_top.move((self.area.width() - self.to_top.width()) // 2, 4)
                self.to_top.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Leave, QEvent.Type.Hide):
            if self._bar.value() == self._left_top_to:
                self._bar.setValue(0)  # This shows what has arrived above.
            self._left_top_to = None
            self._padded.setContentsMargins(0, 0, 0, 0)
            self._content.setMinimumHeight(0)
        return False

    @property
    def _content(self) -> QWidget:
        content = self.area.widget()
        assert content
        return content

    def _hide_offer_at_top(self, value: int) -> None:
        if value == 0:
            self.to_top.hide()

    def _card_under_pointer(self) -> tuple[QWidget | None, QPoint]:
        pointer = self.area.mapFromGlobal(QCursor.pos())
        widget = self.area.childAt(pointer) if self.area.underMouse() else None
        while widget is not None and widget.property("card") is None:
            widget = widget.parentWidget()
        return widget, pointer

    def _edge(self, card: QWidget, foot: bool) -> int:
        return card.mapTo(self.area, QPoint(0, card.height() if foot else 0)).y()

    def _scroll_to(self, value: int) -> None:
        """Pads the list where it would have to scroll past an end."""
        if value < 0:
            self._padded.setContentsMargins(0, self._padded.contentsMargins().top() - value, 0, 0)
        elif value > self._bar.maximum():
            self._content.setMinimumHeight(value + self.area.viewport().height())
        self._lay_out()
        self._bar.setValue(value)

    def _show_new_widgets(self) -> None:
        """Qt would only show them later, and until then they take no room."""
        for widget in self._content.findChildren(QWidget):
            is_new = widget.isHidden() and not widget.testAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide)
            if is_new and not widget.isWindow():
                widget.show()

    def _lay_out(self) -> None:
        for _ in range(_LAYOUT_PASSES):
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
