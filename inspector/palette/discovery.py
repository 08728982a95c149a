"""Finds the label map that lies with a dataset."""

import heapq
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from inspector.dataset.decoding import EXTENSIONS
from inspector.errors import InspectorError
from inspector.palette.census import Census
from inspector.palette.fitting import fit_label_map, foreground
from inspector.palette.model import UNMAPPED, Palette
from inspector.values import Value, encode_all
from inspector.wording import percent

_LIKELY = re.compile(r"label|class|palette|colou?r|codes|categor|legend|lut|meta|mapping|config|names|\.ctbl")
_UNLIKELY = re.compile(r"\d{3}|readme|licen[sc]e|manifest|(?<![a-z])(train|val|valid|trainval|test|split)(?![a-z])")
# Any text passes for a list of names, so only its file's name can vouch for it.
_NAME_LISTS = re.compile(r"_?(codes|labels|classes|names|categories|(class|label)[-_ ]?(names|list)|label_?map)\.\w+")
_MOST_TRIED = 12
_MOST_BYTES = 2 * 2**20
_FITTING_SHARE = 0.5


@dataclass(frozen=True)
class FoundLabelMap:
    path: str
    palette: Palette
    """Fitted to the masks."""
    share: float
    """Of the masks' pixels that it covers, or of those besides the background if that is less."""
    swapped: Palette | None = None
    """The map with red and blue swapped, if that fits, and better."""

    @property
    def fits(self) -> bool:
        return self.share > _FITTING_SHARE

    @property
    def fits_swapped(self) -> bool:
        return self.swapped is not None

    @property
    def warning(self) -> str | None:
        if self.fits and not self.fits_swapped:
            return None
        cause = f"The label map {self.path} covers only {percent(self.share)} of the labeled pixels"
        cause += "." if self.fits else ", so it is not used."
        if self.fits_swapped:
            return f"{cause} It fits with red and blue swapped: check whether the masks were written as BGR."
        return f"{cause} Check that it belongs to these masks."


def find_label_map(census: Census, texts: Sequence[str]) -> FoundLabelMap | None:
    """The one that fits best, even if it does not fit."""
    if not len(census.entries):
        return None
    found = [_judged(path, palette, census) for path in _candidates(texts) if (palette := _read(path))]
    return max(found, key=lambda one: (one.fits, one.fits_swapped, round(one.share, 2)), default=None)


def _candidates(texts: Sequence[str]) -> list[str]:
    """By name alone, since a dataset may have an annotation file for every image."""
    names = ((path, path.rpartition(os.sep)[2].lower()) for path in texts)
    likely = {path: name for path, name in names if _LIKELY.search(name) and not _UNLIKELY.search(name)}
    # An export's mapping.json describes the masks that it was made from.
    kept = (
        (name != "palette.json", path.count(os.sep), bool(_NAME_LISTS.fullmatch(name)), path)
        for path, name in likely.items()
        if name != "mapping.json" or os.path.join(os.path.dirname(path), "palette.json") not in likely
    )
    return [rank[-1] for rank in heapq.nsmallest(_MOST_TRIED, kept)]


def _read(path: str) -> Palette | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    is_small = 0 < status.st_size <= _MOST_BYTES or (status.st_size and os.path.basename(path) == "palette.json")
    return _read_once(path, status.st_mtime_ns, status.st_size) if is_small else None


@lru_cache(_MOST_TRIED)
def _read_once(path: str, *_version: int) -> Palette | None:
    """The window asks again with every step of a scan."""
    from inspector.palette.formats import read_label_map

    try:
        format, palette = read_label_map(path)
    except InspectorError:
        return None
    name = os.path.basename(path).lower()
    if format.name == "names" and not _NAME_LISTS.fullmatch(name):
        return None
    # Settings and statistics are dicts of numbers too.
    if format.name == "literal" and palette.open_to != "either" and re.search("config|meta|count|weight|stat", name):
        return None
    return palette if format.name == "json" or not _lists_samples(palette) else None


def _lists_samples(palette: Palette) -> bool:
    names = [label.name.lower() for label in palette.classes]
    files = sum(os.path.splitext(name)[1] in EXTENSIONS or bool(re.search(r"\d{4}", name)) for name in names)
    return palette.open_to == "numbers" and (2 * files > len(names) or 2 * len(set(names)) <= len(names))


def _judged(path: str, palette: Palette, census: Census) -> FoundLabelMap:
    fitted, share = _fit(palette, census)
    swapped, swapped_share = _fit(_swapped(palette), census) if share < 1 else (None, 0)
    return FoundLabelMap(path, fitted, share, swapped if swapped_share > max(share, _FITTING_SHARE) else None)


def _fit(palette: Palette, census: Census) -> tuple[Palette, float]:
    fitted = fit_label_map(palette, census)
    match = census.match(fitted)
    covered, telling = match.indices != UNMAPPED, foreground(census)
    if not telling.any():
        return fitted, census.share_mapped(fitted)
    # What fitting chose to ignore speaks neither for the map nor against it.
    for code in encode_all(value for value in fitted.ignore if value not in palette.ignore):
        telling &= match.values != code
    share = int(census.pixels[covered & telling].sum()) / max(1, int(census.pixels[telling].sum()))
    return fitted, min(share, census.share_mapped(fitted))


def _swapped(palette: Palette) -> Palette:
    def turned(stored: tuple[Value, ...]) -> tuple[Value, ...]:
        return tuple(value if isinstance(value, int) else (*value[2::-1], *value[3:]) for value in stored)

    classes = (replace(label, color=label.color[::-1], values=turned(label.values)) for label in palette.classes)
    return replace(palette, classes=tuple(classes), ignore=turned(palette.ignore))
