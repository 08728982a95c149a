"""Applies a remedy. One that changes labels first shows before, after and the changed pixels."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtWidgets import QWidget

from inspector.basics.values import Array
from inspector.basics.wording import counted, percent
from inspector.dataset import Sample
from inspector.dataset.sources import MaskSource
from inspector.findings import Remedy
from inspector.findings.effects import effect_of
from inspector.gui.canvas.lineup import Lineup
from inspector.gui.dialogs.base import Dialog
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import STRETCH, ElidedLabel, Growing, button, column, label, row
from inspector.gui.state.workspace import Workspace
from inspector.inspection import Inspection
from inspector.inspection.fixing import with_remedy
from inspector.viewing.comparison import Comparison, compare, compare_corrections
from inspector.viewing.spotting import Region, marked, region_of
from inspector.work import Work

_JOB = "compare"
_CAPTIONS = ["Before", "After", "Changed pixels"]


@dataclass(frozen=True, eq=False)
class _Preview:
    summary: str
    effect: str = ""
    name: str = ""
    pictures: dict[str, Array] = field(default_factory=dict)
    spot: Region | None = None


def offer_remedy(parent: QWidget, workspace: Workspace, remedy: Remedy, files: tuple[str, ...] = ()) -> None:
    if remedy.changes_labels:
        RemedyDialog(parent.window(), workspace, remedy, files)
    else:
        workspace.apply(remedy)


def offers_of(
    remedies: Iterable[Remedy], parent: QWidget, workspace: Workspace, files: tuple[str, ...] = ()
) -> dict[str, Callable[[], object]]:
    """Returns the text and the action of a button for each remedy."""
    return {button_text(remedy): partial(offer_remedy, parent, workspace, remedy, files) for remedy in remedies}


def button_text(remedy: Remedy) -> str:
    return f"{remedy.title}…" if remedy.changes_labels else remedy.title


class RemedyDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace, remedy: Remedy, files: tuple[str, ...]) -> None:
        super().__init__(parent, remedy.title)
        self._workspace, self._project = workspace, workspace.project
        self._preview = partial(_preview, workspace.inspection, remedy, files)
        self._note = label(wrap=True)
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
        choices = row(*steps, self._name, STRETCH, fit, button("Cancel", self.reject), apply)
        self.accepted.connect(partial(workspace.apply, remedy))
        self.finished.connect(lambda: workspace.jobs.drop(_JOB))
        title = label(remedy.title, "heading")
        self.present_large(column(title, self._note, self.summary, Growing(self.lineup), choices, margin=18))
        workspace.changed.connect(self._close_if_outdated)
        apply.setDefault(True)
        apply.setFocus()
        self._step(0)

    def _step(self, by: int) -> None:
        self._place += by
        self.summary.setText("Working…")
        preview = partial(self._preview, self._place)
        self._workspace.jobs.start(
            _JOB, lambda work: preview(), self._show, lambda error: self._show(_Preview(for_window(error)))
        )

    def _show(self, preview: _Preview) -> None:
        self._note.setText(
            f"{preview.effect} It takes effect on export, and can be undone. Your files stay as they are."
        )
        self._name.setText(preview.name)
        self.summary.setText(preview.summary)
        self.lineup.show_pictures(preview.pictures, preview.spot)

    def _close_if_outdated(self) -> None:
        """Closes the dialog, since a remedy that was made for an earlier project could undo a change to it."""
        if self.isVisible() and self._workspace.project != self._project:
            self.reject()


def _preview(inspection: Inspection, remedy: Remedy, files: tuple[str, ...], place: int) -> _Preview:
    """Compares one of the masks that the remedy is for, which `place` counts through."""
    context = inspection.context
    scan = context.moved if remedy.changes_masks else context.whole
    effect = effect_of(remedy, context)
    wanted = set(files) or set(context.scan.mask_files(context.scan.occurrences.holders(context.coverage.noise)))
    readable = [sample for sample, _, mask in scan if mask and not mask.error]
    samples = [sample for sample in readable if sample.mask in wanted] or ([] if remedy.changes_masks else readable)
    if not samples:
        return _Preview("There is no mask to show." if remedy.changes_masks else "No mask can be read.", effect)
    sample = samples[place % len(samples)]
    comparison = (_corrected if remedy.changes_masks else _relabelled)(inspection, remedy, sample)
    changed = comparison.changed
    count = int(np.count_nonzero(changed))
    pictures = (comparison.before, comparison.after, marked(comparison.after, changed))
    return _Preview(
        f"In this mask, the label changes for {counted(count, 'pixel')} ({percent(count / changed.size)}).",
        effect,
        f"{sample.name}, {place % len(samples) + 1:,} of {len(samples):,}",
        dict(zip(_CAPTIONS, pictures, strict=True)),
        region_of(changed),
    )


def _relabelled(inspection: Inspection, remedy: Remedy, sample: Sample) -> Comparison:
    assert isinstance(sample.annotation, MaskSource)
    choice = inspection.context.choice
    before = choice.palette if choice.given or remedy.repair else None
    return compare(sample.annotation, before, inspection.changed(remedy.change).labeler())


def _corrected(inspection: Inspection, remedy: Remedy, stored: Sample) -> Comparison:
    """A correction that can no longer be used has no picture, so the stored mask stands for it."""
    dataset, corrections = inspection.scan.dataset, inspection.project.corrections
    is_broken = stored.annotation_id in inspection.context.whole.errors
    before = stored if is_broken else corrections.corrected(dataset, stored)
    edits = {mask: edit for mask, edit in remedy.edits.items() if mask == stored.mask}
    with TemporaryDirectory() as folder:
        fixed = inspection.with_edited(inspection.edit_masks(edits, folder, Work()))
        fixed = fixed.with_project(with_remedy(fixed.project, dataset, remedy))
        after = fixed.project.corrections.corrected(dataset, stored)
        labeler = fixed.context.without_corrected_masks().labeler
        return compare_corrections(before, after, labeler, corrections.orientation)
