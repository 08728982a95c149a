"""Finds the class folders on which torchvision's ImageFolder raises, because it accepts no file in them."""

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
    """The empty classes of one folder that would be given to ImageFolder."""

    splits: frozenset[str | None]
    folders: tuple[str, ...]

    @property
    def error(self) -> str:
        """Returns the message that torchvision raises."""
        names = ", ".join(map(os.path.basename, self.folders))
        return f"Found no valid file for the classes {names}. Supported extensions are: {', '.join(EXTENSIONS)}"


def empty_classes(dataset: Dataset) -> list[EmptyClasses]:
    """Looks at the disk, as ImageFolder does. To it, a hidden folder is a class too."""
    if not dataset.in_class_folders or all(s.image.lower().endswith((".npy", ".yuv")) for s in dataset.samples[:3]):
        return []
    examples = {(sample.split, sample.label): sample for sample in dataset.samples if sample.label is not None}
    splits: dict[str, set[str | None]] = defaultdict(set)
    for sample in examples.values():
        splits[_root_of(sample, dataset)].add(sample.split)
    roots = (EmptyClasses(frozenset(own), _empty_folders(root)) for root, own in splits.items())
    return [root for root in roots if root.folders]


def _root_of(sample: Sample, dataset: Dataset) -> str:
    """A class folder may lie in a folder of its own name, or hold one. The root is where the most classes are."""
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
    """Stops at the first one, where `os.walk` would list a large folder whole."""
    below = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                below.append(entry.path)
            elif entry.name.lower().endswith(EXTENSIONS):
                return True
    return any(map(_has_image, below))
