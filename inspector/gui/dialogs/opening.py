"""Takes folders by hand, and previews the pairs as they are typed."""

import os
import time
from collections.abc import Callable
from functools import partial
from typing import cast

from PySide6.QtWidgets import QFileDialog, QLabel, QLayout, QLineEdit, QPlainTextEdit, QWidget

from inspector.basics.advice import Advice, joined, parts_of
from inspector.basics.wording import counted
from inspector.dataset import Dataset, Sample, Source, open_dataset
from inspector.gui.dialogs.base import Dialog
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import STRETCH, Choice, button, column, form, label, restyle, row
from inspector.gui.kit.yuv_fields import YuvFields
from inspector.gui.state.jobs import Jobs
from inspector.storage import absolute
from inspector.work import Work

_PREVIEWED_PAIRS = 100
_JOB = "preview pairs"
_TYPING_PAUSE = 0.4
_KINDS = {
    "mask": "masks, or whatever is found",
    "annotations": "polygons or runs, in COCO, YOLO and the like",
    "boxes": "boxes, in a CSV file per image",
    "image": "pictures, as for super-resolution",
    "labels": "classes, in one CSV file",
}
_FIELDS = {
    "mask": ("masks", "image_pattern", "mask_pattern"),
    "annotations": ("annotations",),
    "boxes": ("boxes", "box_columns"),
    "image": ("masks", "image_pattern", "mask_pattern"),
    "labels": ("labels",),
}


class OpenDialog(Dialog):
    def __init__(
        self, parent: QWidget, jobs: Jobs, source: Source, on_open: Callable[[Source], None], note: str = ""
    ) -> None:
        super().__init__(parent, "Open images and their targets")
        self._jobs = jobs
        self.images = self._field("Images", source.path, "The dataset's root, or its image folder")
        self.masks = self._field("Masks", source.masks, "Only needed if they are not found")
        self.labels = self._field("Labels", source.labels, "A CSV of file name and label")
        self.annotations = self._field("Annotations", source.annotations, "A file, or a folder with one for each image")
        self.image_pattern = self._field("Image names", source.image_pattern, "Optional, such as *_img.jpg")
        self.mask_pattern = self._field(
            "Mask names", source.mask_pattern, "Optional, such as *_gt.png, where * is the shared part"
        )
        self.boxes = self._field("Boxes", source.boxes, "Only needed if the tables are not in the images' folder")
        self.box_columns = self._field("Columns", source.box_columns, "Optional, such as x=left, y=top, w=3, h=4")
        self.kind = Choice("Targets", _KINDS, self._set_kind)
        self.yuv = YuvFields()
        self.yuv.show_source(source)
        self.yuv.edited.connect(self._preview)
        self._status = label(wrap=True)
        self._pairs = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self._pairs.setAccessibleName("Pairs")
        self._pairs.setPlaceholderText("The files that pair up are listed here")
        self.open_button = button("Open", self.accept, "primary")
        self.accepted.connect(lambda: on_open(self._source()))
        self.finished.connect(lambda: jobs.drop(_JOB))
        self._rows: dict[str, QWidget | QLayout] = {
            "masks": self._with_browse(self.masks),
            "annotations": self._with_browse(self.annotations),
            "boxes": self._with_browse(self.boxes),
            "labels": self._with_browse(self.labels),
            "box_columns": self.box_columns,
            "image_pattern": self.image_pattern,
            "mask_pattern": self.mask_pattern,
        }
        titled = {getattr(self, name).accessibleName(): part for name, part in self._rows.items()}
        self._form = form({"Images": self._with_browse(self.images), "Targets": self.kind, **titled, "YUV": self.yuv})
        self._form.setRowVisible(self.yuv, any(self.yuv.options.values()))
        choices = row(STRETCH, button("Cancel", self.reject), self.open_button)
        lead = [label(note, "strong", wrap=True)] if note else []
        self.present(column(*lead, self._form, self._status, self._pairs, choices, margin=18, spacing=10), 720)
        self.open_button.setDefault(True)
        self._set_kind(_kind_of(source))

    def _with_browse(self, field: QLineEdit) -> QLayout:
        return row(field, button("Browse…", partial(self._browse, field)))

    def _set_kind(self, kind: str) -> None:
        """Shows only the fields for this kind of target. The others are ignored."""
        self._kind = kind
        self.kind.show_value(kind)
        for name, part in self._rows.items():
            self._form.setRowVisible(part, name in _FIELDS[kind])
        titles = ("Pictures", "Picture names") if kind == "image" else ("Masks", "Mask names")
        for name, title in zip(("masks", "mask_pattern"), titles, strict=True):
            cast(QLabel, self._form.labelForField(self._rows[name])).setText(title)
            getattr(self, name).setAccessibleName(title)
        self._preview()

    def _field(self, name: str, text: str | None, placeholder: str) -> QLineEdit:
        field = QLineEdit(text or "", placeholderText=placeholder)
        field.setAccessibleName(name)
        field.textChanged.connect(self._preview)
        return field

    def _browse(self, field: QLineEdit) -> None:
        title, start = field.accessibleName(), field.text() or self.images.text()
        if field in (self.labels, self.annotations):
            field.setText(QFileDialog.getOpenFileName(self, title, start)[0] or field.text())
        else:
            field.setText(QFileDialog.getExistingDirectory(self, title, start) or field.text())

    def _source(self) -> Source:
        path = absolute(self.images.text().strip())
        options = {name: getattr(self, name).text().strip() for name in _FIELDS[self._kind]}
        if self._kind == "boxes" and not any(options.values()):
            options["boxes"] = path
        if self._kind == "image":
            options["target_format"] = "image"
        return Source(path).with_options(**options, **self.yuv.options)

    def _preview(self) -> None:
        self._show("Looking…" if self.images.text().strip() else "Choose a folder.", "dim")
        self._jobs.drop(_JOB)
        if self.images.text().strip():
            pair = partial(_open_after_pause, self._source())
            self._jobs.start(_JOB, pair, self._show_pairs, self._show_failure)

    def _show_failure(self, error: Exception) -> None:
        self._show(str(error), "error")
        if any(isinstance(part, Advice) and part.option == "yuv" for part in parts_of(error)):
            self._form.setRowVisible(self.yuv, True)

    def _show(self, status: str, role: str, pairs: str = "") -> None:
        self._status.setText(for_window(status))
        restyle(self._status, "role", role)
        self._pairs.setPlainText(pairs)
        self.open_button.setEnabled(bool(pairs))

    def _show_pairs(self, dataset: Dataset) -> None:
        if dataset.yuv:
            self._form.setRowVisible(self.yuv, True)
        unpaired = len(dataset.unpaired_images) + len(dataset.unpaired_masks)
        status = f"{dataset.summary}, {counted(unpaired, 'unpaired file')}, {len(dataset.ambiguous):,} ambiguous"
        lines = (_pair_line(sample, dataset.source.path) for sample in dataset.samples[:_PREVIEWED_PAIRS])
        status = joined(status, *dataset.notes, separator="\n")
        self._show(status, "warning" if dataset.uncertain else "plain", "\n".join(lines))


def _kind_of(source: Source) -> str:
    if source.labels or source.annotations:
        return "labels" if source.labels else "annotations"
    return "image" if source.target_format == "image" else "boxes" if source.boxes or source.box_columns else "mask"


def _open_after_pause(source: Source, work: Work) -> Dataset:
    """Waits for the next key, which cancels this. A half-typed path may be a huge folder, such as `/`."""
    time.sleep(_TYPING_PAUSE)
    work.report("Pairing", 0, 0)
    return open_dataset(source, work)


def _pair_line(sample: Sample, root: str) -> str:
    paths = [path.removeprefix(os.path.join(os.path.dirname(root), "")) for path in sample.ids]
    return "   ↔   ".join(filter(None, [*paths, sample.label]))
