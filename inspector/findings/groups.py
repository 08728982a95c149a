"""This module settles the groups of a finding about copies, one by one."""

from collections import Counter
from collections.abc import Set
from dataclasses import dataclass

from inspector.basics.wording import counted
from inspector.dataset import Dataset, Sample
from inspector.dataset.corrections import Corrections
from inspector.findings.model import Finding


@dataclass(frozen=True, eq=False)
class Groups:
    """Groups go by their number in the finding. `excluded` holds the ids of the excluded images."""

    finding: Finding
    dataset: Dataset

    def __len__(self) -> int:
        return len(self.finding.groups)

    @property
    def is_conflict(self) -> bool:
        """Tells whether the labels differ. Then only a person can say which copy is right."""
        return self.finding.code == "conflicting-labels"

    @property
    def is_leak(self) -> bool:
        return self.finding.code == "split-leak"

    @property
    def are_relatives(self) -> bool:
        """Tells whether the members are different images of one source. Only their lying in two splits is a fault."""
        return self.finding.relation not in (None, "same")

    def members(self, number: int) -> list[Sample]:
        return [self._sample(image) for image in self.finding.groups[number]]

    def is_open(self, number: int, excluded: Set[str]) -> bool:
        remaining = [image for image in self.finding.groups[number] if image not in excluded]
        if len(remaining) < 2 or len(remaining) == len(self.finding.groups[number]):
            return len(remaining) > 1
        return not self.is_leak or len({self._sample(image).split for image in remaining}) > 1

    def count_open(self, excluded: Set[str]) -> int:
        return sum(self.is_open(number, excluded) for number in range(len(self)))

    def next_open(self, after: int, excluded: Set[str]) -> int | None:
        """Returns the next open group. From the last one it goes on with the first."""
        order = (*range(after + 1, len(self)), *range(after + 1))
        return next((number for number in order if self.is_open(number, excluded)), None)

    def keeping(self, corrections: Corrections, number: int, kept: Sample | None) -> Corrections:
        """Excludes all members but `kept` or, of relatives, but its split. Those are included again if need be."""
        without_all = corrections.with_exclusion(self.dataset, self.finding.groups[number])
        staying = [member.image for member in self.members(number) if self._stays(member, kept)]
        return without_all.with_exclusion(self.dataset, staying, excluded=False) if kept else without_all

    def effect_of_keeping(self, number: int, kept: Sample | None) -> str:
        splits = Counter(member.split for member in self.members(number) if not self._stays(member, kept))
        parts = (counted(count, "sample") + (f" in {split}" if split else "") for split, count in splits.items())
        return f"Excludes {' and '.join(parts)}."

    def _stays(self, member: Sample, kept: Sample | None) -> bool:
        return kept is not None and (member.split == kept.split if self.are_relatives else member == kept)

    def _sample(self, image: str) -> Sample:
        return self.dataset.samples[self.dataset.positions([image])[0]]
