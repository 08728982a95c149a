"""This module looks up what a project says about single samples, without visiting all of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from inspector.dataset import Dataset, Sample
from inspector.dataset.marks import keys_for
from inspector.project.model import Project


@dataclass(frozen=True)
class Standing:
    """A standing is what the user has said about some samples. It holds what is true of every one of them."""

    tags: tuple[str, ...] = ()
    note: str = ""
    is_reviewed: bool = False
    is_excluded: bool = False
    moved_to: str | None = None

    @property
    def phrases(self) -> list[str]:
        candidates = {
            "excluded": self.is_excluded,
            "reviewed": self.is_reviewed,
            f"moved to {self.moved_to}": self.moved_to,
            f"tagged {', '.join(self.tags)}": self.tags,
            f"“{' '.join(self.note.split())}”": self.note,
        }
        return [phrase for phrase, applies in candidates.items() if applies]


class Standings:
    def __init__(self, dataset: Dataset, project: Project) -> None:
        self._dataset, self._marks, self._corrections = dataset, project.marks, project.corrections

    def fits(self, dataset: Dataset, project: Project) -> bool:
        """Returns whether this still answers for that project, which saves indexing its marks again."""
        return dataset is self._dataset and project.marks is self._marks and project.corrections is self._corrections

    def of(self, samples: Sequence[Sample]) -> Standing:
        if not samples:
            return Standing()
        notes, first = self._marks.notes, self._keys(samples[:1])[0]
        marks = (notes, self._reviewed, self._excluded, *self._tagged.values(), *self._moved.values())
        if not any(first in marked and len(marked) >= len(samples) for marked in marks):
            return Standing()  # This spares a large selection the listing of its keys.
        keys, note = self._keys(samples), notes.get(first)
        return Standing(
            tags=tuple(tag for tag, tagged in self._tagged.items() if tagged.issuperset(keys)),
            note=note if note and all(notes.get(key) == note for key in keys) else "",
            is_reviewed=self._reviewed.issuperset(keys),
            is_excluded=self._excluded.issuperset(keys),
            moved_to=next((split for split, moved in self._moved.items() if moved.issuperset(keys)), None),
        )

    @property
    def has_several_splits(self) -> bool:
        """Returns whether a sample's split may tell it from others."""
        return len(self._dataset.splits) > 1 or bool(self._moved)

    def split_of(self, sample: Sample) -> str | None:
        """Returns the sample's split after the user's moves. Those put the rest of an unsplit dataset in `train`."""
        rest = "train" if self._moved and not self._dataset.splits else None
        return self.of([sample]).moved_to or sample.split or rest

    def tag_counts(self, samples: Sequence[Sample]) -> dict[str, int]:
        """Counts for each tag of the project how many of these samples have it."""
        keys = set(self._keys(samples))
        return {tag: len(tagged & keys) for tag, tagged in self._tagged.items()}

    def note_count(self, samples: Sequence[Sample]) -> int:
        return len(self._marks.notes.keys() & self._keys(samples))

    def _keys(self, samples: Sequence[Sample]) -> list[str]:
        return keys_for(self._dataset, (sample.image for sample in samples))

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
