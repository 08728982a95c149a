"""Features are what a frozen model sees in an image. They come from the cache, the torch process or a cluster."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pkgutil import resolve_name

import numpy as np

from inspector.basics.errors import UnreadableFile
from inspector.basics.values import Array
from inspector.dataset import Dataset
from inspector.reviewing.models import stamp_of_model
from inspector.reviewing.remembering import packed_arrays, recalled, unpacked_arrays
from inspector.reviewing.subjects import Subject
from inspector.scanning.cache import Cache, Key, cache_limit
from inspector.work import Work
from inspector.work.ordering import chunks
from inspector.work.torch_process import TorchProcess

_ENCODER = "inspector.reviewing.run.encoder"
_PATCHES_FOR_MASKS, _PATCHES_FOR_CLASSES = 512, 256
_IMAGES_PER_THREAD = 12
_IMAGES_ON_A_CLUSTER = 1000  # Its workers hold the results until they are fetched.


@dataclass(frozen=True, eq=False)
class Features:
    codes: Array
    """The array is `[rows, columns, dimensions]` of int8."""
    scales: Array

    @classmethod
    def of(cls, patches: Array) -> "Features":
        scales = np.abs(patches).max(axis=2, keepdims=True).clip(1e-6) / 127
        return cls(np.rint(patches / scales).astype(np.int8), scales.astype(np.float32))

    @property
    def patches(self) -> Array:
        return self.codes * self.scales


class Embedding(Features):
    """An embedding is the features of a whole image, as one patch."""


@dataclass(frozen=True)
class Encoding:
    """This says how images become features."""

    model: str
    patches: int


Encoded = tuple[Features, Features] | UnreadableFile
"""This holds the features of an image's patches, and its embedding."""


class FeatureSource:
    def __init__(self, model: str, folder: str, dataset: Dataset, cache: Cache, torch: TorchProcess) -> None:
        self._encoding = Encoding(model, _PATCHES_FOR_MASKS if dataset.has_masks else _PATCHES_FOR_CLASSES)
        self._dataset, self._cache, self._torch = dataset, cache, torch
        self._room = cache_limit() // 2
        """Features get no more than this, or they would push each other and all else out of the cache."""
        self.stamp = f"{self._encoding.patches} {stamp_of_model(folder)}"

    def of(
        self, subjects: Sequence[Subject], kind: type[Features], task: str, work: Work, done: int = 0
    ) -> Iterator[tuple[Subject, Features | UnreadableFile]]:
        """Yields each subject's features of this kind, those in the cache first. The task has `done` others done."""
        total, missing = done + len(subjects), list[Subject]()

        def report_our_count(*_: object) -> None:
            work.report(task, done, total)

        counting = replace(work, progress=report_our_count)
        for subject, content in recalled(self._cache, subjects, partial(self._key, kind), missing, counting):
            self._room -= len(content)
            done += 1
            yield subject, unpacked_arrays(kind, content)
        for subject, result in zip(missing, self._encoded(missing, counting), strict=True):
            done += 1
            if isinstance(result, UnreadableFile):
                yield subject, result
            else:
                patches, embedding = result
                self._remember(subject, patches, embedding)
                yield subject, embedding if kind is Embedding else patches

    def uncached(self, subjects: Sequence[Subject], kind: type[Features], work: Work) -> int:
        return len(subjects) - sum(1 for _ in recalled(self._cache, subjects, partial(self._key, kind), [], work))

    def _key(self, kind: type[Features], subject: Subject) -> Key:
        return subject.key(kind, self.stamp)

    def _remember(self, subject: Subject, patches: Features, embedding: Features) -> None:
        self._cache.put(self._key(Embedding, subject), packed_arrays(embedding))
        if self._dataset.has_masks and self._room > patches.codes.nbytes:
            self._room -= patches.codes.nbytes
            self._cache.put(self._key(Features, subject), packed_arrays(patches))

    def _encoded(self, subjects: Sequence[Subject], work: Work) -> Iterator[Encoded]:
        if work.scheduler:
            for chunk in chunks(subjects, _IMAGES_ON_A_CLUSTER):
                yield from work.map("", partial(_encode_here, self._encoding), chunk, self._dataset.probe_files)
            return
        for chunk in chunks(subjects, _IMAGES_PER_THREAD * work.threads):
            yield from self._torch.call(f"{_ENCODER}:encode_all", (self._encoding, chunk, work.threads), work)


def load_ahead(model: str, torch: TorchProcess) -> None:
    torch.warm_up(f"{_ENCODER}:load", model)


def download(model: str, work: Work, torch: TorchProcess) -> str:
    """Returns the model's folder. The child fetches it, since a thread could not be stopped."""
    return torch.call("inspector.reviewing.run.fetching:fetch", model, work.reporting(f"Downloading {model}"))


def _encode_here(encoding: Encoding, subject: Subject) -> Encoded:
    """Runs on a cluster's worker, which is a process of its own already."""
    return resolve_name(f"{_ENCODER}:encode")(encoding, subject)
