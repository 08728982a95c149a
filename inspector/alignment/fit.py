"""This module measures how well one mask's borders lie on its image's edges, as it is and after the best move."""

import math
from typing import NamedTuple

import numpy as np

from inspector.alignment.edges import borders_of, edges_of
from inspector.basics.values import Array
from inspector.dataset.image import turned
from inspector.dataset.masks.mask import resized
from inspector.dataset.masks.moves import Move

_LONGEST_SHIFT, _HARMLESS_SHIFT = 0.08, 0.007
"""These are shares of the longer side."""
_STEP = 8  # Sides that are multiples of this suit the Fourier transform.
_SHORTEST_SIDE = 24
_LEAST_BORDER = 12
_AS_STORED, _TRANSPOSED = 1, 5
_FLIPS, _TURNS = [2, 3, 4], [5, 6, 7, 8]


class Fit(NamedTuple):
    """A match counts standard deviations above that of a mask at a random place."""

    match: float
    moved_match: float
    orientation: int
    down: int
    right: int
    border_length: float

    @property
    def move(self) -> Move:
        return Move(int(self.orientation), int(self.down), int(self.right))


def working_size(size: tuple[int, ...], pixels: int) -> tuple[int, int] | None:
    """Returns a size of about so many pixels, and hardly more than the picture has. None means that it is too small."""
    scale = min(1, math.sqrt(pixels / (size[0] * size[1])))
    height, width = (int(side * scale) // _STEP * _STEP + 1 for side in size[:2])
    return (height, width) if min(height, width) >= _SHORTEST_SIDE else None


def fit_of(picture: Array, labels: Array, size: tuple[int, int], void: int | None = None) -> Fit | None:
    """Compares both at the working size. Returns None if the mask has hardly a border, or the image no edge."""
    orientations = _orientations(picture.shape, labels.shape)
    starts = [_AS_STORED, _TRANSPOSED] if _TRANSPOSED in orientations else [_AS_STORED]
    borders = {start: borders_of(resized(turned(labels, start), size), void) for start in starts}
    length = float(borders[_AS_STORED][0].sum()) / 2
    if length < _LEAST_BORDER:
        return None
    edges = edges_of(picture, size)
    spectrum = (np.fft.rfft2(edges) * np.fft.rfft2(borders[_AS_STORED]).conj()).sum(0)
    by_shift = np.fft.irfft2(spectrum, edges.shape[1:])
    spread = float(by_shift.std())
    if spread < 1e-3:
        return None
    matches = {Move(own): float(np.vdot(edges, _flipped(borders, own))) for own in orientations}
    if orientations != _TURNS:  # A mask that lies across its image needs more than a shift.
        best, down, right = _peak(by_shift, _LONGEST_SHIFT)
        down, right = round(down * picture.shape[0] / size[0]), round(right * picture.shape[1] / size[1])
        matches[Move(down=down, right=right)] = best
    move = max(matches, key=matches.__getitem__)
    match = _peak(by_shift, _HARMLESS_SHIFT)[0]
    return Fit(match / spread, matches[move] / spread, move.orientation, move.down, move.right, length)


def _orientations(image: tuple[int, ...], mask: tuple[int, ...]) -> list[int]:
    """Returns the flips and turns after which the mask has the image's proportions, or comes closest."""
    own, wanted = math.log(mask[0] / mask[1]), math.log(image[0] / image[1])
    if math.isclose(abs(own - wanted), abs(own + wanted)):
        return _FLIPS + _TURNS
    return _FLIPS if abs(own - wanted) < abs(own + wanted) else _TURNS


def _flipped(borders: dict[int, Array], orientation: int) -> Array:
    """Returns the borders in an orientation, given those as stored and transposed. One flip reverses each slant."""
    start = _AS_STORED if orientation in _FLIPS else _TRANSPOSED
    flips = orientation - start + 1
    flipped = np.stack([turned(plane, flips) for plane in borders[start]])
    if flips in (2, 4):
        flipped[2] *= -1
    return flipped


def _peak(by_shift: Array, share: float) -> tuple[float, int, int]:
    """Returns the best match among the shifts up to this share of the longer side, and how far down and right it is."""
    reach = max(1, round(share * max(by_shift.shape)))
    downs, rights = (np.arange(-min(reach, side // 3), min(reach, side // 3) + 1) for side in by_shift.shape)
    window = by_shift[np.ix_(downs, rights)]
    row, column = np.unravel_index(window.argmax(), window.shape)
    return float(window[row, column]), int(downs[row]), int(rights[column])
