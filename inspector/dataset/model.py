"""This module defines a dataset: its samples, and what was decided while opening it."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from inspector.basics.decisions import QUESTIONS, Decision
from inspector.basics.errors import InspectorError
from inspector.basics.wording import choose_from, counted
from inspector.dataset.decoding.yuv import Yuv
from inspector.dataset.objects.categories import Categories
from inspector.dataset.objects.flaws import Flaw
from inspector.dataset.sample import Kind, Sample
from inspector.dataset.unused import Unused
from inspector.storage import PathLike, absolute, relative

SPLITS = ("train", "val", "test")
PATH_FIELDS = ("path", "masks", "labels", "boxes", "annotations")
ANSWER_FIELDS = (
    "image_set",
    "pairing",
    "splits",
    "read_by",
    "value_255",
    "label_map",
    "labels_from",
    "numbering",
    "label_spelling",
    "odd_values",
    "annotation_format",
    "overlaps",
    "crowd",
    "unlisted",
    "run_order",
    "slice_axis",
)


@dataclass(frozen=True)
class Source:
    """This is what the user asked to open: absolute paths and options. A project stores it to find its files again."""

    path: str
    masks: str | None = None
    mask_set: str | None = None
    labels: str | None = None
    image_pattern: str | None = None
    mask_pattern: str | None = None
    boxes: str | None = None
    box_columns: str | None = None
    target_format: str | None = None
    """This is `image` if the targets are pictures."""
    yuv: str | None = None
    yuv_size: str | None = None
    yuv_planes: str | None = None
    annotations: str | None = None
    # The rest are answers to `decisions.QUESTIONS`.
    image_set: str | None = None
    pairing: str | None = None
    splits: str | None = None
    read_by: str | None = None
    value_255: str | None = None
    label_map: str | None = None
    """This path is relative to `path`, so that the dataset can move."""
    labels_from: str | None = None
    numbering: str | None = None
    label_spelling: str | None = None
    odd_values: str | None = None
    annotation_format: str | None = None
    overlaps: str | None = None
    crowd: str | None = None
    unlisted: str | None = None
    run_order: str | None = None
    slice_axis: str | None = None

    def __post_init__(self) -> None:
        for question in QUESTIONS.values():
            if answer := getattr(self, question.keyword, None):
                question.check(answer)

    def with_options(self, **options: PathLike | tuple[int, int] | int | None) -> "Source":
        """Returns a copy with these options set. An option that is None changes nothing."""
        given = {
            name: "x".join(map(str, value)) if isinstance(value, tuple) else str(value)
            for name, value in options.items()
            if value not in (None, "") and (name, value) != ("target_format", "mask2former")
        }
        return replace(self, **{name: absolute(text) if name in PATH_FIELDS else text for name, text in given.items()})


@dataclass
class SplitLists:
    """This is one way to split the samples, as given by the lists in one folder or by a table."""

    place: str
    """This is the folder of the lists, or the one file that gives all splits."""
    paths: list[str] = field(default_factory=list)
    splits: dict[int, list[str]] = field(default_factory=dict)
    """This maps the position of each listed sample to the splits that name it, `train` first."""
    unknown: list[str] = field(default_factory=list)
    """These lines name no sample. Each is written as in `train.txt, line 3`."""
    ambiguous: list[str] = field(default_factory=list)
    """These lines could name several samples."""


@dataclass(frozen=True, repr=False)
class Dataset:
    source: Source
    samples: tuple[Sample, ...]
    """The samples are in sorted file order."""
    kind: Kind = Kind.CLASSES
    mask_sets: tuple[str, ...] = ()
    """These are the names of all mask sets. The one in use comes first."""
    unpaired_images: tuple[str, ...] = ()
    unpaired_masks: tuple[str, ...] = ()
    unpaired_splits: dict[str, str | None] = field(default_factory=dict, compare=False)
    """This maps each unpaired image to its split."""
    ambiguous: tuple[tuple[str, ...], ...] = ()
    """In each of these groups, a file has several possible partners. None of the files is in a sample."""
    strays: tuple[str, ...] = field(default=(), compare=False)
    """These are the hidden files and folders that a simple loader would pick up."""
    texts: tuple[str, ...] = field(default=(), compare=False)
    """These text files lie with the dataset. One of them may be its label map."""
    class_indices: dict[str | None, dict[str, int]] = field(default_factory=dict, compare=False)
    """This gives the index of each label, for each split. ImageFolder numbers every split on its own."""
    in_class_folders: bool = False
    listed_twice: tuple[str, ...] = ()
    """These images are in the lists of two splits. They count for the earlier split."""
    notes: tuple[str, ...] = ()
    """These sentences tell the user what was inferred."""
    decisions: tuple[Decision, ...] = ()
    """These are the guesses that were made while opening. The scan adds those about pixels."""
    unused: Unused = field(default_factory=Unused, compare=False)
    tables: tuple[str, ...] = ()
    """These are the tables of labels and the lists of splits that are in use."""
    table_splits: SplitLists | None = field(default=None, compare=False)
    project: str | None = field(default=None, compare=False)
    """This is the project file that the dataset was opened from."""
    yuv: Yuv | None = None
    """This is how the raw frames among the images are stored, if there are any."""
    format: str = ""
    categories: Categories | None = field(default=None, compare=False)
    """Annotations that name their classes have these. Their masks are drawn by us, and so hold no noise."""
    flaws: tuple[tuple[str, Flaw], ...] = ()
    """These faults were found while opening, each with the id or the path of what has it."""
    slice_axis: int | None = None
    """If the samples are slices of volumes, they are cut across this axis."""
    numbers_objects: bool = False
    """The format says that the masks' values number objects or regions, and are no classes."""

    def __len__(self) -> int:
        return len(self.samples)

    def __repr__(self) -> str:
        return f"<Dataset {self.source.path!r}: {self.summary}>"

    @property
    def name(self) -> str:
        return os.path.basename(self.source.path) or self.source.path

    @property
    def uncertain(self) -> bool:
        return not all(decision.sure for decision in self.decisions)

    def with_decision(self, decision: Decision, noted: bool = True) -> "Dataset":
        """Adds a decision. With `noted`, its reason is also shown as a note."""
        notes = (*self.notes, decision.reason) if noted else self.notes
        return replace(self, decisions=(*self.decisions, decision), notes=notes)

    @property
    def default_split(self) -> str | None:
        """Returns where the samples without a split belong once there are splits: in train, unless that exists."""
        return None if "train" in self.splits else "train"

    def with_splits(self, moved: Mapping[str, str]) -> "Dataset":
        """Moves samples, given by their images' ids, to other splits."""
        splits = (moved.get(sample.image) or sample.split or self.default_split for sample in self.samples)
        samples = tuple(
            sample if split == sample.split else replace(sample, split=split)
            for sample, split in zip(self.samples, splits, strict=True)
        )
        indices = {split or self.default_split: dict(own) for split, own in self.class_indices.items()}
        for sample in samples:
            if sample.label is not None and sample.label not in indices.get(sample.split, ()):
                own = indices.setdefault(sample.split, dict(self.classes))
                own.setdefault(sample.label, self.classes[sample.label])
        return replace(self, samples=samples, class_indices=indices)

    @property
    def has_masks(self) -> bool:
        return self.kind is Kind.MASKS

    @property
    def has_annotations(self) -> bool:
        """Returns whether each sample has a mask, a table of boxes or a target picture."""
        return self.kind is not Kind.CLASSES

    @property
    def has_labels(self) -> bool:
        return self.has_annotations or bool(self.class_indices)

    @property
    def has_exact_masks(self) -> bool:
        """Returns whether the masks were never saved as pictures, so that none of their values is noise."""
        return self.categories is not None or self.slice_axis is not None

    @property
    def summary(self) -> str:
        if self.slice_axis is not None:
            return counted(len(self), "slice")
        if self.categories is not None:
            return counted(len(self), "annotated image")
        if self.kind in (Kind.MASKS, Kind.PICTURES):
            return counted(len(self), "pair")
        if self.kind is Kind.BOXES:
            return f"{counted(len(self), 'image')} with boxes"
        classes = f" in {counted(len(self.classes), 'class')}" if self.class_indices else ""
        return counted(len(self), "image") + classes

    @property
    def partner(self) -> str:
        """Returns what an image's annotation is called."""
        return self.kind.value

    def positions(self, ids: Iterable[str]) -> list[int]:
        """Returns the positions of the samples that these ids belong to, in order."""
        return sorted({self._positions[own] for own in ids if own in self._positions})

    @cached_property
    def sample_keys(self) -> tuple[str, ...]:
        """Returns each sample's key, by which a project knows it."""
        return tuple(self.keys_of(sample.image for sample in self.samples))

    def keys_of(self, images: Iterable[str]) -> list[str]:
        """Returns the keys of these images, which need not be in a sample."""
        root, suffix = self.source.path, self.key_suffix
        return [relative(image, root).replace(os.sep, "/") + suffix for image in images]

    @property
    def key_suffix(self) -> str:
        """Returns what follows a slice's id in its key, since its number means another slice across another axis."""
        return "" if self.slice_axis is None else f" across axis {self.slice_axis}"

    @cached_property
    def _positions(self) -> dict[str, int]:
        """Maps each id to its sample's position. Opening makes sure that no id is in two samples."""
        return {own: position for position, sample in enumerate(self.samples) for own in sample.ids}

    @cached_property
    def classes(self) -> dict[str, int]:
        """Maps each image label to its index in the first split. Labels that this split lacks are numbered after."""
        indices: dict[str, int] = {}
        for split in (*SPLITS, None):
            own = self.class_indices.get(split, {})
            added = [name for name in own if name not in indices]
            indices = indices | {name: len(indices) + at for at, name in enumerate(added)} if indices else dict(own)
        return indices

    @cached_property
    def label_counts(self) -> Counter[str | None]:
        return Counter(sample.label for sample in self.samples)

    @cached_property
    def splits(self) -> dict[str, int]:
        counts = Counter(sample.split for sample in self.samples)
        return {split: counts[split] for split in SPLITS if counts[split]}

    @property
    def folders(self) -> set[str]:
        """Returns every folder that holds the user's data, and so must never be written to."""
        given = {self.source.path, *filter(None, (self.source.masks, self.source.boxes))}
        given |= {self.source.annotations} if self.source.annotations else set()
        # The folder around an archive that was opened by itself is not the dataset's.
        files = {path for sample in self.samples for path in sample.files} - given
        return given | set(map(os.path.dirname, files))

    @property
    def probe_files(self) -> list[str]:
        """Returns a few files with which to test whether another machine can see this dataset."""
        return [path for sample in (*self.samples[:1], *self.samples[-1:]) for path in sample.files]

    def require_split(self, split: str) -> None:
        if split not in self.splits:
            next_step = choose_from(split, self.splits) if self.splits else "It has no splits; leave the option out."
            raise InspectorError(f"{self.source.path} has no split {split!r}. {next_step}")
