"""A verdict on a suspect is one of the marks that the grid gives, so its filters and the export see it."""

from PySide6.QtCore import QObject, Signal

from inspector.dataset import Sample
from inspector.gui.state.workspace import Workspace
from inspector.inspection.marking import Marking
from inspector.inspection.sample_marks import MarkIndex, SampleMarks


class Verdicts(QObject):
    undone = Signal(object)
    """The verdict on this sample was undone."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._index = MarkIndex(workspace.dataset, workspace.project)
        self.tag = "relabel"
        self._given: list[tuple[Sample, SampleMarks]] = []
        """These samples got a verdict, in this order, and had these marks before."""
        workspace.closing.connect(self._given.clear)
        workspace.changed.connect(self._notice_undo)

    @property
    def index(self) -> MarkIndex:
        if not self._index.fits(self._workspace.dataset, self._workspace.project):
            self._index = MarkIndex(self._workspace.dataset, self._workspace.project)
        return self._index

    def is_judged(self, sample: Sample) -> bool:
        marks = self.index.of(sample)
        return marks.is_reviewed or marks.is_excluded or self.tag in marks.tags or marks.is_corrected

    def confirm(self, sample: Sample) -> bool:
        marking = Marking(remove_tags=(self.tag,), reviewed=True, excluded=False)
        return self._give(f"Mark {sample.name} as reviewed", sample, marking)

    def exclude(self, sample: Sample) -> bool:
        return self._give(f"Exclude {sample.name}", sample, Marking(reviewed=False, excluded=True))

    def give_tag(self, sample: Sample, tag: str | None = None) -> bool:
        """Gives the tag, which is then the one in use."""
        tag = tag or self.tag
        is_given = self._give(f"Tag {sample.name} as {tag}", sample, Marking(add_tags=(tag,), reviewed=False))
        if is_given:
            self.tag = tag
        return is_given

    def take_tag(self, sample: Sample, tag: str) -> None:
        self._give(f"Take the tag {tag} off {sample.name}", sample, Marking(remove_tags=(tag,)))

    def _give(self, title: str, sample: Sample, marking: Marking) -> bool:
        """Returns whether the sample has the marking's tags now. A tag that cannot be stored is refused."""
        dataset, before = self._workspace.dataset, self.index.of(sample)
        self._workspace.edit(title, lambda project: marking.applied(project, dataset, [sample.image]))
        after = self.index.of(sample)
        if after != before:
            self._given.append((sample, before))
        return set(marking.add_tags) <= set(after.tags)

    def _notice_undo(self) -> None:
        if self._given and self.index.of(self._given[-1][0]) == self._given[-1][1]:
            self.undone.emit(self._given.pop()[0])
