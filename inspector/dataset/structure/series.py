"""This module divides the images or the masks into series, such as `semantic`, and chooses the series of images.

A word that only the masks have, such as `semantic`, names a series of masks. A word that both images and masks have,
such as a city, belongs to the sample's name and starts no series. The same holds for series of images.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from inspector.dataset.structure.files import File, by_place, common_folders, evenly_spaced, markers
from inspector.dataset.structure.probing import Prober
from inspector.dataset.structure.words import hints, split_in, tokens, words
from inspector.storage import folded

_CHANCE_SHARE = 0.05
"""A series that pairs with fewer masks does so by chance, as a figure `Dataset 1` does with the mask `001`."""


@dataclass(frozen=True, eq=False)
class Series:
    folders: tuple[str, ...]
    marks: tuple[str, ...]
    """These words are in all of its file names."""
    files: list[File]

    @property
    def title(self) -> str:
        return "/".join(self.folders) or "_".join(self.marks)

    @property
    def words(self) -> frozenset[str]:
        return frozenset(folded(word) for text in (*self.folders, *self.marks) for word in words(text))

    @property
    def hints(self) -> frozenset[str]:
        return frozenset().union(*map(hints, (*self.folders, *self.marks)))


def series_of(files: Sequence[File], others: Sequence[File]) -> list[Series]:
    other_side = _OtherSide(others, files)
    common = common_folders(files)
    own_folders = cache(lambda folders: other_side.own_folders(folders, common))
    groups: dict[tuple[tuple[str, ...], tuple[str, ...]], list[File]] = defaultdict(list)
    for members in by_place(files).values():
        marking = {token for token in markers(members) if not split_in(token)} - other_side.sample_words
        for file in members:
            groups[own_folders(file.folders), _marks(file, marking)].append(file)
    return [Series(folders, _as_written(marks, group[0]), group) for (folders, marks), group in groups.items()]


def _marks(file: File, marking: set[str]) -> tuple[str, ...]:
    marks = tuple(filter(marking.__contains__, file.letters))
    # A last number names the series in 01_manual1 and 01_manual2. In mask1 or mask001 the number is the sample's.
    is_numbered = marks and file.tokens[-2:-1] == marks[-1:] and re.search(r"\d.*[\W_][^\W\d_]+\d$", file.stem)
    return (*marks, file.tokens[-1]) if is_numbered else marks


def _as_written(marks: tuple[str, ...], file: File) -> tuple[str, ...]:
    whole = tuple(word for word in words(file.stem) if set(tokens(word)) <= set(marks))
    return whole if {token for word in whole for token in tokens(word)} == set(marks) else marks


def _most_numbers(files: Sequence[File]) -> int:
    return max((sum(map(str.isdigit, file.tokens)) for file in evenly_spaced(files, 20)), default=0)


class _OtherSide:
    """This knows the names on the other side, and so which parts of a folder's name belong to this side alone."""

    def __init__(self, files: Sequence[File], own: Sequence[File]) -> None:
        self.tokens = {token for file in files for token in file.tokens}
        self._has_more_numbers = _most_numbers(files) > _most_numbers(own)
        """True means that a numbered folder on this side may be a number in the other side's file names."""
        places = Counter(file.folders for file in files)
        self._folders = {folded(name) for folders in places for name in folders}
        self._depth = max(map(len, places), default=0)
        carriers: Counter[str] = Counter()
        for folders, count in places.items():
            carriers.update(dict.fromkeys({folded(word) for name in folders for word in words(name)}, count))
        self._varying = {word for word, count in carriers.items() if count < len(files)}
        self.sample_words = self.tokens | {word for word in self._varying if word.isalpha() and not hints(word)}
        """These words tell the other side's samples apart, in their names or their folders."""
        self._words = set(carriers)
        own_places = {file.folders for file in own}
        self._group_parents = {
            f[:depth] for f in own_places for depth, name in enumerate(f) if folded(name) in self._folders
        }

    def own_folders(self, folders: tuple[str, ...], common: set[str]) -> tuple[str, ...]:
        # Folders above the one that names the role are groups of samples, even if the other side lacks them.
        first_role = next((depth for depth, name in enumerate(folders) if hints(name)), 0)
        start = first_role if len(folders) <= self._depth else 0
        # A folder is also a group of samples if it stands beside one that both sides have.
        named = (
            name
            for depth, name in enumerate(folders)
            if depth >= start and (hints(name) or folders[:depth] not in self._group_parents)
        )
        return tuple(filter(None, (self._own_part(name) for name in named if name in common)))

    def _own_part(self, name: str) -> str:
        may_name_samples = self._has_more_numbers if name.isdigit() else not hints(name)
        names_samples = may_name_samples and set(tokens(name)) <= self.tokens
        if names_samples or folded(name) in self._folders:
            return ""
        parts = words(name)
        shared = (word for word in parts if folded(word) in self._words and not hints(word) and not word.isdigit())
        if any(shared) and any(word.isdigit() for word in parts):  # It is a group, like `patient_3_masks`.
            return "_".join(word for word in parts if hints(word))
        own = [word for word in parts if hints(word) or folded(word) not in self._varying]
        return name if own == parts else "_".join(own)


@dataclass(frozen=True)
class ImageChoice:
    series: list[Series]
    """These are the best series and those that add samples to it."""
    sets: dict[str, list[File]]
    """This holds the best series and all that pair with the same masks, by name."""
    has_rivals: bool
    """True means that another series is as plausible as the best."""


def choose_images(reach: dict[Series, set[File]], prober: Prober, wanted: str | None) -> ImageChoice:
    """Chooses the images. `reach` maps each series to the masks that it pairs with. `wanted` is the user's answer."""
    paired = [series for series in reach if reach[series]]
    names = _names(paired)
    most = max(map(len, reach.values()))

    def flaws(series: Series) -> tuple[bool, ...]:
        is_drawn = len(paired) > 1 and prober.mask_share(series.files, 2) > 0.5
        is_partial = len(reach[series]) < most / 2
        return (bool(series.hints & {"derived", "mask"}), is_drawn, is_partial, "image" not in series.hints)

    best, *others = sorted(paired, key=lambda s: (names[s] != wanted, flaws(s), -len(reach[s]), len(s.words)))
    chosen, passed_over, taken = [best], [], set(reach[best])
    for series in others:
        if taken.isdisjoint(reach[series]) and flaws(series)[:2] == flaws(best)[:2]:
            chosen.append(series)
            taken |= reach[series]
        elif len(reach[series]) >= _CHANCE_SHARE * most:
            passed_over.append(series)
    unpaired = (series for series in reach if not reach[series] and series.hints <= best.hints | {"image"})
    return ImageChoice(
        chosen + [series for series in unpaired if series.folders[:1] == best.folders[:1]],
        {names[series]: series.files for series in (best, *passed_over)},
        any(flaws(series) == flaws(best) for series in passed_over),
    )


def _names(all_series: list[Series]) -> dict[Series, str]:
    """Names each series by its folder or, where several share one, by the words in its file names too."""
    titles = [series.title for series in all_series]
    names = {}
    for series in all_series:
        name = series.title or os.path.basename(os.path.dirname(series.files[0].path))
        names[series] = "/".join([name, *series.marks]) if titles.count(series.title) > 1 else name
    return names
