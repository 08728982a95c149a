"""Applies a remedy. One that changes labels first shows before, after and the changed pixels."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from inspector.exporting.comparison import Comparison, compare
from inspector.exporting.plan import Recipe
from inspector.findings import Remedy
from inspector.gui.dialogs import Dialog
from inspector.gui.gallery import Gallery, Tile
from inspector.gui.painting import to_qimage
from inspector.gui.widgets import STRETCH, ElidedLabel, button, column, label, row
from inspector.gui.workspace import Workspace
from inspector.project.fixing import with_remedy
from inspector.values import Array
from inspector.viewing.display import stride_for
from inspector.wording import counted, percent

_JOB = "compare"
_CHANGED_COLOR = (255, 60, 90)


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
        self.gallery = Gallery("Before, after and changed pixels", tallest=340, columns=3)
        apply = button("Apply", self.accept, "primary")
        steps = [
            button(sign, partial(self._step, by), hint=hint)
            for sign, by, hint in (("‹", -1, "Previous"), ("›", 1, "Next"))
        ]
        note = label("It takes effect on export, and can be undone. The source is not touched.", "dim")
        choices = row(*steps, self._name, STRETCH, button("Cancel", self.reject), apply)
        self.accepted.connect(partial(workspace.apply, remedy))
        self.finished.connect(lambda: workspace.jobs.drop(_JOB))
        self.present(
            column(label(remedy.title, "heading"), note, self.summary, self.gallery, STRETCH, choices, margin=18),
            1100,
            520,
        )
        apply.setDefault(True)
        apply.setFocus()
        self._step(0)

    def _step(self, by: int) -> None:
        if self._samples:
            self._place = (self._place + by) % len(self._samples)
            sample = self._samples[self._place]
            self._name.setText(f"{sample.name}, {self._place + 1:,} of {len(self._samples):,}")
            self.summary.setText("Working…")
            comparing = partial(compare, sample.files[-1], self._before, self._after)
            self._workspace.jobs.start(
                _JOB, lambda work: comparing(), self._show, lambda e: self.summary.setText(str(e))
            )

    def _show(self, comparison: Comparison) -> None:
        changed = comparison.changed
        count = int(np.count_nonzero(changed))
        self.summary.setText(
            f"In this mask, the label changes for {counted(count, 'pixel')} ({percent(count / changed.size)})."
        )
        step = stride_for(changed.shape, 1000)
        marked = comparison.after[::step, ::step] // 4
        marked[_any_in_blocks(changed, step)] = _CHANGED_COLOR
        pictures = {
            "Before": comparison.before[::step, ::step],
            "After": comparison.after[::step, ::step],
            "Changed pixels": marked,
        }
        self.gallery.show_tiles([Tile(name, to_qimage(rgb)) for name, rgb in pictures.items()], changed.shape[:2])


def _any_in_blocks(flags: Array, step: int) -> Array:
    """Shrinks without losing a single pixel."""
    rows = np.logical_or.reduceat(flags, np.arange(0, flags.shape[0], step), axis=0)
    return np.logical_or.reduceat(rows, np.arange(0, flags.shape[1], step), axis=1)
