"""Turns the editor's actions on a selection into palette edits."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QWidget

from inspector.basics.values import Value, spelled
from inspector.basics.wording import listed
from inspector.gui.dialogs.base import ask
from inspector.gui.kit.actions import Actions
from inspector.gui.state.focus import Selection
from inspector.gui.state.workspace import Workspace
from inspector.palette import UNMAPPED, LabelClass, Palette, edits


class PaletteCommands:
    def __init__(self, parent: QWidget, workspace: Workspace, actions: Actions, order: Callable[[], list[int]]) -> None:
        """Connects the actions. `order` returns the class indices as they are shown."""
        self._parent = parent
        self._workspace = workspace
        self._actions = actions
        self._active = True
        self._first_selected: int | None = None
        actions.on(
            new=self.new_class,
            recolor=self.recolor,
            merge=self._merge,
            split=self._split,
            ignore=lambda: self.move_into(workspace.palette.ignore_index),
            remove=partial(self.move_into, UNMAPPED),
            move_up=partial(self._shift, -1),
            move_down=partial(self._shift, 2),
            renumber=lambda: self._edit("Renumber", partial(edits.renumber, order=order())),
            ignore_zero=partial(self._edit, "Ignore 0", edits.ignore_zero),
            holders=self._show_holders,
        )
        workspace.focus.selection_changed.connect(self._follow_selection)
        workspace.recolored.connect(self._follow_selection)
        self._follow_selection()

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
        self._workspace.edit_palette("Rename", lambda palette: edits.rename(palette, index, name))

    def set_index(self, index: int, new_index: int) -> None:
        palette = self._workspace.palette
        try:
            changed = edits.set_index(palette, index, new_index)
        except edits.IndexTaken as taken:
            name, holder = palette.by_index[index].name, taken.holder.name
            merge = partial(edits.merge, indices=[index], into=new_index)
            swap = partial(edits.swap, first=index, second=new_index)
            ask(
                self._parent,
                f"Index {new_index} is taken",
                f"It belongs to “{holder}”. Merge “{name}” into it, or swap so that “{holder}” becomes {index}?",
                {
                    "Swap": partial(self._edit, "Swap", swap, new_index),
                    "Merge": partial(self._edit, "Merge", merge, new_index),
                },
            )
        else:
            self._edit("Set index", lambda _: changed, new_index)

    def recolor(self) -> None:
        def apply(color: QColor) -> None:
            rgb = (color.red(), color.green(), color.blue())
            self._workspace.edit_palette("Set color", lambda palette: edits.recolor(palette, label.index, rgb))

        label = self._workspace.palette.by_index[self._indices[0]]
        dialog = QColorDialog(QColor(*label.color), self._parent)
        dialog.colorSelected.connect(apply)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def new_class(self) -> None:
        values, palette = self._values, self._workspace.palette
        self._edit("New class", partial(edits.add_class, values=values), edits.next_index(palette))
        self._actions["rename"].trigger()

    def move_into(self, target: int) -> None:
        """Gives the selection to a class, to the ignore index, or to UNMAPPED."""
        indices, values = self._indices, self._values
        if target == UNMAPPED:
            self._edit("Remove", lambda palette: edits.unassign(edits.remove(palette, indices), values))
        elif target == self._workspace.palette.ignore_index:
            self._edit("Ignore", partial(edits.ignore, indices=indices, values=values))
        else:
            self._edit("Merge", lambda p: edits.assign(edits.merge(p, indices, target), values, target), target)

    def move_before(self, target: int | None) -> None:
        moved = [self._workspace.palette.by_index[index] for index in self._indices]
        self._edit("Reorder", partial(edits.move, indices=self._indices, before=target))
        identities = {(label.name, label.values) for label in moved}
        now = (label.index for label in self._workspace.palette.classes if (label.name, label.values) in identities)
        self._workspace.focus.select(Selection(frozenset(now)))

    def _edit(self, name: str, edit: Callable[[Palette], Palette], select: int | None = None) -> None:
        self._workspace.edit_palette(name, edit)
        self._workspace.focus.select(Selection(frozenset([] if select is None else [select])))

    def _merge(self) -> None:
        indices = self._indices
        self.move_into(self._first_selected if self._first_selected in indices else indices[0])

    def _split(self) -> None:
        workspace = self._workspace
        values = [*edits.values_of(workspace.palette, self._indices), *self._values]
        self._edit("Split", partial(edits.split, values=values, earlier=self._earlier_classes()))

    def _earlier_classes(self) -> dict[Value, LabelClass]:
        """Returns for each value the class that it last had to itself, so that a split restores its name."""
        workspace = self._workspace
        steps = workspace.document.done if workspace.document else []
        palettes = [workspace.scan.default_choice.palette, *(step.project.palette for step in steps)]
        return {label.values[0]: label for p in palettes if p for label in p.classes if len(label.values) == 1}

    def _shift(self, offset: int) -> None:
        order, indices = list(self._workspace.palette.by_index), self._indices
        place = order.index(indices[0] if offset < 0 else indices[-1]) + offset
        if place >= 0:
            self.move_before(order[place] if place < len(order) else None)

    def _show_holders(self) -> None:
        workspace = self._workspace
        names = [workspace.palette.by_index[index].name for index in self._indices] + list(map(spelled, self._values))
        held = Selection(frozenset(self._indices), frozenset(self._values))
        workspace.focus.show_holders(f"With {listed(names, 2)}", workspace.coverage, held)

    def _follow_selection(self) -> None:
        palette, indices, values = self._workspace.palette, self._indices, self._values
        if len(indices) <= 1:
            self._first_selected = indices[0] if indices else None
        enabled = {
            ("new", "load_palette", "paste_palette"): self._workspace.dataset.has_masks,
            ("renumber", "ignore_zero", "save_palette"): bool(palette.classes) and self._workspace.has_all_classes,
            ("rename", "set_index", "recolor"): len(indices) == 1 and not values,
            ("move_up", "move_down"): bool(indices),
            ("ignore", "remove", "holders"): bool(indices or values),
            ("merge",): bool(indices) and len(indices) + len(values) > 1,
            ("split",): bool(values) or any(len(palette.by_index[index].values) > 1 for index in indices),
        }
        for names, possible in enabled.items():
            for name in names:
                self._actions[name].setEnabled(possible and (self._active or name.endswith("_palette")))
