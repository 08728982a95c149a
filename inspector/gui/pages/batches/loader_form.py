"""Shows and edits the settings of the loader and of the training step."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QWidget

from inspector.batches.guesses import spelled_mode
from inspector.batches.models import models
from inspector.dataset import Kind
from inspector.gui.kit.fields import Fields
from inspector.gui.kit.widgets import column, framed, label, row, show_number, spin_box
from inspector.gui.pages.batches.wheel import spare_from_wheel
from inspector.gui.state.workspace import Workspace

_COLLATIONS = {"stack": "stack", "pad": "pad to the largest", "bucket": "bucket, then pad", "list": "list"}
_ROIS = {"rois": "rois: crops of the boxes"}
_TARGET_FORMS = {None: "one label per pixel", "mask2former": "Mask2Former"}
_LARGEST_ROI = 1024
_CARDS = {size * 2**30 or None: f"{size} GB" if size else "none" for size in (0, 4, 6, 8, 12, 16, 24, 32, 40, 48, 80)}


class LoaderForm(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._loading, self._training = loading, training = Fields(self._set), Fields(self._set)
        loading.number("batch_size", "Batch size", 1, 100_000)
        loading.choice("shuffle", "Order", {False: "as listed", True: "shuffled"})
        loading.choice("drop_last", "Last batch", {False: "keep", True: "drop if not full"})
        loading.choice("split", "Split")
        loading.choice("collate", "Collate")
        self.roi_sides = [spin_box(f"Crop {side}", 1, _LARGEST_ROI, self._set_roi_size) for side in ("height", "width")]
        for box, suffix in zip(self.roi_sides, (" high", " wide"), strict=True):
            box.setSuffix(suffix)
        loading.add("roi_size", "Crop size", framed(row(*self.roi_sides)), "What roi_align makes of each box")
        loading.choice("image_mode", "Images")
        loading.choice("as_stored", "Masks")
        loading.choice("processor", "Target form", _TARGET_FORMS, "Mask2Former takes one binary mask per class")
        training.choice("model", "Model")
        training.choice("memory", "Card", _CARDS)
        training.number("stride", "Stride", 0, 4096, "Stands for a model whose input must divide by this")
        training.numbers["stride"].setSpecialValueText("none")
        training.choice(
            "loss", "Loss", {"cross-entropy": "cross-entropy", "bce": "binary cross-entropy", "none": "none"}
        )
        training.number("classes", "Classes", 0, 65535)
        training.choice("ignore_index", "Ignore")
        self.choices = loading.choices | training.choices
        self.batch_size = loading.numbers["batch_size"]
        sections = {"Loader": loading, "Training": training}
        self.setLayout(column(*(column(label(title, "heading"), own) for title, own in sections.items()), spacing=16))
        spare_from_wheel(*self.findChildren(QWidget))

    def refresh(self) -> None:
        workspace, loader = self._workspace, self._workspace.project.loader
        dataset, ignore_index = workspace.dataset, workspace.palette.ignore_index
        splits = workspace.inspection.context.moved.dataset.splits if workspace.scan_complete else dataset.splits
        fitting = [
            name for name, model in models().items() if model.segments == dataset.has_masks or name == loader.model
        ]
        is_mask2former = loader.processor == "mask2former"
        ignoring = {None: f"{ignore_index}, as in the palette", -100: "-100, torch's default"}
        if is_mask2former:
            ignoring = {None: "nothing, by default", ignore_index: ignoring[None]}
        usual_mode = "RGB, as ImageFolder" if dataset.in_class_folders else "as stored"
        other_modes = {"stored": "as stored"} if dataset.in_class_folders else {}
        if in_code := workspace.project.pipeline.loading.image_mode:
            usual_mode, other_modes = f"{spelled_mode(in_code)}, as in the code", {"stored": "as stored"}
        options: dict[str, Mapping[Any, str]] = {
            "split": {None: "all", **{split: split for split in splits}},
            "collate": _COLLATIONS | (_ROIS if dataset.kind is Kind.BOXES or loader.collate == "rois" else {}),
            "as_stored": {
                False: "through the palette",
                True: 'through convert("L")' if is_mask2former else "as stored",
            },
            "image_mode": {None: usual_mode, **other_modes, "rgb": "converted to RGB", "gray": "converted to gray"},
            "model": {None: "none", **{name: name for name in fitting}},
            "ignore_index": {loader.ignore_index: str(loader.ignore_index)} | ignoring,
        }
        has_labels = (dataset.has_masks or bool(dataset.classes)) and not is_mask2former
        shown = {
            "roi_size": loader.collate == "rois",
            "processor": dataset.has_masks or is_mask2former,
            "model": not is_mask2former or loader.model,
            "loss": has_labels,
            "classes": has_labels,
            "split": splits,
            "as_stored": dataset.has_masks,
            "ignore_index": dataset.has_masks,
            "memory": loader.model,
        }
        classes = workspace.palette.class_count or len(dataset.classes)
        self._training.numbers["classes"].setSpecialValueText(f"{classes}, as in the data")
        for fields in (self._loading, self._training):
            fields.show_values(vars(loader) | {"as_stored": workspace.inspection.setup().as_stored}, options, shown)
        for box, side in zip(self.roi_sides, loader.roi_size, strict=True):
            show_number(box, side)

    def _set_roi_size(self, _: int) -> None:
        self._set("roi_size", tuple(box.value() for box in self.roi_sides))

    def _set(self, name: str, value: Any) -> None:
        change = {f"loader.{name}": value}
        if (name, value) == ("as_stored", False):
            change["palette"] = self._workspace.palette
        self._workspace.set(f"Set {name.replace('_', ' ')}", change, typing=True)
