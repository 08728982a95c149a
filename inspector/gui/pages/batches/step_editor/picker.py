"""This is the list that drops from "Add a step". Typing searches it, and Enter takes the marked step."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from inspector.batches.steps import STEP_TYPES, StepType
from inspector.gui.kit import theme
from inspector.gui.kit.widgets import column, label, show_text, tip
from inspector.gui.pages.batches.step_editor.catalog import closeness, grouped

_SIZE = QSize(740, 460)
_NAME_WIDTH = 225
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class StepPicker(QDialog):
    def __init__(self, parent: QWidget, anchor: QWidget, dialect: str, on_pick: Callable[[StepType], object]) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("picker")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._dialect, self._on_pick = dialect, on_pick
        self.search = QLineEdit(placeholderText=f"Search {len(STEP_TYPES[dialect])} steps")
        self.search.setAccessibleName("Search the steps")
        self.list = QTreeWidget(columnCount=2)
        self.list.setHeaderHidden(True)
        self.list.setAccessibleName("Steps")
        self.list.setIndentation(0)
        self.list.setColumnWidth(0, _NAME_WIDTH)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._nothing = label(role="dim", wrap=True)
        self.setLayout(column(self.search, self._nothing, self.list, margin=8))
        self.search.textChanged.connect(self._list_steps)
        self.list.itemClicked.connect(self._pick)
        self._list_steps("")
        self.setGeometry(_beside(anchor))
        self.show()
        self.search.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _LIST_KEYS:
            self.list.keyPressEvent(event)
            self._show_current()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._pick(self.list.currentItem())
        else:
            super().keyPressEvent(event)

    def _list_steps(self, query: str) -> None:
        self.list.clear()
        items: dict[StepType, QTreeWidgetItem] = {}
        for title, members in grouped(self._dialect, query).items():
            self._add_heading(title)
            items |= {step_type: self._add_step(step_type) for step_type in members}
        show_text(self._nothing, "" if items else "No step matches. For code of your own, add the step Unknown.")
        if items:
            self.list.setCurrentItem(items[max(items, key=lambda step_type: closeness(step_type, query))])
            self._show_current()

    def _add_heading(self, title: str) -> None:
        item, font = QTreeWidgetItem(self.list, [title]), self.font()
        font.setBold(True)
        item.setFont(0, font)
        item.setForeground(0, theme.color("link"))
        item.setFlags(Qt.ItemFlag.NoItemFlags)

    def _add_step(self, step_type: StepType) -> QTreeWidgetItem:
        item = QTreeWidgetItem(self.list, [step_type.name, step_type.summary])
        item.setForeground(1, theme.color("dim"))
        item.setToolTip(1, tip(step_type.summary))
        return item

    def _show_current(self) -> None:
        """Keeps the row above in sight too, which may be the group's heading."""
        if item := self.list.currentItem():
            self.list.scrollToItem(self.list.itemAbove(item) or item)
            self.list.scrollToItem(item)

    def _pick(self, item: QTreeWidgetItem | None) -> None:
        if item and not item.isDisabled() and self.isVisible():
            self.close()
            self._on_pick(STEP_TYPES[self._dialect][item.text(0)])


def _beside(anchor: QWidget) -> QRect:
    """Returns an area below the anchor, which is pushed up and to the left where the window ends."""
    room = anchor.screen().availableGeometry().intersected(anchor.window().geometry())
    area = QRect(anchor.mapToGlobal(QPoint(0, anchor.height() + 2)), _SIZE.boundedTo(room.size()))
    area.moveBottom(min(area.bottom(), room.bottom()))
    area.moveRight(min(area.right(), room.right()))
    return area
