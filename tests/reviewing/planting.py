"""Plants wrong but well-formed labels in masks, so that a review can be held against a known truth."""

from dataclasses import dataclass
from itertools import cycle

import numpy as np
from PIL import Image
from scipy import ndimage

VOID = 255
LEAST_CHANGE = 0.005
REGION_ERRORS, PLACE_ERRORS = ("relabel", "drop", "swap"), ("shift", "mirror", "foreign")


@dataclass(frozen=True)
class Planted:
    kind: str
    mask: np.ndarray


def plant(masks, seed, share=0.1, kinds=REGION_ERRORS + PLACE_ERRORS):
    """Returns a damaged copy of this share of the masks, by position. The kinds take turns."""
    random = np.random.default_rng(seed)
    damager, untouched, planted = Damager(masks, random), random.permutation(len(masks)).tolist(), {}
    turns = cycle(random.permutation(kinds).tolist())
    for _ in range(len(kinds) * len(masks)):
        if len(planted) == round(share * len(masks)):
            break
        kind = next(turns)
        for position in untouched:
            damaged = getattr(damager, kind)(masks[position])
            if np.mean(damaged != masks[position]) >= LEAST_CHANGE:
                planted[position] = Planted(kind, damaged)
                untouched.remove(position)
                break
    return planted


class Damager:
    """Each method returns a damaged mask, or the same one where its kind of error cannot happen."""

    def __init__(self, masks, random):
        self.masks, self.random = masks, random
        counts = sum(np.bincount(mask.ravel(), minlength=256) for mask in masks)
        self.classes = np.flatnonzero(counts[:VOID])

    def mirror(self, mask):
        return np.fliplr(mask)

    def shift(self, mask):
        step = self.random.uniform(0.02, 0.03) * mask.shape[1] * np.exp(2j * np.pi * self.random.random())
        return shifted(mask, round(step.imag), round(step.real))

    def foreign(self, mask):
        other = self.masks[self.random.integers(len(self.masks))]
        return np.asarray(Image.fromarray(other).resize(mask.shape[::-1], Image.Resampling.NEAREST))

    def swap(self, mask):
        if len(large := self._large_classes(mask)) < 2:
            return mask
        table, pair = np.arange(256, dtype=np.uint8), self.random.choice(large, 2, replace=False)
        table[pair] = pair[::-1]
        return table[mask]

    def relabel(self, mask):
        if not (pixels := self._some_object(mask)).any():
            return mask
        return np.where(pixels, np.uint8(self.random.choice(np.setdiff1d(self.classes, mask[pixels]))), mask)

    def drop(self, mask):
        """Gives an object the class that most of its surroundings have."""
        pixels = self._some_object(mask)
        ring = ndimage.maximum_filter(pixels, 7) & (mask != VOID) & ~np.isin(mask, mask[pixels][:1])
        return np.where(pixels, np.uint8(np.bincount(mask[ring]).argmax()), mask) if ring.any() else mask

    def _large_classes(self, mask):
        return np.flatnonzero(np.bincount(mask.ravel())[:VOID] >= LEAST_CHANGE * mask.size)

    def _some_object(self, mask):
        """Draws one of the large regions. The largest is taken for the background."""
        regions = []
        for index in self._large_classes(mask):
            numbers = ndimage.label(mask == index)[0]
            large = np.flatnonzero(np.bincount(numbers.ravel()) >= LEAST_CHANGE * mask.size)
            regions += [numbers == number for number in large if number]
        objects = sorted(regions, key=np.count_nonzero)[:-1]
        return objects[self.random.integers(len(objects))] if objects else np.zeros(mask.shape, bool)


def shifted(mask, down, right):
    """Shifts a mask, and repeats the edge that it leaves."""
    reach = max(abs(down), abs(right))
    padded = np.pad(mask, reach, "edge")
    return padded[reach - down :, reach - right :][: mask.shape[0], : mask.shape[1]]
