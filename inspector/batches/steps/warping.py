"""This module describes torchvision's flips, rotations and warps."""

import math
from typing import Any

from inspector.batches.picture import Picture
from inspector.batches.steps.kinds import FLAG, INTERPOLATION, NUMBERS, PROBABILITY, RANGE, SPAN, one_of, optional
from inspector.batches.steps.spec import FILL, MASK_FILL, Arguments, Call, Parameter, StepType, chance, fill_for, pair


def angles(degrees: Any) -> tuple[float, float]:
    return degrees if isinstance(degrees, tuple) else (-degrees, degrees)


def _warp(picture: Picture, arguments: Arguments) -> Picture:
    return picture.filled(pair(fill_for(picture, arguments))[0]).resampled(arguments["interpolation"])


def _rotate(picture: Picture, arguments: Arguments) -> Picture:
    low, high = angles(arguments["degrees"])
    is_exact = low == high and (
        low % 180 == 0 or (low % 90 == 0 and (arguments["expand"] or picture.height == picture.width))
    )
    result = picture if is_exact else _warp(picture, arguments)
    if not arguments["expand"]:
        return result
    angle = picture.between(low, high)
    if angle % 90 == 0:
        return result.resized(*(picture.size if angle % 180 == 0 else picture.size[::-1]))
    cos, sin = abs(math.cos(math.radians(angle))), abs(math.sin(math.radians(angle)))

    def expanded(side: int, other: int) -> int:
        extent = side * cos + other * sin
        return math.ceil((side + extent) / 2) - math.floor((side - extent) / 2)

    return result.resized(expanded(*picture.size), expanded(*picture.size[::-1]))


def _rotate_calls(picture: Picture, arguments: Arguments) -> list[Call]:
    options = {name: arguments[name] for name in ("degrees", "interpolation", "expand", "center")}
    if arguments["expand"]:
        options["degrees"] = (picture.between(*angles(arguments["degrees"])),) * 2
    return [("RandomRotation", options | {"fill": fill_for(picture, arguments)})]


def _affine(picture: Picture, arguments: Arguments) -> Picture:
    moves = any(angles(arguments["degrees"])) or any(arguments["translate"] or ()) or arguments["shear"]
    if moves or (arguments["scale"] or (1,))[0] < 1:
        return _warp(picture, arguments)
    return picture.resampled(arguments["interpolation"]) if arguments["scale"] else picture


_DEGREES = Parameter("degrees", SPAN)
_SAMPLING = Parameter("interpolation", one_of("nearest", "bilinear", "bicubic"), "nearest")
_CENTER = Parameter("center", optional(NUMBERS), None)

STEP_TYPES = (
    StepType("RandomHorizontalFlip", "Mirrors left and right.", (chance(0.5),), geometry="flip", random=True),
    StepType("RandomVerticalFlip", "Mirrors top and bottom.", (chance(0.5),), geometry="flip", random=True),
    StepType(
        "RandomRotation",
        "Turns by a random angle, and fills the corners.",
        (_DEGREES, _SAMPLING, Parameter("expand", FLAG, False), _CENTER, FILL, MASK_FILL),
        _rotate,
        "15",
        random_size=lambda arguments: arguments["expand"] and len(set(angles(arguments["degrees"]))) > 1,
        calls=_rotate_calls,
        geometry="warp",
        random=True,
    ),
    StepType(
        "RandomAffine",
        "Turns, shifts, scales and shears at random.",
        (
            _DEGREES,
            Parameter("translate", optional(NUMBERS), None),
            Parameter("scale", optional(RANGE), None),
            Parameter("shear", optional(NUMBERS), None),
            _SAMPLING,
            FILL,
            _CENTER,
            MASK_FILL,
        ),
        _affine,
        "10",
        geometry="warp",
        random=True,
    ),
    StepType(
        "RandomPerspective",
        "Tilts at random.",
        (
            Parameter("distortion_scale", PROBABILITY, 0.5, True),
            chance(0.5),
            Parameter("interpolation", INTERPOLATION, "bilinear"),
            FILL,
            MASK_FILL,
        ),
        _warp,
        geometry="warp",
        random=True,
    ),
)
