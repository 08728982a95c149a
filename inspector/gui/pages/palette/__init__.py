"""This package is the palette editor."""
