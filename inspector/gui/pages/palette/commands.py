"""The commands turn actions on a selection into palette edits, each with a label that says what it did."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QWidget

from inspector.basics.values import Value, spelled
from inspector.basics.wording import counted, listed
from inspector.gui.dialogs.base import ask
from inspector.gui.kit.actions import Actions
from inspector.gui.kit.widgets import literal, tip
from inspector.gui.pages.palette.model import PaletteModel
from inspector.gui.pages.palette.rows import Row
from inspector.gui.pages.palette.value_dialog import ValueDialog
from inspector.gui.state.focus import Selection
from inspector.gui.state.workspace import Workspace
from inspector.palette import UNMAPPED, LabelClass, Palette, edits

Edit = Callable[[Palette], Palette]


@dataclass(frozen=True, eq=False)
class Move:
    """A move records the palette, the selection and the rows as they were before the selection left its place."""

    before: Palette
    selection: Selection
    rows: Sequence[Row]
    destination: Selection
    """This is the class that the selection went to, or nothing if it was ignored."""


class PaletteCommands(QObject):
    moved = Signal(object)
    """This move has been made. The receiver decides what is selected next."""

    def __init__(self, parent: QWidget, workspace: Workspace, actions: Actions, model: PaletteModel) -> None:
        super().__init__(parent)
        self._parent, self._workspace, self._actions, self._model = parent, workspace, actions, model
        self._active = True
        self._first_selected: int | None = None
        self._merge_hint = actions["merge"].toolTip()
        actions.on(
            new=self.new_class,
            add_value=self._ask_for_value,
            recolor=self.recolor,
            merge=self._merge,
            split=self._split,
            ignore=self.ignore,
            remove=partial(self.move_into, UNMAPPED),
            move_up=partial(self._shift, -1),
            move_down=partial(self._shift, 2),
            renumber=self._renumber,
            ignore_zero=partial(self._edit, "Ignore 0 and shift the rest down", edits.ignore_zero),
            holders=self._show_holders,
        )
        workspace.focus.selection_changed.connect(self._follow_selection)
        workspace.recolored.connect(self._follow_selection)
        self._follow_selection()

    @property
    def subject(self) -> str:
        """Names what is selected, or counts it if there are more than two things."""
        return self._described(self._indices, self._values)

    @property
    def survivor(self) -> int | None:
        """Returns the class that a merge of the selection would keep: the one that was selected first."""
        indices = self._indices
        if not indices or len(indices) + len(self._values) < 2:
            return None
        return self._first_selected if self._first_selected in indices else indices[0]

    @property
    def _indices(self) -> list[int]:
        return sorted(self._workspace.focus.selection.indices & self._workspace.palette.by_index.keys())

    @property
    def _values(self) -> list[Value]:
        """Returns the selected values, with all of the ignored or the unmapped ones if their heading is selected."""
        workspace = self._workspace
        values = sorted(workspace.focus.selection.values, key=spelled)
        if UNMAPPED in workspace.focus.selection.indices:
            values += [count.value for count in workspace.coverage.unmapped]
        if workspace.palette.ignore_index in workspace.focus.selection.indices:
            values += workspace.palette.ignore
        return list(dict.fromkeys(values))

    def set_active(self, active: bool) -> None:
        self._active = active
        self._follow_selection()

    def rename(self, index: int, name: str) -> None:
        label = f"Rename {self._described([index])} to {name}"
        self._workspace.edit_palette(label, lambda palette: edits.rename(palette, index, name))

    def rename_member(self, value: Value, name: str) -> None:
        label = f"Rename {self._described([], [value])} to {name}"
        self._workspace.edit_palette(label, lambda palette: edits.rename_member(palette, value, name))

    def set_index(self, index: int, new_index: int) -> None:
        name = self._described([index])
        try:
            changed = edits.set_index(self._workspace.palette, index, new_index)
        except edits.IndexTaken as taken:
            holder = taken.holder.name
            merge = partial(edits.merge, indices=[index], into=new_index)
            swap = partial(edits.swap, first=index, second=new_index)
            ask(
                self._parent,
                f"Index {new_index} is taken",
                f"It belongs to “{holder}”. Merge “{name}” into it, or swap so that “{holder}” becomes {index}?",
                {
                    "Swap": partial(self._edit, f"Swap {name} and {holder}", swap, new_index),
                    "Merge": partial(self._edit, f"Merge {name} into {holder}", merge, new_index),
                },
            )
        else:
            self._edit(f"Give {name} the index {new_index}", lambda _: changed, new_index)

    def recolor(self) -> None:
        def apply(color: QColor) -> None:
            edit = partial(edits.recolor, index=label.index, color=(color.red(), color.green(), color.blue()))
            self._workspace.edit_palette(f"Set the color of {label.name}", edit)

        label = self._workspace.palette.by_index[self._indices[0]]
        dialog = QColorDialog(QColor(*label.color), self._parent)
        dialog.setWindowTitle(f"The color of {label.name}")
        dialog.colorSelected.connect(apply)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def new_class(self) -> None:
        values, index = self._values, edits.next_index(self._workspace.palette)
        label = f"Add a class for {self._described([], values)}" if values else f"Add class {index}"
        if self._edit(label, partial(edits.add_class, values=values), index):
            self._actions["rename"].trigger()

    def ignore(self) -> None:
        if self.subject:
            self.move_into(self._workspace.palette.ignore_index)

    def move_into(self, target: int) -> None:
        """Gives the selection to a class, to the ignore index, or to UNMAPPED."""
        indices, values = [index for index in self._indices if index != target], self._values
        subject = self._described(indices, values)
        if target == UNMAPPED:
            self._edit(f"Remove {subject}", lambda palette: edits.unassign(edits.remove(palette, indices), values))
        elif target == self._workspace.palette.ignore_index:
            self._move(f"Ignore {subject}", partial(edits.ignore, indices=indices, values=values), None)
        else:
            label = f"Merge {subject} into {self._described([target])}"
            self._move(label, lambda old: edits.assign(edits.merge(old, indices, target), values, target), target)

    def move_to_group(self, name: str) -> None:
        """Moves the selection into the class with this name, or into a new one."""
        palette, indices, values = self._workspace.palette, self._indices, self._values
        if indices or values:
            target = edits.class_named(palette, name)
            label = f"Move {self.subject} to {target.name if target else name}"
            edit = partial(edits.group, name=name, indices=indices, values=values)
            self._move(label, edit, edits.group_index(palette, name, indices))

    def move_before(self, target: int | None) -> None:
        moved = [self._workspace.palette.by_index[index] for index in self._indices]
        self._edit(f"Reorder {self.subject}", partial(edits.move, indices=self._indices, before=target))
        identities = {(label.name, label.values) for label in moved}
        now = (label.index for label in self._workspace.palette.classes if (label.name, label.values) in identities)
        self._workspace.focus.select(Selection(frozenset(now)))

    def _described(self, indices: Sequence[int], values: Sequence[Value] = ()) -> str:
        workspace, count = self._workspace, len(indices) + len(values)
        if count > 2:
            return counted(count, "class" if not values else "value" if not indices else "row")
        names = [workspace.palette.by_index[index].name for index in indices]
        return " and ".join(names + [self._model.listing.name_of(value, workspace.coverage) for value in values])

    def _edit(self, label: str, edit: Edit, select: int | None = None) -> bool:
        """Applies the edit, and selects this class or nothing. Returns False if it was refused or changed nothing."""
        workspace, before = self._workspace, self._workspace.palette
        workspace.edit_palette(label, edit)
        if workspace.palette == before:
            return False
        workspace.focus.select(_class_or_nothing(select))
        return True

    def _move(self, label: str, edit: Edit, target: int | None) -> None:
        workspace = self._workspace
        move = Move(workspace.palette, workspace.focus.selection, self._model.rows, _class_or_nothing(target))

        def edit_and_color(palette: Palette) -> Palette:
            edited = edit(palette)
            if target is None or edited == palette:
                return edited
            counts, members = workspace.coverage.by_value, edited.by_index[target].values
            pixels = {value: counts[value].pixels for value in members if value in counts}
            return edits.color_group(edited, target, pixels, self._history())

        workspace.edit_palette(label, edit_and_color)
        if workspace.palette != move.before:
            self.moved.emit(move)

    def _merge(self) -> None:
        if self.survivor is not None:
            self.move_into(self.survivor)

    def _split(self) -> None:
        workspace = self._workspace
        values = [*edits.values_of(workspace.palette, self._indices), *self._values]
        label = f"Split {self.subject}" if self._indices else f"Split off {self.subject}"
        earlier = edits.earlier_classes(self._history(), values)
        if self._edit(label, partial(edits.split, values=values, earlier=earlier)):
            workspace.focus.select(Selection(frozenset(workspace.palette.mapping[value] for value in values)))

    def _history(self) -> list[Palette]:
        """Returns the default palette, those that Undo leads back to, and the present one."""
        workspace = self._workspace
        edited = workspace.document.history.done.palettes() if workspace.document else []
        return [workspace.scan.default_choice.palette, *edited, workspace.palette]

    def _ask_for_value(self) -> None:
        indices = self._indices
        name = self._described(indices) if len(indices) == 1 else ""
        ValueDialog(self._parent, self._workspace.coverage, name, self._add_value)

    def _add_value(self, value: Value, name: str) -> None:
        if self._edit(f"Add the value {spelled(value)}", partial(edits.add_value, value=value, name=name)):
            palette = self._workspace.palette
            label = palette.by_index[palette.mapping[value]]
            added = Selection(values=frozenset([value]))
            self._workspace.focus.select(added if palette.is_group(label) else _class_or_nothing(label.index))

    def _renumber(self) -> None:
        order = [label.index for label in self._model.listing.ordered(self._workspace.coverage)]
        self._edit("Renumber without gaps", partial(edits.renumber, order=order))

    def _shift(self, offset: int) -> None:
        order, indices = list(self._workspace.palette.by_index), self._indices
        place = order.index(indices[0] if offset < 0 else indices[-1]) + offset
        if place >= 0:
            self.move_before(order[place] if place < len(order) else None)

    def _show_holders(self) -> None:
        workspace, listing = self._workspace, self._model.listing
        names = [workspace.palette.by_index[index].name for index in self._indices]
        names += [listing.name_of(value, workspace.coverage) for value in self._values]
        held = Selection(frozenset(self._indices), frozenset(self._values))
        workspace.focus.show_holders(f"With {listed(names, 2)}", workspace.coverage, held)

    def _follow_selection(self) -> None:
        workspace, palette, indices, values = self._workspace, self._workspace.palette, self._indices, self._values
        if len(indices) <= 1:
            self._first_selected = indices[0] if indices else None
        is_one_class = len(indices) == 1 and not values
        is_one_member = len(values) == 1 and workspace.focus.selection.values <= palette.mapping.keys() and not indices
        enabled = {
            ("new", "add_value", "fold", "focus_palette", "load_palette", "paste_palette"): workspace.dataset.has_masks,
            ("renumber", "ignore_zero", "save_palette"): bool(palette.classes) and workspace.has_all_classes,
            ("group",): bool(palette.classes or values) and workspace.has_all_classes,
            ("rename",): is_one_class or is_one_member,
            ("set_index", "recolor"): is_one_class,
            ("move_up", "move_down"): bool(indices),
            ("ignore", "remove", "holders"): bool(indices or values),
            ("merge",): self.survivor is not None,
            ("split",): bool(values) or any(self._can_split(palette.by_index[index]) for index in indices),
        }
        for names, possible in enabled.items():
            for name in names:
                self._actions[name].setEnabled(possible and (self._active or name.endswith("_palette")))
        self._name_survivor()

    def _can_split(self, label: LabelClass) -> bool:
        return bool(label.values) and self._workspace.palette.is_group(label)

    def _name_survivor(self) -> None:
        merge, survivor = self._actions["merge"], self.survivor
        text = "Merge" if survivor is None else f"Merge into {self._described([survivor])}"
        merge.setText(literal(text))
        merge.setToolTip(self._merge_hint if survivor is None else tip(f"{text}, which was selected first  (M)"))


def _class_or_nothing(index: int | None) -> Selection:
    return Selection() if index is None else Selection(frozenset([index]))
