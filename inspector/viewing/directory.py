"""Finds samples by their files, without going through all of them."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from inspector.dataset import Sample


class Directory:
    def __init__(self, samples: Sequence[Sample]) -> None:
        self._first: dict[str, int] = {}
        self._further: defaultdict[str, list[int]] = defaultdict(list)
        """For the few files that several samples share."""
        for position, sample in enumerate(samples):
            for path in sample.ids:
                if self._first.setdefault(path, position) != position:
                    self._further[path].append(position)

    def positions(self, files: Collection[str]) -> list[int]:
        """Of the samples that any of these files belongs to, in order."""
        found = set(map(self._first.get, files))
        if self._further:
            found.update(position for path in files for position in self._further.get(path, ()))
        return sorted(position for position in found if position is not None)
