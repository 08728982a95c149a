"""The loader's and the loss's settings."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from inspector.gui.widgets import Choice, column, form, label, show_number, spin_box
from inspector.gui.workspace import Workspace


class LoaderForm(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.batch_size = spin_box("Batch size", 1, 100_000, partial(self._set, "batch_size"))
        self._classes = spin_box("Classes", 0, 65535, lambda count: self._set("classes", count or None))
        self.choices = {
            name: Choice(title, options, partial(self._set, name))
            for name, title, options in (
                ("shuffle", "Order", {False: "as listed", True: "shuffled"}),
                ("drop_last", "Last batch", {False: "keep", True: "drop if not full"}),
                ("split", "Split", {}),
                ("as_stored", "Masks", {False: "through the palette", True: "as stored"}),
            )
        }
        choices = {choice.accessibleName(): choice for choice in self.choices.values()}
        self._form = form({"Batch size": self.batch_size, **choices, "Classes": self._classes})
        self.setLayout(column(label("Loader", "heading"), self._form))

    def refresh(self) -> None:
        workspace, loader = self._workspace, self._workspace.project.loader
        splits = workspace.dataset.splits
        self.choices["split"].set_options({None: "all", **{split: split for split in splits}})
        self._form.setRowVisible(self.choices["split"], bool(splits))
        for name, choice in self.choices.items():
            choice.show_value(getattr(loader, name))
        show_number(self.batch_size, loader.batch_size)
        show_number(self._classes, loader.classes or 0)
        self._classes.setSpecialValueText(f"{workspace.palette.class_count}, as in the palette")

    def _set(self, name: str, value: Any) -> None:
        loader = replace(self._workspace.project.loader, **{name: value})
        self._workspace.edit(f"Set {name.replace('_', ' ')}", typing=True, loader=loader)
