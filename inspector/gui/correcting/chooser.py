"""This button names a class. Its list is searched by typing, and Enter takes the marked class."""

from collections.abc import Callable
from itertools import islice

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QPainter, QPixmap
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QListWidgetItem, QPushButton

from inspector.gui.kit import theme
from inspector.gui.kit.widgets import column, literal, tip
from inspector.gui.state.workspace import Workspace
from inspector.palette import Palette

_LIST_SIZE = QSize(260, 360)
_MOST_LISTED = 300
_AROUND_NAME = 52
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_INDEX = Qt.ItemDataRole.UserRole


class ClassButton(QPushButton):
    def __init__(
        self, name: str, workspace: Workspace, on_pick: Callable[..., object], nothing: str = "", width: int = 140
    ) -> None:
        """With a text for `nothing`, the list begins with that, which is picked as None."""
        super().__init__()
        self._workspace, self._on_pick, self._nothing = workspace, on_pick, nothing
        self.index: int | None = None
        self._shown: tuple[int | None, Palette] | None = None
        self.setObjectName("classButton")
        self.setAccessibleName(name)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFixedWidth(width)
        self.clicked.connect(self._open)

    def show_class(self, index: int | None) -> None:
        palette = self._workspace.palette
        if self._shown and self._shown[0] == index and self._shown[1] is palette:
            return
        self.index, self._shown, name = index, (index, palette), self._name(index)
        shown = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, self.width() - _AROUND_NAME)
        self.setText(literal(f"{shown} ▾"))
        self.setToolTip(tip(f"{self.accessibleName()}: {name}"))
        self.setIcon(_swatch(index, palette))

    def _name(self, index: int | None) -> str:
        known = None if index is None else self._workspace.palette.by_index.get(index)
        return known.name if known else self._nothing if index is None else "Ignore"

    def _open(self) -> None:
        palette = self._workspace.palette
        indices = [*([None] if self._nothing else []), *palette.by_index, palette.ignore_index]
        _ClassList(self, palette, {index: self._name(index) for index in indices}, self._on_pick)


class _ClassList(QDialog):
    def __init__(
        self, anchor: ClassButton, palette: Palette, names: dict[int | None, str], on_pick: Callable[..., object]
    ) -> None:
        super().__init__(anchor, Qt.WindowType.Popup)
        self.setObjectName("picker")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._palette, self._names, self._on_pick, self._present = palette, names, on_pick, anchor.index
        search = QLineEdit(placeholderText="Search by name or index")
        search.setAccessibleName("Search the classes")
        self.list = QListWidget()
        self.list.setObjectName("groups")
        self.list.setAccessibleName("Classes")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(search, self.list, margin=8))
        search.textChanged.connect(self._list_classes)
        self.list.itemClicked.connect(self._pick)
        area = QRect(anchor.mapToGlobal(QPoint(0, anchor.height() + 2)), _LIST_SIZE)
        area.moveBottom(min(area.bottom(), anchor.screen().availableGeometry().bottom()))
        self.setGeometry(area)
        self.show()
        self._list_classes("")
        search.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _LIST_KEYS:
            self.list.keyPressEvent(event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._pick(self.list.currentItem())
        else:
            super().keyPressEvent(event)

    def _list_classes(self, text: str) -> None:
        query, names = text.strip().casefold(), self._names

        def distance(index: int | None) -> tuple[bool, bool]:
            name = names[index].casefold()
            return (query not in (name, str(index)), not name.startswith(query))

        found = [index for index, name in names.items() if query in name.casefold() or query == str(index)]
        self.list.clear()
        for index in islice(sorted(found, key=distance), _MOST_LISTED):
            title = names[index] if index is None else f"{names[index]}  ({index})"
            item = QListWidgetItem(_swatch(index, self._palette), title, self.list)
            item.setData(_INDEX, index)
            item.setSizeHint(QSize(0, 24))
            if self.list.count() == 1 or (not query and index == self._present):
                self.list.setCurrentItem(item)
        if len(found) > _MOST_LISTED:
            more = QListWidgetItem(f"Type to find {len(found) - _MOST_LISTED:,} more", self.list)
            more.setFlags(Qt.ItemFlag.NoItemFlags)

    def _pick(self, item: QListWidgetItem | None) -> None:
        if item and item.flags() & Qt.ItemFlag.ItemIsEnabled and self.isVisible():
            index = item.data(_INDEX)
            self.close()
            self._on_pick(index)


def _swatch(index: int | None, palette: Palette) -> QIcon:
    """Ignored pixels get checks, as in the mask."""
    if index is None:
        return QIcon()
    known, picture = palette.by_index.get(index), QPixmap(14, 14)
    picture.fill(QColor(*known.color) if known else theme.color("card"))
    with QPainter(picture) as painter:
        if not known:
            for corner in (0, 7):
                painter.fillRect(corner, corner, 7, 7, theme.color("faint"))
        painter.setPen(theme.color("faint"))
        painter.drawRect(0, 0, 13, 13)
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)  # Or the list would tint it.
    return icon
