"""This module keeps the files of a dataset that are in no sample, with the reason for each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Unused:
    """A file is listed once, under the first reason that was given for it."""

    reasons: dict[str, str] = field(default_factory=dict, repr=False)
    """This maps each path to its reason."""

    def __len__(self) -> int:
        return len(self.reasons)

    def __iter__(self) -> Iterator[tuple[str, list[str]]]:
        """Yields each reason with its sorted files."""
        groups: dict[str, list[str]] = {}
        for path, reason in self.reasons.items():
            groups.setdefault(reason, []).append(path)
        return ((reason, sorted(paths)) for reason, paths in groups.items())

    def joined(self, other: "Unused") -> "Unused":
        return Unused(self.reasons | other.without(self.reasons).reasons)

    def plus(self, reason: str, paths: Iterable[str]) -> "Unused":
        return self.joined(Unused(dict.fromkeys(paths, reason)))

    def without(self, paths: Iterable[str]) -> "Unused":
        used = set(paths)
        return Unused({path: reason for path, reason in self.reasons.items() if path not in used})

    def to_json(self) -> list[dict[str, Any]]:
        return [{"reason": reason, "files": files} for reason, files in self]
