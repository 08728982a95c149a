"""The immutable palette, its edits, presets and file formats."""

from inspector.palette.census import Census, Match
from inspector.palette.choice import PaletteChoice, choose_palette, palette_from
from inspector.palette.model import UNMAPPED, LabelClass, Palette

__all__ = ["UNMAPPED", "Census", "LabelClass", "Match", "Palette", "PaletteChoice", "choose_palette", "palette_from"]
