"""A step holds the libraries' enums as words. This module translates between those and the libraries' numbers."""

from typing import Any

from inspector.batches.steps.kinds import Table

_PILLOW_FILTERS = {0: "nearest", 1: "lanczos", 2: "bilinear", 3: "bicubic", 4: "box", 5: "hamming"}
_OPENCV_FILTERS = {
    0: "nearest",
    1: "bilinear",
    2: "bicubic",
    3: "box",
    4: "lanczos",
    5: "linear-exact",
    6: "nearest-exact",
}
_OPENCV = {
    "interpolation": _OPENCV_FILTERS,
    "mask_interpolation": _OPENCV_FILTERS,
    "interpolation_pair": _OPENCV_FILTERS,
    "border_mode": {0: "constant", 1: "replicate", 2: "reflect", 3: "wrap", 4: "reflect-101"},
}
_PILLOW = {"interpolation": _PILLOW_FILTERS}


def in_words(name: str, value: Any, dialect: str) -> Any:
    """Returns the value of the parameter `name`, with a word in place of an enum's number."""
    return _translated(value, (_OPENCV if dialect == "albumentations" else _PILLOW).get(name, {}))


def for_opencv(name: str, value: Any) -> Any:
    """Returns the value of the parameter `name` as Albumentations takes it."""
    return _translated(value, {word: number for number, word in _OPENCV.get(name, {}).items()})


def _translated(value: Any, meanings: dict[Any, Any]) -> Any:
    if isinstance(value, Table):
        return Table({key: meanings.get(item, item) for key, item in value.items()})
    return meanings.get(value, value)
