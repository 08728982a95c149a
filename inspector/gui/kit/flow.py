"""A flow lays widgets out like words, so that a row of buttons wraps instead of being squeezed."""

from collections.abc import Iterable

from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget


class Flow(QWidget):
    def __init__(self, parts: Iterable[QWidget] = (), spacing: int = 6) -> None:
        super().__init__()
        self._spacing = spacing
        self.parts: list[QWidget] = []
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self._adopt(parts)

    def hold(self, parts: Iterable[QWidget]) -> None:
        """Replaces the widgets. Without any, the flow hides."""
        for part in self.parts:
            part.hide()
            part.deleteLater()
        self._adopt(parts)
        self.setVisible(bool(self.parts))

    def heightForWidth(self, width: int) -> int:
        return max((area.bottom() + 1 for area in self._areas(width)), default=0)

    def sizeHint(self) -> QSize:
        width = sum(part.sizeHint().width() + self._spacing for part in self.parts)
        return QSize(width, self.heightForWidth(width))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def _adopt(self, parts: Iterable[QWidget]) -> None:
        self.parts = list(parts)
        for part in self.parts:
            part.setParent(self)
            part.show()
        self._place()
        self.updateGeometry()

    def _place(self) -> None:
        for part, area in zip(self.parts, self._areas(self.width()), strict=True):
            part.setGeometry(area)

    def _areas(self, width: int) -> list[QRect]:
        height = max((part.sizeHint().height() for part in self.parts), default=0)
        areas, corner = [], QPoint()
        for part in self.parts:
            size = QSize(min(part.sizeHint().width(), width), height)
            if corner.x() + size.width() > width:
                corner = QPoint(0, corner.y() + height + self._spacing)
            areas.append(QRect(corner, size))
            corner = QPoint(corner.x() + size.width() + self._spacing, corner.y())
        return areas
