"""This module tells split folders from those that are only named like one, such as a class of trains."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import lru_cache

from inspector.dataset.structure.words import Tokens, held_out_splits, hints, split_in, tokens, without_split

Names = tuple[str, ...]

_PEER_SHARE = 0.2
"""A folder counts as a peer of another only if it has at least this share of its files."""


class SplitFolders:
    """This finds each folder's split. The outermost split name counts, unless it stands among ordinary folders."""

    def __init__(self, files_by_folder: Mapping[Names, int]) -> None:
        names = {name for folders in files_by_folder for name in folders}
        self._splits = {name: split for name in names if (split := split_in(name))}
        trained = {_subject(name) for name, split in self._splits.items() if split == "train"}
        taken = {split for name, split in self._splits.items() if _subject(name) in trained}
        self._splits |= held_out_splits((name for name in names if _subject(name) in trained), taken) if trained else {}
        self._children: dict[Names, Counter[str]] = defaultdict(Counter)
        for folders, count in files_by_folder.items() if self._splits else ():
            for depth, name in enumerate(folders):
                self._children[folders[:depth]][name] += count
        self._partnered: set[Names] = set()
        """Each of these folders has a sibling of the same kind for another split."""
        self._divided: set[Names] = set()
        """These folders hold splits and nothing else."""
        self._outnumbered: set[str] = set()
        self._groups: set[str] = set()
        """These names stand for a class or a video somewhere inside a split."""
        for parent, children in self._children.items():
            self._survey(parent, children)
        self._outnumbered -= {folders[-1] for folders in self._partnered}

    def place(self, folders: Names) -> tuple[Names, str | None]:
        """Returns the folders without the words that name their split, and that split."""
        level = self._level(folders)
        if level is None:
            return folders, None
        split = self._splits[folders[level]]

        def repeats_split(depth: int, name: str) -> bool:
            return depth == level or (self._splits.get(name) == split and name not in self._groups)

        kept = (without_split(name) if repeats_split(depth, name) else name for depth, name in enumerate(folders))
        return tuple(filter(None, kept)), split

    def _level(self, folders: Names) -> int | None:
        level = None
        for depth, name in enumerate(folders):
            if name not in self._splits or name in self._outnumbered:
                continue
            if level is None or self._gives_way(folders[: level + 1], folders[: depth + 1]):
                level = depth
        return level

    def _gives_way(self, outer: Names, inner: Names) -> bool:
        """Returns whether the inner split counts: `train` may be divided again, and `my_test` may be a wrapper."""
        is_lone = outer not in self._partnered
        if inner[:-1] in self._divided:
            return is_lone or self._splits[outer[-1]] == "train"
        if inner[:-1] != outer:
            return False
        # An example is `train/val/images` beside `train/images`.
        repeats_roles = any(hints(name) and name in self._children[outer] for name in self._children[inner])
        return (is_lone and bool(_subject(outer[-1]))) or (repeats_roles and self._splits[outer[-1]] == "train")

    def _survey(self, parent: Names, children: Counter[str]) -> None:
        named = [name for name in children if name in self._splits]
        if not named:
            return
        plain = sorted(children[name] for name in children if name not in self._splits and not hints(name))[-2:]
        splits_by_subject = defaultdict(set)
        for name in named:
            splits_by_subject[_subject(name)].add(self._splits[name])
        is_inside_split = any(name in self._splits for name in parent)
        for name in named:
            peers = sum(count >= _PEER_SHARE * children[name] for count in plain)
            if len(splits_by_subject[_subject(name)]) > 1:
                self._partnered.add((*parent, name))
            elif (
                not is_inside_split and not hints(name) and peers >= max(1 if _subject(name) else 2, min(2, len(named)))
            ):
                self._outnumbered.add(name)
            if is_inside_split and plain and not hints(name):
                self._groups.add(name)
        if not plain and all((*parent, name) in self._partnered for name in named):
            self._divided.add(parent)


def innermost_split(folders: Names) -> str | None:
    """Returns the split of the innermost folder that is named like one."""
    return next(filter(None, map(split_in, reversed(folders))), None)


@lru_cache(maxsize=4096)
def _subject(name: str) -> Tokens:
    """Returns the words that name neither a split nor a role: `tube` in `test_tube`, and none in `val2017_masks`."""
    return tuple(word for word in tokens(without_split(name)) if not (word.isdigit() or hints(word) or word == "data"))
