"""This module finds files by the names that split lists and label tables give them."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache

from inspector.dataset.decoding import EXTENSIONS
from inspector.dataset.structure.origins import is_subsequence, pattern_of
from inspector.dataset.structure.words import Tokens, hints, split_in, tokens
from inspector.storage import folded

_Known = tuple[list[str], str, int]
_FEW_NAMESAKES = 64
_TELLING_FOLDERS = 3


class Lookup:
    """This finds files by a name with or without extension and folders, in any case and with either slash."""

    def __init__(self, files: Iterable[tuple[str, int]]) -> None:
        self._by_stem: dict[str, list[_Known]] = defaultdict(list)
        self._by_folder: dict[str, dict[str, list[_Known]]] = {}
        self._folders: set[str] = set()
        for path, number in files:
            parts, extension = _taken_apart(path)
            self._folders.update(parts[:-1])
            self._by_stem[_plain(parts[-1])].append((parts, extension, number))

    def knows_folders(self, names: Iterable[str]) -> bool:
        """Returns whether most of these names have a folder that exists here, and not one of another machine."""
        known = [not self._folders.isdisjoint(_taken_apart(name)[0][-2:-1]) for name in names]
        return sum(known) > len(known) / 2

    def find(self, name: str, folders_count: bool = False) -> set[int]:
        """Returns the numbers of the files that fit the name best."""
        parts, extension = _taken_apart(name)
        folders = set(parts[:-1])
        required = self._origins_in(parts[:-1])
        scores = {
            (len(folders.intersection(known[:-1])), known[-1] == parts[-1], extension == own, number)
            for known, own, number in self._candidates(_plain(parts[-1]), folders)
            if is_subsequence(required, known[:-1])
        }
        best = max(scores)[:3] if scores else None
        found = {score[3] for score in scores if score[:3] == best}
        # If only the folder tells files apart, a folder that does not exist matches none of them.
        is_lost = any(name not in self._folders and not _is_role_or_split(name) for name in parts[-2:-1])
        return set() if is_lost and (folders_count or len(found) > 1) else found

    def _origins_in(self, folders: list[str]) -> list[str]:
        """Returns the folders that a file must lie in, so that a missing `video2/005` does not match `video1/005`."""
        named = folders[-_TELLING_FOLDERS:]
        return [name for name in named if name in self._folders or self._patterns[pattern_of(tokens(name))] > 1]

    @cached_property
    def _patterns(self) -> Counter[Tokens]:
        """Counts the folders of each numbered pattern, such as `video#`."""
        return Counter(pattern for name in self._folders if "#" in (pattern := pattern_of(tokens(name))))

    def _candidates(self, stem: str, folders: set[str]) -> list[_Known]:
        """Returns the files with this stem. If there are many, it keeps those in the rarest of the folders."""
        files = self._by_stem.get(stem, [])
        if len(files) <= _FEW_NAMESAKES:
            return files
        if stem not in self._by_folder:
            self._by_folder[stem] = defaultdict(list)
            for file in files:
                for folder in set(file[0][:-1]):
                    self._by_folder[stem][folder].append(file)
        return min(filter(None, map(self._by_folder[stem].get, sorted(folders))), key=len, default=files)


def _taken_apart(name: str) -> tuple[list[str], str]:
    stem, extension = os.path.splitext(folded(name).replace("\\", "/"))
    return (stem if extension in EXTENSIONS else stem + extension).split("/"), extension


@lru_cache(maxsize=4096)
def _is_role_or_split(folder: str) -> bool:
    return all(hints(word) or split_in(word) for word in tokens(folder))


def _plain(stem: str) -> str:
    """Drops the leading zeros of a number, as spreadsheets do."""
    return (stem.lstrip("0") or "0") if stem.isdigit() else stem
