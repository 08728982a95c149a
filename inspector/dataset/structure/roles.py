"""This module divides files into images and masks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from inspector.dataset.structure.files import File, by_place, evenly_spaced, markers
from inspector.dataset.structure.probing import Prober
from inspector.dataset.structure.words import Tokens, hints, tokens

Sides = tuple[list[File], list[File]]
"""The images come first, and then the masks."""

_MOST_PROBED_ONE_BY_ONE = 3000
_MOST_PROBED_GROUPS = 12


class Group(NamedTuple):
    """Files that agree in these fields very likely have the same role."""

    folders: Tokens
    marks: Tokens
    extension: str


def divisions(files: Sequence[File], prober: Prober) -> Iterator[Sides]:
    """Yields ways to divide the files: by their names, by their content, and then by weaker signs."""
    groups = _groups(files)
    # Words that every file carries, such as a top folder called `segmentation`, tell nothing.
    shared = set.intersection(*({*key.folders, *key.marks} for key in groups))
    shared |= _mirrored(groups) | _holding_both(groups, prober)
    named = {key: _named_role(key.folders, key.marks, shared) for key in groups}
    named |= dict.fromkeys(_images_named_like_masks(groups, named, shared), "image")
    places_with_masks = {key.folders for key, role in named.items() if role == "mask"}

    def by_name_first(key: Group) -> bool:
        if named[key] or key.folders in places_with_masks:
            return named[key] == "mask"
        return prober.mask_share(groups[key], 3) > 0.5

    def by_group(holds_masks: Callable[[Group], bool]) -> Sides:
        verdicts = {key: holds_masks(key) for key in groups}
        return _divided({file: verdicts[key] for key, group in groups.items() for file in group})

    yield by_group(by_name_first)
    yield _divided({file: is_mask for group in groups.values() for file, is_mask in _by_content(group, prober)})
    yield by_group(lambda key: named[key] == "mask")
    # Images that are drawings look like masks. They may still be named as images, or be the JPEG files.
    if "image" in named.values():
        yield by_group(lambda key: named[key] != "image")
    yield by_group(lambda key: key.extension not in (".jpg", ".jpeg"))
    # Drawings may also have colors, while the masks have one channel.
    if len(groups) == 2:
        yield by_group(lambda key: _holds_indices(groups[key], prober))


def _mirrored(groups: dict[Group, list[File]]) -> set[str]:
    """Returns the folders that lie below both an image and a mask folder, such as a class called `with_mask`."""
    roles = defaultdict(set)
    for key in groups:
        for depth, name in enumerate(key.folders):
            roles[name].add(_named_role(key.folders[:depth][:1], (), set()))
            roles[name].add(_named_role(key.folders[:depth][-1:], (), set()))
    return {name for name, above in roles.items() if above >= {"image", "mask"}}


def _holding_both(groups: dict[Group, list[File]], prober: Prober) -> set[str]:
    """Returns the folders such as `with_mask` that hold photos and their masks, and so do not name a role."""
    inside = defaultdict(list)
    for key, group in groups.items():
        for name in key.folders:
            if "mask" in hints(name) and not all(map(hints, tokens(name))):
                inside[name].append((key, group))

    def holds_both(members: list[tuple[Group, list[File]]]) -> bool:
        plain = [group for key, group in members if not any("derived" in hints(w) for w in (*key.folders, *key.marks))]
        kinds = Counter[bool]()
        # Images and masks may alternate, so evenly spaced groups could all be of one kind.
        half = _MOST_PROBED_GROUPS // 2
        for group in plain[:half] + plain[half:][-half:] if len(plain) > 1 else ():
            kinds[prober.mask_share(group, 1) > 0.5] += len(group)
        return len(kinds) == 2 and 4 * min(kinds.values()) >= max(kinds.values())

    return {name for name, members in evenly_spaced(list(inside.items()), _MOST_PROBED_GROUPS) if holds_both(members)}


def _images_named_like_masks(
    groups: dict[Group, list[File]], named: dict[Group, str | None], shared: set[str]
) -> Iterator[Group]:
    """Yields groups such as `images/label_1.png`, which is an image if there is a `masks/label_1.png`."""
    by_folder = {key: _named_role(key.folders, (), shared) for key in groups}
    doubtful = [key for key in groups if (by_folder[key], named[key]) == ("image", "mask")]
    stems = {file.stem for key in groups if doubtful and by_folder[key] == "mask" for file in groups[key]}
    return (key for key in doubtful if any(file.stem in stems for file in groups[key]))


def _holds_indices(group: list[File], prober: Prober) -> bool:
    probes = prober.probe(group, 3)
    return all(probe.mask_like and not probe.colored for probe in probes) and not all(p.is_blank for p in probes)


def _groups(files: Sequence[File]) -> dict[Group, list[File]]:
    groups = defaultdict(list)
    everywhere = markers(files)  # With a folder for each sample, no name recurs within a folder.
    for place, members in by_place(files).items():
        marking = markers(members) | everywhere
        for file in members:
            words = tuple(filter(marking.__contains__, file.letters))
            groups[place, words, file.path.rpartition(".")[2].lower()].append(file)
    return {Group(place, words, f".{extension}"): group for (place, words, extension), group in groups.items()}


def _named_role(place: Tokens, marks: Tokens, shared: set[str]) -> str | None:
    """Returns the role named by the words or the innermost role folder. `mask` wins, as masks often say `image`."""
    folders = (hints(name) & {"mask", "image"} for name in reversed(place) if name not in shared)
    found = set(next(filter(None, folders), ())).union(*(hints(word) for word in marks if word not in shared))
    return "mask" if "mask" in found else "image" if "image" in found else None


def _by_content(group: list[File], prober: Prober) -> Iterator[tuple[File, bool]]:
    share = prober.mask_share([*group[:2], *evenly_spaced(group, 3)], 5)
    one_by_one = 0 < share < 1 and len(group) <= _MOST_PROBED_ONE_BY_ONE
    for file in group:
        yield file, (prober.mask_share([file], 1) if one_by_one else share) > 0.5


def _divided(is_mask: dict[File, bool]) -> Sides:
    files = sorted(is_mask, key=lambda file: file.path)
    return [file for file in files if not is_mask[file]], [file for file in files if is_mask[file]]
