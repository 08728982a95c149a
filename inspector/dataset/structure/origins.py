"""This module finds the *origins*: folders that stand for a video or a patient. Files never pair across them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from inspector.dataset.structure.files import File
from inspector.dataset.structure.words import Tokens, folder_tokens, hints

Origin = tuple[Tokens, ...]
Folders = tuple[str, ...]

_LOPSIDED = 3
_SIDE_SHARE = 0.8
_FEWEST_CROSSING = 3
_CROSSING_SHARE = 0.1


class Origins:
    """A folder is an origin if both images and masks have one of its name, or if it stands beside such a folder.

    `images/video1` and `masks/video1` make `video1` an origin. Then `masks/video2` is one too, also without images.
    """

    def __init__(self, images: Sequence[File], masks: Sequence[File]) -> None:
        self._places = [Counter(file.folders for file in files) for files in (images, masks)]
        names = [{folder_tokens(name) for folders in side for name in folders} for side in self._places]
        self._mirrored = names[0] & names[1]
        self._side_words = _side_words(*self._places) | _side_words(*reversed(self._places))
        """These words name a side without being well-known role words, as `Bilder` does."""
        self._subject = cache(self._subject_of)
        self._origin = cache(self._origin_of)
        self._subjects = self._shared_subjects()
        self._subjects |= self._numbered_alike() | self._siblings()
        self.are_meaningless = self._are_meaningless(images, masks)
        """True means that the sides sort the same unique names into different folders, so folders are ignored."""

    def of(self, file: File) -> Origin:
        return () if self.are_meaningless else self._origin(file.folders)

    def agree(self, image: File, mask: File) -> bool:
        """Returns whether two files may have one origin. One side may lack folders that the other has."""
        return _agree(self.of(image), self.of(mask))

    def _subject_of(self, name: str) -> Tokens:
        """Drops the role from `video1_masks`, but not from a class such as `with_mask` that both sides have."""
        whole = folder_tokens(name)
        if whole in self._mirrored:
            return whole
        return tuple(token for token in whole if not hints(token) and token not in self._side_words)

    def _origin_of(self, folders: Folders) -> Origin:
        return tuple(subject for subject in map(self._subject, folders) if subject in self._subjects)

    def _shared_subjects(self) -> set[Tokens]:
        holders: list[dict[Tokens, set[Folders]]] = [defaultdict(set), defaultdict(set)]
        for side, places in zip(holders, self._places, strict=True):
            for folders in places:
                for name in folders:
                    side[self._subject(name)].add(folders)
        shared = set()
        for subject in holders[0].keys() & holders[1].keys() - {()}:
            own = [holders[side][subject] for side in (0, 1)]
            fewer, more = sorted(sum(self._places[side][folders] for folders in own[side]) for side in (0, 1))
            # A folder is shared by accident if a blank photo passes for a mask. A suffix is like the 2 of `image_2`.
            is_accident = own[0] == own[1] and len(own[0]) == 1 and more > _LOPSIDED * fewer
            is_suffix = subject not in self._mirrored and subject[0].isdigit() and own[0] == set(self._places[0])
            if not is_accident and not is_suffix:
                shared.add(subject)
        return shared

    def _numbered_alike(self) -> set[Tokens]:
        """Returns names such as `video3` and `video4`, if both sides use their pattern and one has several."""
        patterns: list[dict[Tokens, set[Tokens]]] = [defaultdict(set), defaultdict(set)]
        for side, places in zip(patterns, self._places, strict=True):
            for subject in {self._subject(name) for folders in places for name in folders}:
                if not all(map(str.isdigit, subject)):
                    side[pattern_of(subject)].add(subject)
        both = ((patterns[0][pattern], patterns[1][pattern]) for pattern in patterns[0].keys() & patterns[1].keys())
        return {subject for sides in both if max(map(len, sides)) > 1 for subject in sides[0] | sides[1]}

    def _siblings(self) -> set[Tokens]:
        families: dict[tuple[Folders, frozenset[str]], set[Tokens]] = defaultdict(set)
        for folders in (*self._places[0], *self._places[1]):
            for depth, name in enumerate(folders):
                families[folders[:depth], hints(name)].add(self._subject(name))
        return {subject for family in families.values() if family & self._subjects for subject in family} - {()}

    def _are_meaningless(self, images: Sequence[File], masks: Sequence[File]) -> bool:
        if not self._subjects:
            return False
        sides = []
        for files in (images, masks):
            origins: dict[Tokens, Origin] = {}
            for file in files:
                origin = self._origin(file.folders)
                if origins.setdefault(_without_roles(file.tokens), origin) != origin:
                    return False
            sides.append(origins)
        agreeing = [_agree(sides[0][name], sides[1][name]) for name in sides[0].keys() & sides[1].keys()]
        is_common = agreeing.count(False) >= max(_FEWEST_CROSSING, _CROSSING_SHARE * len(agreeing))
        return is_common and set(sides[0].values()) == set(sides[1].values())


def _side_words(own: Counter[Folders], other: Counter[Folders]) -> set[str]:
    """Returns the words that most of one side's folders have, and none of the other's."""
    carriers: Counter[str] = Counter()
    for folders, count in own.items() if len(own) > 1 else ():
        carriers.update(dict.fromkeys({token for name in folders for token in folder_tokens(name)}, count))
    least = _SIDE_SHARE * own.total()
    common = {word for word, count in carriers.items() if count >= least and not word.isdigit()}
    return (
        common - {token for folders in other for name in folders for token in folder_tokens(name)} if common else common
    )


def pattern_of(words: Tokens) -> Tokens:
    return tuple("#" if word.isdigit() else word for word in words)


def is_subsequence(part: Iterable[object], whole: Iterable[object]) -> bool:
    rest = iter(whole)
    return all(item in rest for item in part)


def _agree(first: Origin, second: Origin) -> bool:
    """Compares origins. Names may nest in either order, but bare numbers may not: `1/2` is not `2/1`."""
    if first == second:
        return True
    fewer, more = sorted((first, second), key=len)
    numbers = [[subject for subject in origin if all(map(str.isdigit, subject))] for origin in (fewer, more)]
    return set(fewer) <= set(more) and is_subsequence(*numbers)


def _without_roles(name: Tokens) -> Tokens:
    return tuple(token for token in name if not hints(token))
