"""This module applies a correction to a file's own pixels, so that those which are not painted stay as stored."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from inspector.basics import values
from inspector.basics.values import INDEXED, INTEGER, NO_CODE, Array, Codes
from inspector.dataset.decoding import Raster
from inspector.dataset.masks.mask import entries_in
from inspector.dataset.patches.overlay import Overlay
from inspector.labeling.labeler import Labeler


class Unwritable(ValueError):
    """A mask cannot be written in its own form. The message gives the cause."""


def repainted(raster: Raster, overlay: Overlay, labeler: Labeler) -> Raster:
    """Moves and paints the raster of the overlay's stored mask. The patch must hold no reserved value."""
    if raster.header.size != overlay.stored.header.size:
        raise Unwritable("its axes are in an unusual order")
    pixels = raster.pixels
    for placement in overlay.placements:
        pixels = placement.move.applied(pixels, placement.size)
    header = replace(raster.header, height=len(pixels), width=pixels.shape[1])
    result = Raster(header, pixels.copy(), None if raster.colors is None else raster.colors.copy())
    entries, slots = overlay.patch.slots()
    held, firsts = overlay.stored.entries, _first_pixels(raster, overlay)
    for slot, entry in enumerate(entries.tolist()):
        if entry == NO_CODE:
            continue
        wanted = labeler.match(np.array([entry])).values[0]
        alike = np.flatnonzero(labeler.match(held).values == wanted)
        if len(alike):
            pixel = firsts[alike[(held[alike] == entry).argmax()]]
        elif overlay.stored.header.mode == "one-hot":
            pixel = _one_hot(raster, entry)
        else:
            pixel = _new_pixel(result, entry, labeler)
        result.pixels[slots == slot] = pixel
    return result


def _first_pixels(raster: Raster, overlay: Overlay) -> Array:
    """Returns for each entry of the stored mask a pixel that has it."""
    mask = overlay.stored
    _, runs = np.unique(mask.run_slots, return_index=True)
    return raster.pixels[np.divmod((mask.run_lengths.cumsum() - mask.run_lengths)[runs], mask.header.width)]


def _one_hot(raster: Raster, entry: int) -> Array:
    channel = int(values.numbers_of(np.array([entry]))[0])
    if not -1 <= channel < raster.header.channels:
        raise Unwritable("it has no channel for a painted class")
    return (np.arange(raster.header.channels) == channel) * raster.pixels.max()


def _new_pixel(raster: Raster, entry: int, labeler: Labeler) -> Array:
    """Returns a pixel that is read as the entry's value. It may change a color of the raster that no pixel has."""
    wanted = labeler.match(np.array([entry])).values[0]
    for pixels, colors in _candidates(raster, np.array([entry])):
        fits = labeler.match(entries_in(pixels, replace(raster, colors=colors))).values == wanted
        if fits.any():
            if raster.colors is not None:
                raster.colors[:] = colors
            return pixels[fits.argmax()]
    raise Unwritable(f"as {raster.header.kind} of {raster.header.bits} bits, it cannot hold a painted value")


def _candidates(raster: Raster, entry: Codes) -> Iterator[tuple[Array, Array | None]]:
    """Yields lists of pixels as `[pixels, channels]`, each with the palette that it needs, the best first."""
    header, dtype, colors = raster.header, raster.pixels.dtype, raster.colors
    kind, look, number = values.kind_of(entry)[0], values.colors_of(entry)[0], values.numbers_of(entry)
    if colors is not None:
        indices = np.arange(len(colors))
        if len(alike := indices[(colors == look).all(axis=1) | (kind == INTEGER)]):
            yield alike[:, None], colors
        unused = np.setdiff1d(indices, raster.pixels).tolist()
        own = [int(number[0])] if kind == INDEXED and number[0] in unused else []
        for index in (*own, *unused[:1]) if look.max() <= 255 and look.min() >= 0 else ():
            yield np.array([[index]]), np.where(indices[:, None] == index, look, colors).astype(colors.dtype)
        yield indices[:, None], colors
    elif header.channels == 1:
        # A file may show another level than it stores, so every number is tried where there are few.
        if dtype.kind == "u" and header.bits <= 16:
            yield np.arange(2**header.bits)[:, None], None
        else:
            yield np.array([number if kind in (INTEGER, INDEXED) else look[:1]]).astype(dtype), None
    else:
        channels = look[[0, 3]] if header.channels == 2 else look[: header.channels]
        if dtype == np.uint16:
            is_alpha = np.arange(len(channels)) == {2: 1, 4: 3}.get(header.channels)
            yield np.array([channels * np.where(is_alpha, 257, scale) for scale in (1, 257)]).astype(dtype), None
        else:
            yield channels[None].astype(dtype), None
