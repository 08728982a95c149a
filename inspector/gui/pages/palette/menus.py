"""The editor's menus offer the presets, the edits of a row, and the classes that an unmapped value can go to."""

from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QMenu, QWidget

from inspector.gui.dialogs.base import ask
from inspector.gui.kit.actions import Actions
from inspector.gui.kit.widgets import literal
from inspector.gui.pages.palette.commands import PaletteCommands
from inspector.gui.state.focus import Selection
from inspector.gui.state.workspace import Workspace
from inspector.palette import Palette
from inspector.palette.presets import adapted, preset_named, presets

_CONTEXT_ACTIONS = ("rename", "set_index", "recolor", "add_value", "group", "merge", "split", "ignore", "remove")
_MOST_CLASSES = 60


class Menus:
    def __init__(self, parent: QWidget, workspace: Workspace, actions: Actions, commands: PaletteCommands) -> None:
        self._parent, self._workspace, self._actions, self._commands = parent, workspace, actions, commands
        self.presets, self.renumber = QMenu(parent), QMenu(parent)
        self.presets.aboutToShow.connect(self._list_presets)
        self.renumber.addActions([actions["renumber"], actions["ignore_zero"]])

    def use_preset(self, name: str) -> None:
        """Uses a preset, but asks first if the masks may be numbered in another way."""
        workspace, preset = self._workspace, preset_named(name)

        def use(palette: Palette) -> None:
            workspace.focus.select(Selection())
            workspace.use_palette(f"Use the {name} preset", palette)
            if workspace.scan_complete and not census.categories:
                workspace.hint.emit(f"The preset takes these masks to hold {preset.adapted(census)[1]}.")

        census = workspace.scan.clean_census
        if workspace.scan_complete and (doubts := preset.doubts(census)):
            answers = {"Use it anyway": partial(use, adapted(preset.palette(), census))}
            ask(self._parent, "This preset may not fit", " ".join(doubts), answers)
        else:
            use(preset.palette())

    def show_context_menu(self, position: QPoint) -> None:
        if self._workspace.focus.selection:
            menu = QMenu(self._parent)
            menu.addActions([self._actions[name] for name in _CONTEXT_ACTIONS])
            self._add_classes(menu.addMenu("Merge into"))
            menu.addSeparator()
            menu.addActions([self._actions["solo"], self._actions["holders"]])
            _pop_up(menu, position)

    def show_assign_menu(self, position: QPoint) -> None:
        menu = QMenu(self._parent)
        menu.addAction("New class", self._actions["new"].trigger)
        menu.addAction("A new class for each", self._actions["split"].trigger)
        menu.addAction("Ignore", self._actions["ignore"].trigger)
        menu.addSeparator()
        self._add_classes(menu)
        _pop_up(menu, position)

    def _list_presets(self) -> None:
        self.presets.clear()
        for preset in presets().values():
            self.presets.addAction(preset.title, partial(self.use_preset, preset.name))

    def _add_classes(self, menu: QMenu) -> None:
        classes = self._workspace.palette.classes
        for entry in classes[:_MOST_CLASSES]:
            swatch = QPixmap(12, 12)
            swatch.fill(QColor(*entry.color))
            text = literal(f"{entry.index}  {entry.name}")
            menu.addAction(QIcon(swatch), text, partial(self._commands.move_into, entry.index))
        if len(classes) > _MOST_CLASSES:
            menu.addAction("Another, by its name…", self._actions["group"].trigger)


def _pop_up(menu: QMenu, position: QPoint) -> None:
    menu.aboutToHide.connect(menu.deleteLater)
    menu.popup(position)
