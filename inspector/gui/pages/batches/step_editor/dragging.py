"""Finds and marks the gap that a dragged card would drop into."""

from collections.abc import Iterator

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from inspector.gui.pages.batches.step_editor.arranging import Gap, lies_in
from inspector.gui.pages.batches.step_editor.card import CardStack, StepCard

_EDGE = 30
"""This near to the panel's top or bottom, a drag scrolls it."""
_SCROLL_PIXELS, _SCROLL_MILLISECONDS = 12, 25


class DropMark(QFrame):
    """This is a line between two cards, or a frame around a closed container."""

    def __init__(self, parent: QWidget, stack: CardStack) -> None:
        super().__init__(parent)
        self.setObjectName("dropMark")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._list, self._stack = parent, stack
        self._drag: tuple[StepCard, QPoint] | None = None
        self._timer = QTimer(self, interval=_SCROLL_MILLISECONDS)
        self._timer.timeout.connect(self._scroll)
        self.hide()

    def follow(self, card: StepCard, point: QPoint) -> Gap:
        """Marks and returns the gap that is nearest to a point of the screen."""
        self._drag, height = (card, point), self._list.mapFromGlobal(point).y()
        targets = [(gap, area) for gap, area in self._targets(self._stack) if not lies_in(gap, card.place)]
        gap, area = min(targets, key=lambda target: abs(target[1].center().y() - height))
        if self._area_of(card).top() <= height <= self._area_of(card).bottom():
            gap, area = card.place, self._area_of(card)
        self.setGeometry(area.intersected(self._list.rect()) if area.top() >= 0 else area.translated(0, -area.top()))
        self.show()
        self.raise_()
        if not self._timer.isActive():
            self._timer.start()
        return gap

    def end(self) -> None:
        self._drag = None
        self._timer.stop()
        self.hide()

    def _targets(self, stack: CardStack) -> Iterator[tuple[Gap, QRect]]:
        for position, below in enumerate((*stack.cards, stack.add_button)):
            area = self._area_of(below)
            yield (*stack.within, position), QRect(area.left(), area.top() - 3, area.width(), 4)
        for card in stack.cards:
            if card.stack and card.is_open:
                yield from self._targets(card.stack)
            elif card.step.type.is_container:
                yield (*card.place, len(card.step.inner)), self._area_of(card)

    def _area_of(self, widget: QWidget) -> QRect:
        return QRect(widget.mapTo(self._list, QPoint()), widget.size())

    def _scroll(self) -> None:
        if self._drag and (area := scroll_area_of(self)):
            card, point = self._drag
            height, bar = area.mapFromGlobal(point).y(), area.verticalScrollBar()
            has_more = self._list.mapTo(area, self._list.rect().bottomLeft()).y() > area.height()
            if direction := (has_more and height > area.height() - _EDGE) - (height < _EDGE):
                bar.setValue(bar.value() + direction * _SCROLL_PIXELS)
                self.follow(card, point)


def scroll_area_of(widget: QWidget) -> QScrollArea | None:
    parent = widget.parentWidget()
    return parent if parent is None or isinstance(parent, QScrollArea) else scroll_area_of(parent)
