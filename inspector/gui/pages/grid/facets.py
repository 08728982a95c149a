"""The facets are what the samples can be filtered by, each with its count and a box for "has" and for "not"."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from inspector.findings import RULES
from inspector.gui.kit.widgets import tip
from inspector.gui.pages.grid.listing import Listing
from inspector.inspection.filters import Condition, Facet

NAME, COUNT, HAS, NOT = range(4)
_HEADINGS: dict[Facet, str] = {
    "split": "Splits",
    "state": "Marks",
    "tag": "Tags",
    "class": "Classes",
    "finding": "Findings",
    "size": "Sizes, high × wide",
    "member": "Members of groups",
}
_MOST_IN_A_GROUP = 300
_BOX_WIDTH = 31
_Flag = Qt.ItemFlag


class Facets(QTreeWidget):
    def __init__(self, listing: Listing) -> None:
        super().__init__()
        self._listing = listing
        self.rows: dict[Condition, QTreeWidgetItem] = {}
        self._closed: set[str] = set()
        self.setObjectName("facets")
        self.setAccessibleName("Filters")
        self.setHeaderLabels(["Filter by", "", "Has", "Not"])
        self.setIndentation(0)
        self.setUniformRowHeights(True)
        self.setExpandsOnDoubleClick(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        header = self.header()
        header.setStretchLastSection(False)
        header.setSectionsMovable(False)
        header.setMinimumSectionSize(10)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(HAS, _BOX_WIDTH)
        header.resizeSection(NOT, _BOX_WIDTH)
        self.itemClicked.connect(self._switch)
        listing.offers_changed.connect(self._fill)
        listing.filters_changed.connect(self._tick)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fill()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Space goes from "has" to "not" to neither. Left and Right step through samples, not boxes."""
        item = self.currentItem()
        if event.key() == Qt.Key.Key_Space and item:
            is_ticked = Qt.CheckState.Checked in (item.checkState(HAS), item.checkState(NOT))
            self._switch(item, NOT if is_ticked else HAS)
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        """The highlight is only the keyboard's cursor. It must not look like a filter."""
        self.clearSelection()
        super().focusOutEvent(event)

    def _fill(self) -> None:
        if not self.isVisible():
            return
        offers = self._listing.offers
        groups = {facet: [own for own in offers if own.facet == facet] for facet in _HEADINGS}
        if [own for group in groups.values() for own in group[:_MOST_IN_A_GROUP]] != list(self.rows):
            self._rebuild(groups)
        for condition, item in self.rows.items():
            item.setText(COUNT, f"{offers[condition]:,}")
        self.setColumnWidth(COUNT, self.fontMetrics().horizontalAdvance(f"{max(offers.values(), default=0):,}") + 12)
        self._tick()

    def _rebuild(self, groups: dict[Facet, list[Condition]]) -> None:
        scrolled = self.verticalScrollBar().value()
        self.rows = {}
        self.clear()
        for facet, conditions in groups.items():
            if conditions:
                self._add_group(_HEADINGS[facet], conditions)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def _add_group(self, title: str, conditions: list[Condition]) -> None:
        heading = QTreeWidgetItem(self)
        heading.setData(NAME, Qt.ItemDataRole.UserRole, title)
        heading.setFirstColumnSpanned(True)
        font = heading.font(NAME)
        font.setBold(True)
        heading.setFont(NAME, font)
        for condition in conditions[:_MOST_IN_A_GROUP]:
            self.rows[condition] = _item(heading, condition)
        if len(conditions) > _MOST_IN_A_GROUP:
            rest = QTreeWidgetItem(heading, [f"Type to find {len(conditions) - _MOST_IN_A_GROUP:,} more"])
            rest.setFlags(_Flag.NoItemFlags)
            rest.setFirstColumnSpanned(True)
        self._open_or_close(heading)

    def _open_or_close(self, heading: QTreeWidgetItem) -> None:
        title = heading.data(NAME, Qt.ItemDataRole.UserRole)
        heading.setExpanded(title not in self._closed)
        heading.setText(NAME, f"{'▾' if heading.isExpanded() else '▸'} {title}")

    def _tick(self) -> None:
        chosen = self._listing.conditions
        for condition, item in self.rows.items():
            for box, own in ((HAS, condition), (NOT, condition.opposite)):
                item.setCheckState(box, Qt.CheckState.Checked if own in chosen else Qt.CheckState.Unchecked)

    def _switch(self, item: QTreeWidgetItem, place: int) -> None:
        """Opens or closes a group, or switches a condition. A name stands for its box for "has"."""
        condition = next((own for own, row in self.rows.items() if row is item), None)
        if condition is None:
            if title := item.data(NAME, Qt.ItemDataRole.UserRole):
                self._closed ^= {title}
                self._open_or_close(item)
            return
        condition = condition.opposite if place == NOT else condition
        if condition in self._listing.conditions:
            self._listing.remove(condition)
        else:
            self._listing.add(condition)


def _item(heading: QTreeWidgetItem, condition: Condition) -> QTreeWidgetItem:
    item = QTreeWidgetItem(heading, [condition.word])
    item.setFlags(_Flag.ItemIsEnabled | _Flag.ItemIsSelectable)  # The whole cell takes the click, not only its box.
    item.setTextAlignment(COUNT, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    explanation = f"\n{RULES[condition.name].title}" if condition.facet == "finding" else ""
    item.setToolTip(NAME, tip(condition.name + explanation))
    for box, own in ((HAS, condition), (NOT, condition.opposite)):
        item.setToolTip(box, tip(own.title))
        item.setData(box, Qt.ItemDataRole.AccessibleTextRole, own.title)
    return item
