"""The mask in sight as the export would repair it, worked out in the background."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from inspector.basics.values import Array
from inspector.dataset.masks.mask import Mask
from inspector.gui.state.jobs import Jobs
from inspector.gui.state.workspace import Workspace
from inspector.palette import Palette
from inspector.project import Project
from inspector.scanning import Scan
from inspector.viewing.sample import SampleView
from inspector.work import Work

_JOB = "repair"
_MOST_PIXELS = 25_000_000


@dataclass(frozen=True, eq=False)
class Repaired:
    indices: Array
    """The class indices that it holds."""
    slots: Array
    """For each pixel, its place in `indices`."""


class Repairs(QObject):
    ready = Signal()

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.jobs = Jobs(self, Work(), threads=1)
        self.jobs.failed.connect(workspace.problem)
        self._inputs: tuple[object, ...] = ()
        self._result: Repaired | None = None

    def applies_to(self, view: SampleView) -> bool:
        workspace, header = self._workspace, view.mask_header
        if header is None or workspace.project.export.unmapped != "repair" or not workspace.scan_complete:
            return False
        census = workspace.scan.census
        return header.lossy or bool(np.isin(view.entries, census.entries[workspace.coverage.noise]).any())

    def get(self, view: SampleView) -> Repaired | None:
        """The repaired mask if it is at hand. Otherwise it is asked for, unless that would take long."""
        workspace, path = self._workspace, view.sample.mask
        if path is None or view.slots is None or view.slots.size > _MOST_PIXELS:
            return None
        palette, project = workspace.palette, workspace.project
        inputs = (view, palette.mapping, palette.ignore_index, project.export.ignore_doubtful)
        if inputs != self._inputs:
            self._inputs, self._result = inputs, None
            repair = partial(_repaired, path, workspace.scan, palette, project)
            self.jobs.start(_JOB, lambda work: repair(), self._keep)
        return self._result

    def _keep(self, result: Repaired) -> None:
        self._result = result
        self.ready.emit()


def _repaired(path: str, scan: Scan, palette: Palette, project: Project) -> Repaired:
    from inspector.exporting.converting.recipe import Recipe
    from inspector.labeling.labeler import labels_of

    recipe = Recipe.of(scan, palette, project.export, project.corrections)
    labels = labels_of(Mask.read(path), recipe).indices
    is_present = np.bincount(labels.ravel()) > 0
    places = (np.cumsum(is_present) - 1).clip(0)
    return Repaired(np.flatnonzero(is_present), places.astype(np.min_scalar_type(places[-1]))[labels])
