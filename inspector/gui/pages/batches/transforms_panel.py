"""This half of the side panel shows the transforms' library, their steps, and the mask's own steps."""

from functools import partial
from typing import cast

from PySide6.QtWidgets import QLabel, QWidget

from inspector.basics.errors import InspectorError
from inspector.batches.pipeline import Pipeline
from inspector.dataset import Kind
from inspector.gui.dialogs.base import ask
from inspector.gui.kit.widgets import STRETCH, Choice, button, column, form, framed, label, row
from inspector.gui.pages.batches.paste_dialog import DIALECT_TITLES, PasteDialog
from inspector.gui.pages.batches.steps import StepList
from inspector.gui.state.workspace import Workspace


class TransformsPanel(QWidget):
    def __init__(self, workspace: Workspace, copy_button: QWidget) -> None:
        super().__init__()
        self._workspace = workspace
        self.steps, self.mask_steps = StepList(workspace, "pipeline"), StepList(workspace, "mask_pipeline")
        self.dialect = Choice("Library", DIALECT_TITLES, self._set_dialect)
        self.apart = Choice("Mask", {False: "moves with the image", True: "has steps of its own"}, self._set_apart)
        self._form = form({"Library": self.dialect, "Mask": self.apart})
        self._own_title = label(role="heading")
        self._mask_part = framed(column(self._own_title, self.mask_steps))
        paste = button("Paste code", partial(PasteDialog, self, workspace), hint="Read the steps from your code")
        self.setLayout(
            column(
                row(label("Transforms", "heading"), STRETCH, paste, copy_button, spacing=4),
                self._form,
                self.steps,
                self._mask_part,
            )
        )

    def refresh(self) -> None:
        project = self._workspace.project
        self.dialect.show_value(project.pipeline.dialect)
        self.apart.show_value(project.mask_pipeline is not None)
        dataset = self._workspace.dataset
        self._form.setRowVisible(self.apart, dataset.has_masks or dataset.kind is Kind.PICTURES)
        cast(QLabel, self._form.labelForField(self.apart)).setText(dataset.partner.capitalize())
        self._own_title.setText(f"The {dataset.partner}'s own steps")
        self._mask_part.setVisible(project.mask_pipeline is not None)
        self.steps.refresh()
        self.mask_steps.refresh()

    def _set_dialect(self, dialect: str) -> None:
        change = partial(self._workspace.set, "Change the library")
        try:
            change({"pipeline": self._workspace.project.pipeline.in_dialect(dialect)})
        except InspectorError as error:
            self.refresh()
            ask(
                self,
                "These steps do not carry over",
                str(error),
                {"Start with no steps": partial(change, {"pipeline": Pipeline((), dialect)})},
            )

    def _set_apart(self, apart: bool) -> None:
        """The mask starts with the image's steps, as in code that uses one transform for both."""
        steps = self._workspace.project.pipeline if apart else None
        self._workspace.set("Change the mask's steps", {"mask_pipeline": steps})
