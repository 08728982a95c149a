"""This package holds a decoded mask, and decides how its stored pixels are read as label values."""
