"""The desk shows a suspect with its mask as it is now, lends that to the tools, and accepts the proposal."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from inspector.basics.errors import InspectorError
from inspector.basics.values import Array
from inspector.basics.wording import counted
from inspector.correcting.draft import Draft
from inspector.dataset import Sample
from inspector.gui.correcting.editor import MaskEditor
from inspector.gui.correcting.session import Surface, Target
from inspector.gui.kit.messages import for_window
from inspector.gui.pages.review.cases import Case, read_case, refined
from inspector.gui.pages.review.panes import SuspectPanes
from inspector.gui.pages.review.queue import Queue
from inspector.gui.pages.review.run import Run
from inspector.gui.state.views import Views
from inspector.labeling.context import Context
from inspector.reviewing.pictures import SuspectView, view_draft
from inspector.reviewing.suspects import Suspect

_Key = tuple[Context, Sample, Suspect | None]

_SNAP = "snap"
_READ_AHEAD = 2
_READ_AHEAD_UP_TO_BYTES = 60 * 2**20
_OUT_OF_DATE = "This queue is out of date. Run the review again to correct masks here."


class Desk(QObject):
    changed = Signal()
    """Something has arrived that `show` would show."""

    def __init__(self, panes: SuspectPanes, editor: MaskEditor, run: Run, queue: Queue) -> None:
        super().__init__(panes)
        self._panes, self._editor, self._run, self._queue = panes, editor, run, queue
        self._workspace = workspace = editor.session.workspace
        self._model = model = editor.model
        self._cases = Views[_Key, Case](self, lambda key: read_case(*key, model.segmenter), 300 * 2**20, most_waiting=4)
        self._key: _Key | None = None
        self._case: Case | None = None
        self._state: tuple[object, ...] = ()
        """The panes show the case in this state."""
        self._target: Target | None = None
        self._refining: _Key | None = None
        self._accepted: dict[_Key, tuple[Sample, Sample]] = {}
        """This gives the sample before and after its proposal was accepted."""
        self._undone: set[_Key] = set()
        self.can_accept = False
        self.surface = Surface(
            panes.viewport, panes.all, [panes.label], self._chosen, self._next_picture, queue.return_to
        )
        self._cases.ready.connect(self.changed)
        self._cases.jobs.failed.connect(workspace.problem)
        editor.display_changed.connect(self.changed)
        workspace.masks_changed.connect(self._follow_undo)
        workspace.closing.connect(self._forget)

    def show(self, place: int) -> None:
        """Shows this one of the present sample's suspects."""
        key = self._key_of(self._queue.row, place)
        case, is_new = self._cases.get(key), key != self._key or self._case is None
        self._key, self._case = key, case
        if case is None:
            self.clear()
            return
        sample, is_stored = self._workspace.corrected(key[1]), self._editor.shows_stored and not is_new
        state = (case, sample, is_stored, self._run.has_old_labels, self._is_accepted(key))
        if state != self._state:
            self._state = state
            self._show_case(case, key, sample, is_stored, is_new)
        self._panes.recolor(self._run.palette)
        self._editor.show(self.surface, self._target)
        proposed = case.suspect.proposed if case.suspect and case.reviewed and not self._run.has_old_labels else None
        if is_new and proposed is not None and proposed in self._workspace.palette.by_index:
            self._editor.session.choose_class(proposed)  # A correction most likely wants it.
        self._work_ahead(key, case)

    def clear(self) -> None:
        self._case, self._state, self._target, self.can_accept = None, (), None, False
        self._editor.show(self.surface, None)
        self._panes.show_waiting()

    def accept(self) -> bool:
        key, case, session = self._key, self._case, self._editor.session
        if not (self.can_accept and key and case and case.proposal):
            return False
        before = self._workspace.corrected(key[1])
        if not (pixels := session.apply("Accept the proposal", case.proposal)):
            return False
        self._accepted[key] = (before, self._workspace.corrected(key[1]))
        self._undone.discard(key)
        self._workspace.hint.emit(f"Corrected {counted(pixels, 'pixel')}. {case.border}".strip())
        self.changed.emit()
        return True

    def _show_case(self, case: Case, key: _Key, sample: Sample, is_stored: bool, is_new: bool) -> None:
        view, draft, picture = case.view, case.reviewed, case.view.picture
        obstacle = "" if draft else for_window(view.error or "This sample has no mask.", self._workspace.dataset)
        is_corrected = sample.is_corrected
        if self._run.has_old_labels:
            obstacle, is_corrected = _OUT_OF_DATE, False
        elif draft and picture is not None:
            try:
                draft, view = self._present(case, key, sample, is_stored and is_corrected)
            except InspectorError as error:
                obstacle = for_window(error, self._workspace.dataset)
                view = SuspectView(picture, error=error)
        self.can_accept = not (obstacle or is_stored) and view.changed is not None and bool(view.changed.any())
        badge = ("before" if is_stored else "corrected") if is_corrected else ""
        self._panes.show_view(view, badge, self._remark(case, key, obstacle, is_stored), keeps_zoom=not is_new)
        size = draft.size if draft else (1, 1)
        extent = size if picture is None else picture.shape[:2]
        self._target = Target(key[1], picture, draft.overlay.stored if draft else None, size, extent, obstacle)

    def _present(self, case: Case, key: _Key, sample: Sample, is_stored: bool) -> tuple[Draft, SuspectView]:
        """Returns the mask as it is now, and a view whose proposal is what accepting would make of it."""
        reviewed, picture = case.reviewed, case.view.picture
        assert reviewed
        assert picture is not None
        if sample == reviewed.sample and not is_stored:
            return reviewed, case.view
        draft = shown = self._editor.session.drafts.of(sample, reviewed.overlay.stored)
        proposed = None
        if case.proposal:
            proposed = draft if self._is_accepted(key) else case.proposal.applied(draft)
        if is_stored:
            shown = Draft.of(key[1], draft.paints, draft.overlay.stored)
        return draft, replace(view_draft(picture, shown, proposed, None), region=case.view.region)

    def _remark(self, case: Case, key: _Key, obstacle: str, is_stored: bool) -> str:
        if obstacle or is_stored:
            return ""
        if self._is_accepted(key):
            return "Accepted."
        if not self.can_accept:
            return "Nothing is left to accept in this mask."
        return f"{case.border} The model is at work." if case.awaits_model else case.border

    def _is_accepted(self, key: _Key) -> bool:
        return key in self._accepted and key not in self._undone

    def _follow_undo(self) -> None:
        """A proposal stays accepted through any touch-up, and is offered again once it is undone or reverted."""
        for key, (before, after) in self._accepted.items():
            now = self._workspace.corrected(key[1])
            if now == after:
                self._undone.discard(key)
            elif now in (before, key[1]):
                self._undone.add(key)

    def _work_ahead(self, key: _Key, case: Case) -> None:
        rows = range(self._queue.row + 1, min(self._queue.row + 1 + _READ_AHEAD, self._queue.rowCount()))
        keys = [self._key_of(row) for row in rows] if case.nbytes < _READ_AHEAD_UP_TO_BYTES else []
        cases = {key: case} | {own: self._cases.get(own) for own in keys}
        waiting = [(own, one) for own, one in cases.items() if one and one.awaits_model and not self._is_accepted(own)]
        if not waiting or self._run.has_old_labels:
            return
        if waiting[0][0] != self._refining or _SNAP not in self._model.jobs.active:
            self._refining, rough = waiting[0]
            refine = partial(refined, rough, self._model.segmenter, ahead=rough is not case)
            take = partial(self._take_refined, self._refining)
            self._model.jobs.start(_SNAP, refine, take, lambda error: take(replace(rough, awaits_model=False)))

    def _take_refined(self, key: _Key, case: Case) -> None:
        self._cases.replace(key, key, case)
        self.changed.emit()

    def _key_of(self, row: int, place: int = 0) -> _Key:
        assert self._run.inspection
        suspects = self._queue.ranked(row).suspects
        return (self._run.inspection.context, self._queue.sample(row), suspects[place] if suspects else None)

    def _chosen(self) -> list[Sample]:
        return [self._queue.sample(self._queue.row)] if self._queue.current else []

    def _next_picture(self) -> Array | None:
        row = self._queue.row + 1
        case = self._cases.get(self._key_of(row)) if self._queue.current and row < self._queue.rowCount() else None
        return case.view.picture if case else None

    def _forget(self) -> None:
        self._key = self._refining = None
        self._accepted.clear()
        self._undone.clear()
        self._cases.forget()
        self.clear()
