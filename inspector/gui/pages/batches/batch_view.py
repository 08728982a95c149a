"""Shows an epoch as a strip, and one of its batches as pictures. Those come from torch itself, in the child process."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from inspector.basics.values import Array
from inspector.basics.wording import listed
from inspector.batches.outcome import Shapes
from inspector.batches.protocol import BatchPictures, SamplePicture
from inspector.batches.runner import Runner
from inspector.batches.setup import Setup, Training
from inspector.batches.simulation import Simulation
from inspector.batches.steps.albumentations import has_albumentations
from inspector.gui.kit import painting, theme
from inspector.gui.kit.gallery import Gallery, Tile
from inspector.gui.kit.painting import to_qimage
from inspector.gui.kit.widgets import column, label, show_text
from inspector.gui.pages.batches.step_editor.wording import name_of
from inspector.gui.state.workspace import Workspace
from inspector.viewing.boxes import BoxOverlay, contact_sheet
from inspector.viewing.coloring import blended, index_colors
from inspector.viewing.display import displayed

_MOST_PICTURES = 16
_JOB = "batch pictures"
_NARROWEST_CELL = 5
_WIDEST_CELL = 26


class BatchView(QWidget):
    staged = Signal(list)
    """These images show the first sample after each step."""

    def __init__(self, workspace: Workspace, runner: Runner) -> None:
        super().__init__()
        self._workspace = workspace
        self._runner = runner
        self._simulation: Simulation | None = None
        self._shown: list[int] = []
        self.place = 0
        self.strip = EpochStrip()
        self.title = label(role="heading")
        self.caveat = label(role="caution", wrap=True)
        self.gallery = Gallery("The batch's samples", tallest=220)
        self.gallery.setCursor(Qt.CursorShape.PointingHandCursor)
        self.gallery.setToolTip("Click a sample to inspect it")
        self.setLayout(column(label("One epoch", "heading"), self.strip, self.title, self.caveat, self.gallery))
        self.strip.picked.connect(self._show_batch)
        self.gallery.clicked.connect(self._inspect)

    def show_simulation(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self.setVisible(simulation.batches > 0)
        show_text(self.caveat, " ".join(_caveats(simulation.setup)))
        if simulation.batches:
            self._show_batch(next(iter(simulation.failures_by_place), min(self.place, simulation.batches - 1)))

    def _show_batch(self, place: int) -> None:
        assert self._simulation
        simulation, self.place = self._simulation, place
        batch, stop = simulation.setup.epoch[place], simulation.outcome.stops.get(place)
        at_fault = set(stop.samples[: _MOST_PICTURES // 2] if stop else ())
        wanted = set(sorted(batch.samples, key=lambda sample: sample not in at_fault)[:_MOST_PICTURES])
        self._shown = [sample for sample in batch.samples if sample in wanted]
        some = f" ({len(self._shown)} of {len(batch.samples)} samples)" if len(self._shown) < len(batch.samples) else ""
        of_split = f" of {batch.split}" if batch.split else ""
        self.title.setText(f"Batch {batch.number}{of_split}, as the model would get it{some}")
        self.strip.show_epoch(simulation.batches, simulation.failures_by_place.keys(), place)
        self._show_tiles({}, "Waiting for torch…")
        self._draw()

    def _draw(self) -> None:
        """Asks torch for the pictures. A running request is left to finish, since cancelling it kills the process."""
        assert self._simulation
        simulation, shown = self._simulation, self._shown
        if _JOB in self._workspace.jobs.active:
            return
        batch = replace(simulation.setup.epoch[self.place], samples=tuple(shown))
        # The GPU is left alone until the user has asked for a run.
        request = partial(self._runner.pictures, simulation.setup, batch, simulation.device or "cpu")
        self._workspace.jobs.start(_JOB, request, partial(self._drawn, shown), self._failed)

    def _drawn(self, shown: list[int], pictures: BatchPictures) -> None:
        if shown is self._shown:
            self.staged.emit([to_qimage(picture.image) for picture in pictures.after_steps])
            self._show_tiles(pictures.samples, "Fails in the transforms")
        elif self._simulation and self._simulation.batches:
            self._draw()

    def _failed(self, error: Exception) -> None:
        self._show_tiles({}, "No picture")
        self._workspace.problem.emit(error)

    def _show_tiles(self, pictures: dict[int, SamplePicture], notice: str) -> None:
        assert self._simulation
        outcome, samples = self._simulation.outcome, self._simulation.setup.scan.dataset.samples
        stop = outcome.stops.get(self.place)
        shapes = {at: outcome.shapes[at][0] for at in self._shown if at in outcome.shapes}
        training, tiles = self._simulation.setup.training, []
        self.gallery.in_pairs = training.task == "image" or training.loader.collate == "rois"
        for at in self._shown:
            picture, caption = pictures.get(at), samples[at].name + (f" · {list(shapes[at])}" if at in shapes else "")
            boxes = BoxOverlay(picture.boxes) if picture and picture.boxes is not None else None
            image = self._image(picture) if picture else None
            is_at_fault = stop is not None and (at in stop.samples or at not in shapes)
            tiles.append(Tile(caption, image, is_at_fault, notice, boxes))
            if self.gallery.in_pairs:
                tiles.append(_companion(training, outcome.shapes.get(at), picture, notice))
        _, height, width = next(iter(shapes.values()), (3, 3, 5))
        self.gallery.show_tiles(tiles, (height, width))

    def _image(self, picture: SamplePicture) -> QImage:
        return to_qimage(
            picture.image if picture.target is None else blended(picture.image, self._colors(picture.target))
        )

    def _colors(self, target: Array) -> Array:
        if target.ndim == 2:
            return index_colors(target, self._workspace.palette)
        rgb = displayed(target.clip(0, 255).astype(np.uint8))
        return np.dstack([rgb, np.full(rgb.shape[:2], 255, np.uint8)])

    def _inspect(self, number: int) -> None:
        assert self._simulation
        position = self._shown[number // 2 if self.gallery.in_pairs else number]
        self._workspace.focus.inspect(self._simulation.setup.scan.dataset.samples[position])


def _caveats(setup: Setup) -> Iterator[str]:
    """Says where the pictures differ from those of the user's own code."""
    lacking = list(setup.unknown_steps)
    if not has_albumentations() and any(step.runs_in_albumentations for step in setup.steps):
        yield "Albumentations 2 is not installed, so these pictures only imitate it. Their shapes are exact."
        lacking += [step for step in setup.steps if step.runs_in_albumentations and not step.type.calls]
    if names := list(dict.fromkeys(map(name_of, lacking))):
        yield f"The pictures lack the effect of {listed(names, 6)}."


def _companion(training: Training, shapes: Shapes | None, picture: SamplePicture | None, notice: str) -> Tile:
    """Returns the tile beside a sample, with its target picture or the crops of its regions."""
    extras = picture.extras if picture else ()
    image, target = shapes or ((), None)
    if training.task == "image":
        return Tile(
            f"target · {list(target)}" if target else "target", to_qimage(extras[0]) if extras else None, notice=notice
        )
    name = f"first {len(extras)} crops" if target and 0 < len(extras) < target[0] else "crops"
    caption = f"{name} · {[target[0], image[0], *training.loader.roi_size]}" if target else name
    return Tile(caption, to_qimage(contact_sheet(extras)) if extras else None, notice="No boxes" if picture else notice)


class EpochStrip(QWidget):
    """In a long epoch a cell stands for several batches, and fails if one of them does."""

    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Batches of one epoch")
        self.setToolTip("Click a batch to see it. Up and Down step through them.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedHeight(28)
        self._count, self._current = 0, 0
        self._failing: Collection[int] = ()

    def show_epoch(self, count: int, failing: Collection[int], current: int) -> None:
        self._count, self._failing, self._current = count, failing, current
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        failing = {self._cell_of(place) for place in self._failing}
        with QPainter(self) as painter:
            for cell in range(self._cells()):
                area = QRectF(2 + cell * self._pitch(), 3, self._pitch() - min(3, self._pitch() / 4), 22)
                is_current = cell == self._cell_of(self._current)
                fill = theme.color("error" if cell in failing else "good")
                shape = area if cell in failing else area.adjusted(0, 3, 0, -3)
                painting.rounded(painter, shape, fill, theme.color("text") if is_current else None, 3, 2)
                if cell in failing and area.width() >= 10:
                    painting.write(painter, area, "×", "page", Qt.AlignmentFlag.AlignHCenter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cell = int((event.position().x() - 2) // self._pitch())
        if 0 <= cell < self._cells():
            first = -(-cell * self._count // self._cells())
            self.picked.emit(next((place for place in self._failing if self._cell_of(place) == cell), first))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Up.value: -1, Qt.Key.Key_Down.value: 1}.get(event.key())
        if step and 0 <= self._current + step < self._count:
            self.picked.emit(self._current + step)

    def _cells(self) -> int:
        return min(self._count, max(1, self.width() // _NARROWEST_CELL))

    def _pitch(self) -> float:
        return min(_WIDEST_CELL, (self.width() - 2) / max(1, self._cells()))

    def _cell_of(self, place: int) -> int:
        return place * self._cells() // max(1, self._count)
