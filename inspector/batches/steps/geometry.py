"""Steps that move pixels, with torchvision's own arithmetic."""

from typing import Any

from inspector.batches.picture import Picture, Raises
from inspector.batches.steps.spec import (
    COUNT,
    FLAG,
    INTERPOLATION,
    NUMBERS,
    PADDING,
    PADDING_MODE,
    PROBABILITY,
    SIZE,
    Arguments,
    Parameter,
    StepType,
    optional,
    unchanged,
)


def pair(size: Any) -> tuple[int, int]:
    return (size, size) if isinstance(size, int) else (size[0], size[-1])


def fixes_short_side(size: Any) -> bool:
    return isinstance(size, int) or len(size) == 1


def _resize(picture: Picture, arguments: Arguments) -> Picture:
    if not fixes_short_side(arguments["size"]):
        return picture.resized(*arguments["size"])
    short, long = sorted(picture.size)
    new_short, longest = pair(arguments["size"])[0], arguments["max_size"]
    new_long = int(new_short * long / short)
    if longest is not None and new_long > longest:
        new_short, new_long = int(longest * new_short / new_long), longest
    if new_short == 0:
        raise Raises("ValueError: height and width must be > 0")
    return picture.resized(*((new_long, new_short) if picture.width <= picture.height else (new_short, new_long)))


def _check_resize(arguments: Arguments) -> str | None:
    size, longest = arguments["size"], arguments["max_size"]
    if longest is not None and not fixes_short_side(size):
        return "max_size only goes with a single size"
    return "max_size must be larger than size" if longest is not None and longest <= pair(size)[0] else None


def _center_crop(picture: Picture, arguments: Arguments) -> Picture:
    height, width = pair(arguments["size"])
    padded = picture.filled(0) if height > picture.height or width > picture.width else picture
    return padded.resized(height, width)


def _pad(picture: Picture, arguments: Arguments) -> Picture:
    return _padded(picture, arguments["padding"], arguments)


def _padded(picture: Picture, padding: Any, arguments: Arguments) -> Picture:
    sides = (padding,) if isinstance(padding, int) else padding
    left, top, right, bottom = (sides * 4)[:4]
    height, width = picture.height + top + bottom, picture.width + left + right
    mode, fill = arguments["padding_mode"], arguments["fill"]
    if min(height, width) <= 0:
        raise Raises(f"ValueError: padding by {padding} leaves nothing of an image of size {picture.size}")
    if mode == "reflect" and picture.form != "pillow":
        for axis, (before, after, side) in ((3, (left, right, picture.width)), (2, (top, bottom, picture.height))):
            if max(before, after) >= side:
                raise Raises(
                    f"RuntimeError: Argument #{10 - 2 * axis}: Padding size should be less than the corresponding "
                    f"input dimension, but got: padding ({before}, {after}) at dimension {axis} of input "
                    f"{[1, *picture.shape]}"
                )
    if isinstance(fill, tuple) and not picture.is_mask and mode == "constant":
        _check_color_fill(picture, fill)
    adds_fill = mode == "constant" and max(left, top, right, bottom) > 0
    return (picture.filled(mask_fill(fill)) if adds_fill else picture).resized(height, width)


def mask_fill(fill: Any) -> float:
    """A number fills image and mask alike. A color says nothing of labels, and leaves the default."""
    return 0 if isinstance(fill, tuple) else fill


def _check_color_fill(picture: Picture, fill: tuple[float, ...]) -> None:
    if picture.form != "pillow":
        raise Raises("TypeError: float() argument must be a string or a real number, not 'tuple'")
    if len(fill) not in (1, picture.channels):
        raise Raises(
            "ValueError: The number of elements in 'fill' does not match the number of channels of the image "
            f"({len(fill)} != {picture.channels})"
        )


def _random_crop(picture: Picture, arguments: Arguments) -> Picture:
    height, width = pair(arguments["size"])
    if arguments["padding"] is not None:
        picture = _padded(picture, arguments["padding"], arguments)
    if arguments["pad_if_needed"] and picture.width < width:
        picture = _padded(picture, (width - picture.width, 0), arguments)
    if arguments["pad_if_needed"] and picture.height < height:
        picture = _padded(picture, (0, height - picture.height), arguments)
    if picture.height < height or picture.width < width:
        raise Raises(f"ValueError: Required crop size {(height, width)} is larger than input image size {picture.size}")
    return picture.resized(height, width)


_SIZE = Parameter("size", SIZE)
_FILL = (Parameter("fill", NUMBERS, 0), Parameter("padding_mode", PADDING_MODE, "constant"))
_CHANCE = (Parameter("p", PROBABILITY, 0.5, prominent=True),)

STEP_TYPES = (
    StepType(
        "Resize",
        "One number sets the short side only; two set height and width.",
        (
            _SIZE,
            Parameter("interpolation", INTERPOLATION, "bilinear"),
            Parameter("max_size", optional(COUNT), None),
            Parameter("antialias", optional(FLAG), True),
        ),
        _resize,
        "224",
        geometric=True,
        check=_check_resize,
    ),
    StepType("CenterCrop", "Cuts the center; pads smaller images with 0.", (_SIZE,), _center_crop, "224", True),
    StepType(
        "RandomCrop",
        "Cuts at a random place.",
        (_SIZE, Parameter("padding", optional(PADDING), None), Parameter("pad_if_needed", FLAG, False), *_FILL),
        _random_crop,
        "224",
        geometric=True,
    ),
    StepType("Pad", "Adds a border.", (Parameter("padding", PADDING), *_FILL), _pad, "4", geometric=True),
    StepType("RandomHorizontalFlip", "Mirrors left and right.", _CHANCE, unchanged, geometric=True),
    StepType("RandomVerticalFlip", "Mirrors top and bottom.", _CHANCE, unchanged, geometric=True),
)
