"""Marks are what the user says about samples: tags, notes, and which are reviewed. They change no label."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import filterfalse

from inspector.basics.errors import InspectorError
from inspector.basics.wording import choose_from
from inspector.dataset.model import Dataset

TAG_SEPARATOR = ";"
"""This joins a sample's tags in a manifest."""

Keys = tuple[str, ...]
"""A key is an image's id relative to the dataset's folder, so that the dataset can move. Keys are kept sorted."""


@dataclass(frozen=True, eq=False)
class SampleSet:
    """A sample set can stand for its images' ids. It is much quicker to mark, since it knows its samples' keys."""

    dataset: Dataset
    positions: Sequence[int]

    def __len__(self) -> int:
        return len(self.positions)

    def __iter__(self) -> Iterator[str]:
        return (self.dataset.samples[position].image for position in self.positions)

    @cached_property
    def keys(self) -> list[str]:
        return list(map(self.dataset.sample_keys.__getitem__, self.positions))


@dataclass(frozen=True)
class Marks:
    tags: dict[str, Keys] = field(default_factory=dict, hash=False)
    notes: dict[str, str] = field(default_factory=dict, hash=False)
    """The notes are listed by their samples' keys."""
    reviewed: Keys = ()

    def __post_init__(self) -> None:
        for tag in self.tags:
            _check_tag(tag)

    def __bool__(self) -> bool:
        return bool(self.tags or self.notes or self.reviewed)

    def with_tag(self, dataset: Dataset, files: Iterable[str], tag: str, is_on: bool = True) -> "Marks":
        """Tags the samples that these files belong to, or takes the tag off. A tag goes with its last sample."""
        tag = tag.strip()
        _check_tag(tag)
        tags = self.tags | {tag: with_keys(self.tags.get(tag, ()), sample_keys(dataset, files), is_on)}
        return replace(self, tags={name: tags[name] for name in sorted(tags) if tags[name]})

    def with_note(self, dataset: Dataset, files: Iterable[str], note: str) -> "Marks":
        """Replaces the samples' notes. An empty note removes them."""
        notes = self.notes | dict.fromkeys(sample_keys(dataset, files), note.strip())
        return replace(self, notes={key: text for key, text in notes.items() if text})

    def with_review(self, dataset: Dataset, files: Iterable[str], is_reviewed: bool = True) -> "Marks":
        return replace(self, reviewed=with_keys(self.reviewed, sample_keys(dataset, files), is_reviewed))

    def tagged(self, dataset: Dataset, tag: str) -> set[str]:
        """Returns the ids of the images with this tag. A tag that no sample has is an error, as it may be a typo."""
        if tag not in self.tags:
            next_step = choose_from(tag, self.tags) if self.tags else "Tag some, and open the project with the tags."
            raise InspectorError(f"No sample has the tag {tag!r}. {next_step}")
        return set(images_of(dataset, self.tags[tag]).values())

    def tags_by_image(self, dataset: Dataset) -> dict[str, list[str]]:
        tags = defaultdict(list)
        for tag, keys in self.tags.items():
            for image in images_of(dataset, keys).values():
                tags[image].append(tag)
        return dict(tags)

    def notes_by_image(self, dataset: Dataset) -> dict[str, str]:
        return {image: self.notes[key] for key, image in images_of(dataset, self.notes).items()}

    def reviewed_images(self, dataset: Dataset) -> set[str]:
        return set(images_of(dataset, self.reviewed).values())


def sample_keys(dataset: Dataset, files: Iterable[str]) -> Sequence[str]:
    """Returns the keys of the samples that these files belong to."""
    if isinstance(files, SampleSet) and files.dataset is dataset:
        return files.keys
    return dataset.keys_of(dataset.samples[position].image for position in dataset.positions(files))


def images_of(dataset: Dataset, keys: Collection[str]) -> Mapping[str, str]:
    """Returns the image's id for each key, except for slices across another axis."""
    folder, axis = os.path.join(dataset.source.path, ""), dataset.key_suffix
    if not axis and _are_normal(folder, keys):
        return {key: folder + key for key in keys}
    return {key: os.path.normpath(os.path.join(folder, key.removesuffix(axis))) for key in keys if key.endswith(axis)}


def _are_normal(folder: str, keys: Iterable[str]) -> bool:
    """Tells at one go whether joining and normalizing would only put the folder before each key."""
    chain = f"{folder}{'/'.join(keys)}/"
    return os.sep == "/" and bool(folder) and not any(odd in chain for odd in ("//", "./"))


def with_keys(keys: Keys, chosen: Iterable[str], is_on: bool) -> Keys:
    """Adds the chosen keys, or takes them out."""
    # Unlike a set, a dict keeps the order, and what is nearly sorted sorts much faster.
    changing = dict.fromkeys(chosen)
    others = filterfalse(changing.__contains__, keys)
    return tuple(sorted([*others, *changing] if is_on else others))


def _check_tag(tag: str) -> None:
    if not tag or TAG_SEPARATOR in tag or not tag.isprintable():
        raise InspectorError(f"{tag!r} cannot be a tag. Write a word or a few, without {TAG_SEPARATOR!r}.")
