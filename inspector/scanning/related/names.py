"""Reads from the samples' names which of them may come from one source. Names only suggest; they prove nothing."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from inspector.dataset import Dataset
from inspector.dataset.structure.words import hints, split_in

_CHANGE = (
    r"(?:aug(?:ment(?:ed|ation)?)?|[hv]?flip(?:ped)?(?:[_-]?(?:lr|ud|[hv]|horizontal|vertical))?|mirror(?:ed)?"
    r"|(?:horizontal|vertical)[_-]?flip|rot(?:ated?|ation)?|transposed?|noise|noisy|blur(?:red)?|gauss(?:ian)?"
    r"|(?:bright|dark)(?:er|ness|ened)?|contrast|gamma|hue|saturation|jitter|gr[ae]y(?:scale)?|sharp(?:ened)?|clahe"
    r"|(?:zoom|shift|shear)(?:ed)?|scaled?|resized?|cropped|elastic|jpeg(?=\d)|copy|orig(?:inal)?)"
)
_ROBOFLOW = re.compile(r"(?:_(?:jpe?g|png|bmp|tiff?|webp))?\.rf\.[0-9a-z]+")
_SUFFIXES = re.compile(rf"(?:(?:[_. -]+|(?<=\d)){_CHANGE}(?:[_ -]{{0,2}}\d+(?:\.\d+)?(?:deg)?)?)+$")
_PREFIXES = re.compile(rf"^(?:aug[a-z]*[_-]\d{{1,2}}[_-](?=.)|{_CHANGE}\d*[_ -]+(?=.))+")
_WHOLE = re.compile(
    r".*?(?<![a-z])(?:patient|subject|case|study|volume|video|vid|clip|seq|sequence|recording)[_ -]?\d+(?=\D)"
    r"|.*\d.*?(?=[_ -](?:slice|frame|tile|patch|crop)[_ -]?\d|[_-]x\d+[_-]?y\d|[_-]r(?:ow)?\d+[_-]?c(?:ol)?\d)"
    r"|.+[_.](?:mp4|mov|avi|mkv)(?=[_-]\d)"
)
"""This matches the part of a name that stands for a patient, a video or a large image."""
_NUMBER = re.compile(r"(\d+)")
_AXES = 2
"""Only the last numbers of a name count up, as a tile's row and column do."""


class Series(NamedTuple):
    """A series holds the samples whose names differ in one number."""

    steps: list[list[int]]
    """These are the samples of each number, in order. A number has several if its image was augmented."""
    pattern: Hashable
    """Series that are named alike, such as `v1_#` and `v2_#`, have the same pattern."""
    has_id: bool
    """The rest of the name holds a number too, which may stand for one recording."""
    counts_last: bool
    """The number that differs is the last of the name."""


@dataclass(frozen=True, eq=False)
class Names:
    """Samples go by their positions in the dataset."""

    dataset: Dataset

    @cached_property
    def stems(self) -> list[str]:
        return [sample.image_source.stem.lower() for sample in self.dataset.samples]

    @cached_property
    def originals(self) -> list[str]:
        """Returns each sample's class, telling folders and name, without the marks of augmentation."""
        origins = origins_of(self.dataset)
        places = {own: "".join(f"{name}/" for name in own if not re.fullmatch(_CHANGE, name)) for own in set(origins)}
        located = zip(self.dataset.samples, origins, strict=True)
        starts = [f"{sample.label or ''}\0{places[own].lower()}" for sample, own in located]
        names = [start + without_marks(stem) for start, stem in zip(starts, self.stems, strict=True)]
        for group in _grouped(enumerate(names)):
            for at in self._merely_counted(group) if len(group) > 1 else ():
                names[at] = starts[at] + self.stems[at]
        return names

    def has_original(self, group: Sequence[int]) -> bool:
        return any(self.originals[at].endswith(self.stems[at]) for at in group)

    def _merely_counted(self, group: list[int]) -> list[int]:
        """Returns those whose mark is an ordinary word with a counter, as in `apple_rot_7` or `ct_contrast_031`."""
        stems = [self.stems[at] for at in group]
        if any(stem == without_marks(stem) or "aug" in stem or is_from_roboflow(stem) for stem in stems):
            return []
        shapes = Counter(_NUMBER.sub("#", stem) for stem in set(stems))
        return [at for at, stem in zip(group, stems, strict=True) if shapes[_NUMBER.sub("#", stem)] > 1]

    def versions(self) -> list[list[int]]:
        """Returns the groups whose names differ only in marks of augmentation, each with its plainest name first."""
        groups = (sorted(own, key=lambda at: len(self.stems[at])) for own in _grouped(enumerate(self.originals)))
        return [part for group in groups for part in self._apart(group) if len(part) > 1]

    def wholes(self) -> list[list[int]]:
        """Returns the groups whose names say that they are parts of one patient, video or large image."""
        matches = ((at, _WHOLE.match(name, name.index("\0") + 1)) for at, name in enumerate(self.originals))
        groups = _grouped((at, match.string[: match.end()]) for at, match in matches if match)
        return [part for group in groups for part in self._apart(group) if len(part) > 1]

    def series(self) -> Iterator[Series]:
        members: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
        for at, name in enumerate(self.originals):
            for number in list(_NUMBER.finditer(name, max(name.rfind("/"), name.index("\0"))))[-_AXES:]:
                members[name[: number.start()], name[number.end() :]][at] = int(number[0])
        for (before, after), numbers in members.items():
            for part in self._apart(list(numbers)) if len(numbers) > 1 else ():
                steps = _grouped((at, numbers[at]) for at in sorted(part, key=numbers.__getitem__))
                start, rest = before.partition("\0")[2], f"{before}\0{after}".partition("\0")[2]
                pattern = _NUMBER.sub("#", rest.removeprefix(start[: start.rfind("/") + 1]))
                has_id = len(part) == len(numbers) and bool(_NUMBER.search(rest))
                if len(steps) > 1:
                    yield Series(steps, pattern, has_id, counts_last=not _NUMBER.search(after))

    def _apart(self, group: list[int]) -> list[list[int]]:
        """Parts a group by folder if its names repeat, since then each folder was numbered on its own."""
        if len({self.stems[at] for at in group}) == len(group):
            return [group]
        return _grouped((at, os.path.dirname(self.dataset.samples[at].image)) for at in group)


def without_marks(stem: str) -> str:
    """Returns a name in lower case without marks of augmentation. `aug_0_cat_flip` and `cat_jpg.rf.5d41` give `cat`."""
    return _SUFFIXES.sub("", _PREFIXES.sub("", _ROBOFLOW.sub("", stem.lower()))) or stem.lower()


def names_a_change(stem: str) -> bool:
    """Tells whether a name has a mark such as `_flip`. A file manager's `copy` is none."""
    plain = re.sub("copy|orig", "", stem.lower())
    return bool(_SUFFIXES.search(plain) or _PREFIXES.search(plain))


def is_from_roboflow(stem: str) -> bool:
    return bool(_ROBOFLOW.search(stem))


def _grouped(keys: Iterable[tuple[int, Hashable]]) -> list[list[int]]:
    groups = defaultdict(list)
    for position, key in keys:
        groups[key].append(position)
    return list(groups.values())


def origins_of(dataset: Dataset) -> list[tuple[str, ...]]:
    """Returns each sample's folders, without those that only name a class, a split or the images."""
    folders = {folder: Path(folder).parts for folder in {os.path.dirname(sample.image) for sample in dataset.samples}}
    top = len(Path(os.path.commonpath(list(folders))).parts)
    steps = {parts[: end + 1] for parts in folders.values() for end in range(top, len(parts))}
    alike = Counter((step[:-1], _role(step[-1])) for step in steps)
    # `train2017` is a split, but `Training_001` beside `Training_002` is a patient.
    plain = {step for step in steps if (role := _role(step[-1])) and alike[step[:-1], role] == 1}
    telling = {
        folder: [parts[end] for end in range(top, len(parts)) if parts[: end + 1] not in plain]
        for folder, parts in folders.items()
    }
    return [tuple(name for name in telling[os.path.dirname(s.image)] if name != s.label) for s in dataset.samples]


def _role(name: str) -> str | None:
    return split_in(name) or ("image" if "image" in hints(name) and not any(map(str.isdigit, name)) else None)
