"""Scans a dataset's files in one parallel pass."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any, cast

from inspector.basics.advice import Advice, joined
from inspector.basics.errors import DataError
from inspector.dataset import Dataset, Kind
from inspector.dataset.sources import SampleSource
from inspector.scanning.cache import Cache, Key, open_cache, packed, unpacked
from inspector.scanning.facts import Facts, ImageFacts, MaskFacts, facts_of, facts_type, sources_of
from inspector.scanning.result import Scan
from inspector.work import Work
from inspector.work.ordering import chunks
from inspector.work.updates import Updates

_RECALLED_AT_ONCE = 400  # Two ids each must stay below the 999 parameters that older SQLite allows.
_LEAST_DRAWINGS_FOR_PROCESSES = 400
_TELLING_MASKS = 12
_MOST_KEPT_BYTES = 100 * 2**20
_OVERHEAD_BYTES = 1600  # What a mask takes besides its runs.
_MOST_KEPT_MASKS = 1400
_MOST_KEPT_DRAWINGS = 20_000  # Drawing takes longer than a trip from one process to another.


class PhotosAsMasks(DataError):
    """The folder that was taken for masks holds photos."""


def scan_dataset(
    dataset: Dataset,
    work: Work,
    on_update: Callable[[Scan], None] | None = None,
    *,
    keep_masks: bool = False,
    decode_images: bool = False,
) -> Scan:
    """Reads all annotations, and the images or only their headers. `on_update` gets scans of the samples so far."""
    most_kept = _MOST_KEPT_DRAWINGS if dataset.categories else _MOST_KEPT_MASKS
    keep_masks = keep_masks and not work.scheduler and len(dataset) <= most_kept
    work = work_for(dataset, work)
    images: list[Any] = []
    annotations: list[Any] = []
    updates, room = Updates(on_update), _MOST_KEPT_BYTES
    sources = [sources_of(sample, decode_images) for sample in dataset.samples]
    with closing(read_facts(dataset, sources, work, decode_images, keep_masks)) as results:
        for image, *rest in results:
            annotation = rest[0] if rest else None
            if isinstance(annotation, MaskFacts) and annotation.kept:
                room -= annotation.kept.mask.nbytes + _OVERHEAD_BYTES
                annotation = annotation if room > 0 else replace(annotation, kept=None)
            images.append(image)
            annotations.append(annotation)
            if dataset.has_masks and len(images) == min(len(dataset), _TELLING_MASKS):
                _refuse_photos(dataset, annotations)
            updates.offer(partial(_so_far, dataset, images, annotations))
    return Scan(dataset, tuple(images), tuple(annotations))


def work_for(dataset: Dataset, work: Work) -> Work:
    """Moves to processes sooner if the masks are drawn, which keeps the interpreter busy."""
    is_drawn = dataset.categories is not None and dataset.slice_axis is None
    return replace(work, least_for_processes=_LEAST_DRAWINGS_FOR_PROCESSES) if is_drawn else work


def with_decoded_images(scan: Scan, work: Work, on_update: Callable[[Scan], None] | None = None) -> Scan:
    """Adds what only the images' pixels show.

    `on_update` gets scans of all samples, of which the first are decoded.
    """
    dataset = scan.dataset
    if scan.is_decoded:
        return scan
    if dataset.kind is Kind.PICTURES:
        return scan_dataset(dataset, work, decode_images=True)
    images, updates = list(scan.images), Updates(on_update)
    sources = [sources_of(sample, decode_images=True)[:1] for sample in dataset.samples]
    results = read_facts(dataset, sources, work_for(dataset, work), decode_images=True)
    for position, (image,) in enumerate(results):
        images[position] = cast(ImageFacts, image)
        updates.offer(lambda: replace(scan, images=tuple(images)))
    return replace(scan, images=tuple(images))


def read_facts(
    dataset: Dataset,
    groups: list[tuple[SampleSource, ...]],
    work: Work,
    decode_images: bool,
    keep_masks: bool = False,
    variant: str = "",
) -> Generator[list[Facts], None, None]:
    """Yields the facts of each group of sources, from the cache where it has them.

    The cache holds one state of each source. Facts of a `variant` are kept apart, so that they displace no others.
    """
    task = "Checking" if decode_images else "Scanning"
    with open_cache(work.cache) as cache:
        keys: list[Key] = []  # The stamps are taken before the files are read.
        known: list[Facts | None] = []
        for number, chunk in enumerate(chunks(groups, _RECALLED_AT_ONCE)):
            work.report("Looking for changes", number * _RECALLED_AT_ONCE, len(groups))
            sources = chain.from_iterable(chunk)
            keys += [Key(facts_type(one, decode_images), one.id + variant, one.stamp()) for one in sources]
            known += cache.get(keys[len(known) :])
        recalled = iter(known)
        unread = [[source for source in group if not next(recalled)] for group in groups]
        read = partial(_read, decode_images=decode_images, keep_masks=keep_masks)
        with closing(work.map(task, read, list(filter(None, unread)), dataset.probe_files)) as results:
            new = chain.from_iterable(results)
            every = (facts or _remember(key, next(new), cache) for key, facts in zip(keys, known, strict=True))
            for group in groups:
                yield list(islice(every, len(group)))
    work.report(task, len(groups), len(groups))


def _read(sources: list[SampleSource], decode_images: bool, keep_masks: bool) -> list[Facts | bytes]:
    """Returns packed facts where it can, since bytes leave a worker process many times faster than objects."""
    found = facts_of(sources, decode_images, keep_masks)
    return [facts if facts.error or keep_masks else packed(facts) for facts in found]


def _remember(key: Key, facts: Facts | bytes, cache: Cache) -> Facts:
    if isinstance(facts, bytes):
        cache.put(key, facts)
        return unpacked(key.kind, facts)
    if not facts.error:  # An error may pass without the file changing, as when its disk comes back.
        cache.put(key, packed(facts))
    return facts


def _refuse_photos(dataset: Dataset, first_masks: list[MaskFacts]) -> None:
    """Raises if most masks are photos, which means a wrong folder. A single photo is only a bad file."""
    photos = [sample.mask for sample, facts in zip(dataset.samples, first_masks, strict=False) if facts.is_photo]
    if len(photos) > max(1, 0.7 * len(first_masks)):
        advice = Advice(" (--masks), or --target-format image if the targets are pictures", option="masks")
        cause = f"The masks are photos, not labels: see {photos[0]}."
        raise PhotosAsMasks(joined(cause, " Choose another mask folder", advice, "."))


def _so_far(dataset: Dataset, images: list[ImageFacts], annotations: list[Facts | None]) -> Scan:
    return Scan(replace(dataset, samples=dataset.samples[: len(images)]), tuple(images), tuple(annotations))
