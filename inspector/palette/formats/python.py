"""The palette as a Python module that needs only NumPy."""

from inspector.palette.model import Palette
from inspector.templates import render


def write(palette: Palette) -> str:
    return render("palette.py.jinja", palette=palette, dtype=palette.dtype.__name__)
