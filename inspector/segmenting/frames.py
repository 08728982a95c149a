"""A frame is the part of a picture that the model sees. It takes prompts to the model, and logits back to pixels."""

import hashlib
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PIL import Image

from inspector.basics.errors import InspectorError
from inspector.basics.values import Array
from inspector.dataset.objects.region import EMPTY, Region, Size
from inspector.reviewing.suspects import Box
from inspector.segmenting.messages import Question
from inspector.segmenting.prompts import Prompt

MODEL_SIDE = 1024
_AVERAGED = 3
"""Pixels of a huge picture are skipped, until about so many along each side are left to average into one."""


@dataclass(frozen=True, eq=False)
class Frame:
    pixels: Array
    """No side is longer than the model's."""
    digest: bytes
    box: Box
    picture_size: Size

    @classmethod
    def of(cls, picture: Array, box: Box | None = None) -> "Frame":
        if picture.dtype != np.uint8 or picture.shape[2:] != (3,):
            raise InspectorError(f"Only 8-bit RGB can be segmented, not {picture.dtype} of shape {picture.shape}.")
        height, width = picture.shape[:2]
        top, left, bottom, right = np.clip(box or (0, 0, height, width), 0, (height, width) * 2).astype(int).tolist()
        if top >= bottom or left >= right:
            raise InspectorError("The part to segment holds no pixel of the picture. Move the view onto the picture.")
        pixels = _shrunk(picture[top:bottom, left:right])
        digest = hashlib.sha256(repr(pixels.shape).encode() + pixels.tobytes()).digest()
        return cls(pixels, digest, (top, left, bottom, right), (height, width))

    def question(self, prompt: Prompt) -> Question | None:
        """Leaves out what lies outside the frame. It returns None if nothing is left to say where the object is."""
        start, extent = np.array(self.box[:2]), np.subtract(self.box[2:], self.box[:2])
        points = (np.reshape(prompt.positive + prompt.negative, (-1, 2)) + 0.5 - start) / extent
        is_inside = ((points >= 0) & (points <= 1)).all(axis=1)
        labels = (np.arange(len(points)) < len(prompt.positive))[is_inside]
        corners = None
        if prompt.box:
            clipped = ((np.sort(np.reshape(prompt.box, (2, 2)), axis=0) - start) / extent).clip(0, 1)
            corners = clipped[:, ::-1] if (clipped[0] < clipped[1]).all() else None
        if corners is None and not labels.any():
            return None
        return Question(self.digest, points[is_inside, ::-1], labels, corners, prompt.logits)

    def region(self, logits: Array, size: Size) -> Region:
        """Returns where the logits, enlarged bilinearly, are positive in a mask of this size."""
        top, rows = self._places(0, logits.max(axis=1) > 0, size[0])
        left, columns = self._places(1, logits.max(axis=0) > 0, size[1])
        if not (len(rows) and len(columns)):
            return EMPTY
        first, stop = int(rows[0]), int(rows[-1]) + 2
        bitmap = _enlarged(logits[first:stop], rows - first, columns)
        down, across = (np.flatnonzero(bitmap.any(axis=axis)).tolist() for axis in (1, 0))
        if not down:
            return EMPTY
        # `Region.of` would copy the bitmap, which takes as long as making it.
        return Region(top + down[0], left + across[0], bitmap[down[0] : down[-1] + 1, across[0] : across[-1] + 1])

    def _places(self, axis: int, is_used: Array, length: int) -> tuple[int, Array]:
        """Returns the first pixel that the used logits reach along an axis, and each one's place among the logits."""
        start, stop, used = self.box[axis], self.box[axis + 2], np.flatnonzero(is_used)
        shares = ((np.arange(length) + 0.5) * self.picture_size[axis] / length - start) / (stop - start)
        places = shares * len(is_used) - 0.5
        if not len(used):
            return 0, places[:0]
        pixels = np.flatnonzero((shares >= 0) & (shares < 1) & (places > used[0] - 1) & (places < used[-1] + 1))
        return int(pixels.min(initial=length)), places[pixels].clip(0, len(is_used) - 1)


def _shrunk(picture: Array) -> Array:
    height, width = picture.shape[:2]
    down, across = (max(1, side // (_AVERAGED * MODEL_SIDE)) for side in (height, width))
    image = Image.fromarray(np.ascontiguousarray(picture[down // 2 :: down, across // 2 :: across]))
    return np.array(image.resize((min(width, MODEL_SIDE), min(height, MODEL_SIDE)), Image.Resampling.BILINEAR))


def _enlarged(logits: Array, rows: Array, columns: Array) -> Array:
    """Works out where each column changes its sign, and fills in between. So a huge object needs no floats."""
    before, across = columns.astype(np.intp), (columns % 1).astype(np.float32)
    wide = logits.take(before, 1) * (1 - across) + logits.take(before + 1, 1, mode="clip") * across
    is_set = wide > 0
    gaps, crossed = np.divmod(np.flatnonzero(is_set[:-1] != is_set[1:]), len(columns))
    upper, lower = wide[gaps, crossed], wide[gaps + 1, crossed]
    changes = np.zeros((len(rows) + 1, len(columns)), np.uint8)
    changes[0] = is_set[0]
    np.bitwise_xor.at(changes, (np.searchsorted(rows, gaps + upper / (upper - lower)), crossed), 1)
    for above, row in pairwise(changes):  # This is many times faster than `accumulate`.
        row ^= above
    return changes[:-1].view(bool)
