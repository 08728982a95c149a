"""Torchvision's crops, padding, flips and warps."""

import math
from typing import Any

from inspector.batches.picture import Picture, Raises
from inspector.batches.steps.spec import (
    FLAG,
    INTERPOLATION,
    MASK_FILL,
    NUMBERS,
    PADDING,
    PADDING_MODE,
    PROBABILITY,
    RANGE,
    SIZE,
    SPAN,
    Arguments,
    Call,
    Parameter,
    StepType,
    chance,
    fill_for,
    one_of,
    optional,
    pair,
    unchanged,
)


def sides_of(padding: Any) -> tuple[int, ...]:
    """Left, top, right, bottom."""
    return (((padding,) if isinstance(padding, int) else padding) * 4)[:4]


def padded(picture: Picture, padding: Any, mode: str, fill: Any) -> Picture:
    left, top, right, bottom = sides_of(padding)
    height, width = picture.height + top + bottom, picture.width + left + right
    if min(height, width) <= 0:
        raise Raises(f"ValueError: padding by {padding} leaves nothing of an image of size {picture.size}")
    if mode == "reflect" and picture.form == "tensor":
        check_reflection(picture, padding)
    if mode == "constant" and max(left, top, right, bottom) > 0:
        if isinstance(fill, tuple):
            _check_color_fill(picture, fill)
        picture = picture.filled(pair(fill)[0], max(0, height * width - picture.height * picture.width))
    return picture.resized(height, width)


def check_reflection(picture: Picture, padding: Any) -> None:
    """A tensor cannot be mirrored past its own size."""
    left, top, right, bottom = sides_of(padding)
    for axis, (before, after, side) in ((3, (left, right, picture.width)), (2, (top, bottom, picture.height))):
        if max(before, after) >= side:
            raise Raises(
                f"RuntimeError: Argument #{10 - 2 * axis}: Padding size should be less than the corresponding input "
                f"dimension, but got: padding ({before}, {after}) at dimension {axis} of input {[1, *picture.shape]}"
            )


def _check_color_fill(picture: Picture, fill: tuple[float, ...]) -> None:
    if (picture.form, picture.dialect) == ("tensor", "v1"):
        raise Raises("TypeError: float() argument must be a string or a real number, not 'tuple'")
    if len(fill) not in (1, picture.channels):
        raise Raises(
            "ValueError: The number of elements in 'fill' does not match the number of channels of the image "
            f"({len(fill)} != {picture.channels})"
        )


def _pad(picture: Picture, arguments: Arguments) -> Picture:
    return padded(picture, arguments["padding"], arguments["padding_mode"], fill_for(picture, arguments))


def centering(picture: Picture, size: tuple[int, int]) -> tuple[int, ...]:
    """The padding up to a size, with an odd pixel after."""
    down, across = max(0, size[0] - picture.height), max(0, size[1] - picture.width)
    return (across // 2, down // 2, (across + 1) // 2, (down + 1) // 2)


def _center_crop(picture: Picture, arguments: Arguments) -> Picture:
    size = pair(arguments["size"])
    fill = fill_for(picture, arguments)
    return padded(picture, centering(picture, size), "constant", fill).resized(*size)


def _center_crop_calls(picture: Picture, arguments: Arguments) -> list[Call]:
    size = pair(arguments["size"])
    padding = centering(picture, size)
    return [("Pad", {"padding": padding, "fill": fill_for(picture, arguments)})] * any(padding) + [
        ("CenterCrop", {"size": size})
    ]


def _crop_paddings(picture: Picture, arguments: Arguments) -> list[Any]:
    """`pad_if_needed` pads the whole shortfall on both sides."""
    (height, width), given = pair(arguments["size"]), arguments["padding"]
    left, top, right, bottom = sides_of(given or 0)
    shortfall = (max(0, width - picture.width - left - right), max(0, height - picture.height - top - bottom))
    needed = [(shortfall[0], 0), (0, shortfall[1])] if arguments["pad_if_needed"] else []
    steps = [sides for sides in map(sides_of, [given or 0, *needed]) if any(sides)]
    return [tuple(map(sum, zip(*steps, strict=True)))] if steps and picture.dialect == "v2" else steps


def _random_crop(picture: Picture, arguments: Arguments) -> Picture:
    size, paddings = pair(arguments["size"]), _crop_paddings(picture, arguments)
    result = picture
    if picture.dialect == "v2":  # It looks at the size before it pads.
        left, top, right, bottom = paddings[0] if paddings else (0, 0, 0, 0)
        _require_room(picture.resized(picture.height + top + bottom, picture.width + left + right), size, arguments)
    for padding in paddings:
        result = padded(result, padding, arguments["padding_mode"], fill_for(picture, arguments))
    _require_room(result, size, arguments)
    return result.resized(*size)


def _require_room(picture: Picture, size: tuple[int, int], arguments: Arguments) -> None:
    if picture.height < size[0] or picture.width < size[1]:
        is_v2 = picture.dialect == "v2"
        what = "padded input" if is_v2 and arguments["padding"] is not None else "input"
        raise Raises(
            f"ValueError: Required crop size {size} is larger than {what} image size {picture.size}{'.' * is_v2}"
        )


def _random_crop_calls(picture: Picture, arguments: Arguments) -> list[Call]:
    options = {"fill": fill_for(picture, arguments), "padding_mode": arguments["padding_mode"]}
    pads: list[Call] = [("Pad", {"padding": padding, **options}) for padding in _crop_paddings(picture, arguments)]
    return [*pads, ("RandomCrop", {"size": pair(arguments["size"])})]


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


_SIZE = Parameter("size", SIZE)
_FILL = Parameter("fill", NUMBERS, 0)
_PADDED = (_FILL, Parameter("padding_mode", PADDING_MODE, "constant"), MASK_FILL)
_DEGREES = Parameter("degrees", SPAN)
_SAMPLING = Parameter("interpolation", one_of("nearest", "bilinear", "bicubic"), "nearest")
_CENTER = Parameter("center", optional(NUMBERS), None)
_RANDOM: dict[str, Any] = {"geometric": True, "random": True}

STEP_TYPES = (
    StepType(
        "CenterCrop",
        "Cuts the center; pads smaller images with 0.",
        (_SIZE, MASK_FILL),
        _center_crop,
        "224",
        geometric=True,
        calls=_center_crop_calls,
    ),
    StepType(
        "RandomCrop",
        "Cuts at a random place.",
        (_SIZE, Parameter("padding", optional(PADDING), None), Parameter("pad_if_needed", FLAG, False), *_PADDED),
        _random_crop,
        "224",
        calls=_random_crop_calls,
        **_RANDOM,
    ),
    StepType("Pad", "Adds a border.", (Parameter("padding", PADDING), *_PADDED), _pad, "4", geometric=True),
    StepType("RandomHorizontalFlip", "Mirrors left and right.", (chance(0.5),), unchanged, **_RANDOM),
    StepType("RandomVerticalFlip", "Mirrors top and bottom.", (chance(0.5),), unchanged, **_RANDOM),
    StepType(
        "RandomRotation",
        "Turns by a random angle, and fills the corners.",
        (_DEGREES, _SAMPLING, Parameter("expand", FLAG, False), _CENTER, _FILL, MASK_FILL),
        _rotate,
        "15",
        random_size=lambda arguments: arguments["expand"] and len(set(angles(arguments["degrees"]))) > 1,
        calls=_rotate_calls,
        **_RANDOM,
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
            _FILL,
            _CENTER,
            MASK_FILL,
        ),
        _affine,
        "10",
        **_RANDOM,
    ),
    StepType(
        "RandomPerspective",
        "Tilts at random.",
        (
            Parameter("distortion_scale", PROBABILITY, 0.5, True),
            chance(0.5),
            Parameter("interpolation", INTERPOLATION, "bilinear"),
            _FILL,
            MASK_FILL,
        ),
        _warp,
        **_RANDOM,
    ),
)
