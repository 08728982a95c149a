"""The search field turns typed words into a filter, and suggests those that they may be the start of."""

from PySide6.QtCore import QModelIndex, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QListView

from inspector.gui.kit.widgets import tip
from inspector.gui.pages.grid.listing import Listing
from inspector.inspection.filters import Condition, meanings, suggested

_MOST_SUGGESTIONS = 400
_HINT = "Type a part of a name or a note, or a class, tag, split, size or finding. “no road” finds what lacks road."


class SearchField(QLineEdit):
    finished = Signal()
    """The user has chosen a filter, or has given up."""
    hinted = Signal(str)

    def __init__(self, listing: Listing) -> None:
        super().__init__(placeholderText="Filter: name, class, tag…", clearButtonEnabled=True)
        self._listing = listing
        self._meanings: list[Condition] = []
        """The text may mean any of these. Of several, none applies until the user has chosen."""
        self._suggestions: list[Condition] = []
        self._titles = QStringListModel(self)
        self._popup = QListView()
        self._popup.setObjectName("suggestions")
        self._popup.setAccessibleName("Suggested filters")
        self._popup.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self._popup.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._completer = QCompleter(self._titles, self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.setMaxVisibleItems(14)
        self._completer.setPopup(self._popup)
        self._completer.setWidget(self)
        self._completer.activated[QModelIndex].connect(self._take)  # type: ignore[index]
        self.setAccessibleName("Filter samples")
        self.setToolTip(tip(_HINT))
        self.textChanged.connect(self._try_out)
        self.textEdited.connect(self._suggest)
        listing.filters_changed.connect(self._follow_listing)
        listing.offers_changed.connect(self._read_anew)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if not self.text():
            self._suggest_all()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_open = self._popup.isVisible()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if len(self._meanings) > 1 and not (is_open and self._popup.selectionModel().hasSelection()):
                self._ask_which()
            elif is_open and self._popup.currentIndex().isValid():
                self._take(self._popup.currentIndex())
            else:
                self._keep(self._listing.draft)
        elif event.key() == Qt.Key.Key_Down and not is_open:
            self._suggest_all()
        elif event.key() == Qt.Key.Key_Escape and not is_open:
            self._keep(None)
        else:
            super().keyPressEvent(event)

    def _try_out(self, text: str) -> None:
        self._meanings = meanings(text, self._listing.offers) if text.strip() else []
        self._listing.try_out(self._meanings[0] if len(self._meanings) == 1 else None)
        if len(self._meanings) > 1:
            self.hinted.emit(f"“{text.strip()}” has {len(self._meanings)} meanings. Choose one below the field.")

    def _read_anew(self) -> None:
        """The user may be typing before the dataset is open, or before its classes are known."""
        is_unsettled = self._listing.draft is None or self._listing.draft.facet == "text"
        if self.text().strip() and is_unsettled and self.window().focusWidget() is self:
            self._try_out(self.text())
            if self._popup.isVisible() or len(self._meanings) > 1:
                self._suggest(self.text())

    def _ask_which(self) -> None:
        self._suggest_all()
        self._popup.setCurrentIndex(self._popup.model().index(0, 0))

    def _suggest(self, text: str) -> None:
        suggestions = suggested(text, list(self._listing.offers)) if text.strip() else []
        self._offer(suggestions if len(suggestions) > 1 else [])

    def _suggest_all(self) -> None:
        self._offer(suggested(self.text(), list(self._listing.offers)))

    def _offer(self, suggestions: list[Condition]) -> None:
        self._suggestions = suggestions[:_MOST_SUGGESTIONS]
        self._titles.setStringList(list(map(self._title, self._suggestions)))
        if not suggestions:
            self._popup.hide()
            return
        area = self.rect()
        area.setWidth(min(max(area.width(), self._popup.sizeHintForColumn(0) + 24), 480))
        self._completer.complete(area)

    def _title(self, condition: Condition) -> str:
        is_in_question = len(self._meanings) > 1 and condition in self._meanings
        return f"{condition.title} · {condition.facet}" if is_in_question else condition.title

    def _take(self, index: QModelIndex) -> None:
        self._keep(self._suggestions[index.row()])

    def _keep(self, condition: Condition | None) -> None:
        self._popup.hide()
        if condition:
            self._listing.keep(condition)
        self.clear()
        self.finished.emit()

    def _follow_listing(self) -> None:
        """The text goes with its chip."""
        if self._listing.draft is None and len(self._meanings) == 1:
            self.clear()
