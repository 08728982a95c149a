"""The listing holds the filters, and works out in the background which samples they leave."""

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QObject, Signal

from inspector.gui.state.review import Review
from inspector.gui.state.workspace import Workspace
from inspector.inspection.filters import Classes, Condition, Filters, Order, offered
from inspector.inspection.querying import Query, Search
from inspector.inspection.sample_marks import MarkIndex

_SEARCH_JOB, _OFFERS_JOB = "search", "offer filters"


class Cause(Enum):
    """A cause says why the samples are listed anew."""

    EDIT = auto()
    FILTERS = auto()
    ORDER = auto()


class Listing(QObject):
    filters_changed = Signal()
    """The filters have changed, or what there is to say about their answer."""
    answered = Signal(object, object)
    """These positions meet the filters, and were asked for with this `Cause`."""
    offers_changed = Signal()

    def __init__(self, parent: QObject, workspace: Workspace, review: Review) -> None:
        super().__init__(parent)
        self._workspace, self._review = workspace, review
        self._kept = Filters()
        self.draft: Condition | None = None
        """This condition is being typed. It applies already."""
        self.linked: Condition | None = None
        """The samples that a link has led to are those that meet this condition, so it shows as one of the filters."""
        self.offers: dict[Condition, int] = {}
        """These are the conditions to choose from, each with the number of samples that meet it."""
        self.caveat = ""
        self.classes = Classes(workspace.dataset, workspace.coverage)
        self._mark_index = MarkIndex(workspace.dataset, workspace.project)
        self._inputs: tuple[object, ...] = ()
        self._cause = Cause.EDIT
        self._wanted: int | None = None
        workspace.opened.connect(self._reset)
        workspace.focus.filter_changed.connect(self._follow_link)
        workspace.focus.wanted_in_sight.connect(self._uncover)
        for signal in (workspace.recolored, workspace.changed, review.changed):
            signal.connect(self._follow_workspace)

    @property
    def filters(self) -> Filters:
        return self._kept.with_condition(self.draft) if self.draft else self._kept

    @property
    def conditions(self) -> set[Condition]:
        """Returns all conditions that apply, that of a link too."""
        return {*self.filters.conditions, *filter(None, [self.linked])}

    @property
    def no_match(self) -> str:
        """Returns what to say if no sample is left. A text search must not pass for an answer about a class."""
        text = next((own.name for own in self.filters.conditions if own.facet == "text"), None)
        if text is not None:
            return f"No sample matches.\n\n“{text}” was searched as text in names and notes, not as a class or a tag."
        match self.filters.conditions:
            case [only] if only.facet in ("class", "member") and not self._workspace.focus.sample_filter:
                return f"No sample {only.title}"
        return "No sample matches"

    @property
    def is_awaited(self) -> bool:
        """Returns whether the samples in sight are still those from before the user changed the filters."""
        return self._cause is not Cause.EDIT

    @property
    def mark_index(self) -> MarkIndex:
        if not self._mark_index.fits(self._workspace.dataset, self._workspace.project):
            self._mark_index = MarkIndex(self._workspace.dataset, self._workspace.project)
        return self._mark_index

    def add(self, condition: Condition) -> None:
        self._unlink(condition, condition.opposite)
        self._change(self._kept.with_condition(condition), None if condition.opposite == self.draft else self.draft)

    def remove(self, condition: Condition) -> None:
        self._unlink(condition)
        self._change(self._kept.without(condition), None if condition == self.draft else self.draft)

    def try_out(self, draft: Condition | None) -> None:
        self._change(self._kept, draft)

    def keep(self, condition: Condition) -> None:
        """Adds a condition in place of the one that is being typed."""
        self._change(self._kept.with_condition(condition), None)
        self._unlink(condition, condition.opposite)

    def sort(self, order: Order | None) -> None:
        self._cause = Cause.ORDER
        self._change(replace(self._kept, order=order), self.draft)

    def clear(self) -> None:
        """Removes all conditions, and the samples that a link has led to. The order stays."""
        self._kept, self.draft = Filters(order=self._kept.order), None
        self._workspace.focus.filter_samples(None)

    def _unlink(self, *conditions: Condition) -> None:
        if self.linked in conditions:
            self._workspace.focus.filter_samples(None)

    def _follow_link(self) -> None:
        link = self._workspace.focus.sample_filter
        known = self.classes.named(link.held.indices, link.held.values) if link else None
        self.linked = Condition(known.facet, known) if known else None
        if self.linked:
            self._kept = self._kept.without(self.linked).without(self.linked.opposite)
        self._ask()

    def _change(self, kept: Filters, draft: Condition | None) -> None:
        before, self._kept, self.draft = self.filters, kept, draft
        self._follow_classes()
        if self.filters != before or self._cause is Cause.ORDER:
            self._ask()
        else:
            self.filters_changed.emit()

    def _reset(self) -> None:
        self._kept, self.draft, self.linked = Filters(), None, None
        self.offers, self._wanted = {}, None
        self.classes = Classes(self._workspace.dataset, self._workspace.coverage)
        self.offers_changed.emit()
        self._ask()

    def _uncover(self) -> None:
        """A link to one sample must show it, also where the filters would hide it."""
        if self._workspace.focus.sample_filter is None and self.filters:
            self._wanted = self._workspace.focus.position
            self._ask()

    def _follow_workspace(self) -> None:
        workspace, project = self._workspace, self._workspace.project
        inputs = (workspace.coverage, project.marks, project.corrections, self._review.report)
        if list(map(id, inputs)) == list(map(id, self._inputs)) or workspace.document is None:
            return
        self._inputs = inputs
        self.classes = Classes(workspace.dataset, workspace.coverage)
        search, classes = self._search(), self.classes
        workspace.jobs.start(_OFFERS_JOB, lambda work: offered(search, classes), self._offer)
        if self.linked:
            self.linked = next(iter(Filters((self.linked,)).followed(classes)[0].conditions), None)
            self.filters_changed.emit()
        if self.filters:  # Following the classes may remove the last one, which needs an answer too.
            self._follow_classes()
            self._run()

    def _follow_classes(self) -> None:
        self._kept, lost = self._kept.followed(self.classes)
        if self.draft:
            typed, lost_draft = Filters((self.draft,)).followed(self.classes)
            self.draft, lost = next(iter(typed.conditions), None), lost + lost_draft
        for title in lost:
            self._workspace.news.emit(f"“{title}” no longer applies to the samples, since its class is gone.")

    def _offer(self, offers: dict[Condition, int]) -> None:
        if list(offers.items()) != list(self.offers.items()):
            self.offers = offers
            self.offers_changed.emit()

    def _search(self) -> Search:
        workspace = self._workspace
        return Search(workspace.inspection, self._review.report or (), workspace.coverage, workspace.dataset)

    def _ask(self) -> None:
        if self._cause is Cause.EDIT:
            self._cause = Cause.FILTERS
        self._run()

    def _run(self) -> None:
        workspace, link = self._workspace, self._workspace.focus.sample_filter
        if not self.filters:
            workspace.jobs.drop(_SEARCH_JOB)
            self._answer("", link.positions if link else range(len(workspace.dataset)))
            return
        query = self.filters.query(self.classes, workspace.project.marks.tags, link.positions if link else None)
        search, answer = self._search(), partial(self._answer, self._caveat_for(query))
        workspace.jobs.start(_SEARCH_JOB, lambda work: search.positions(query), answer)
        self.filters_changed.emit()

    def _caveat_for(self, query: Query) -> str:
        workspace = self._workspace
        if query.needs_scan and not workspace.scan_complete:
            return f"Partial: the scan has read {len(workspace.scan.images):,} of {len(workspace.dataset):,} samples."
        if (query.findings or query.without_findings) and self._review.report is None:
            return "Partial: the check has not ended."
        return ""

    def _answer(self, caveat: str, positions: Sequence[int]) -> None:
        wanted, self._wanted = self._wanted, None
        if wanted is not None and wanted not in positions:
            self._workspace.hint.emit("The filters would hide this sample, so they were removed.")
            self.clear()
            return
        cause, self._cause, self.caveat = self._cause, Cause.EDIT, caveat
        self.answered.emit(positions, cause)
        self.filters_changed.emit()
