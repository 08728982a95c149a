"""This package holds the immutable palette, its edits, its presets and its file formats."""

from inspector.palette.census import Census, Match
from inspector.palette.choice import PaletteChoice, choose_palette, palette_from
from inspector.palette.model import UNMAPPED, LabelClass, Palette

__all__ = ["UNMAPPED", "Census", "LabelClass", "Match", "Palette", "PaletteChoice", "choose_palette", "palette_from"]
