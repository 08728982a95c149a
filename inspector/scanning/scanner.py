"""The one parallel pass over a dataset's files."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

from inspector.basics.advice import Advice, joined
from inspector.basics.errors import DataError
from inspector.dataset import Dataset, Kind
from inspector.dataset.sources import SampleSource
from inspector.scanning.cache import Cache, open_cache
from inspector.scanning.facts import Facts, ImageFacts, MaskFacts, facts_of, facts_type
from inspector.scanning.result import Scan
from inspector.work import Work
from inspector.work.ordering import chunks

_FIRST_UPDATE_SECONDS = 0.15
_RECALLED_AT_ONCE = 500
_TELLING_MASKS = 12
_MOST_KEPT_RUNS = 6_000_000  # About 100 MB.
_OVERHEAD_RUNS = 100  # What a mask takes besides its runs.
_MOST_KEPT_MASKS = 1400


class PhotosAsMasks(DataError):
    """The folder that was taken for masks holds photos."""


class _Entry(NamedTuple):
    """This is what the cache knew about a source, with the source's stamp from before it was read."""

    source: SampleSource
    stamp: str | None
    facts: Facts | None


def scan_dataset(
    dataset: Dataset,
    work: Work,
    on_update: Callable[[Scan], None] | None = None,
    *,
    keep_masks: bool = False,
    decode_images: bool = False,
) -> Scan:
    """Reads all annotations, and the images or only their headers. `on_update` gets scans of the samples so far."""
    keep_masks = keep_masks and not work.scheduler and len(dataset) <= _MOST_KEPT_MASKS
    images: list[Any] = []
    annotations: list[Any] = []
    updates, runs_to_keep = _Updates(on_update), _MOST_KEPT_RUNS
    sources = [sample.sources for sample in dataset.samples]
    with closing(_facts(dataset, sources, work, decode_images, keep_masks)) as results:
        for image, *rest in results:
            annotation = rest[0] if rest else None
            if isinstance(annotation, MaskFacts) and annotation.kept:
                runs_to_keep -= len(annotation.kept.mask.run_slots) + _OVERHEAD_RUNS
                annotation = annotation if runs_to_keep > 0 else replace(annotation, kept=None)
            images.append(image)
            annotations.append(annotation)
            if dataset.has_masks and len(images) == min(len(dataset), _TELLING_MASKS):
                _refuse_photos(dataset, annotations)
            updates.offer(dataset, images, annotations)
    return Scan(dataset, tuple(images), tuple(annotations))


def with_decoded_images(scan: Scan, work: Work) -> Scan:
    """Adds what only the images' pixels show. Masks and boxes are not read again."""
    dataset = scan.dataset
    if scan.is_decoded:
        return scan
    if dataset.kind is Kind.PICTURES:
        return scan_dataset(dataset, work, decode_images=True)
    results = _facts(dataset, [(sample.image_source,) for sample in dataset.samples], work, decode_images=True)
    return replace(scan, images=tuple(cast(ImageFacts, image) for (image,) in results))


def _facts(
    dataset: Dataset, groups: list[tuple[SampleSource, ...]], work: Work, decode_images: bool, keep_masks: bool = False
) -> Generator[list[Facts], None, None]:
    """Yields the facts of each group of sources, from the cache where it has them."""
    task = "Checking" if decode_images else "Scanning"
    with open_cache(work.cache) as cache:
        known: list[list[_Entry]] = []
        for chunk in chunks(groups, _RECALLED_AT_ONCE):
            work.report("Looking for changes", len(known), len(groups))
            known += [[_recall(source, cache, decode_images) for source in group] for group in chunk]
            cache.flush()
        unread = [[entry.source for entry in entries if not entry.facts] for entries in known]
        read = partial(_read, decode_images=decode_images, keep_masks=keep_masks)
        with closing(work.map(task, read, list(filter(None, unread)), dataset.probe_files)) as results:
            for entries, sources in zip(known, unread, strict=True):
                new = iter(next(results) if sources else ())
                yield [entry.facts or _remember(entry, next(new), cache) for entry in entries]
    work.report(task, len(groups), len(groups))


def _recall(source: SampleSource, cache: Cache, decode_images: bool) -> _Entry:
    stamp = source.stamp()
    return _Entry(source, stamp, cache.get(facts_type(source, decode_images), source.id, stamp))


def _read(sources: list[SampleSource], decode_images: bool, keep_masks: bool) -> list[Facts]:
    return [facts_of(source, decode_images, keep_masks) for source in sources]


def _remember(entry: _Entry, facts: Facts, cache: Cache) -> Facts:
    cache.put(entry.source.id, entry.stamp, facts)
    return facts


def _refuse_photos(dataset: Dataset, first_masks: list[MaskFacts]) -> None:
    """Raises if most masks are photos, which means a wrong folder. A single photo is only a bad file."""
    photos = [sample.mask for sample, facts in zip(dataset.samples, first_masks, strict=False) if facts.is_photo]
    if len(photos) > max(1, 0.7 * len(first_masks)):
        advice = Advice(" (--masks), or --target-format image if the targets are pictures", option="masks")
        cause = f"The masks are photos, not labels: see {photos[0]}."
        raise PhotosAsMasks(joined(cause, " Choose another mask folder", advice, "."))


class _Updates:
    """Each update costs time in proportion to the samples so far, so they come ever more rarely."""

    def __init__(self, listener: Callable[[Scan], None] | None) -> None:
        self._listener = listener
        self._started = time.monotonic()
        self._due = _FIRST_UPDATE_SECONDS

    def offer(self, dataset: Dataset, images: list[ImageFacts], annotations: list[Facts | None]) -> None:
        if self._listener and time.monotonic() - self._started >= self._due:
            so_far = replace(dataset, samples=dataset.samples[: len(images)])
            self._listener(Scan(so_far, tuple(images), tuple(annotations)))
            self._due = 1.2 * (time.monotonic() - self._started) + _FIRST_UPDATE_SECONDS
