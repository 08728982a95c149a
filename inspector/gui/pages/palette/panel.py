"""The palette editor's panel holds the table, with its menus and buttons."""

from functools import partial

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPoint, Qt, QTimer
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QFrame, QMenu

from inspector.gui.dialogs.base import withdraw_questions
from inspector.gui.kit.actions import Actions
from inspector.gui.kit.widgets import STRETCH, action_button, column, label, literal, menu_button, row
from inspector.gui.pages.palette.advice import Hints
from inspector.gui.pages.palette.commands import PaletteCommands
from inspector.gui.pages.palette.files import load_palette, paste_palette, save_palette
from inspector.gui.pages.palette.model import FILES, INDEX, NAME, PaletteModel, Row, Sorting, rows_of
from inspector.gui.pages.palette.table import PaletteTable
from inspector.gui.state.focus import Selection
from inspector.gui.state.workspace import Workspace
from inspector.palette.presets import preset_named, presets

_CONTEXT_ACTIONS = ("rename", "set_index", "recolor", "merge", "split", "ignore", "remove", "solo", "holders")
_FOOTER = ("new", "merge", "split", "ignore", "solo", "holders")
_MOST_MENU_CLASSES = 60


class PalettePanel(QFrame):
    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("panel")
        self._workspace = workspace
        self._actions = actions
        self._following = False
        self._shown = workspace.palette
        self.model = PaletteModel(self)
        self.table = PaletteTable(self.model, self._known_names)
        self.commands = PaletteCommands(self, workspace, actions, self._shown_order)
        self.advice = Hints(workspace, self._use_preset)
        self._retry = QTimer(self, singleShot=True, interval=100)
        self._lay_out()
        self._connect()
        self._refresh()

    def _lay_out(self) -> None:
        buttons = {name: action_button(self._actions[name]) for name in ("load_palette", "save_palette", *_FOOTER)}
        preset_menu, renumber_menu = QMenu(self), QMenu(self)
        preset_menu.aboutToShow.connect(partial(self._list_presets, preset_menu))
        renumber_menu.addActions([self._actions["renumber"], self._actions["ignore_zero"]])
        self.presets_button = menu_button("Presets", preset_menu)
        self.renumber_button = menu_button("Renumber", renumber_menu)
        title = row(
            label("Palette", "heading"), STRETCH, self.presets_button, buttons["load_palette"], buttons["save_palette"]
        )
        edit = row(*(buttons[name] for name in _FOOTER[:4]), STRETCH)
        look = row(self.renumber_button, STRETCH, *(buttons[name] for name in _FOOTER[4:]))
        head = column(title, self.advice, margin=(10, 10, 10, 2), spacing=6)
        rows = column(self.table, margin=(6, 0, 4, 0))
        self.setLayout(column(head, rows, column(edit, look, margin=10, spacing=6), spacing=0))
        self.setMinimumWidth(330)

    def _connect(self) -> None:
        workspace, table, queued = self._workspace, self.table, Qt.ConnectionType.QueuedConnection
        self._actions.on(rename=partial(table.edit_current, NAME), set_index=partial(table.edit_current, INDEX))
        self._actions.on(
            load_palette=partial(load_palette, self, workspace),
            paste_palette=partial(paste_palette, workspace),
            save_palette=partial(save_palette, self, workspace),
        )
        # Queued, so that the cell's editor has closed before the rows change under it.
        self.model.renamed.connect(self._rename, queued)
        self.model.reindexed.connect(self._set_index, queued)
        table.selectionModel().selectionChanged.connect(self._publish_selection)
        table.horizontalHeader().sectionClicked.connect(self._sort_by)
        table.dropped.connect(self._drop)
        table.color_wanted.connect(self.commands.recolor)
        table.assign_wanted.connect(self._show_assign_menu)
        table.customContextMenuRequested.connect(self._show_context_menu)
        self._retry.timeout.connect(self._refresh)
        workspace.opened.connect(table.abandon)
        workspace.recolored.connect(self._refresh)
        workspace.changed.connect(self._show_origin)
        workspace.focus.selection_changed.connect(partial(self._follow_selection, reveal=True))

    def _shown_order(self) -> list[int]:
        return [shown.index for shown in self.model.rows if shown.kind == "class"]

    def _refresh(self) -> None:
        if self._workspace.palette != self._shown:  # An index in an open editor or menu may now be another class.
            self._shown = self._workspace.palette
            self.table.abandon()
            withdraw_questions(self)
        if self.table.is_busy:
            self._retry.start()
            return
        coverage = self._workspace.coverage
        self._following = True
        self.model.show_rows(rows_of(coverage, self.model.sorting), coverage.total_pixels)
        self._following = False
        self._follow_selection()
        self._show_origin()

    def _show_origin(self) -> None:
        self.advice.refresh()
        self.presets_button.setEnabled(self._workspace.dataset.has_masks)

    def _known_names(self) -> list[str]:
        """Returns the unused names of the dataset's label map, which may be right even if its colors are wrong."""
        found = self._workspace.scan.default_choice.label_map
        taken = {entry.name for entry in self._workspace.palette.classes}
        return [entry.name for entry in found.palette.classes if entry.name not in taken] if found else []

    def _list_presets(self, menu: QMenu) -> None:
        menu.clear()
        for preset in presets().values():
            menu.addAction(preset.title, partial(self._use_preset, preset.name))

    def _use_preset(self, name: str) -> None:
        self._workspace.focus.select(Selection())
        self._workspace.use_palette("Use preset", preset_named(name).palette())

    def _rename(self, index: int, name: str) -> None:
        self.commands.rename(index, name)

    def _set_index(self, index: int, new_index: int) -> None:
        self.commands.set_index(index, new_index)

    def _sort_by(self, section: int) -> None:
        before = self.model.sorting
        self.model.sorting = Sorting(section, not before.descending if section == before.column else section > NAME)
        self.model.headerDataChanged.emit(Qt.Orientation.Horizontal, INDEX, FILES)
        self._refresh()

    def _drop(self, target: Row, onto: bool) -> None:
        if onto:
            self.commands.move_into(target.index)
        elif self.model.sorting != Sorting():
            self._workspace.problem.emit("Classes can only be reordered while they are sorted by index.")
        else:
            self.commands.move_before(target.index if target.kind == "class" else None)

    def _publish_selection(self) -> None:
        if not self._following:
            self._workspace.focus.select(self._table_selection())

    def _table_selection(self) -> Selection:
        rows = self.table.selected_rows()
        values = frozenset(shown.value for shown in rows if shown.value is not None)
        return Selection(frozenset(shown.index for shown in rows if shown.value is None), values)

    def _follow_selection(self, reveal: bool = False) -> None:
        wanted = self._workspace.focus.selection
        if wanted == self._table_selection():
            return
        selection = QItemSelection()
        for number, shown in enumerate(self.model.rows):
            if shown.value in wanted.values or (shown.kind not in ("value", "more") and shown.index in wanted.indices):
                selection.select(self.model.index(number, INDEX), self.model.index(number, FILES))
        flags = QItemSelectionModel.SelectionFlag
        self._following = True
        self.table.selectionModel().select(selection, flags.ClearAndSelect)
        if not selection.isEmpty():
            self.table.setAutoScroll(reveal)
            self.table.selectionModel().setCurrentIndex(selection.indexes()[0], flags.NoUpdate)
            self.table.setAutoScroll(True)
        self._following = False

    def _popup(self, menu: QMenu, position: QPoint) -> None:
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(position)

    def _show_context_menu(self, position: QPoint) -> None:
        if self._workspace.focus.selection:
            menu = QMenu(self)
            menu.addActions([self._actions[name] for name in _CONTEXT_ACTIONS])
            self._add_classes(menu.addMenu("Merge into"))
            self._popup(menu, self.table.viewport().mapToGlobal(position))

    def _show_assign_menu(self, position: QPoint) -> None:
        menu = QMenu(self)
        menu.addAction("New class", self._actions["new"].trigger)
        menu.addAction("A new class for each", self._actions["split"].trigger)
        menu.addAction("Ignore", self._actions["ignore"].trigger)
        menu.addSeparator()
        self._add_classes(menu)
        self._popup(menu, position)

    def _add_classes(self, menu: QMenu) -> None:
        for entry in self._workspace.palette.classes[:_MOST_MENU_CLASSES]:
            swatch = QPixmap(12, 12)
            swatch.fill(QColor(*entry.color))
            text = literal(f"{entry.index}  {entry.name}")
            menu.addAction(QIcon(swatch), text, partial(self.commands.move_into, entry.index))
