"""The chips show the filters that apply. A line below them says if their answer is partial."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from inspector.gui.kit.flow import Flow
from inspector.gui.kit.widgets import button, column, label, literal, show_text, tip
from inspector.gui.pages.grid.listing import Listing
from inspector.gui.state.workspace import Workspace

_CROSS = "  ✕"
_PADDING = 22


class Chip(QPushButton):
    """A chip is a button that removes one filter. Its title shrinks to fit, so that the cross stays in sight."""

    def __init__(self, title: str, remove: Callable[[], object]) -> None:
        super().__init__(literal(title) + _CROSS)
        self.title = title
        self.setProperty("role", "finding")
        self.setAccessibleName(f"Remove the filter {title}")
        self.setToolTip(tip(f"Remove the filter: {title}"))
        self.clicked.connect(lambda: remove())

    def sizeHint(self) -> QSize:
        self.ensurePolished()
        return QSize(self.fontMetrics().horizontalAdvance(self.title + _CROSS) + _PADDING, super().sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = self.width() - _PADDING - self.fontMetrics().horizontalAdvance(_CROSS) + 2
        self.setText(literal(self.fontMetrics().elidedText(self.title, Qt.TextElideMode.ElideRight, room)) + _CROSS)


class Chips(QWidget):
    def __init__(self, workspace: Workspace, listing: Listing) -> None:
        super().__init__()
        self._focus, self._listing = workspace.focus, listing
        self._flow = Flow(spacing=4)
        self._shown: tuple[object, ...] | None = None
        self.caveat = label(role="caution", wrap=True)
        self.setLayout(column(self._flow, self.caveat, spacing=4))
        listing.filters_changed.connect(self._refresh)
        self._refresh()

    @property
    def titles(self) -> list[str]:
        return [part.title for part in self._flow.parts if isinstance(part, Chip)]

    def _refresh(self) -> None:
        link, conditions = self._focus.sample_filter, self._listing.filters.conditions
        show_text(self.caveat, self._listing.caveat)
        linked = self._listing.linked
        if (link, linked, conditions) == self._shown:
            return
        self._shown = (link, linked, conditions)
        parts: list[QWidget] = [Chip((linked or link).title, partial(self._focus.filter_samples, None))] if link else []
        parts += [Chip(own.title, partial(self._listing.remove, own)) for own in conditions]
        if len(parts) > 1:
            parts.append(button("Clear", self._listing.clear, "link", "Remove all filters"))
        self._flow.hold(parts)
