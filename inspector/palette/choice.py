"""This module decides which palette is in use, and says where it came from."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

from inspector.basics.decisions import Decision
from inspector.basics.errors import InspectorError
from inspector.basics.wording import choose_from
from inspector.dataset import Source
from inspector.palette.adapting import adapt_label_map, maps_numbers
from inspector.palette.categories import of_categories
from inspector.palette.census import Census
from inspector.palette.discovery import FoundLabelMap, choose_label_map
from inspector.palette.inference import infer
from inspector.palette.model import Palette
from inspector.palette.numbering import numbered
from inspector.palette.presets import Preset, adapted, preset_behind, preset_named, presets, recognize
from inspector.palette.reserved import carried_over, without_reserved
from inspector.palette.white import White, with_meaning
from inspector.storage import PathLike


@dataclass(frozen=True)
class PaletteChoice:
    palette: Palette
    origin: str
    given: bool = False
    """The user chose the palette. Only then does it count as applied to the data."""
    renumbered: bool = False
    """The indices depend on which values are present, so another folder may get others."""
    suggestion: Preset | None = None
    warnings: tuple[str, ...] = ()
    label_map: FoundLabelMap | None = None
    """This label map was found in the dataset, and need not cover the masks. It is None if a palette is given."""
    is_label_map: bool = False
    """The palette was made from a label map, found or given."""
    notes: tuple[str, ...] = ()
    """These sentences say what was skipped, renumbered or ignored in that label map."""
    decisions: tuple[Decision, ...] = ()

    def with_paint_of(self, earlier: Palette | None, census: Census) -> "PaletteChoice":
        """Gives a class to the pixels that were painted with an earlier palette's reserved values."""
        if earlier is None:
            return self
        palette, warnings = carried_over(earlier, self.palette, census)
        return replace(self, palette=palette, warnings=(*self.warnings, *warnings))


def choose_palette(
    census: Census,
    given: Palette | None,
    texts: Sequence[str] = (),
    source: Source | None = None,
    white: White | None = None,
) -> PaletteChoice:
    """Picks the given palette, or else the dataset's label map, or else one inferred from the masks.

    `texts` are the paths of the dataset's text files, and `source` has the user's answers.
    """
    source = source or Source("")
    if given and given.replaces:
        choice = choose_palette(census, replace(given, replaces=None), texts, source, white)
        return choice.with_paint_of(given.replaces, census)
    if census.categories and not given:
        origin = "the annotations' categories that are in use, without gaps"
        return PaletteChoice(of_categories(census.categories), origin, renumbered=True, suggestion=recognize(census))
    if census.categories and given and (given.preset_name or given.open_to):
        origin = f"the {given.preset_name} preset" if given.preset_name else "the given label map"
        return PaletteChoice(adapted(given, census), f"{origin}, for the annotations' categories", given=True)
    if given and given.preset_name:
        preset = preset_named(given.preset_name)
        palette, kind = preset.adapted(census)
        origin = f"the {preset.name} preset, for masks that hold {kind}"
        return PaletteChoice(palette, origin, given=True, warnings=preset.doubts(census))
    if given and given.open_to:
        choice = _from_label_map(given, census, source, white)
        kind = "numbers" if maps_numbers(choice.palette) else "colors"
        return replace(choice, origin=f"the given label map, for masks that hold its {kind}", given=True)
    if given:
        # Files hold a preset as it was fitted to the masks, which settles none of the doubts about that fit.
        origin_preset = preset_behind(without_reserved(given), census)
        doubts = origin_preset.doubts(census) if origin_preset else ()
        return PaletteChoice(given, "the given palette", given=True, warnings=doubts, notes=given.notes)
    found, decisions = choose_label_map(census, texts, source)
    if found and found.fits:
        choice = replace(_from_label_map(found.stated, census, source, white), origin=f"the label map {found.path}")
    else:
        choice = _inferred(census, source, white)
    warnings = (found.warning,) if found and found.warning else ()
    return replace(choice, warnings=warnings, label_map=found, decisions=(*decisions, *choice.decisions))


def palette_from(option: Palette | PathLike) -> Palette:
    """Takes a palette, a palette file, or a preset's name."""
    if isinstance(option, Palette):
        return option
    text = os.fspath(option)
    if os.path.isfile(text) or (os.path.exists(text) and text.lower() not in presets()):
        from inspector.palette.formats import read_palette

        return read_palette(text)
    if text.lower() not in presets():
        raise InspectorError(f"{text} is neither a file nor a preset. {choose_from(text, presets())}")
    return preset_named(text).palette()


def _from_label_map(stated: Palette, census: Census, source: Source, white: White | None) -> PaletteChoice:
    stated, decisions = numbered(stated, census, source.numbering)
    palette = adapt_label_map(stated, census)
    # Adapting ignores a 255 that the map does not mention, so the decision about 255 applies instead.
    if white and white.value in palette.ignore and white.value not in stated.ignore:
        decisions += (white.decision,)
        palette = with_meaning(palette, white.decision.chosen)
    return PaletteChoice(palette, "a label map", is_label_map=True, notes=stated.notes, decisions=decisions)


def _inferred(census: Census, source: Source, white: White | None) -> PaletteChoice:
    preset = recognize(census)
    if white and preset and not source.value_255:
        reason = f"The masks hold the labels of the {preset.name} preset, where {white.value} is void."
        white = replace(
            white, decision=replace(white.decision, chosen="ignore", others=("class",), sure=True, reason=reason)
        )
    inference = infer(list(census.pixels_by_value), preset.names_and_colors(census) if preset else {}, white)
    origin = inference.origin + (f", named after the {preset.name} preset" if preset else "")
    decisions = (white.decision,) if white else ()
    return PaletteChoice(
        inference.palette, origin, renumbered=inference.renumbered, suggestion=preset, decisions=decisions
    )
