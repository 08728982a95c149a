"""Output names that never collide, also on a file system that ignores case."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from inspector.dataset import Dataset, Sample


def output_names(samples: Sequence[Sample]) -> list[str]:
    """Each image's own name. Those that would collide in their split get their folders as a prefix."""
    stems = [os.path.splitext(os.path.basename(sample.image))[0] for sample in samples]
    uses = Counter((sample.split, _folded(stem)) for sample, stem in zip(samples, stems, strict=True))
    taken = {key for key, count in uses.items() if count == 1}
    names = []
    for sample, stem in zip(samples, stems, strict=True):
        name = stem
        if uses[sample.split, _folded(stem)] > 1:
            name = prefixed = sample.name.replace("/", "_")
            attempt = 1
            while (sample.split, _folded(name)) in taken:
                attempt += 1
                name = f"{prefixed}_{attempt}"
            taken.add((sample.split, _folded(name)))
        names.append(name)
    return names


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def class_folders(dataset: Dataset) -> dict[str, str]:
    """ImageFolder sorts names as text, so a table's numbers get leading zeros that keep 10 after 2."""
    labels = dataset.classes
    are_numbers = not dataset.in_class_folders and all(label.isdecimal() for label in labels)
    width = max(map(len, labels), default=0) if are_numbers else 0
    return {label: _folder_name(label.zfill(width)) for label in labels}


def _folder_name(label: str) -> str:
    """A label from a table may hold anything. Escaping keeps it one folder, and different labels apart."""
    return re.sub(r'[%/\\:*?"<>|\x00-\x1f]|^\.|[. ]$', lambda match: f"%{ord(match[0]):02X}", label)
