"""A marking is one edit of some samples' tags, notes, reviews, exclusions or splits."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from inspector.dataset import Dataset
from inspector.dataset.marks import SampleSet
from inspector.project.model import Project


@dataclass(frozen=True)
class Marking:
    """A marking says what to do with some samples. None leaves a mark as it is."""

    add_tags: tuple[str, ...] = ()
    remove_tags: tuple[str, ...] = ()
    note: str | None = None
    reviewed: bool | None = None
    excluded: bool | None = None
    move_to: str | None = None
    """This is a split, or `own` for the split that each sample has on disk."""

    def applied(self, project: Project, dataset: Dataset, files: Iterable[str]) -> Project:
        files = files if isinstance(files, SampleSet) else list(files)
        marks, corrections = project.marks, project.corrections
        for tag in self.remove_tags:
            marks = marks.with_tag(dataset, files, tag, is_on=False)
        for tag in self.add_tags:
            marks = marks.with_tag(dataset, files, tag)
        if self.note is not None:
            marks = marks.with_note(dataset, files, self.note)
        if self.reviewed is not None:
            marks = marks.with_review(dataset, files, self.reviewed)
        if self.excluded is not None:
            corrections = corrections.with_exclusion(dataset, files, self.excluded)
        if self.move_to is not None:
            corrections = corrections.with_move(dataset, files, None if self.move_to == "own" else self.move_to)
        return replace(project, marks=marks, corrections=corrections)
