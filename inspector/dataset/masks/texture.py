"""This module tells photos from masks by a sample of their rows."""

from dataclasses import dataclass

import numpy as np

from inspector.basics.values import Array

_SAMPLED_ROWS = 24
_SAMPLED_PIXELS = 20_000
_MAIN_VALUES = 32


@dataclass(frozen=True, eq=False)
class Texture:
    rows: Array
    """The sampled rows have the shape `[rows, width, channels]`."""
    busy: float
    """This is the share of values that differ from their left neighbor."""

    @classmethod
    def of(cls, pixels: Array) -> "Texture":
        height, width = pixels.shape[:2]
        step = max(1, height // max(_SAMPLED_ROWS, _SAMPLED_PIXELS // width))
        rows = pixels[step // 2 :: step].reshape(-1, width, pixels.size // (height * width))
        differs = rows[:, 1:] != rows[:, :-1]
        return cls(rows, np.count_nonzero(differs) / max(1, differs.size))

    @property
    def is_photo(self) -> bool:
        """Returns whether it is surely a photo. A JPEG mask has many colors too, but a few cover most of it."""
        return self._is_varied(2048)

    @property
    def is_cut_out(self) -> bool:
        """Returns whether it is a photo whose last channel is a mask. Transparent pixels may have been blacked out."""
        alpha = self.rows[..., -1]
        if alpha.min() == alpha.max() or not Texture.of(alpha).is_mask_like:
            return False
        colors = self.rows[..., :-1]
        return any(Texture.of(part)._is_varied(128) for part in (colors, colors[alpha == alpha.max()][None]))

    @property
    def is_mask_like(self) -> bool:
        """Returns whether it is more likely a mask than a photo."""
        counts = self._counts()
        return len(counts) <= _MAIN_VALUES or self.busy < 0.08 or (self.busy < 0.4 and _main_share(counts) > 0.7)

    def _is_varied(self, colors: int) -> bool:
        if self.busy < 0.4:
            return False
        counts = self._counts()
        return len(counts) > colors and _main_share(counts) < 0.4

    def _counts(self) -> Array:
        pixels = np.ascontiguousarray(self.rows.reshape(-1, self.rows.shape[2]))
        return np.unique(pixels.view(f"V{pixels[0].nbytes}"), return_counts=True)[1]


def _main_share(counts: Array) -> float:
    return float(np.sort(counts)[-_MAIN_VALUES:].sum() / counts.sum())
