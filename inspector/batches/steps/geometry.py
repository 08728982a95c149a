"""This module describes torchvision's crops and padding."""

from dataclasses import replace
from typing import Any

from inspector.batches.picture import Picture, Raises
from inspector.batches.steps.kinds import NUMBERS, PADDING, PROBABILITY, optional, range_of, within
from inspector.batches.steps.spec import MASK_FILL, Arguments, Call, StepType, always, fill_for, pair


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
    if mode == "symmetric" and picture.form == "tensor":
        _check_symmetry(picture, padding)
    if mode == "constant" and max(left, top, right, bottom) > 0:
        if isinstance(fill, tuple) and picture.dialect != "albumentations":
            _check_padding_color(picture, fill)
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


def _check_symmetry(picture: Picture, padding: Any) -> None:
    left, top, right, bottom = sides_of(padding)
    for axis, (most, side) in ((2, (max(top, bottom), picture.height)), (3, (max(left, right), picture.width))):
        if most > side:
            raise Raises(f"IndexError: index {most - 1} is out of bounds for dimension {axis - 2} with size {side}")


def _check_padding_color(picture: Picture, fill: tuple[float, ...]) -> None:
    if (picture.form, picture.dialect) == ("tensor", "v1"):
        raise Raises("TypeError: Got inappropriate fill arg")
    if picture.form == "tensor" and len(fill) not in (1, picture.channels):
        raise Raises(
            f"RuntimeError: The expanded size of the tensor ({picture.channels}) must match the existing size "
            f"({len(fill)}) at non-singleton dimension 0."
        )
    check_color(picture, fill)


def check_color(picture: Picture, fill: Any) -> None:
    """A color to fill with needs one number, or one for each channel."""
    if isinstance(fill, tuple) and len(fill) not in (1, picture.channels):
        verb = "does not" if picture.form == "pillow" else "cannot broadcast to"
        raise Raises(
            f"ValueError: The number of elements in 'fill' {verb} match the number of channels of the image "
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


def _several_crops(name: str, summary: str, count: int) -> StepType:
    def predict(picture: Picture, arguments: Arguments) -> Picture:
        size = pair(arguments["size"])
        if (picture.role, picture.dialect) == ("mask", "v2"):
            raise Raises(f"TypeError: BoundingBoxes'es and Mask's are not supported by {name}()")
        if picture.height < size[0] or picture.width < size[1]:
            raise Raises(f"ValueError: Requested crop size {size} is bigger than input size {picture.size}")
        return replace(picture.resized(*size), crops=count if picture.role != "mask" else 0)

    return StepType(
        name,
        summary,
        predict,
        "224",
        geometry="crop",
        roughly=lambda _: f"{name} makes {count} crops of each image, and only the central one is simulated.",
        calls=lambda _, arguments: [("CenterCrop", {"size": pair(arguments["size"])})],
    )


def _zoom_padding(picture: Picture, arguments: Arguments) -> tuple[int, ...]:
    factor = picture.between(*arguments["side_range"])
    return centering(picture, (int(picture.height * factor), int(picture.width * factor)))


def _zoom_out(picture: Picture, arguments: Arguments) -> Picture:
    return padded(picture, _zoom_padding(picture, arguments), "constant", fill_for(picture, arguments))


def _iou_crop(picture: Picture, arguments: Arguments) -> Picture:
    factor = picture.between(arguments["min_scale"], arguments["max_scale"])
    return picture.resized(*(max(1, int(side * factor)) for side in picture.size))


STEP_TYPES = (
    StepType(
        "CenterCrop",
        "Cuts the center; pads smaller images with 0.",
        _center_crop,
        "224",
        extras=MASK_FILL,
        geometry="crop",
        calls=_center_crop_calls,
    ),
    StepType(
        "RandomCrop",
        "Cuts at a random place.",
        _random_crop,
        "224",
        kinds={"padding": optional(PADDING)},
        extras=MASK_FILL,
        calls=_random_crop_calls,
        geometry="crop",
        random=True,
    ),
    StepType(
        "Pad",
        "Adds a border.",
        _pad,
        "4",
        kinds={"padding": PADDING, "fill": NUMBERS},
        extras=MASK_FILL,
        geometry="pad",
    ),
    _several_crops("FiveCrop", "Cuts the corners and the center, and returns all five.", 5),
    _several_crops("TenCrop", "Cuts the corners and the center, also mirrored, and returns all ten.", 10),
    StepType(
        "RandomZoomOut",
        "Puts the image on a larger canvas.",
        _zoom_out,
        kinds={"side_range": range_of(within(1))},
        extras=MASK_FILL,
        prominent=("side_range",),
        geometry="pad",
        random=True,
        random_size=always,
        calls=lambda picture, a: [("Pad", {"padding": _zoom_padding(picture, a), "fill": fill_for(picture, a)})],
        dialects=("v2",),
    ),
    StepType(
        "RandomIoUCrop",
        "Cuts a random part that overlaps the boxes.",
        _iou_crop,
        kinds={"sampler_options": optional(NUMBERS), "min_scale": PROBABILITY, "max_scale": PROBABILITY},
        geometry="crop",
        random=True,
        random_size=always,
        needs="boxes",
        roughly=lambda _: "RandomIoUCrop's sizes depend on the boxes, and are drawn here without them.",
        calls=lambda picture, arguments: [("RandomCrop", {"size": _iou_crop(picture, arguments).size})],
        dialects=("v2",),
    ),
)
