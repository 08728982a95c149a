"""This module holds what Albumentations' steps share."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from inspector.basics.values import is_whole
from inspector.batches.picture import Picture, Raises, largest_value
from inspector.batches.steps.albumentations.limits import LIMITS
from inspector.batches.steps.geometry import centering, padded
from inspector.batches.steps.spec import ALBUMENTATIONS, Arguments, Call, StepType, fill_for

Sides = tuple[int, ...]
"""Sides are left, top, right and bottom."""

# Torchvision cannot wrap, and mirroring adds the same labels.
_MODES = {
    "constant": "constant",
    "replicate": "edge",
    "reflect": "symmetric",
    "reflect-101": "reflect",
    "wrap": "symmetric",
}


def padding_up_to(picture: Picture, size: tuple[int, int], position: str = "center") -> Sides:
    """Returns the padding that puts the picture at this position in `size`. A random one counts as the center."""
    left, top, right, bottom = centering(picture, size)
    if position in ("center", "random"):
        return (left, top, right, bottom)
    down, across = top + bottom, left + right
    top, left = down * position.startswith("bottom"), across * position.endswith("right")
    return (left, top, across - left, down - top)


def with_border(picture: Picture, sides: Sides, arguments: Arguments) -> Picture:
    return padded(picture, sides, _MODES[arguments["border_mode"]], fill_for(picture, arguments))


def border_calls(picture: Picture, sides: Sides, arguments: Arguments) -> list[Call]:
    fill = fill_for(picture, arguments)
    fill = (fill * picture.channels)[: picture.channels] if isinstance(fill, tuple) else fill
    return [("Pad", {"padding": sides, "fill": fill, "padding_mode": _MODES[arguments["border_mode"]]})]


def check_holes(picture: Picture, fill: Any) -> None:
    """Holes are filled by NumPy, which is stricter than the OpenCV that fills borders."""
    if picture.dtype.startswith("uint"):
        top = largest_value(picture.dtype)
        for number in filter(is_whole, fill if isinstance(fill, tuple) else (fill,)):
            if not 0 <= number <= top:
                raise Raises(f"OverflowError: Python integer {number} out of bounds for {picture.dtype}")
    if isinstance(fill, tuple) and len(fill) != picture.channels:
        raise Raises(
            f"ValueError: Fill value must have same number of channels as image. Got {len(fill)}, "
            f"expected {picture.channels}"
        )


def of_albumentations(steps: Iterable[StepType]) -> tuple[StepType, ...]:
    return tuple(
        replace(step, dialects=ALBUMENTATIONS, kinds={**step.kinds, **LIMITS.get(step.name, {})}) for step in steps
    )
