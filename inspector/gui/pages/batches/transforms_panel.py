"""This half of the side panel shows the transforms' library, their steps, and the mask's own steps."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QLabel, QLayout, QWidget

from inspector.basics.errors import InspectorError
from inspector.batches.pipeline import Pipeline
from inspector.dataset import Kind
from inspector.gui.dialogs.base import ask
from inspector.gui.kit.widgets import STRETCH, Choice, Growing, button, column, framed, label, row
from inspector.gui.pages.batches.paste_dialog import DIALECT_TITLES
from inspector.gui.pages.batches.pipeline_chooser import PipelineChooser
from inspector.gui.pages.batches.step_editor.step_list import StepList
from inspector.gui.pages.batches.wheel import spare_from_wheel
from inspector.gui.state.workspace import Workspace


class TransformsPanel(QWidget):
    def __init__(self, workspace: Workspace, copy_button: QWidget) -> None:
        super().__init__()
        self._workspace = workspace
        self.steps, self.mask_steps = StepList(workspace, "pipeline"), StepList(workspace, "mask_pipeline")
        self.dialect = Choice("Library", DIALECT_TITLES, self._set_dialect)
        self.apart = Choice("Mask", {False: "moves with the image", True: "has steps of its own"}, self._set_apart)
        self.dialect.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.dialect.setToolTip("The library whose rules the steps follow")
        self.chooser = PipelineChooser(workspace)
        self._partner = label(role="dim")
        self._apart_row = framed(row(self._partner, Growing(self.apart)))
        self._own_title = label(role="heading")
        self._mask_part = framed(column(self._own_title, self.mask_steps))
        paste = button("Paste code", self.chooser.paste, hint="Read the steps from your code")
        self.setLayout(
            column(
                row(label("Transforms", "heading"), STRETCH, paste, copy_button, spacing=4),
                row(self.dialect, Growing(self._apart_row), spacing=10),
                self.chooser,
                self.steps,
                self._mask_part,
                spacing=6,
            )
        )
        spare_from_wheel(self.dialect, self.apart, self.chooser.pipelines)
        self.chooser.taken.connect(self.steps.fold)
        for steps in (self.steps, self.mask_steps):
            steps.rearranged.connect(self._order_tabs)

    def refresh(self) -> None:
        project = self._workspace.project
        self.dialect.show_value(project.pipeline.dialect)
        self.apart.show_value(project.mask_pipeline is not None)
        dataset = self._workspace.dataset
        self._apart_row.setVisible(dataset.has_masks or dataset.kind is Kind.PICTURES)
        self._partner.setText(dataset.partner.capitalize())
        self._own_title.setText(f"The {dataset.partner}'s own steps")
        self._mask_part.setVisible(project.mask_pipeline is not None)
        self.chooser.refresh()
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
        pipeline = replace(self._workspace.project.pipeline, mask_guess="")
        self._workspace.set(
            "Change the mask's steps", {"pipeline": pipeline, "mask_pipeline": pipeline if apart else None}
        )

    def _order_tabs(self) -> None:
        """Makes Tab follow the cards from the top. Qt would visit them in the order in which they were made."""
        for first, second in pairwise(_tab_stops(self.layout())):
            QWidget.setTabOrder(first, second)


def _tab_stops(layout: QLayout | None) -> Iterator[QWidget]:
    if layout is None:
        return
    if isinstance(layout, QFormLayout):  # It lists its items in the order in which they were added.
        items = [layout.itemAt(at, QFormLayout.ItemRole.FieldRole) for at in range(layout.rowCount())]
    else:
        items = [layout.itemAt(at) for at in range(layout.count())]
    for item in filter(None, items):
        widget = item.widget()
        if widget and widget.focusPolicy() != Qt.FocusPolicy.NoFocus and not isinstance(widget, QLabel):
            yield widget
        yield from _tab_stops(widget.layout() if widget else item.layout())
