"""The one parallel pass over a dataset's files."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from inspector.basics.errors import DataError
from inspector.dataset import Dataset, Sample
from inspector.dataset.masks.mask import PHOTO
from inspector.scanning.cache import Cache, open_cache
from inspector.scanning.facts import ImageFacts, MaskFacts, PixelFacts, image_facts, mask_facts, pixel_facts
from inspector.scanning.result import Scan
from inspector.scanning.targets import TargetFacts, target_facts
from inspector.storage import stamp_of
from inspector.work import Work
from inspector.work.ordering import chunks

_FIRST_UPDATE_SECONDS = 0.15
_RECALLED_AT_ONCE = 500
_TELLING_MASKS = 12
_MOST_KEPT_RUNS = 6_000_000  # About 100 MB.
_OVERHEAD_RUNS = 100  # What a mask takes besides its runs.
MOST_KEPT_MASKS = 1400


@dataclass(frozen=True, slots=True)
class _Record:
    """A sample's facts as far as they are known, and its files' stamps from before they were read."""

    sample: Sample
    stamps: tuple[str | None, ...]
    image: ImageFacts | None
    mask: MaskFacts | None

    @property
    def is_complete(self) -> bool:
        return self.image is not None and (self.mask is not None or self.sample.mask is None)


def scan_dataset(
    dataset: Dataset,
    work: Work,
    on_update: Callable[[Scan], None] | None = None,
    *,
    keep_masks: bool = False,
    decode_images: bool = False,
    known_masks: Sequence[MaskFacts | None] = (),
) -> Scan:
    """Decodes the masks and the images or else their headers. `on_update` gets scans of the samples so far.

    `known_masks` are those of an earlier scan of this dataset, which are not read again.
    """
    keep_masks = keep_masks and not work.scheduler and len(dataset) <= MOST_KEPT_MASKS
    runs_to_keep = _MOST_KEPT_RUNS
    task = "Checking" if decode_images else "Scanning"
    images: list[ImageFacts] = []
    masks: list[MaskFacts | None] = []
    updates = _Updates(on_update)
    with open_cache(work.cache) as cache:
        records: list[_Record] = []
        for samples in chunks(dataset.samples, _RECALLED_AT_ONCE):
            work.report("Looking for changes", len(records), len(dataset))
            wanted = [replace(sample, mask=None) for sample in samples] if known_masks else samples
            records += [_recall(sample, cache, decode_images) for sample in wanted]
            cache.flush()
        complete = partial(_complete, decode_images=decode_images, keep_mask=keep_masks)
        unread = [record for record in records if not record.is_complete]
        with closing(work.map(task, complete, unread, dataset.probe_files)) as read:
            for known in records:
                record = known if known.is_complete else _remember(next(read), cache)
                assert record.image
                images.append(record.image)
                if record.mask and record.mask.mask:
                    runs_to_keep -= len(record.mask.mask.run_slots) + _OVERHEAD_RUNS
                masks.append(record.mask if runs_to_keep > 0 else _without_pixels(record.mask))
                if len(masks) == min(len(dataset), _TELLING_MASKS):
                    _refuse_photos(dataset, masks)
                updates.offer(dataset, images, masks)
    work.report(task, len(dataset), len(dataset))
    return Scan(
        dataset, tuple(images), tuple(known_masks or masks), targets=_read_targets(dataset, work, decode_images)
    )


def _read_targets(dataset: Dataset, work: Work, decode: bool) -> tuple[TargetFacts, ...]:
    if not dataset.target_kind:
        return ()
    read = partial(target_facts, reading=dataset.box_reading, decode=decode)
    return tuple(work.map("Reading targets", read, dataset.samples, dataset.probe_files))


def _refuse_photos(dataset: Dataset, first_masks: list[MaskFacts | None]) -> None:
    """One photo among the masks is a bad file. If most are, it is the wrong folder."""
    photos = [s.mask for s, facts in zip(dataset.samples, first_masks, strict=False) if facts and facts.error == PHOTO]
    if len(photos) > max(1, 0.7 * len(first_masks)):
        raise DataError(
            f"The masks are photos, not labels: see {photos[0]}. Choose another mask folder (--masks), or "
            "--target-format image if the targets are pictures."
        )


def _without_pixels(facts: MaskFacts | None) -> MaskFacts | None:
    return replace(facts, mask=None) if facts and facts.mask else facts


def _recall(sample: Sample, cache: Cache, decode_images: bool) -> _Record:
    stamps = tuple((stamp := stamp_of(path)) and stamp + repr(sample.yuv or "") for path in sample.files)
    mask = cache.get(MaskFacts, sample.mask, stamps[1]) if sample.mask else None
    image = cache.get(PixelFacts if decode_images else ImageFacts, sample.image, stamps[0])
    return _Record(sample, stamps, image, mask)


def _complete(record: _Record, decode_images: bool, keep_mask: bool) -> _Record:
    sample = record.sample
    image = record.image or (pixel_facts if decode_images else image_facts)(sample.image, sample.yuv)
    mask = record.mask or (mask_facts(sample.mask, keep_mask) if sample.mask else None)
    return _Record(sample, record.stamps, image, mask)


def _remember(record: _Record, cache: Cache) -> _Record:
    both = (record.image, _without_pixels(record.mask))
    for path, stamp, facts in zip(record.sample.files, record.stamps, both, strict=False):
        if facts:
            cache.put(path, stamp, facts)
    return record


class _Updates:
    """Each update costs time in proportion to the samples so far, so they come ever more rarely."""

    def __init__(self, listener: Callable[[Scan], None] | None) -> None:
        self._listener = listener
        self._started = time.monotonic()
        self._due = _FIRST_UPDATE_SECONDS

    def offer(self, dataset: Dataset, images: list[ImageFacts], masks: list[MaskFacts | None]) -> None:
        if self._listener and time.monotonic() - self._started >= self._due:
            self._listener(Scan(replace(dataset, samples=dataset.samples[: len(images)]), tuple(images), tuple(masks)))
            self._due = 1.2 * (time.monotonic() - self._started) + _FIRST_UPDATE_SECONDS
