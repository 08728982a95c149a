"""Runs the user's own Dataset, once they ask for it here. Nothing of it is kept in the project."""

from contextlib import closing
from functools import partial

import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from inspector.basics.wording import counted, listed
from inspector.batches.loader import Loader
from inspector.batches.outcome import ShapeCount
from inspector.batches.own_dataset import OwnDatasetRun, own_dataset_request
from inspector.batches.protocol import OwnBatch, OwnSample, SamplePicture
from inspector.batches.runner import Runner
from inspector.gui.dialogs.base import Dialog
from inspector.gui.kit.gallery import Gallery, Tile
from inspector.gui.kit.painting import to_qimage
from inspector.gui.kit.verdict import Verdict
from inspector.gui.kit.widgets import STRETCH, Growing, button, column, form, label, row, scrolling, show_text
from inspector.gui.state.workspace import Workspace
from inspector.palette import Palette
from inspector.viewing.coloring import blended, index_colors
from inspector.work import Work

_JOB = "own dataset"
_INVITATION = "Name a Dataset, or a function that makes one without arguments. One of its batches will be shown here."


class OwnDatasetDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Run your own Dataset")
        self._workspace = workspace
        self.file, self.name = QLineEdit(placeholderText="train.py"), QLineEdit(placeholderText="make_dataset")
        self.file.setAccessibleName("File")
        self.name.setAccessibleName("Name")
        self.verdict = Verdict()
        self.title = label(role="heading", wrap=True)
        self.gallery = Gallery("The batch's samples", tallest=190)
        answer = scrolling(column(self.verdict, self.title, self.gallery, STRETCH), "page")
        self._clear_pictures()
        self.verdict.say("plain", "Not run yet.", _INVITATION)
        warning = label(
            "This imports your file, and so runs its code, in a child process. It uses this page's loader settings.",
            "warning",
            wrap=True,
        )
        fields = form({"File": row(self.file, button("Browse…", self._browse)), "Name": self.name})
        choices = row(STRETCH, button("Close", self.reject), button("Import and run", self._run, "primary"))
        self.name.returnPressed.connect(self._run)
        self.finished.connect(lambda: workspace.jobs.drop(_JOB))
        self.present_large(column(warning, fields, Growing(answer), choices, margin=18))

    def _browse(self) -> None:
        self.file.setText(QFileDialog.getOpenFileName(self, "Your script", "", "Python (*.py)")[0] or self.file.text())

    def _run(self) -> None:
        self.verdict.say("plain", "Running…")
        self._clear_pictures()
        run = partial(
            _simulated, f"{self.file.text().strip()}:{self.name.text().strip()}", self._workspace.project.loader
        )
        self._workspace.jobs.start(
            _JOB,
            run,
            self._show,
            lambda error: self.verdict.say("error", "It could not be run.", error),
            "Running",
            lambda: self.verdict.say("plain", "Cancelled."),
        )

    def _show(self, simulation: OwnDatasetRun) -> None:
        lines = [f"Shapes: {listed(map(_spelled, simulation.shapes), 4, '; ')}"] if simulation.shapes else []
        lines += [f"{name.capitalize()}: {seen}" for name, seen in simulation.fields.items()]
        is_doubtful = bool(simulation.findings) or not simulation.epoch
        self.verdict.say(
            "error" if not simulation.ok else "warning" if is_doubtful else "good",
            simulation.verdict,
            "\n".join([*lines, simulation.assumptions]),
            "\n".join(finding.message for finding in simulation.findings),
        )
        if simulation.preview:
            self._show_pictures(simulation, simulation.preview)

    def _show_pictures(self, simulation: OwnDatasetRun, preview: OwnBatch) -> None:
        batch, samples, failing = preview.batch, preview.samples, set(simulation.failing_indices)
        some = f" ({len(samples)} of {len(batch.samples)} samples)" if len(samples) < len(batch.samples) else ""
        which = ", the first that fails" if simulation.failures else ""
        show_text(self.title, f"Batch {batch.number}{which}, as your Dataset returned it{some}")
        tiles = [
            Tile(
                _caption(sample),
                _image(sample.picture, self._workspace.palette) if sample.picture else None,
                sample.index in failing,
                "Your Dataset raises" if sample.index in simulation.errors else "Not a picture",
            )
            for sample in samples
        ]
        _, height, width = next((sample.picture.shape for sample in samples if sample.picture), (3, 3, 5))
        self.gallery.show_tiles(tiles, (height, width))

    def _clear_pictures(self) -> None:
        show_text(self.title, "")
        self.gallery.show_tiles((), (3, 5))


def _spelled(shape: ShapeCount) -> str:
    target = "" if shape.target is None else f" with {list(shape.target) or 'one number'}"
    return f"{list(shape.image)}{target} ({counted(shape.samples, 'sample')})"


def _caption(sample: OwnSample) -> str:
    """Names the target's shape only if it is not simply the image's height and width, since room is short."""
    parts = [f"Index {sample.index}"]
    if sample.image_shape is not None:
        parts.append(str(list(sample.image_shape)))
    if sample.label is not None:
        parts.append(f"label {sample.label:g}")
    elif sample.target_shape and not (sample.picture and sample.target_shape == sample.picture.shape[1:]):
        parts.append(str(list(sample.target_shape)))
    return " · ".join(parts)


def _image(picture: SamplePicture, palette: Palette) -> QImage:
    if (target := picture.target) is None:
        return to_qimage(picture.image)
    if target.ndim == 2:
        return to_qimage(blended(picture.image, index_colors(target, palette)))
    return to_qimage(blended(picture.image, np.dstack([target, np.full(target.shape[:2], 255, np.uint8)])))


def _simulated(source: str, loader: Loader, work: Work) -> OwnDatasetRun:
    """Runs the Dataset in a process of its own, so that the user's code cannot spoil later runs."""
    with closing(Runner()) as runner:
        return runner.run_own_dataset(own_dataset_request(source, loader, "auto"), work)
