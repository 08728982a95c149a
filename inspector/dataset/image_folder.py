"""This module knows which files torchvision's ImageFolder skips, and on which class folders it raises."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from inspector.dataset.model import Dataset
from inspector.dataset.sample import Sample

EXTENSIONS = (".jpg", ".jpeg", ".png", ".ppm", ".bmp", ".pgm", ".tif", ".tiff", ".webp")


@dataclass(frozen=True)
class EmptyClasses:
    """These are the empty class folders below one root that would be given to ImageFolder."""

    splits: frozenset[str | None]
    folders: tuple[str, ...]

    @property
    def error(self) -> str:
        """Returns the message that torchvision raises."""
        names = ", ".join(map(os.path.basename, self.folders))
        return f"Found no valid file for the classes {names}. Supported extensions are: {', '.join(EXTENSIONS)}"


def uses_image_folder(dataset: Dataset) -> bool:
    """Returns whether training would use ImageFolder, which cannot read arrays or raw frames."""
    return dataset.in_class_folders and not all(s.image.lower().endswith((".npy", ".yuv")) for s in dataset.samples[:3])


def skipped_by_image_folder(dataset: Dataset, sample: Sample) -> bool:
    return uses_image_folder(dataset) and not sample.image.lower().endswith(EXTENSIONS)


def empty_classes(dataset: Dataset) -> list[EmptyClasses]:
    """Lists the empty classes from the disk, since ImageFolder takes a hidden folder for a class too."""
    if not uses_image_folder(dataset):
        return []
    examples = {(sample.split, sample.label): sample for sample in dataset.samples if sample.label is not None}
    splits: dict[str, set[str | None]] = defaultdict(set)
    for sample in examples.values():
        splits[_root_of(sample, dataset)].add(sample.split)
    roots = (EmptyClasses(frozenset(own), _empty_folders(root)) for root, own in splits.items())
    return [root for root in roots if root.folders]


def _root_of(sample: Sample, dataset: Dataset) -> str:
    """Returns the folder that holds the most classes, since a class's name may repeat, as in `cat/cat/1.jpg`."""
    names = dataset.class_indices.get(sample.split) or dataset.classes
    top = Path(dataset.source.path)
    roots = [own.parent for own in Path(sample.image).parents if own.name == sample.label and top in own.parents]
    if len(roots) > 1:
        roots.sort(key=lambda root: sum((root / name).is_dir() for name in names))
    return str(roots[-1] if roots else top)


def _empty_folders(root: str) -> tuple[str, ...]:
    with suppress(OSError), os.scandir(root) as entries:
        return tuple(sorted(entry.path for entry in entries if entry.is_dir() and not _has_image(entry.path)))
    return ()


def _has_image(folder: str) -> bool:
    """Stops at the first image, whereas `os.walk` would list all of a large folder."""
    below = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                below.append(entry.path)
            elif entry.name.lower().endswith(EXTENSIONS):
                return True
    return any(map(_has_image, below))
