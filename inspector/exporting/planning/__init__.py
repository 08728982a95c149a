"""This package decides what an export writes, or refuses it, before any file is touched."""
