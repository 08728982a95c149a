"""A sample is one image with what a model should learn from it."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

from inspector.dataset.sources import BoxSource, CorrectedMask, ImageSource, MaskSource, SampleSource

Annotation = MaskSource | BoxSource | ImageSource


class Kind(Enum):
    """This is what all samples of a dataset are annotated with. The value names one annotation in messages."""

    MASKS = "mask"
    BOXES = "table of boxes"
    PICTURES = "target"
    CLASSES = "label"
    """A class is the sample's `label` and has no sample source. Datasets without any labels are of this kind too."""


@dataclass(frozen=True, slots=True)
class Sample:
    name: str
    """The name is unique in its dataset."""
    image_source: ImageSource
    annotation: Annotation | None = None
    split: str | None = None
    label: str | None = None
    """The label is the class of the whole image."""
    group: str | None = None
    """Samples of one group, such as a patient or a recording, stay together when new splits are made."""

    @property
    def image(self) -> str:
        return self.image_source.id

    @property
    def mask(self) -> str | None:
        return self.annotation.id if isinstance(self.annotation, MaskSource) else None

    @property
    def target(self) -> str | None:
        """Returns the id of a table of boxes or of a target picture."""
        return None if self.annotation is None or isinstance(self.annotation, MaskSource) else self.annotation.id

    @property
    def annotation_id(self) -> str:
        """Returns the id under which a fault in the labels is reported. For a class, that is the image's."""
        return (self.annotation or self.image_source).id

    @property
    def sources(self) -> tuple[SampleSource, ...]:
        return (self.image_source, self.annotation) if self.annotation else (self.image_source,)

    @property
    def ids(self) -> tuple[str, ...]:
        """Returns the names by which findings, exclusions and the cache know the image and the annotation."""
        return (self.image_source.id, self.annotation.id) if self.annotation else (self.image_source.id,)

    @property
    def files(self) -> tuple[str, ...]:
        """Returns the real files that hold the sample, which other samples may share."""
        return tuple([own.container for own in self.sources])

    @property
    def paths(self) -> tuple[str, ...]:
        """Returns all listed files that the sample is read from, which may lie in an archive."""
        return tuple([path for own in self.sources for path in own.paths])

    @property
    def is_corrected(self) -> bool:
        return isinstance(self.annotation, CorrectedMask)

    def uncorrected(self) -> "Sample":
        """Returns the sample with its mask as it is stored."""
        return replace(self, annotation=self.annotation.source) if isinstance(self.annotation, CorrectedMask) else self


def sample_names(images: Sequence[str]) -> list[str]:
    """Returns short, unique names: each path without its extension and without the folders that all of them are in."""
    folders = {folder: folder.split(os.sep) for folder in map(os.path.dirname, images)}
    shared = set.intersection(*map(set, folders.values())) if folders else set()
    prefixes = {
        folder: "".join(f"{part}/" for part in parts if part not in shared) for folder, parts in folders.items()
    }
    short = [prefixes[folder] + name.rpartition(".")[0] for folder, name in map(os.path.split, images)]
    uses, top = Counter(short), os.path.commonpath(list(folders)) if folders else ""
    return [
        name if uses[name] == 1 else os.path.relpath(path, top).replace(os.sep, "/")
        for name, path in zip(short, images, strict=True)
    ]
