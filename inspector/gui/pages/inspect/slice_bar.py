"""Moves through the slices of the volume in sight, and chooses the axis across which all volumes are cut."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from inspector.dataset.sources.slices import VolumeSlice
from inspector.gui.kit.widgets import Choice, Growing, label, row, slider
from inspector.gui.state.workspace import Workspace

_AXES = {axis: f"across axis {axis}" for axis in range(3)}
_WIDEST = 16_777_215


class SliceBar(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.slider = slider("Slice", 0, 0)
        self.slider.setMaximumWidth(_WIDEST)
        self.axis = Choice("Axis", _AXES, lambda axis: workspace.read_anew(slice_axis=str(axis)))
        self.axis.setMinimumWidth(140)
        self.axis.setToolTip("Each slice is a sample, so this also applies to batches and exports")
        self.place = label(role="dim")
        self.setLayout(row(label("Slice", "dim"), Growing(self.slider), self.place, self.axis, margin=(8, 0, 8, 8)))
        self.slider.valueChanged.connect(self._move)
        workspace.opened.connect(self._refresh)
        workspace.focus.sample_changed.connect(self._refresh)
        self.hide()

    def _slice(self) -> VolumeSlice | None:
        sample = self._workspace.focus.sample
        return sample.image_source if sample and isinstance(sample.image_source, VolumeSlice) else None

    def _refresh(self) -> None:
        shown = self._slice()
        self.setVisible(shown is not None)
        if shown:
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(shown.count - 1)
                self.slider.setValue(shown.index)
            self.place.setText(f"{shown.index} / {shown.count - 1}")
            self.place.setMinimumWidth(self.place.fontMetrics().horizontalAdvance(f"{shown.count} / {shown.count} "))
            self.axis.show_value(shown.axis)

    def _move(self, index: int) -> None:
        """A volume's slices are neighboring samples."""
        if shown := self._slice():
            self._workspace.focus.show_sample(self._workspace.focus.position + index - shown.index)
