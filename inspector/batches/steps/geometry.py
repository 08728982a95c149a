"""This module describes torchvision's crops and padding."""

from typing import Any

from inspector.batches.picture import Picture, Raises
from inspector.batches.steps.kinds import FLAG, PADDING, PADDING_MODE, SIZE, optional
from inspector.batches.steps.spec import FILL, MASK_FILL, Arguments, Call, Parameter, StepType, fill_for, pair


def sides_of(padding: Any) -> tuple[int, ...]:
    """Expands torchvision's padding argument to left, top, right and bottom."""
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
    """Returns the padding that centers the picture in `size`. An odd pixel goes to the right or the bottom."""
    down, across = max(0, size[0] - picture.height), max(0, size[1] - picture.width)
    return (across // 2, down // 2, (across + 1) // 2, (down + 1) // 2)


def _center_crop(picture: Picture, arguments: Arguments) -> Picture:
    size = pair(arguments["size"])
    fill = fill_for(picture, arguments)
    return padded(picture, centering(picture, size), "constant", fill).resized(*size)


def _center_crop_calls(picture: Picture, arguments: Arguments) -> list[Call]:
    size = pair(arguments["size"])
    padding = centering(picture, size)
    pads: list[Call] = [("Pad", {"padding": padding, "fill": fill_for(picture, arguments)})] if any(padding) else []
    return [*pads, ("CenterCrop", {"size": size})]


def _crop_paddings(picture: Picture, arguments: Arguments) -> list[Any]:
    """Returns the paddings that RandomCrop applies. `pad_if_needed` adds the whole shortfall on both sides."""
    (height, width), given = pair(arguments["size"]), arguments["padding"]
    left, top, right, bottom = sides_of(given or 0)
    shortfall = (max(0, width - picture.width - left - right), max(0, height - picture.height - top - bottom))
    needed = [(shortfall[0], 0), (0, shortfall[1])] if arguments["pad_if_needed"] else []
    steps = [sides for sides in map(sides_of, [given or 0, *needed]) if any(sides)]
    return [tuple(map(sum, zip(*steps, strict=True)))] if steps and picture.dialect == "v2" else steps


def _random_crop(picture: Picture, arguments: Arguments) -> Picture:
    size, paddings = pair(arguments["size"]), _crop_paddings(picture, arguments)
    result = picture
    if picture.dialect == "v2":  # v2 checks the size before it pads, so that error comes first.
        left, top, right, bottom = paddings[0] if paddings else (0, 0, 0, 0)
        _require_crop_size(
            picture.resized(picture.height + top + bottom, picture.width + left + right), size, arguments
        )
    for padding in paddings:
        result = padded(result, padding, arguments["padding_mode"], fill_for(picture, arguments))
    _require_crop_size(result, size, arguments)
    return result.resized(*size)


def _require_crop_size(picture: Picture, size: tuple[int, int], arguments: Arguments) -> None:
    if picture.height < size[0] or picture.width < size[1]:
        is_v2 = picture.dialect == "v2"
        what = "padded input" if is_v2 and arguments["padding"] is not None else "input"
        end = "." if is_v2 else ""
        raise Raises(f"ValueError: Required crop size {size} is larger than {what} image size {picture.size}{end}")


def _random_crop_calls(picture: Picture, arguments: Arguments) -> list[Call]:
    options = {"fill": fill_for(picture, arguments), "padding_mode": arguments["padding_mode"]}
    pads: list[Call] = [("Pad", {"padding": padding, **options}) for padding in _crop_paddings(picture, arguments)]
    return [*pads, ("RandomCrop", {"size": pair(arguments["size"])})]


_SIZE = Parameter("size", SIZE)
_PADDED = (FILL, Parameter("padding_mode", PADDING_MODE, "constant"), MASK_FILL)

STEP_TYPES = (
    StepType(
        "CenterCrop",
        "Cuts the center; pads smaller images with 0.",
        (_SIZE, MASK_FILL),
        _center_crop,
        "224",
        geometry="crop",
        calls=_center_crop_calls,
    ),
    StepType(
        "RandomCrop",
        "Cuts at a random place.",
        (_SIZE, Parameter("padding", optional(PADDING), None), Parameter("pad_if_needed", FLAG, False), *_PADDED),
        _random_crop,
        "224",
        calls=_random_crop_calls,
        geometry="crop",
        random=True,
    ),
    StepType("Pad", "Adds a border.", (Parameter("padding", PADDING), *_PADDED), _pad, "4", geometry="pad"),
)
