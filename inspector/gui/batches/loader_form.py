"""The settings of the loader and of the training step."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFormLayout, QSpinBox, QWidget

from inspector.batches.models import models
from inspector.gui.widgets import Choice, column, form, label, show_number, spin_box
from inspector.gui.workspace import Workspace

_COLLATIONS = {"stack": "stack", "pad": "pad to the largest", "bucket": "bucket, then pad", "list": "list"}
_CARDS = {size * 2**30 or None: f"{size} GB" if size else "none" for size in (0, 4, 6, 8, 12, 16, 24, 32, 40, 48, 80)}


class LoaderForm(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.choices: dict[str, Choice] = {}
        self.batch_size = spin_box("Batch size", 1, 100_000, partial(self._set, "batch_size"))
        self._optional: dict[str, QSpinBox] = {}
        loading = (
            self.batch_size,
            self._choice("shuffle", "Order", {False: "as listed", True: "shuffled"}),
            self._choice("drop_last", "Last batch", {False: "keep", True: "drop if not full"}),
            self._choice("split", "Split", {}),
            self._choice("collate", "Collate", _COLLATIONS),
            self._choice("image_mode", "Images", {}),
            self._choice("as_stored", "Masks", {False: "through the palette", True: "as stored"}),
        )
        training = (
            self._choice("model", "Model", {}),
            self._choice("memory", "Card", _CARDS),
            self._number("stride", "Stride", 4096),
            self._choice(
                "loss", "Loss", {"cross-entropy": "cross-entropy", "bce": "binary cross-entropy", "none": "none"}
            ),
            self._number("classes", "Classes", 65535),
            self._choice("ignore_index", "Ignore", {}),
        )
        self._forms: list[QFormLayout] = [
            form({field.accessibleName(): field for field in part}) for part in (loading, training)
        ]
        self.setLayout(column(label("Loader", "heading"), self._forms[0], label("Training", "heading"), self._forms[1]))

    def refresh(self) -> None:
        workspace, loader = self._workspace, self._workspace.project.loader
        dataset, ignore_index = workspace.dataset, workspace.palette.ignore_index
        fitting = [
            name for name, model in models().items() if model.segments == dataset.has_masks or name == loader.model
        ]
        ignoring = {None: f"{ignore_index}, as in the palette", -100: "-100, torch's default"}
        usual_mode = "RGB, as ImageFolder" if dataset.in_class_folders else "as stored"
        other_modes = {"stored": "as stored"} if dataset.in_class_folders else {}
        options: dict[str, Mapping[Any, str]] = {
            "split": {None: "all", **{split: split for split in dataset.splits}},
            "image_mode": {None: usual_mode, **other_modes, "rgb": "converted to RGB", "gray": "converted to gray"},
            "model": {None: "none", **{name: name for name in fitting}},
            "ignore_index": {loader.ignore_index: str(loader.ignore_index)} | ignoring,
        }
        shown = {
            "split": dataset.splits,
            "as_stored": dataset.has_masks,
            "ignore_index": dataset.has_masks,
            "memory": loader.model,
        }
        for name, choice in self.choices.items():
            if name in options:
                choice.set_options(options[name])
            choice.show_value(getattr(loader, name))
            next(own for own in self._forms if own.indexOf(choice) >= 0).setRowVisible(
                choice, bool(shown.get(name, True))
            )
        show_number(self.batch_size, loader.batch_size)
        for name, box in self._optional.items():
            show_number(box, getattr(loader, name) or 0)
        self._optional["stride"].setSpecialValueText("none")
        self._optional["classes"].setSpecialValueText(
            f"{workspace.palette.class_count or len(dataset.classes)}, as in the data"
        )

    def _choice(self, name: str, title: str, options: Mapping[Any, str]) -> Choice:
        self.choices[name] = Choice(title, options, partial(self._set, name))
        return self.choices[name]

    def _number(self, name: str, title: str, highest: int) -> QSpinBox:
        self._optional[name] = spin_box(title, 0, highest, lambda number: self._set(name, number or None))
        return self._optional[name]

    def _set(self, name: str, value: Any) -> None:
        loader = replace(self._workspace.project.loader, **{name: value})
        self._workspace.edit(f"Set {name.replace('_', ' ')}", typing=True, loader=loader)
