"""These dialogs ask for the numbers of an edit of whole masks, and say how many masks it is for."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget

from inspector.basics.wording import counted
from inspector.correcting.edits import MaskEdit, MoveMask, RemoveSpecks, Swap
from inspector.dataset import Sample
from inspector.dataset.masks.mask import resized
from inspector.dataset.masks.moves import Move
from inspector.gui.canvas.pane import Pane
from inspector.gui.canvas.viewport import Viewport
from inspector.gui.correcting.chooser import ClassButton
from inspector.gui.correcting.session import Session
from inspector.gui.dialogs.base import Dialog
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import STRETCH, Child, Growing, button, column, label, row, spin_box
from inspector.viewing.coloring import class_colors
from inspector.viewing.sample import SampleView, view_sample

Apply = Callable[[str, MaskEdit], object]

_FARTHEST_SHIFT = 9999


class _EditDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, samples: Sequence[Sample], apply: Apply) -> None:
        super().__init__(parent, title)
        self.apply_button = button(f"Change {counted(len(samples), 'mask')}", self.accept, "primary")
        self.accepted.connect(lambda: apply(*self._edit()))

    def _edit(self) -> tuple[str, MaskEdit]:
        """Returns the step's verb, and the edit."""
        raise NotImplementedError

    def _framed(self, advice: str, *parts: Child) -> QLayout:
        buttons = row(STRETCH, button("Cancel", self.reject), self.apply_button)
        heading = label(self.windowTitle(), "heading")
        layout = column(heading, label(advice, "dim", wrap=True), *parts, buttons, margin=18, spacing=10)
        self.setLayout(layout)
        self.apply_button.setDefault(True)
        return layout


class ShiftDialog(_EditDialog):
    def __init__(self, parent: QWidget, session: Session, samples: Sequence[Sample], apply: Apply) -> None:
        super().__init__(parent, "Shift", samples, apply)
        self._workspace = workspace = session.workspace
        self._view: SampleView | None = None
        self._viewport = Viewport(self)
        self.pane = Pane("Shifted mask", self._viewport)
        self.pane.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.pane.labels.setOpacity(0.35)
        self.pane.notice = "Reading…"
        self.right, self.down = (
            spin_box(name, -_FARTHEST_SHIFT, _FARTHEST_SHIFT, self._show_shift) for name in ("Right", "Down")
        )
        numbers = row(label("Right", "dim"), self.right, label("Down", "dim"), self.down, STRETCH)
        advice = "Type a number, or step it with Up and Down. A mask repeats the edge that it moves away from."
        self.present_large(self._framed(advice, numbers, Growing(self.pane)))
        self.right.setFocus()
        self.right.selectAll()
        self._show_shift()
        in_sight = session.target.sample if session.target and session.target.sample in samples else samples[0]
        read = partial(view_sample, workspace.corrected(in_sight), None, workspace.project.corrections.orientation)
        workspace.jobs.start(self, lambda work: read(), self._show_view)
        self.finished.connect(lambda: workspace.jobs.drop(self))

    @property
    def _move(self) -> Move:
        return Move(down=self.down.value(), right=self.right.value())

    def _edit(self) -> tuple[str, MaskEdit]:
        return "Shift", MoveMask(self._move)

    def _show_view(self, view: SampleView) -> None:
        self._view, pane, coverage = view, self.pane, self._workspace.coverage
        pane.caption, pane.notice = view.sample.name, for_window(next(iter(view.errors), ""))
        pane.image.set_source(view.picture)
        match = coverage.match_entries(view.entries)
        if len(match.indices):
            pane.outline.groups = match.indices
        for layer in (pane.labels, pane.outline):
            layer.set_table(class_colors(match, coverage.palette))
        self._viewport.set_image_size(*(view.size if view.picture is None else view.picture.shape[:2]))
        self._show_shift()

    def _show_shift(self, _: int = 0) -> None:
        self.apply_button.setEnabled(bool(self._move))
        if (view := self._view) and view.slots is not None:
            slots = resized(self._move.applied(view.slots), view.size if view.picture is None else view.picture.shape)
            for layer in (self.pane.labels, self.pane.outline):
                layer.set_source(slots)
            self.pane.follow_viewport()


class SwapDialog(_EditDialog):
    def __init__(self, parent: QWidget, session: Session, samples: Sequence[Sample], apply: Apply) -> None:
        super().__init__(parent, "Swap two classes", samples, apply)
        self._session, workspace = session, session.workspace
        self.classes = [
            ClassButton(name, workspace, partial(self._choose, place), width=170)
            for place, name in enumerate(("First class", "Second class"))
        ]
        selected = sorted(workspace.focus.selection.indices & workspace.palette.by_index.keys())
        offered = dict.fromkeys([*selected, session.index, *workspace.palette.by_index, workspace.palette.ignore_index])
        for place, index in zip(range(2), offered, strict=False):
            self._choose(place, index)
        choices = row(self.classes[0], label("↔"), self.classes[1], STRETCH)
        self.present(self._framed("Each class gets the other's pixels. The palette stays as it is.", choices), 420)

    def _edit(self) -> tuple[str, MaskEdit]:
        first, second = (own.index or 0 for own in self.classes)
        return f"Swap {self._session.name_of(first)} and {self._session.name_of(second)}", Swap(first, second)

    def _choose(self, place: int, index: int) -> None:
        self.classes[place].show_class(index)
        self.apply_button.setEnabled(len({own.index for own in self.classes} - {None}) == 2)


class SpecksDialog(_EditDialog):
    def __init__(self, parent: QWidget, session: Session, samples: Sequence[Sample], apply: Apply) -> None:
        super().__init__(parent, "Remove specks", samples, apply)
        self.largest = spin_box("Largest speck", 1, 1_000_000, lambda _: None)
        self.largest.setValue(8)
        size = row(label("Regions of up to"), self.largest, label("pixels"), STRETCH)
        self.present(self._framed("A speck gets the class that most of its border has.", size), 420)
        self.largest.setFocus()
        self.largest.selectAll()

    def _edit(self) -> tuple[str, MaskEdit]:
        return "Remove specks", RemoveSpecks(self.largest.value())
