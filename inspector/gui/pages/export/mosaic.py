"""Puts a sample's tiles together, with seams between them. Tiles that are left out stay blank."""

from collections.abc import Sequence

import numpy as np

from inspector.basics.values import Array
from inspector.exporting.converting.conversion import Patch
from inspector.viewing.boxes import BoxOverlay
from inspector.viewing.display import stride_for

_LONGEST_SIDE = 1400
_SEAM = 128


class Mosaic:
    def __init__(self, patches: Sequence[Patch], pictures: Sequence[Array]) -> None:
        columns = len({patch.geometry.left for patch in patches})
        step = stride_for(pictures[0].shape, _LONGEST_SIDE // max(columns, len(patches) // columns))
        tiles = [picture[::step, ::step] for picture in pictures]
        self._tile_size = height, width = tiles[0].shape[:2]
        seam = max(1, width * columns // 150)
        self._places = {
            number: (number % columns * (width + seam), number // columns * (height + seam))
            for number, patch in enumerate(patches)
            if not patch.is_dropped or len(patches) == 1
        }
        size = (-(-len(patches) // columns) * (height + seam) - seam, columns * (width + seam) - seam)
        self.pixels = np.full((*size, *tiles[0].shape[2:]), _SEAM if tiles[0].dtype == np.uint8 else 0, tiles[0].dtype)
        for number, (left, top) in self._places.items():
            self.pixels[top : top + height, left : left + width] = tiles[number]

    def boxes(self, own: Sequence[BoxOverlay]) -> BoxOverlay:
        """Converts each tile's boxes from fractions of that tile to fractions of the mosaic."""
        placed = [own[at].corners * (self._tile_size[::-1] * 2) + place * 2 for at, place in self._places.items()]
        return BoxOverlay(np.vstack([np.zeros((0, 4)), *placed])).in_shares_of(self.pixels.shape)


def small(pixels: Array) -> Array:
    step = stride_for(pixels.shape, _LONGEST_SIDE)
    return pixels[::step, ::step]
