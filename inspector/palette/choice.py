"""Decides which palette is in use, and says where it came from."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from inspector.errors import InspectorError
from inspector.palette.census import Census
from inspector.palette.discovery import FoundLabelMap, find_label_map
from inspector.palette.fitting import fit_label_map, maps_numbers
from inspector.palette.inference import infer
from inspector.palette.model import Palette
from inspector.palette.presets import Preset, preset_named, presets, recognize
from inspector.storage import PathLike
from inspector.wording import choose_from


@dataclass(frozen=True)
class PaletteChoice:
    palette: Palette
    origin: str
    given: bool = False
    """The user chose it. Only then does it count as applied to the data."""
    renumbered: bool = False
    """Its indices depend on which values are present, so another folder may get others."""
    suggestion: Preset | None = None
    warnings: tuple[str, ...] = ()
    label_map: FoundLabelMap | None = None
    """The one that lies with the dataset, whether or not it fits. None where a palette is given."""


def choose_palette(census: Census, given: Palette | None, texts: Sequence[str] = ()) -> PaletteChoice:
    """`texts` are the files that lie with the dataset."""
    if given and given.preset_name:
        palette, kind = preset_named(given.preset_name).fitted(census)
        return PaletteChoice(palette, f"the {given.preset_name} preset, for masks that hold {kind}", given=True)
    if given and given.open_to:
        palette = fit_label_map(given, census)
        kind = "numbers" if maps_numbers(palette) else "colors"
        return PaletteChoice(palette, f"the given label map, for masks that hold its {kind}", given=True)
    if given:
        return PaletteChoice(given, "the given palette", given=True)
    found = find_label_map(census, texts)
    warnings: tuple[str, ...] = (found.warning,) if found and found.warning else ()
    if found and found.fits:
        return PaletteChoice(found.palette, f"the label map {found.path}", warnings=warnings, label_map=found)
    preset = recognize(census)
    inference = infer(list(census.pixels_by_value), preset.names_and_colors(census) if preset else {})
    origin = inference.origin + (f", named after the {preset.name} preset" if preset else "")
    warnings += inference.warnings
    return PaletteChoice(inference.palette, origin, False, inference.renumbered, preset, warnings, found)


def palette_from(option: Palette | PathLike) -> Palette:
    """A palette, a palette file, or a preset's name."""
    if isinstance(option, Palette):
        return option
    text = os.fspath(option)
    if os.path.isfile(text) or (os.path.exists(text) and text.lower() not in presets()):
        return Palette.load(text)
    if text.lower() not in presets():
        raise InspectorError(f"{text} is neither a file nor a preset. {choose_from(text, presets())}")
    return Palette.preset(text)
