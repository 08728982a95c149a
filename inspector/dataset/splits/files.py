"""This module finds and reads the files that give splits: a list for each split, or one file for all."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from inspector.basics.spreadsheet import Rows, csv_rows, read_text
from inspector.dataset.model import SPLITS
from inspector.dataset.structure.words import held_out_splits, split_in, tokens

_FILLER = re.compile(r"lists?|set|split|ids?|files?|names|images?|data|pairs|seg")
_LISTS = (".txt", ".csv", ".tsv", ".lst", ".label")
_TABLES = (".csv", ".tsv")
_FOR_ALL_SPLITS = re.compile(r"(split|partition).*\.(csv|tsv|json|ya?ml)$|^metadata\.[ct]sv$", re.IGNORECASE)
_SPLIT_SHARE = 0.3
_LONGEST_PLACE = 80
_MOST_LISTS = 3 * len(SPLITS)


@dataclass(frozen=True)
class Entry:
    split: str | None
    """This is None if the word in the column of splits is no split, such as the column's title."""
    place: str
    """This says where the entry is, as in `train.txt, line 3`."""
    text: str


@dataclass(frozen=True)
class SplitFile:
    path: str
    split: str | None = None
    """The file's name gives this split to all of its lines."""

    def entries(self) -> list[Entry]:
        text, name = read_text(self.path), os.path.basename(self.path)
        if self.split:
            return [Entry(self.split, f"{name}, line {n}", line) for n, line in enumerate(text.splitlines(), 1)]
        return list(_in_table(text, name) if name.lower().endswith(_TABLES) else _in_mapping(text, name))


def split_files(texts: Sequence[str]) -> dict[str, list[SplitFile]]:
    """Returns the files that may give splits, grouped by their folder. A file for all splits is its own group."""
    by_folder = defaultdict(list)
    for path in texts:
        if path.lower().endswith(_LISTS):
            by_folder[os.path.dirname(path)].append(path)
    found = {folder: lists for folder, paths in by_folder.items() if 0 < len(lists := _lists(paths)) <= _MOST_LISTS}
    taken = {file.path for lists in found.values() for file in lists}
    named = (path for path in texts if _FOR_ALL_SPLITS.search(os.path.basename(path)) and path not in taken)
    return found | {path: [SplitFile(path)] for path in named}


def column_of_splits(rows: Rows) -> int | None:
    """Returns the first column that names several splits, and does so in a good share of its rows."""
    for column in range(max((len(cells) for _, cells in rows), default=0)):
        words = [cells[column] for _, cells in rows if column < len(cells) and cells[column]]
        splits = _splits_of(set(filter(str.isalpha, words)))
        if len(set(splits.values())) > 1 and sum(word in splits for word in words) > _SPLIT_SHARE * len(words):
            return column
    return None


def _lists(paths: list[str]) -> list[SplitFile]:
    """Picks the split lists. Names such as `crack_train.txt` count only without a `train.txt`, for several splits."""
    stems = {path: tokens(os.path.splitext(os.path.basename(path))[0]) for path in paths}
    words = {path: [w for w in stem if not (_FILLER.fullmatch(w) or w.isdigit())] for path, stem in stems.items()}
    plain = {path: "".join(own) for path, own in words.items() if len(own) == 1 or "".join(own) == "trainval"}
    if splits := _splits_of(set(plain.values())):
        return [SplitFile(path, splits[word]) for path, word in plain.items() if word in splits]
    longer = [SplitFile(path, split) for path, own in words.items() if (split := split_in("_".join(own)))]
    return longer if len({file.split for file in longer}) > 1 else []


def _splits_of(words: set[str]) -> dict[str, str]:
    """Maps words to splits. `trainval` means train if the only other split is test."""
    splits = {word: split for word in words if (split := split_in(word))}
    if set(splits.values()) == {"test"} and "trainval" in words:
        splits["trainval"] = "train"
    return splits | held_out_splits(sorted(words), set(splits.values()))


def _in_table(text: str, name: str) -> Iterator[Entry]:
    rows = csv_rows(text)
    if (column := column_of_splits(rows)) is not None:
        filled = [(line, cells) for line, cells in rows if column < len(cells) and cells[column]]
        splits = _splits_of({cells[column] for _, cells in filled})
        for line, cells in filled:
            others = cells[:column] + cells[column + 1 :]
            yield Entry(splits.get(cells[column]), f"{name}, line {line}", "\t".join(others))


def _in_mapping(text: str, name: str) -> Iterator[Entry]:
    mapping = json.loads(text) if name.lower().endswith(".json") else _from_yaml(text)
    if isinstance(mapping, dict):
        for word, split in _splits_of({key for key in mapping if isinstance(mapping[key], list)}).items():
            yield from (Entry(split, f"{name}, {word} {item}"[:_LONGEST_PLACE], str(item)) for item in mapping[word])


def _from_yaml(text: str) -> object:
    import yaml  # Few datasets need it, and it slows every start.

    try:
        return yaml.load(text, yaml.BaseLoader)  # This loader keeps a name such as 010 as text.
    except yaml.YAMLError as error:
        raise ValueError(error) from error
