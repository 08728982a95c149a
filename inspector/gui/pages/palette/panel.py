"""The palette editor's panel holds the table, with its search, examples and buttons.

All that comes and goes lies below the table, so that no row moves under the pointer.
"""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QSizePolicy

from inspector.gui.dialogs.base import withdraw_questions
from inspector.gui.kit.actions import Actions
from inspector.gui.kit.widgets import STRETCH, Growing, action_button, column, label, menu_button, row, tip
from inspector.gui.pages.palette.advice import Hints
from inspector.gui.pages.palette.commands import PaletteCommands
from inspector.gui.pages.palette.examples import Examples, ExampleStrip
from inspector.gui.pages.palette.files import load_palette, paste_palette, save_palette
from inspector.gui.pages.palette.grouping import GroupBar
from inspector.gui.pages.palette.menus import Menus
from inspector.gui.pages.palette.model import PaletteModel
from inspector.gui.pages.palette.rows import COLOR, CROPS, INDEX, NAME, Row, Sorting, best_match
from inspector.gui.pages.palette.table import PaletteTable
from inspector.gui.state.focus import Selection
from inspector.gui.state.workspace import Workspace
from inspector.palette import UNMAPPED, Palette, edits

_EDITS = ("new", "group", "merge", "split", "ignore")
_KEYS_HINT = "In the palette, / searches, G groups, Enter renames, and Space opens a group."
_KEYS_TO_THE_LIST = (Qt.Key.Key_Down, Qt.Key.Key_Up, Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape)


class PalettePanel(QFrame):
    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("panel")
        self._workspace = workspace
        self._actions = actions
        self._following = False
        self._shown = workspace.palette
        self._default: Palette | None = None
        self.model = PaletteModel(self)
        self._listing = self.model.listing
        self.examples = Examples(self, workspace)
        self.strip = ExampleStrip(self.examples)
        self.table = PaletteTable(self.model, self.examples, self._known_names)
        self.commands = PaletteCommands(self, workspace, actions, self.model)
        self.groups = GroupBar(workspace, self.commands, self.table, self.model)
        self._menus = Menus(self, workspace, actions, self.commands)
        self.advice = Hints(workspace, self._menus.use_preset)
        self.search = QLineEdit(placeholderText="Search  ( / )", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the palette")
        self.search.setToolTip(tip("Find a class or a member by its name, index or value. In the list, press /"))
        self._retry = QTimer(self, singleShot=True, interval=100)
        self._lay_out()
        self._connect_controls()
        self._connect_workspace()
        self._refresh()

    def _lay_out(self) -> None:
        names = ("load_palette", "save_palette", "add_value", "solo", "holders", *_EDITS)
        buttons = {name: action_button(self._actions[name]) for name in names}
        self._actions["add_value"].setIconText("+ Value")
        self.presets_button = menu_button("Presets", self._menus.presets)
        self.renumber_button = menu_button("Renumber", self._menus.renumber)
        self.table.drag.buttons = [*self.groups.chips, self.groups.ignore_key, buttons["group"], buttons["ignore"]]
        files = (self.presets_button, buttons["load_palette"], buttons["save_palette"])
        title = row(label("Palette", "heading"), STRETCH, *files)
        tools = row(Growing(self.search), buttons["add_value"], self.renumber_button)
        buttons["solo"].setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
        look = row(Growing(self.strip), column(buttons["solo"], buttons["holders"], spacing=6))
        edit = row(*(buttons[name] for name in _EDITS), STRETCH, spacing=4)
        head = column(title, tools, margin=(10, 8, 10, 2), spacing=6)
        rows = column(self.table, margin=(6, 0, 2, 0))
        foot = column(self.advice, self.groups, look, edit, margin=(10, 6, 10, 8), spacing=6)
        divider = QFrame()
        divider.setObjectName("divider")
        divider.setFixedHeight(1)
        self.setLayout(column(head, Growing(rows), divider, foot, spacing=0))
        self.setMinimumWidth(350)

    def _connect_controls(self) -> None:
        workspace, table, queued = self._workspace, self.table, Qt.ConnectionType.QueuedConnection
        self._actions.on(
            rename=partial(table.edit_current, NAME),
            set_index=partial(table.edit_current, INDEX),
            focus_palette=self._take_focus,
            group=self.groups.ask,
            fold=self._fold_all,
            load_palette=partial(load_palette, self, workspace),
            paste_palette=partial(paste_palette, workspace),
            save_palette=partial(save_palette, self, workspace),
        )
        # Queued, so that the cell's editor has closed before the rows change under it.
        self.model.renamed.connect(self._rename, queued)
        self.model.reindexed.connect(self.commands.set_index, queued)
        table.selectionModel().selectionChanged.connect(self._publish_selection)
        table.horizontalHeader().sectionClicked.connect(self._click_header)
        table.drag.dropped.connect(self._drop)
        table.hovered.connect(self._hover)
        table.fold_wanted.connect(self._fold)
        table.search_wanted.connect(self._start_search)
        table.letter_typed.connect(partial(workspace.hint.emit, _KEYS_HINT))
        table.escaped.connect(self._escape)
        table.color_wanted.connect(self.commands.recolor)
        table.assign_wanted.connect(self._menus.show_assign_menu)
        table.customContextMenuRequested.connect(self._show_context_menu)
        self.groups.toggled.connect(self._follow_grouping)
        self.search.textChanged.connect(self._follow_search)
        self.search.installEventFilter(self)
        self._retry.timeout.connect(self._refresh)

    def _connect_workspace(self) -> None:
        self._workspace.opened.connect(self._reset)
        self._workspace.recolored.connect(self._refresh)
        self._workspace.changed.connect(self._show_advice)
        self._workspace.focus.selection_changed.connect(self._reveal_selection)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Leads from the search to the list, where the best match is selected already."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _KEYS_TO_THE_LIST:
            if event.key() == Qt.Key.Key_Escape:
                self.search.clear()
            self._take_focus()
            return True
        return False

    def _reset(self) -> None:
        self.table.abandon()
        self.table.put_cursor(-1)
        self._listing.opened.clear()
        self._clear_search()

    def _refresh(self) -> None:
        workspace = self._workspace
        if workspace.palette != self._shown:  # An index in an open editor or menu may now be another class.
            self._shown = workspace.palette
            self.table.abandon()
            withdraw_questions(self)
        if self.table.is_busy:
            self._retry.start()
            return
        if (default := workspace.scan.default_choice.palette) is not self._default:
            self._default = default
            self._listing.default_names = edits.given_names(default, default.mapping)
            self.table.viewport().update()  # With a new scan, unchanged rows may get their examples.
        self._show_rows()
        self._show_selection()
        self._show_advice()
        self.groups.follow_palette()

    def _show_rows(self) -> None:
        self.table.hover()
        self._following = True
        cursor = self.table.currentIndex().row()
        self.model.show_coverage(self._workspace.coverage)
        if not self.table.currentIndex().isValid():
            self.table.put_cursor(cursor)
        self._following = False

    def _follow_grouping(self) -> None:
        self.table.set_grouping(not self.groups.isHidden())
        self._show_advice()
        self._show_selection()

    def _show_advice(self) -> None:
        self.advice.refresh()
        self.advice.setVisible(self.groups.isHidden())  # Grouping needs the room, and always leaves gaps on its way.
        self.presets_button.setEnabled(self._workspace.dataset.has_masks)

    def _known_names(self) -> list[str]:
        """Returns the unused names of the dataset's label map, which may be right even if its colors are wrong."""
        found = self._workspace.scan.default_choice.label_map
        taken = {entry.name for entry in self._workspace.palette.classes}
        return [entry.name for entry in found.palette.classes if entry.name not in taken] if found else []

    def _take_focus(self) -> None:
        self._workspace.page_wanted.emit("Inspect")
        self._workspace.hint.emit(_KEYS_HINT)
        self.table.setFocus()
        if not self._workspace.focus.selection and self.model.rows:
            self._workspace.focus.select((self.table.current_row or self.model.rows[0]).selection)
        self.table.reveal_cursor()

    def _rename(self, shown: Row, name: str) -> None:
        if shown.kind == "value":
            self.commands.rename_member(shown.values[0], name)
            return
        if shown.fold_key in self._listing.opened:
            self._listing.opened ^= {shown.fold_key, name}
        self.commands.rename(shown.index, name)

    def _click_header(self, section: int) -> None:
        before = self._listing.sorting
        if section == COLOR:
            self._fold_all()
        elif section != CROPS:
            self._listing.sorting = Sorting(
                section, not before.descending if section == before.column else section > NAME
            )
            self._refresh()

    def _fold(self, shown: Row) -> None:
        """Opens or closes a group. On one of its members, it closes the group."""
        head = next(other for other in self.model.rows if other.index == shown.index)
        if head.members:
            self._listing.opened ^= {head.fold_key}
            self._workspace.focus.select(head.selection)
            self._refresh()

    def _fold_all(self) -> None:
        groups = [shown for shown in self.model.rows if shown.members]
        is_any_open = any(shown.is_open for shown in groups)
        self._listing.opened = set() if is_any_open else {shown.fold_key for shown in groups}
        selection, mapping = self._workspace.focus.selection, self._workspace.palette.mapping
        members = selection.values & mapping.keys()
        if is_any_open and members:  # Nothing that is out of sight stays selected.
            indices = selection.indices | {mapping[value] for value in members}
            self._workspace.focus.select(Selection(indices, selection.values - members))
        self._refresh()
        self.table.reveal_cursor()

    def _start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _follow_search(self) -> None:
        self._listing.search = self.search.text().strip()
        self._show_rows()
        if self._listing.search:
            best = best_match(self.model.rows, self._listing.search)
            self._workspace.focus.select(best.selection if best else Selection())
        self._reveal_selection()
        self.table.reveal_cursor()

    def _escape(self) -> None:
        if self.search.text():
            self.search.clear()
        else:
            self.table.clearSelection()

    def _clear_search(self) -> None:
        self._listing.search = ""
        with QSignalBlocker(self.search):
            self.search.clear()

    def _drop(self, target: Row, onto: bool) -> None:
        if onto:
            self.commands.move_into(target.index)
        elif self._listing.sorting != Sorting():
            self._workspace.problem.emit("Classes can only be reordered while they are sorted by index.")
        else:
            self.commands.move_before(target.index if target.kind == "class" else None)

    def _hover(self, shown: Row | None) -> None:
        self._workspace.focus.hover(shown.selection if shown else Selection())
        self._show_examples(shown)

    def _show_examples(self, hovered: Row | None = None) -> None:
        current = self.table.current_row if self._workspace.focus.selection else None
        self.strip.show_row(hovered if hovered and hovered.kind != "more" else current)

    def _publish_selection(self) -> None:
        if not self._following:
            self._workspace.focus.select(self.table.selection)

    def _reveal_selection(self) -> None:
        """Brings the selection into sight, which may take opening its group or ending the search."""
        wanted, palette = self._workspace.focus.selection, self._workspace.palette
        if self._lacks_rows_for(wanted) and not self.table.is_busy:
            self._clear_search()
            for index in {palette.mapping.get(value, UNMAPPED) for value in wanted.values} - {UNMAPPED}:
                self._listing.opened.add(palette.by_index[index].name if index in palette.by_index else None)
            self._show_rows()
        self._show_selection(reveal=True)

    def _lacks_rows_for(self, wanted: Selection) -> bool:
        return sum(shown.is_in(wanted) for shown in self.model.rows) < len(wanted.indices) + len(wanted.values)

    def _show_selection(self, reveal: bool = False) -> None:
        wanted = self._workspace.focus.selection
        if wanted != self.table.selection:
            self.table.hover()
            self._following = True
            self.table.show_selection(wanted, reveal)
            self._following = False
        survivor = self.commands.survivor if self.groups.isHidden() else None
        if survivor != self.table.delegate.survivor:  # Painting all rows takes most of an edit's time.
            self.table.delegate.survivor = survivor
            self.table.viewport().update()
        self._show_examples()

    def _show_context_menu(self, position: QPoint) -> None:
        self._menus.show_context_menu(self.table.viewport().mapToGlobal(position))
