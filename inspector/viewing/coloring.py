"""Colors masks. A mask is shown through a table with a row per entry, so an edit only changes the table."""

from collections.abc import Collection

import numpy as np

from inspector import values
from inspector.palette import UNMAPPED, Match, Palette
from inspector.values import Array, Codes, Value


def matching(match: Match, indices: Collection[int] = (), stored: Collection[Value] = ()) -> Array:
    """Whether each entry has one of these class indices or values."""
    return np.isin(match.indices, list(indices)) | np.isin(match.values, values.encode_all(stored))


def stored_colors(entries: Codes) -> Array:
    """RGBA rows that look as an image viewer would show the file. Small integers are spread out to be seen."""
    looks = values.colors_of(entries)
    rgb = looks[:, :3].astype(np.float64)
    if rgb.min(initial=0) < 0 or rgb.max(initial=0) > 255 or rgb.max(initial=0) < 64:
        rgb = (rgb - rgb.min(initial=0)) * 255 / max(1, rgb.max(initial=0) - rgb.min(initial=0))
    opacity = looks[:, 3:] / 255
    return np.column_stack([rgb * opacity + 128 * (1 - opacity), np.full(len(rgb), 255)]).round().astype(np.uint8)


def class_colors(match: Match, palette: Palette) -> Array:
    """RGBA rows. Ignored entries are clear, and unmapped ones keep a color of their own."""
    table = index_colors(match.indices, palette)
    unmapped = np.flatnonzero(match.indices == UNMAPPED)
    colors = [values.display_color(values.decode(code)) for code in match.values[unmapped].tolist()]
    table[unmapped, :3] = np.reshape(colors, (-1, 3))
    return table


def index_colors(indices: Array, palette: Palette) -> Array:
    """The RGBA color of each class index in an array of any shape."""
    present, slots = np.unique(indices, return_inverse=True)
    rows = [_index_color(index, palette) for index in present.tolist()]
    return np.array(rows, np.uint8).reshape(-1, 4)[slots.reshape(indices.shape)]


def blended(image: Array, colors: Array, opacity: float = 0.5) -> Array:
    """An RGB image under RGBA colors. Colors of another size are shown stretched to the image."""
    rows, columns = (np.arange(new) * old // new for new, old in zip(image.shape[:2], colors.shape[:2], strict=True))
    colors = colors[rows][:, columns]
    weight = colors[..., 3:] * np.float32(opacity / 255)
    return (image * (1 - weight) + colors[..., :3] * weight).astype(np.uint8)


def outline(labels: Array) -> Array:
    """True on both sides of every border between labels."""
    edges = np.zeros(labels.shape, bool)
    across, down = labels[:, 1:] != labels[:, :-1], labels[1:] != labels[:-1]
    edges[:, 1:] |= across
    edges[:, :-1] |= across
    edges[1:] |= down
    edges[:-1] |= down
    return edges


def _index_color(index: int, palette: Palette) -> tuple[int, ...]:
    if index == palette.ignore_index:
        return (0, 0, 0, 0)
    label = palette.by_index.get(index)
    return (*(label.color if label else values.distinct_color(index)), 255)


def heat(shares: Array, color: tuple[int, int, int]) -> Array:
    """An RGB map from dark, through the class's color, to white where the share is highest."""
    level = np.sqrt(shares / max(float(shares.max()), 1e-9))
    ramps = [
        np.interp(level, (0, 0.7, 1), (dark, max(part, 70), (part + 510) / 3))
        for dark, part in zip((18, 19, 24), color, strict=True)
    ]
    return np.dstack(ramps).astype(np.uint8)
