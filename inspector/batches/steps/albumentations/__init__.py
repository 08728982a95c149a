"""This package describes the steps of Albumentations 2."""

from functools import cache


@cache
def has_albumentations() -> bool:
    """Says whether Albumentations 2 is installed, without importing it."""
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version("albumentations").startswith("2.")
    except PackageNotFoundError:
        return False
