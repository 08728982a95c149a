"""Reads the splits that list files such as `train.txt` give."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence

from inspector.dataset.layout.lookup import Lookup
from inspector.dataset.layout.words import held_out_splits, hints, split_in, tokens
from inspector.dataset.model import SPLITS, Dataset, SplitLists
from inspector.errors import InspectorError
from inspector.spreadsheet import read_text

_FILLER = re.compile(r"lists?|set|split|ids?|files?|names|images?|data|pairs|seg")
_EXTENSIONS = (".txt", ".csv", ".tsv", ".lst", ".label")
_MOST_FOLDERS = 8


def find_split_lists(dataset: Dataset) -> list[SplitLists]:
    """Returns the folders of lists that name any sample, the likeliest first."""
    folders = _lists_by_folder(dataset.texts)
    if not folders:
        return []
    lookup = Lookup((path, at) for at, sample in enumerate(dataset.samples) for path in (*sample.files, sample.name))
    own_splits = [sample.split for sample in dataset.samples]
    found = (_read(folder, lists, lookup, own_splits) for folder, lists in list(folders.items())[:_MOST_FOLDERS])
    return sorted((one for one in found if one.splits), key=lambda one: (not are_for_masks(one), -len(one.splits)))


def are_for_masks(lists: SplitLists) -> bool:
    """Pascal VOC has lists for each task, and those for segmentation are the ones that apply."""
    return "mask" in hints(os.path.basename(lists.folder))


def _lists_by_folder(texts: Sequence[str]) -> dict[str, list[tuple[str, str]]]:
    """A `trainval` list stands for training, unless it is divided by lists of its own."""
    words_by_folder: dict[str, dict[str, str]] = defaultdict(dict)
    for path in texts:
        folder, name = os.path.split(path)
        stem, extension = os.path.splitext(name)
        rest = [token for token in tokens(stem) if not (_FILLER.fullmatch(token) or token.isdigit())]
        if extension.lower() in _EXTENSIONS and (len(rest) == 1 or "".join(rest) == "trainval"):
            words_by_folder[folder][path] = "".join(rest)
    folders = {}
    for folder, words in words_by_folder.items():
        splits = {word: split for word in words.values() if (split := split_in(word))}
        if set(splits.values()) == {"test"}:
            splits["trainval"] = "train"
        splits |= held_out_splits(words.values(), set(splits.values()))
        lists = [(splits[word], path) for path, word in words.items() if word in splits]
        if 0 < len(lists) <= 3 * len(SPLITS):
            folders[folder] = lists
    return folders


def _read(folder: str, lists: list[tuple[str, str]], lookup: Lookup, own_splits: list[str | None]) -> SplitLists:
    result = SplitLists(folder)
    for split, path in sorted(lists, key=lambda entry: SPLITS.index(entry[0])):
        try:
            lines = read_text(path).splitlines()
        except InspectorError:
            result.ambiguous.append(f"{os.path.basename(path)}, which cannot be read")
            continue
        result.paths.append(path)
        for number, line in enumerate(lines, 1):
            found = _named_in(line, lookup)
            found = {at for at in found if own_splits[at] == split} or found
            place = f"{os.path.basename(path)}, line {number}"
            if len(found) > 1:
                result.ambiguous.append(place)
            elif not found and line.strip(" \t,;"):
                result.unknown.append(place)
            elif found and split not in (splits := result.splits.setdefault(found.pop(), [])):
                splits.append(split)
    return result


def _named_in(line: str, lookup: Lookup) -> set[int]:
    """The whole line may be a name with spaces, or its first column may be."""
    for name in (line, re.split(r"[,;\t]", line)[0], *line.split()[:1]):
        if name.strip() and (found := lookup.find(name.strip(' "'))):
            return found
    return set()
