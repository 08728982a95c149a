"""This module decides the channel count, the depth and the file format of exported images."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from inspector.basics.advice import Advice, joined
from inspector.basics.values import Array
from inspector.basics.wording import counted, listed
from inspector.dataset.corrections import DEPTHS
from inspector.dataset.decoding import Header, Raster
from inspector.dataset.image import converted, picture_of
from inspector.dataset.no_data import missing
from inspector.dataset.sources.slices import WINDOW_PERCENTILES
from inspector.exporting.layouts import Layout
from inspector.exporting.refusal import PLAIN_FOLDERS, Refusal
from inspector.findings import Remedy

_COLORS = ("palette", "CMYK")


@dataclass(frozen=True)
class ImageForm:
    """A form says how images are written. Where a field is None, each image keeps what it has."""

    channels: str | None = None
    depth: str | None = None
    format: str | None = None
    channels_first: bool = False
    """This only applies to `.npy` files."""
    is_uniform: bool = False
    """All images must load alike, so palette, CMYK and packed-bit images are converted."""

    @classmethod
    def of(cls, headers: Sequence[Header], chosen: "ImageForm", layout: Layout, is_uniform: bool) -> "ImageForm":
        first = 2 * sum(header.channels_first for header in headers) > len(headers) and not layout.in_arrays
        form = replace(chosen, channels_first=first, is_uniform=is_uniform)
        if not is_uniform:
            return form
        kinds = {form.result(header) for header in set(headers)}
        modes, depths = {kind.mode for kind in kinds}, {kind.dtype for kind in kinds}
        if len(modes) > 1 and "bands" not in modes:
            form = replace(form, channels="RGB" if modes & {"RGB", "RGBA"} else "gray")
        if len(depths) > 1:
            form = replace(form, depth=np.result_type(*depths).name)
        if layout.one_extension and layout.formats:
            formats = {form.format_for(header, layout) for header in set(headers)}
            form = replace(form, format=formats.pop() if len(formats) == 1 else layout.formats[0])
        return form

    def result(self, header: Header) -> Header:
        """Returns the header with the mode and the depth that the image is written with."""
        mode = "RGB" if header.mode in _COLORS else header.mode
        mode = self.channels if self.channels and mode != "bands" else mode
        channels = {"RGB": 3, "gray": 1}.get(mode, header.channels)
        dtype, no_data = self._depth_for(header.dtype), header.no_data
        if self.depth == "uint8" and header.is_slice:
            dtype = "uint8"
        if no_data is not None and dtype != header.dtype:
            no_data = float(converted(np.array([no_data], header.dtype), header, None, self.depth)[0])
        return replace(header, mode=mode, channels=channels, dtype=dtype, no_data=no_data)

    def picture(self, raster: Raster) -> Array:
        header, stored = raster.header, picture_of(raster)
        pixels = converted(stored, header, self.channels, self.depth).astype(self._depth_for(header.dtype), copy=False)
        if header.no_data is not None and pixels.ndim < stored.ndim:
            # Converting to gray has mixed the no-data value with the other channels, so it is put back.
            pixels = pixels.copy()
            pixels[missing(stored, header.no_data).any(axis=2)] = self.result(header).no_data
        return pixels

    def format_for(self, header: Header, layout: Layout) -> str:
        """Returns the format of an image that is encoded anew. JPEG stays JPEG, and everything else stays lossless.

        Only TIFF can declare a no-data number.
        """
        result = self.result(header)
        if header.format == "NPY":
            own = "NPY"
        elif not pillow_reads(result) or (header.format == "TIFF" and header.no_data is not None):
            own = "TIFF"
        else:
            own = "JPEG" if header.format == "JPEG" and result.kind in ("gray", "RGB") else "PNG"
        return self.format or (layout.formats[0] if layout.formats and own not in layout.formats else own)

    def keeps(self, header: Header, layout: Layout) -> bool:
        """Tells whether the file can be copied. One with an orientation tag cannot, since readers differ on it."""
        is_plain = header.mode not in _COLORS and header.bits >= 8
        is_wanted = self.result(header) == header if is_plain else not (self.is_uniform or self.channels or self.depth)
        fits = header.format in ((self.format,) if self.format else layout.formats or (header.format,))
        return (
            is_wanted
            and fits
            and header.orientation == 1
            and header.format not in ("NPY", "YUV")
            and pillow_reads(header)
            and not header.has_quirk
        )

    def notes(self, headers: Sequence[Header], layout: Layout) -> Iterator[str]:
        counts = Counter(headers)
        changes: Counter[tuple[str, str]] = Counter()
        for header, count in counts.items():
            if not self.keeps(header, layout):
                changes[header.kind, self.result(header).kind] += count
        for (before, after), count in changes.items():
            if before != after:
                yield f"Converts {counted(count, 'image')} from {before} to {after}."
        if self.depth == "uint8" and any(header.is_slice and header.dtype != "uint8" for header in counts):
            low, high = WINDOW_PERCENTILES
            yield f"In 8 bits, black and white are the percentiles {low} and {high} of each volume."
        if refused := sum(count for header, count in counts.items() if header.pillow_error and pillow_reads(header)):
            yield f"Rewrites {counted(refused, 'image')} that Pillow cannot open."
        if lossy := sum(n for h, n in counts.items() if h.format != "JPEG" and self.format_for(h, layout) == "JPEG"):
            yield f"{layout.title} takes only JPEG, which slightly changes {counted(lossy, 'image')} (quality 95)."

    def _depth_for(self, dtype: str) -> str:
        """Returns the type to write. Only 8 and 16 bits are scaled; other types may only widen, which keeps values."""
        if self.depth and ((dtype in DEPTHS and self.depth in DEPTHS) or np.can_cast(dtype, self.depth)):
            return self.depth
        return dtype


def pillow_reads(header: Header) -> bool:
    """Tells whether Pillow reads such an image exactly. It silently cuts 16-bit colors to 8 bits."""
    return header.mode != "bands" and (header.dtype == "uint8" or header.kind == "gray uint16")


def odd_bands(headers: dict[str, Header]) -> dict[str, str]:
    """Returns a fault for each image with an unusual number of bands, since bands cannot be converted."""
    if not any(header.mode == "bands" for header in headers.values()):
        return {}
    channels = {path: ImageForm().result(header).channels for path, header in headers.items()}
    usual = Counter(channels.values()).most_common(1)[0][0]
    is_color = all(headers[path].mode != "bands" for path, count in channels.items() if count == usual)
    return {
        path: f"it has {counted(count, 'channel')}, and most images have {usual}"
        for path, count in channels.items()
        if count != usual and not (is_color and headers[path].mode != "bands")
    }


def require_readable(headers: dict[str, Header], form: ImageForm, layout: Layout) -> None:
    results = {header: form.result(header) for header in set(headers.values())}
    if form.is_uniform and len({result.channels for result in results.values()}) > 1:
        bands = [path for path, header in headers.items() if header.mode == "bands"]
        cause = f"{listed(bands, 3)}: bands cannot be converted to {form.channels} like the other images. "
        keep = Advice("Leave out --channels", "Keep the channels as they are")
        raise Refusal(joined(cause, keep, ", or exclude these files."), bands)
    unfit = {path: results[h] for path, h in headers.items() if layout.kinds and results[h].kind not in layout.kinds}
    if not unfit:
        return
    first = next(iter(unfit.values()))
    remedies = [PLAIN_FOLDERS]
    advice = [Advice(" Use --layout folders or npy, which keep every value")]
    if first.mode != "bands" and (first.dtype in DEPTHS or first.is_slice):
        channels = "gray" if first.mode.startswith("gray") else "RGB"
        change = {"corrections.channels": channels, "corrections.depth": "uint8"}
        remedies.append(Remedy(f"Convert to 8-bit {channels}", change, safe=False))
        advice.append(Advice(f", or convert them with --channels {channels} --depth uint8"))
    cause = f"{layout.title} cannot hold {first.kind} images, such as {listed(unfit, 3)}."
    raise Refusal(joined(cause, *advice, Advice(".")), unfit, remedies)
