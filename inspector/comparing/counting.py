"""This module counts the pixels of each pair of a label's entry and a prediction's entry.

The counts do not depend on the palette, so an edit reads no pixel. Only a mask that is repaired is read again.
"""

from dataclasses import dataclass, replace

import numpy as np

from inspector.basics import values
from inspector.basics.errors import UnreadableFile
from inspector.basics.values import Array, Codes
from inspector.comparing.predictions import Predictions
from inspector.dataset import Sample
from inspector.dataset.masks.mask import resized, run_starts
from inspector.dataset.sources import MaskSource
from inspector.labeling.labeler import Labeler
from inspector.palette import UNMAPPED
from inspector.scanning.scanner import work_for
from inspector.work import MEMORY, Work


@dataclass(frozen=True, eq=False)
class Overlaps:
    """This table has a row for each sample and each pair of indices in it. An index may also be UNMAPPED or ignored."""

    samples: list[Sample]
    positions: Array
    labels: Array
    predicted: Array
    predicted_entries: Codes
    """These are as the predictions store them, unless those were repaired."""
    pixels: Array
    errors: dict[str, str]


@dataclass(frozen=True, eq=False)
class _Side:
    sample: Sample
    repairer: Labeler | None

    @property
    def source(self) -> MaskSource:
        assert isinstance(self.sample.annotation, MaskSource)
        return self.sample.annotation

    def key(self) -> str:
        return self.repairer.key(self.sample) if self.repairer else f"{self.source.stamp()} {self.source.id}"

    def read(self) -> tuple[Codes, Array]:
        """Returns the entries and a picture of their slots. Once repaired, the entries are class indices."""
        mask = self.source.read()
        if self.repairer is None:
            return mask.entries, mask.slots()
        indices = self.repairer.labels_of(mask).indices
        return np.arange(int(indices.max()) + 1), indices


@dataclass(frozen=True, eq=False)
class _Pair:
    label: _Side
    prediction: _Side
    pixels: int

    def key(self) -> str:
        return f"{self.label.key()} {self.prediction.key()}"

    def count(self) -> Array | UnreadableFile:
        """Returns `[3, pairs]`: the label's entry, the prediction's entry, and their pixels."""
        with MEMORY.reserve(8 * self.pixels):
            try:
                (label_entries, label), (entries, prediction) = self.label.read(), self.prediction.read()
            except UnreadableFile as error:
                return error
            first, second = label.reshape(-1, 1), resized(prediction, label.shape).reshape(-1, 1)
            starts = values.distinct(np.concatenate([run_starts(first), run_starts(second)]))
        codes = first[starts, 0].astype(np.int64) * len(entries) + second[starts, 0]
        pairs, places = np.unique(codes, return_inverse=True)
        pixels = np.bincount(places, np.diff(starts, append=label.size)).astype(np.int64)
        return np.stack([label_entries[pairs // len(entries)], entries[pairs % len(entries)], pixels])


def count_overlaps(predictions: Predictions, work: Work) -> Overlaps:
    context = predictions.context
    labeler, pairs, errors = context.labeler, [], {}
    unmapped = set(context.coverage.holders([UNMAPPED]).tolist()) if labeler.repairs else set()
    for position, (sample, _, facts) in enumerate(context.scan):
        if not (facts and (prediction := predictions.of(sample))):
            continue
        if facts.error or not facts.header:
            errors[sample.annotation_id] = facts.error or ""
            continue
        is_repaired = labeler.repairs and (facts.header.lossy or position in unmapped)
        label = _Side(replace(sample, annotation=facts.kept or sample.annotation), labeler if is_repaired else None)
        predicted = _Side(
            predictions.scanned.with_kept_mask(prediction.sample),
            prediction.labeler if prediction.labeler.repairs else None,
        )
        pairs.append(_Pair(label, predicted, facts.header.pixel_count))
    dataset = context.dataset
    results = work_for(dataset, work).map_once("Comparing", _Pair.count, pairs, _Pair.key, None, dataset.probe_files)
    errors |= {result.path: result.cause for result in results if isinstance(result, UnreadableFile)}
    pairs = [pair for pair, result in zip(pairs, results, strict=True) if isinstance(result, np.ndarray)]
    tables = [result.T for result in results if isinstance(result, np.ndarray)]
    positions = np.repeat(np.arange(len(pairs)), [len(table) for table in tables])
    label_entries, entries, pixels = values.concatenated([np.zeros((0, 3), np.int64), *tables]).T
    labels = _indices(label_entries, [pair.label for pair in pairs], positions, labeler)
    predicted_indices = _indices(entries, [pair.prediction for pair in pairs], positions, predictions.labeler)
    samples = [dataset.samples[at] for at in dataset.positions(pair.label.sample.image for pair in pairs)]
    return Overlaps(samples, positions, labels, predicted_indices, entries, pixels, errors)


def _indices(entries: Codes, sides: list[_Side], positions: Array, labeler: Labeler) -> Codes:
    is_stored = np.array([side.repairer is None for side in sides], bool)[positions]
    distinct, places = np.unique(entries[is_stored], return_inverse=True)
    indices = entries.copy()
    indices[is_stored] = labeler.match(distinct).indices[places]
    return indices
