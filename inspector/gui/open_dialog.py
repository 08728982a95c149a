"""Takes folders by hand, and previews the pairs as they are typed."""

import os
import time
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFileDialog, QLayout, QLineEdit, QPlainTextEdit, QWidget

from inspector.dataset import Dataset, Sample, Source, open_dataset
from inspector.gui.dialogs import Dialog
from inspector.gui.jobs import Jobs
from inspector.gui.widgets import STRETCH, button, column, form, label, restyle, row
from inspector.storage import absolute
from inspector.wording import counted
from inspector.work import Work

_PREVIEWED_PAIRS = 100
_JOB = "preview pairs"
_TYPING_PAUSE = 0.4


class OpenDialog(Dialog):
    def __init__(self, parent: QWidget, jobs: Jobs, source: Source, on_open: Callable[[Source], None]) -> None:
        super().__init__(parent, "Open images and masks")
        self._jobs = jobs
        self.images = self._field("Images", source.path, "The dataset's root, or its image folder")
        self.masks = self._field("Masks", source.masks, "Only needed if they are not found")
        self.labels = self._field("Labels", source.labels, "For classification: a CSV of file name and label")
        self.image_pattern = self._field("Image names", source.image_pattern, "Optional, such as *_img.jpg")
        self.mask_pattern = self._field(
            "Mask names", source.mask_pattern, "Optional, such as *_gt.png; the stars must match"
        )
        self._status = label(wrap=True)
        self._pairs = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self._pairs.setAccessibleName("Pairs")
        self.open_button = button("Open", self.accept, "primary")
        self.accepted.connect(lambda: on_open(self._source()))
        self.finished.connect(lambda: jobs.drop(_JOB))
        places = {
            field.accessibleName(): row(field, button("Browse…", partial(self._browse, field)))
            for field in (self.images, self.masks, self.labels)
        }
        fields: dict[str, QWidget | QLayout] = {
            **places,
            "Image names": self.image_pattern,
            "Mask names": self.mask_pattern,
        }
        choices = row(STRETCH, button("Cancel", self.reject), self.open_button)
        self.present(column(form(fields), self._status, self._pairs, choices, margin=18, spacing=10), 720)
        self.open_button.setDefault(True)
        self._preview()

    def _field(self, name: str, text: str | None, placeholder: str) -> QLineEdit:
        field = QLineEdit(text or "", placeholderText=placeholder)
        field.setAccessibleName(name)
        field.textChanged.connect(self._preview)
        return field

    def _browse(self, field: QLineEdit) -> None:
        title, start = field.accessibleName(), field.text() or self.images.text()
        if field is self.labels:
            field.setText(QFileDialog.getOpenFileName(self, title, start)[0] or field.text())
        else:
            field.setText(QFileDialog.getExistingDirectory(self, title, start) or field.text())

    def _source(self) -> Source:
        options = {
            name: getattr(self, name).text().strip() for name in ("masks", "labels", "image_pattern", "mask_pattern")
        }
        return Source(absolute(self.images.text().strip())).with_options(**options)

    def _preview(self) -> None:
        self._show("Looking…" if self.images.text().strip() else "Choose a folder.", "dim")
        self._jobs.drop(_JOB)
        if self.images.text().strip():
            pair = partial(_open_after_pause, self._source())
            self._jobs.start(_JOB, pair, self._show_pairs, lambda error: self._show(str(error), "error"))

    def _show(self, status: str, role: str, pairs: str = "") -> None:
        self._status.setText(status)
        restyle(self._status, "role", role)
        self._pairs.setPlainText(pairs)
        self.open_button.setEnabled(bool(pairs))

    def _show_pairs(self, dataset: Dataset) -> None:
        unpaired = len(dataset.unpaired_images) + len(dataset.unpaired_masks)
        status = f"{dataset.summary}, {counted(unpaired, 'unpaired file')}, {len(dataset.ambiguous):,} ambiguous"
        lines = (_pair_line(sample, dataset.source.path) for sample in dataset.samples[:_PREVIEWED_PAIRS])
        self._show("\n".join([status, *dataset.notes]), "warning" if dataset.uncertain else "plain", "\n".join(lines))


def _open_after_pause(source: Source, work: Work) -> Dataset:
    """Each start of a path is a folder too, and the first is the whole disk. The next key cancels this."""
    time.sleep(_TYPING_PAUSE)
    work.report("Pairing", 0, 0)
    return open_dataset(source, work)


def _pair_line(sample: Sample, root: str) -> str:
    paths = [path.removeprefix(os.path.join(os.path.dirname(root), "")) for path in sample.files]
    return "   ↔   ".join(filter(None, [*paths, sample.label]))
