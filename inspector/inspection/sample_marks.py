"""This module looks up what a project says about single samples, without visiting all of them."""

from dataclasses import dataclass
from functools import cached_property

from inspector.dataset import Dataset, Sample
from inspector.dataset.marks import SampleSet
from inspector.project.model import Project


@dataclass(frozen=True)
class SampleMarks:
    """These are the marks of one sample, or those that several samples all share."""

    tags: tuple[str, ...] = ()
    note: str = ""
    is_reviewed: bool = False
    is_excluded: bool = False
    moved_to: str | None = None
    is_corrected: bool = False

    @property
    def phrases(self) -> list[str]:
        candidates = {
            "excluded": self.is_excluded,
            "reviewed": self.is_reviewed,
            "corrected": self.is_corrected,
            f"moved to {self.moved_to}": self.moved_to,
            f"tagged {', '.join(self.tags)}": self.tags,
            f"“{' '.join(self.note.split())}”": self.note,
        }
        return [phrase for phrase, applies in candidates.items() if applies]


class MarkIndex:
    """The index holds a project's marks as sets, so that looking up a sample takes constant time."""

    def __init__(self, dataset: Dataset, project: Project) -> None:
        self._dataset, self._marks, self._corrections = dataset, project.marks, project.corrections

    def fits(self, dataset: Dataset, project: Project) -> bool:
        """Returns whether this still answers for that project, which saves indexing its marks again."""
        return dataset is self._dataset and project.marks is self._marks and project.corrections is self._corrections

    def of(self, sample: Sample) -> SampleMarks:
        return self.of_all(SampleSet(self._dataset, self._dataset.positions([sample.image])))

    def of_all(self, chosen: SampleSet) -> SampleMarks:
        if not (keys := chosen.keys):
            return SampleMarks()
        notes = self._marks.notes
        note = notes.get(keys[0], "")
        return SampleMarks(
            tags=tuple(tag for tag, tagged in self._tagged.items() if tagged.issuperset(keys)),
            note=note if note and all(notes.get(key) == note for key in keys) else "",
            is_reviewed=self._reviewed.issuperset(keys),
            is_excluded=self._excluded.issuperset(keys),
            moved_to=next((split for split, moved in self._moved.items() if moved.issuperset(keys)), None),
            is_corrected=all(key in self._corrections.masks for key in keys),
        )

    @property
    def has_several_splits(self) -> bool:
        """Returns whether a sample's split may tell it from others."""
        return len(self._dataset.splits) > 1 or bool(self._moved)

    def unmoved_split(self, sample: Sample) -> str | None:
        """Returns the split of a sample that was not moved. Moving others puts it in `train` if it had none."""
        return sample.split or (self._dataset.default_split if self._moved else None)

    def tag_counts(self, chosen: SampleSet) -> dict[str, int]:
        """Counts for each tag of the project how many of these samples have it."""
        return {tag: len(tagged.intersection(chosen.keys)) for tag, tagged in self._tagged.items()}

    def note_count(self, chosen: SampleSet) -> int:
        return len(self._marks.notes.keys() & chosen.keys)

    @cached_property
    def _tagged(self) -> dict[str, frozenset[str]]:
        return {tag: frozenset(keys) for tag, keys in self._marks.tags.items()}

    @cached_property
    def _moved(self) -> dict[str, frozenset[str]]:
        return {split: frozenset(keys) for split, keys in self._corrections.moved.items()}

    @cached_property
    def _reviewed(self) -> frozenset[str]:
        return frozenset(self._marks.reviewed)

    @cached_property
    def _excluded(self) -> frozenset[str]:
        return frozenset(self._corrections.excluded)
