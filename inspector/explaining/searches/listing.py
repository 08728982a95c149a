"""These searches find why a loader sees no files, or not those that it asks for."""

import os
import re
from collections import Counter

from inspector.basics.wording import counted, listed
from inspector.batches.setup import Setup
from inspector.dataset.image_folder import EXTENSIONS, empty_classes
from inspector.explaining.recognizing import Recognition
from inspector.explaining.searches.suspects import Suspects


def what_is_there(setup: Setup, recognition: Recognition) -> Suspects:
    """Lists the patterns that would find the files, to hold against the loader's own."""
    dataset = setup.scan.dataset
    paths = dict.fromkeys(path for sample in dataset.samples for path in sample.files)
    patterns = Counter(_pattern(path, dataset.source.path) for path in paths)
    tally = listed((f"{pattern} ({count:,})" for pattern, count in patterns.most_common()), 6)
    return Suspects(f"This dataset has {counted(len(dataset), 'sample')}, in {tally}.")


def _pattern(path: str, root: str) -> str:
    folder = os.path.dirname(path).removeprefix(root).lstrip(os.sep) if path.startswith(root + os.sep) else ""
    return os.path.join(folder, f"*{os.path.splitext(path)[1]}")


def class_folders(setup: Setup, recognition: Recognition) -> Suspects:
    dataset = setup.scan.dataset
    if dataset.has_annotations:
        note = f"Each image here has a {dataset.kind.value}, which ImageFolder does not read."
        return Suspects(note, fix="Write a Dataset that pairs the files. `export` writes one, as dataset.py.")
    return what_is_there(setup, recognition)


def empty_folders(setup: Setup, recognition: Recognition) -> Suspects:
    folders = tuple(folder for root in empty_classes(setup.scan.dataset) for folder in root.folders)
    folders = folders or _named_folders(setup.scan.dataset.source.path, recognition.error or "")
    if not folders:
        return class_folders(setup, recognition)
    names = listed(dict.fromkeys(map(os.path.basename, folders)))
    return Suspects(f"ImageFolder finds no image in {counted(len(folders), 'folder')}: {names}.", folders)


def _named_folders(root: str, error: str) -> tuple[str, ...]:
    """Takes the folders from the message, since a dataset with images in only one folder has no classes for us."""
    names = error.partition("for the classes ")[2].partition(". Supported")[0].split(", ")
    folders = (os.path.join(root, name) for name in names if name.strip(".") and name == os.path.basename(name))
    return tuple(folder for folder in folders if os.path.isdir(folder) and not _has_pictures(folder))


def _has_pictures(folder: str) -> bool:
    return any(name.lower().endswith(EXTENSIONS) for _, _, names in os.walk(folder) for name in names)


def near_names(setup: Setup, recognition: Recognition) -> Suspects:
    """Finds the file that was meant, or else the files whose partner is missing."""
    dataset = setup.scan.dataset
    unpaired = (*dataset.unpaired_images, *dataset.unpaired_masks)
    paths = (*(path for sample in dataset.samples for path in sample.ids), *unpaired)
    *_, folder, name = ["", *re.split(r"[\\/]+", _path_in(recognition.error or ""))]
    namesakes = [path for path in paths if _stem(path) == _stem(name)]
    beside = [path for path in namesakes if folder.lower() in ("", os.path.basename(os.path.dirname(path)).lower())]
    if any(path.endswith(os.sep + os.path.join(folder, name)) for path in beside):
        return Suspects(f"This dataset has {name}, so check the start of the path and the working directory.")
    if beside:
        return Suspects(f"The dataset spells it {_with_folder(beside[0])}.", tuple(beside))
    if alone := tuple(path for path in namesakes if path in unpaired):
        note = f"{_with_folder(alone[0])} has no partner. In all, that is so for {counted(len(unpaired), 'file')}."
        return Suspects(note, alone)
    found = what_is_there(setup, recognition)
    if unpaired and not name:
        return Suspects(f"{found.note} Without a partner: {counted(len(unpaired), 'file')}.", unpaired)
    return found


def _path_in(error: str) -> str:
    """Returns the last quoted text, or else the last word with an extension."""
    paths = re.findall(r"""['"]([^'"]+)['"]""", error) or re.findall(r"\S+\.[A-Za-z]{3,4}\b", error.partition(" ")[2])
    return paths[-1] if paths else ""


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0].lower()


def _with_folder(path: str) -> str:
    return os.path.join(*path.split(os.sep)[-2:])
