"""Applies a remedy. One that changes labels first shows before, after and the changed pixels."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from inspector.basics.values import Array
from inspector.basics.wording import counted, percent
from inspector.exporting.converting.recipe import Recipe
from inspector.findings import Remedy
from inspector.findings.effects import effect_of
from inspector.gui.canvas.lineup import Lineup
from inspector.gui.dialogs.base import Dialog
from inspector.gui.kit.widgets import STRETCH, ElidedLabel, button, column, label, row
from inspector.gui.state.workspace import Workspace
from inspector.inspection.fixing import with_remedy
from inspector.labeling.context import Context
from inspector.palette import Palette
from inspector.viewing.comparison import compare
from inspector.viewing.spotting import Region, marked, region_of

_JOB = "compare"
_CAPTIONS = ["Before", "After", "Changed pixels"]


@dataclass(frozen=True, eq=False)
class _Preview:
    summary: str
    pictures: dict[str, Array]
    spot: Region | None = None


def offer_remedy(parent: QWidget, workspace: Workspace, remedy: Remedy, files: tuple[str, ...] = ()) -> None:
    if remedy.changes_labels:
        RemedyDialog(parent.window(), workspace, remedy, files)
    else:
        workspace.apply(remedy)


class RemedyDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace, remedy: Remedy, files: tuple[str, ...]) -> None:
        super().__init__(parent, remedy.title)
        self._workspace = workspace
        scan, after = workspace.scan, with_remedy(workspace.project, workspace.dataset, remedy)
        self._before = workspace.palette if workspace.choice.given or remedy.repair else None
        self._after = Recipe.of(scan, after.palette or workspace.palette, after.export, after.corrections)
        wanted = set(files) or set(scan.mask_files(scan.occurrences.holders(workspace.coverage.noise)))
        readable = [sample for sample, _, mask in scan if mask and not mask.error]
        self._samples = [sample for sample in readable if sample.mask in wanted] or readable
        self._place = 0
        self.summary = label(wrap=True)
        self._name = ElidedLabel("dim")
        self.lineup = Lineup(_CAPTIONS)
        apply = button("Apply", self.accept, "primary")
        steps = [
            button(sign, partial(self._step, by), hint=hint)
            for sign, by, hint in (("‹", -1, "Previous"), ("›", 1, "Next"))
        ]
        fit = button("Fit", self.lineup.viewport.fit, hint="Show the whole mask. The wheel zooms, and a drag pans.")
        effect = remedy.effect or effect_of(
            remedy, Context(scan, workspace.choice, workspace.project.corrections, False)
        )
        note = label(f"{effect} It takes effect on export, and can be undone. The source is not touched.", wrap=True)
        choices = row(*steps, self._name, STRETCH, fit, button("Cancel", self.reject), apply)
        self.accepted.connect(partial(workspace.apply, remedy))
        self.finished.connect(lambda: workspace.jobs.drop(_JOB))
        layout = column(label(remedy.title, "heading"), note, self.summary, self.lineup, choices, margin=18)
        layout.setStretch(3, 1)
        self.present_large(layout)
        self._project = workspace.project
        workspace.changed.connect(self._close_if_outdated)
        apply.setDefault(True)
        apply.setFocus()
        self._step(0)

    def _step(self, by: int) -> None:
        if self._samples:
            self._place = (self._place + by) % len(self._samples)
            sample = self._samples[self._place]
            self._name.setText(f"{sample.name}, {self._place + 1:,} of {len(self._samples):,}")
            self.summary.setText("Working…")
            preview = partial(_preview, sample.annotation_id, self._before, self._after)
            self._workspace.jobs.start(
                _JOB, lambda work: preview(), self._show, lambda error: self._show(_Preview(str(error), {}))
            )

    def _show(self, preview: _Preview) -> None:
        self.summary.setText(preview.summary)
        self.lineup.show_pictures(preview.pictures, preview.spot)

    def _close_if_outdated(self) -> None:
        """The remedy was made for the project as it was, and could undo a change to it."""
        if self.isVisible() and self._workspace.project != self._project:
            self.reject()


def _preview(path: str, before: Palette | None, after: Recipe) -> _Preview:
    comparison = compare(path, before, after)
    changed = comparison.changed
    count = int(np.count_nonzero(changed))
    pictures = (comparison.before, comparison.after, marked(comparison.after, changed))
    return _Preview(
        f"In this mask, the label changes for {counted(count, 'pixel')} ({percent(count / changed.size)}).",
        dict(zip(_CAPTIONS, pictures, strict=True)),
        region_of(changed),
    )
