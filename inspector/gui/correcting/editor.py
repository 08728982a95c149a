"""The mask editor turns the correcting mode on and off, and hands the panes of the page in sight to the chosen tool."""

from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from inspector.basics.errors import InspectorError
from inspector.dataset.marks import images_of
from inspector.gui.correcting.session import Session, Surface, Target
from inspector.gui.correcting.strokes import SIZES
from inspector.gui.correcting.tools import Brush, Eraser, Filler, MaskTool, Picker, Polygon
from inspector.gui.correcting.whole_masks import WholeMasks
from inspector.gui.kit.actions import CORRECTING_ACTIONS, TOOLS, Actions
from inspector.gui.kit.holding import HeldSwitch
from inspector.gui.state.workspace import Workspace

if TYPE_CHECKING:
    from inspector.gui.correcting.clicks import Clicks
    from inspector.gui.correcting.model import ClickModel

_COMPRESSION = Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents
_PLAIN_TOOLS = {"pan": MaskTool, "pick": Picker, "brush": Brush, "eraser": Eraser, "polygon": Polygon, "fill": Filler}


class MaskEditor(QObject):
    display_changed = Signal()
    """The mode was turned on or off, or the stored mask is wanted in sight or no longer."""

    def __init__(self, window: QWidget, workspace: Workspace, actions: Actions) -> None:
        super().__init__(window)
        self._window, self._workspace, self.actions = window, workspace, actions
        self.session = session = Session(self, workspace)
        self.whole_masks = WholeMasks(window, session, actions)
        self._tools = {name: kind(session) for name, kind in _PLAIN_TOOLS.items()}
        self.tool = self._tools["pan"]
        self._has_panes = False
        self._compresses = QCoreApplication.testAttribute(_COMPRESSION)
        self._paint = (session.index, session.over)
        self._project = workspace.project
        self._last_changed: list[str] = []
        """The latest change of the project was to these samples' masks."""
        for name in ("hold_to_pan", "before"):
            HeldSwitch(actions[name])
        actions["brush"].setChecked(True)
        actions["correct"].toggled.connect(self._switch_mode)
        actions["before"].toggled.connect(self._switch_display)
        actions["hold_to_pan"].toggled.connect(self._hand_over_panes)
        actions.on(**dict.fromkeys(TOOLS, self._take_up_tool), only_over=self._toggle_over)
        actions.on(smaller=partial(self._resize_brush, -1), larger=partial(self._resize_brush, 1))
        actions.on(finish=lambda: self.tool.finish(), cancel=lambda: self.tool.cancel())
        actions.on(take_back=lambda: self.tool.take_back(), next_mask=lambda: self._clicks.show_next())
        actions.on(undo=self._reveal_change, redo=self._reveal_change)
        session.changed.connect(self._follow_session)
        workspace.changed.connect(self._follow_project)
        workspace.closing.connect(self._forget)
        self._enable()

    @property
    def is_on(self) -> bool:
        return self.actions["correct"].isChecked() and self._has_panes

    @property
    def shows_stored(self) -> bool:
        return self.actions["before"].isChecked()

    @property
    def is_corrected(self) -> bool:
        target = self.session.target
        return bool(target and self._workspace.corrected(target.sample).is_corrected)

    @property
    def status(self) -> str:
        return "This is the stored mask." if self.shows_stored else self.session.obstacle or self.tool.status

    @cached_property
    def model(self) -> "ClickModel":
        from inspector.gui.correcting.model import ClickModel

        return ClickModel(self._window, self._workspace)

    def attach(self, surface: Surface, has_panes: bool = True) -> None:
        """Works for this page from now on. A grid has samples to edit, but no panes."""
        has_panes = has_panes and self._workspace.dataset.has_masks
        if (surface, has_panes) != (self.session.surface, self._has_panes):
            self._change_surface(surface, has_panes)

    def detach(self, surface: Surface) -> None:
        if surface is self.session.surface:
            self._change_surface(None, False)

    def show(self, surface: Surface, target: Target | None) -> None:
        """Takes what the page shows now. What was under way on another picture is dropped."""
        session, before = self.session, self.session.target
        if surface is not session.surface or (target := target if self._has_panes else None) is before:
            return
        is_same = before and target and before.picture is target.picture and before.sample == target.sample
        if not (is_same and before and target and before.size == target.size):
            self._drop_shape()
        session.target = target
        if not is_same:
            self.actions["before"].setChecked(False)
            self.tool.begin()
        self.tool.refresh()
        self._prepare()
        session.changed.emit()

    def shut_down(self) -> None:
        if "model" in vars(self):
            self.model.segmenter.close()

    @cached_property
    def _clicks(self) -> "Clicks":
        from inspector.gui.correcting.clicks import Clicks

        return Clicks(self.session, self.model, self.actions["brush"].trigger)

    def _change_surface(self, surface: Surface | None, has_panes: bool) -> None:
        self._use(self._tools["pan"])
        self.session.surface, self.session.target, self._has_panes = surface, None, has_panes
        self.actions["before"].setChecked(False)
        self._switch_mode()

    def _switch_mode(self) -> None:
        self.actions.give_keys_to_tools(self.is_on)
        self.actions["hold_to_pan"].setChecked(False)
        self._take_up_tool()
        self._prepare()
        self.display_changed.emit()

    def _switch_display(self) -> None:
        self._hand_over_panes()
        self.display_changed.emit()
        self.tool.refresh()
        self.session.changed.emit()

    def _take_up_tool(self) -> None:
        name = self.actions.checked(*TOOLS) if self.is_on else "pan"
        self._use(self._clicks if name == "segment" else self._tools[name])

    def _use(self, tool: MaskTool) -> None:
        if tool is not self.tool:
            self._drop_shape()
            self.tool.end()
            self.tool = tool
            # Qt drops the moves that pile up while the window is busy, which would straighten a curve.
            QCoreApplication.setAttribute(_COMPRESSION, self._compresses and not isinstance(tool, Brush | Polygon))
            tool.begin()
        self._hand_over_panes()
        self.session.changed.emit()

    def _drop_shape(self) -> None:
        """A shape looks painted before it is, so its loss is news. That waits, since moving on clears the banner."""
        if self.tool.can_finish and (target := self.session.target):
            news = f"The outline in {target.sample.name} was dropped. Press Enter to paint one."
            self._workspace.jobs.post(partial(self._workspace.news.emit, news))
        self.tool.cancel()

    def _hand_over_panes(self) -> None:
        """Nothing is painted over the stored mask, where the result could not be seen."""
        pans = self.actions["hold_to_pan"].isChecked() or self.shows_stored
        for pane in self.session.surface.panes if self.session.surface else ():
            pane.set_tool(None if self.tool is self._tools["pan"] else self.tool, pans)

    def _prepare(self) -> None:
        """Works the mask's classes out in the background, since that may take a repair."""
        target = self.session.target
        if self.is_on and target and not self.session.obstacle:
            with suppress(InspectorError):  # The first stroke reports it.
                draft = self.session.drafts.of(target.sample, target.stored)
                self._workspace.jobs.start("draft", lambda work: draft.classes, lambda _: None)

    def _resize_brush(self, steps: int) -> None:
        self.session.set_width(SIZES[min(max(SIZES.index(self.session.width) + steps, 0), len(SIZES) - 1)])

    def _toggle_over(self) -> None:
        session = self.session
        index = None if session.cursor is None else session.class_at(session.cursor)
        if session.over is not None:
            session.set_over(None)
        elif index is not None and index >= 0:
            session.set_over(index)
        else:
            self._workspace.hint.emit("Point at the class to paint over, and press the key again.")

    def _follow_session(self) -> None:
        paint, self._paint = self._paint, (self.session.index, self.session.over)
        if paint != self._paint:
            self.tool.refresh()
        self._enable()

    def _follow_project(self) -> None:
        before, self._project = self._project, self._workspace.project
        self._last_changed = list(before.recorrected_in(self._project))
        self.session.changed.emit()

    def _reveal_change(self) -> None:
        """Shows the sample whose mask an undo has changed."""
        surface, dataset = self.session.surface, self._workspace.dataset
        if surface and self._has_panes and len(self._last_changed) == 1:
            for position in dataset.positions(images_of(dataset, self._last_changed).values()):
                surface.reveal(dataset.samples[position])

    def _forget(self) -> None:
        if self.session.surface:
            self.show(self.session.surface, None)

    def _enable(self) -> None:
        actions, tool, is_on = self.actions, self.tool, self.is_on
        enabled = dict.fromkeys(CORRECTING_ACTIONS, is_on) | {
            "correct": self._has_panes,
            "before": self.is_corrected or self.shows_stored,
            "finish": tool.can_finish,
            "cancel": tool.is_under_way,
            "take_back": tool.is_under_way,
            "next_mask": is_on and actions["segment"].isChecked(),
        }
        for name, is_enabled in enabled.items():
            actions[name].setEnabled(is_enabled)
        self.whole_masks.enable()
