"""These commands edit whole masks, of the sample in sight or of all selected ones, each in one undo step."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget

from inspector.basics.wording import counted
from inspector.correcting.edits import Invert, MaskEdit, MoveMask
from inspector.dataset import Sample
from inspector.dataset.masks.moves import Move
from inspector.gui.correcting.dialogs import ShiftDialog, SpecksDialog, SwapDialog
from inspector.gui.correcting.session import Session
from inspector.gui.dialogs.base import ask
from inspector.gui.kit.actions import WHOLE_MASK_ACTIONS, Actions

_AT_ONCE: dict[str, tuple[str, MaskEdit]] = {
    "mirror": ("Mirror left to right", MoveMask(Move(2))),
    "flip": ("Mirror top to bottom", MoveMask(Move(4))),
    "transpose": ("Transpose", MoveMask(Move(5))),
    "invert": ("Invert", Invert()),
}
_DIALOGS: dict[str, Callable[..., Any]] = {"shift": ShiftDialog, "swap": SwapDialog, "specks": SpecksDialog}


class WholeMasks(QObject):
    def __init__(self, window: QWidget, session: Session, actions: Actions) -> None:
        super().__init__(window)
        self._window, self._session, self._workspace, self._actions = window, session, session.workspace, actions
        self.menu = QMenu("Whole mask", window)
        self.menu.addActions([actions[name] for name in WHOLE_MASK_ACTIONS])
        actions.on(**{name: partial(self._confirm, *own) for name, own in _AT_ONCE.items()})
        actions.on(**{name: partial(self._open, dialog) for name, dialog in _DIALOGS.items()}, revert=self._revert)

    def enable(self) -> None:
        workspace = self._workspace
        is_possible = self._session.surface is not None and workspace.dataset.has_masks and workspace.scan_complete
        for name in WHOLE_MASK_ACTIONS:
            self._actions[name].setEnabled(is_possible)
        self._actions["revert"].setEnabled(is_possible and bool(workspace.project.corrections.masks))
        self.menu.menuAction().setVisible(workspace.dataset.has_masks)

    def _chosen(self) -> list[Sample]:
        surface = self._session.surface
        samples = [sample for sample in surface.chosen() if sample.mask] if surface else []
        if not samples:
            self._workspace.hint.emit("No sample with a mask is selected.")
        return samples

    def _open(self, dialog: Callable[..., Any]) -> None:
        if samples := self._chosen():
            dialog(self._window, self._session, samples, partial(self._apply, samples))

    def _confirm(self, verb: str, edit: MaskEdit) -> None:
        if samples := self._chosen():
            self._ask_if_many(verb, samples, partial(self._apply, samples, verb, edit))

    def _ask_if_many(self, verb: str, samples: Sequence[Sample], apply: Callable[[], object]) -> None:
        if len(samples) == 1:
            apply()
        else:
            masks = counted(len(samples), "mask")
            question = f"This changes {masks} of the selected samples, in one step that can be undone."
            ask(self._window, f"{verb}?", question, {f"Change {masks}": apply})

    def _apply(self, samples: Sequence[Sample], verb: str, edit: MaskEdit) -> None:
        self._workspace.edit_masks(f"{verb} in {_named(samples)}", dict.fromkeys((own.image for own in samples), edit))

    def _revert(self) -> None:
        workspace, dataset = self._workspace, self._workspace.dataset
        corrected = workspace.project.corrections.corrected_images(dataset)
        if not (samples := [sample for sample in self._chosen() if sample.image in corrected]):
            workspace.hint.emit("No selected mask is corrected.")
            return
        images = [sample.image for sample in samples]
        subject = _named(samples)
        label = f"Revert {subject}"

        def revert() -> None:
            workspace.edit(label, lambda own: replace(own, corrections=own.corrections.reverted(dataset, images)))
            if corrected != workspace.project.corrections.corrected_images(dataset):
                workspace.hint.emit(f"Reverted {subject} to the stored labels. Undo brings the correction back.")

        self._ask_if_many("Revert to the stored masks", samples, revert)


def _named(samples: Sequence[Sample]) -> str:
    return samples[0].name if len(samples) == 1 else counted(len(samples), "mask")
