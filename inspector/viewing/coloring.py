"""This module colors masks through a table with a row per entry, so that a palette edit only changes the table."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from inspector.basics import values
from inspector.basics.values import Array, Codes, Value
from inspector.labeling.coverage import Coverage
from inspector.palette import UNMAPPED, Match, Palette

_MOST_SHARED_ENTRIES = 10_000


def matching(match: Match, indices: Collection[int] = (), stored: Collection[Value] = ()) -> Array:
    """Marks the entries that have one of these class indices or values."""
    return np.isin(match.indices, list(indices)) | np.isin(match.values, values.encode_all(stored))


def stored_colors(entries: Codes) -> Array:
    """Returns an RGBA row per entry, as an image viewer would show it.

    Values that are all below 64, or pass 8 bits, are stretched to be visible.
    """
    looks = values.colors_of(entries)
    rgb = looks[:, :3].astype(np.float64)
    if rgb.min(initial=0) < 0 or rgb.max(initial=0) > 255 or rgb.max(initial=0) < 64:
        rgb = (rgb - rgb.min(initial=0)) * 255 / max(1, rgb.max(initial=0) - rgb.min(initial=0))
    opacity = looks[:, 3:] / 255
    return np.column_stack([rgb * opacity + 128 * (1 - opacity), np.full(len(rgb), 255)]).round().astype(np.uint8)


def class_colors(match: Match, palette: Palette) -> Array:
    """Returns an RGBA row per entry. Ignored entries are transparent, and unmapped ones get a color of their own."""
    table = index_colors(match.indices, palette)
    unmapped = np.flatnonzero(match.indices == UNMAPPED)
    colors = [values.display_color(values.decode(code)) for code in match.values[unmapped].tolist()]
    table[unmapped, :3] = np.reshape(colors, (-1, 3))
    return table


class MaskColors:
    """Colors many masks of a scan. Matching all of its entries once is quicker than matching each mask's."""

    def __init__(self, coverage: Coverage) -> None:
        self._coverage = coverage

    def of(self, entries: Codes) -> Array:
        """Returns the `class_colors` of one mask, which the scan need not have reached yet."""
        known = self._coverage.scan.census.entries
        if 0 < len(known) <= _MOST_SHARED_ENTRIES:
            places = np.searchsorted(known, entries)
            if np.array_equal(known.take(places, mode="clip"), entries):
                return self._table.take(places, axis=0)
        return class_colors(self._coverage.match_entries(entries), self._coverage.palette)

    @cached_property
    def _table(self) -> Array:
        return class_colors(self._coverage.match, self._coverage.palette)


def index_colors(indices: Array, palette: Palette) -> Array:
    """Returns the RGBA color of each class index in an array of any shape."""
    known, colors = _class_table(_Identity(palette))
    places = np.searchsorted(known, indices).clip(max=len(known) - 1)
    table, is_stray = colors.take(places, axis=0), known[places] != indices
    strays, slots = np.unique(indices[is_stray], return_inverse=True)
    table[is_stray] = np.reshape([(*values.distinct_color(index), 255) for index in strays.tolist()], (-1, 4))[slots]
    return table


def blended(image: Array, colors: Array, opacity: float = 0.5) -> Array:
    """Lays RGBA colors over an RGB image. Colors of another size are stretched to the image."""
    rows, columns = (np.arange(new) * old // new for new, old in zip(image.shape[:2], colors.shape[:2], strict=True))
    colors = colors[rows][:, columns]
    weight = colors[..., 3:] * np.float32(opacity / 255)
    return (image * (1 - weight) + colors[..., :3] * weight).astype(np.uint8)


def outline(labels: Array) -> Array:
    """Marks the pixels on both sides of every border between labels."""
    edges = np.zeros(labels.shape, bool)
    across, down = labels[:, 1:] != labels[:, :-1], labels[1:] != labels[:-1]
    edges[:, 1:] |= across
    edges[:, :-1] |= across
    edges[1:] |= down
    edges[:-1] |= down
    return edges


@dataclass(frozen=True)
class _Identity:
    """Hashes a palette by identity, which saves hashing thousands of classes for each cache lookup."""

    palette: Palette

    def __hash__(self) -> int:
        return id(self.palette)


@lru_cache(maxsize=2)
def _class_table(key: _Identity) -> tuple[Array, Array]:
    """Returns the sorted indices of the classes and of ignored pixels, and their RGBA colors."""
    classes = key.palette.classes
    known = np.array([*(label.index for label in classes), key.palette.ignore_index])
    colors = np.zeros((len(known), 4), np.uint8)
    colors[:-1, :3], colors[:-1, 3] = np.reshape([label.color for label in classes], (-1, 3)), 255
    order = np.argsort(known)
    return known[order], colors[order]


def heat(shares: Array, color: tuple[int, int, int]) -> Array:
    """Returns an RGB heat map that runs from dark through the class's color to nearly white at the highest share."""
    level = np.sqrt(shares / max(float(shares.max()), 1e-9))
    ramps = [
        np.interp(level, (0, 0.7, 1), (dark, max(part, 70), (part + 510) / 3))
        for dark, part in zip((18, 19, 24), color, strict=True)
    ]
    return np.dstack(ramps).astype(np.uint8)
