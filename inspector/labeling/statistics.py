"""Computes the classes' distribution and weights, and the images' mean and deviation."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from inspector.basics.values import Array, Color, concatenated, distinct_color
from inspector.labeling.coverage import Coverage
from inspector.scanning.facts import SKETCH_SIDE, PixelFacts


@dataclass(frozen=True)
class ClassCounts:
    """Each array has a number for each class, in the order of `Statistics.classes`."""

    pixels: Array
    files: Array
    pixels_where_present: Array
    """This counts all labelled pixels of the masks that hold the class."""


@dataclass(frozen=True)
class Normalization:
    mean: list[float]
    std: list[float]
    images: int
    scale: int
    no_data: list[float]
    """A loader has to replace these stored numbers. Black and 8-bit values do no harm, and are not listed."""


@dataclass(frozen=True, eq=False)
class Statistics:
    """Computes the numbers for training. In a classification dataset, an image counts as one pixel."""

    coverage: Coverage

    @cached_property
    def classes(self) -> list[tuple[int, str, Color]]:
        if labels := self.coverage.scan.dataset.classes:
            return sorted((index, name, distinct_color(index + 1)) for name, index in labels.items())
        return [(label.index, label.name, label.color) for label in self.coverage.palette.classes]

    @cached_property
    def by_split(self) -> dict[str | None, ClassCounts]:
        dataset = self.coverage.scan.dataset
        samples, classes, pixels = self.class_pixels
        labelled = np.bincount(samples, pixels, len(dataset))[samples]
        splits = [sample.split for sample in dataset.samples]
        counts = {}
        for split in (*dataset.splits, *([None] if None in splits else [])):
            rows = np.array([own == split for own in splits])[samples]
            sums = (np.bincount(classes[rows], by, len(self.classes)) for by in (pixels[rows], None, labelled[rows]))
            counts[split] = ClassCounts(*(column.astype(np.int64) for column in sums))
        return counts

    @property
    def basis(self) -> str | None:
        """Weights and normalization come from the training split, where there is one."""
        return "train" if "train" in self.coverage.scan.dataset.splits else None

    @cached_property
    def weights(self) -> dict[str, list[float]]:
        """Returns two kinds of class weights, with one weight per model output. A class without pixels gets 0."""
        counts = [own for split, own in self.by_split.items() if self.basis in (None, split)]
        pixels = sum((own.pixels for own in counts), np.zeros(len(self.classes)))
        if not (present := pixels > 0).any():
            return {}
        where_present = np.sum([own.pixels_where_present for own in counts], axis=0)
        frequency = pixels[present] / (where_present[present] if self.coverage.scan.dataset.has_masks else pixels.sum())
        indices = np.array([index for index, _, _ in self.classes])
        weights = np.zeros((2, indices.max() + 1))
        weights[:, indices[present]] = [
            pixels.sum() / (present.sum() * pixels[present]),
            np.median(frequency) / frequency,
        ]
        return {"inverse_frequency": _rounded(weights[0]), "median_frequency": _rounded(weights[1])}

    @cached_property
    def normalization(self) -> Normalization | None:
        """Returns the mean and the deviation of the images that have the most common depth and channels."""
        images = [
            (image.header.full_scale, image.moments)
            for sample, image, _ in self.coverage.scan
            if isinstance(image, PixelFacts) and image.header and not image.error and self.basis in (None, sample.split)
        ]
        if not images:
            return None
        usual = Counter((scale, moments.shape) for scale, moments in images).most_common(1)[0][0]
        chosen = [moments for scale, moments in images if (scale, moments.shape) == usual]
        count, total, squares = concatenated(chosen).reshape(-1, *usual[1]).sum(axis=0)
        mean, scale = total / count.clip(1), usual[0]
        std = np.sqrt((squares / count.clip(1) - mean**2).clip(0))
        return Normalization(_rounded(mean / scale), _rounded(std / scale), len(chosen), scale, self._no_data)

    def location(self, index: int) -> Array:
        """Returns a grid over the frame, with the share of masks that hold the class in each cell."""
        indices = self._sketched_indices
        return (indices == index).mean(axis=0) if len(indices) else np.zeros((SKETCH_SIDE, SKETCH_SIDE))

    def code(self) -> str:
        basis, lines = "the training split" if self.basis else "all samples", []
        if norm := self.normalization:
            scale = f", divided by {norm.scale}" if norm.scale > 1 else ""
            lines += [f"# From {norm.images} images of {basis}{scale}.", f"MEAN = {norm.mean}", f"STD = {norm.std}"]
            if norm.no_data:
                lines.append(f"NO_DATA = {norm.no_data}  # Not counted above. Replace these before you normalize.")
        if self.weights:
            ignore_index = self.coverage.palette.ignore_index
            lines.append(f"# By class index, from {basis}. A class that is absent gets 0.")
            lines += [f"{name.upper()} = {weights}" for name, weights in self.weights.items()]
            lines.append(f"# torch.nn.CrossEntropyLoss(torch.tensor(MEDIAN_FREQUENCY), ignore_index={ignore_index})")
        return "".join(f"{line}\n" for line in lines)

    def to_json(self) -> dict[str, Any]:
        norm = self.normalization
        return {
            "mean": norm and norm.mean,
            "std": norm and norm.std,
            "no_data": self._no_data,
            "class_weights": self.weights,
            "from_split": self.basis,
        }

    @cached_property
    def _no_data(self) -> list[float]:
        headers = (image.header for image in self.coverage.scan.images if image.header)
        return sorted({header.no_data for header in headers if header.no_data and header.dtype != "uint8"})

    @cached_property
    def _sketched_indices(self) -> Array:
        scan, indices = self.coverage.scan, self.coverage.match.indices.astype(np.int32)
        masks = [mask for mask in scan.masks[:: max(1, len(scan.masks) // 5000)] if mask and not mask.error]
        return np.array([indices[np.searchsorted(scan.census.entries, mask.entries)][mask.sketch] for mask in masks])

    @cached_property
    def class_pixels(self) -> tuple[Array, Array, Array]:
        """Returns three columns with a row per sample and class: the sample, the place in `classes`, the pixels."""
        scan, known = self.coverage.scan, np.array([index for index, _, _ in self.classes], np.int64)
        if labels := scan.dataset.classes:
            indices = np.array([labels.get(sample.label or "", -1) for sample in scan.dataset.samples])
            samples, pixels = np.arange(len(indices)), np.ones(len(indices))
        else:
            rows = scan.occurrences
            samples, indices, pixels = rows.samples, self.coverage.match.indices[rows.entries], rows.pixels
        is_class, count = np.isin(indices, known), max(1, len(known))
        pairs = samples[is_class] * count + np.searchsorted(known, indices[is_class])
        keys, places = np.unique(pairs, return_inverse=True)
        return keys // count, keys % count, np.bincount(places, pixels[is_class], len(keys))


def _rounded(numbers: Array) -> list[float]:
    return [float(f"{number:.5g}") for number in numbers]
