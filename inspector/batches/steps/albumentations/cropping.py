"""This module describes Albumentations' crops."""

from dataclasses import replace
from typing import Any

from inspector.batches.picture import Picture, Raises
from inspector.batches.steps.albumentations.common import (
    Sides,
    border_calls,
    of_albumentations,
    padding_up_to,
    with_border,
)
from inspector.batches.steps.kinds import COUNT, sequence_of
from inspector.batches.steps.resizing import resized_crop, sampling_for
from inspector.batches.steps.spec import Arguments, Call, StepType, always, pair

_TOO_SMALL = "CropSizeError: Crop size (height, width) exceeds image dimensions (height, width): {size} vs {image}"
_MASK_TOO_SMALL = "ValueError: Crop size ({size[0]},{size[1]}) is larger than image ({image[0]},{image[1]})"


def _size(arguments: Arguments) -> tuple[int, int]:
    return (arguments["height"], arguments["width"])


def _crop(name: str, summary: str, like: str = "RandomCrop", error: str = _TOO_SMALL, **more: Any) -> StepType:
    """Describes a crop to a height and a width, which torchvision's step `like` can stand for."""

    def padding(picture: Picture, arguments: Arguments) -> Sides:
        return padding_up_to(picture, _size(arguments), arguments["pad_position"])

    def predict(picture: Picture, arguments: Arguments) -> Picture:
        size = _size(arguments)
        if arguments.get("pad_if_needed"):
            picture = with_border(picture, padding(picture, arguments), arguments)
        if picture.height < size[0] or picture.width < size[1]:
            raise Raises(error.format(size=size, image=picture.size))
        return picture.resized(*size)

    def calls(picture: Picture, arguments: Arguments) -> list[Call]:
        pads = border_calls(picture, padding(picture, arguments), arguments) if arguments.get("pad_if_needed") else []
        return [*pads, (like, {"size": _size(arguments)})]

    return StepType(
        name, summary, predict, "224, 224", geometry="crop", random=like != "CenterCrop", calls=calls, **more
    )


def _rectangle(picture: Picture, arguments: Arguments) -> Picture:
    left, top, right, bottom = (arguments[name] for name in ("x_min", "y_min", "x_max", "y_max"))
    if arguments["pad_if_needed"]:
        picture = with_border(picture, padding_up_to(picture, (bottom, right), "top_left"), arguments)
    if right > picture.width or bottom > picture.height:
        raise Raises(
            "ValueError: Values for crop should be non negative and equal or smaller than image sizes"
            f"(x_min = {left}, y_min = {top}, x_max = {right}, y_max = {bottom}, "
            f"height = {picture.height}, width = {picture.width})"
        )
    return picture.resized(bottom - top, right - left)


def _check_rectangle(arguments: Arguments) -> str | None:
    is_empty = any(arguments[f"{axis}_min"] >= arguments[f"{axis}_max"] for axis in "xy")
    return "x_max and y_max must be above x_min and y_min" if is_empty else None


def _side_ranges(arguments: Arguments) -> list[tuple[float, float]]:
    """Returns the least and the most that CropAndPad adds to the top, the right, the bottom and the left."""
    amount = arguments["percent"] if arguments["px"] is None else arguments["px"]
    sides = amount if isinstance(amount, tuple) and len(amount) == 4 else (amount,) * 4
    ranges = [(min(side), max(side)) if isinstance(side, tuple) else (side, side) for side in sides]
    # Pixels are drawn from a range that leaves out its end.
    return ranges if arguments["px"] is None else [(low, max(low, high - 1)) for low, high in ranges]


def _crop_and_pad(picture: Picture, arguments: Arguments) -> Picture:
    units = picture.size * 2 if arguments["px"] is None else (1,) * 4
    ranges = _side_ranges(arguments)
    if arguments["border_mode"] == "constant" and any(high > 0 for _, high in ranges):
        picture = picture.filled(pair(arguments["fill_mask"])[0])
    if arguments["keep_size"]:
        return picture.resampled(sampling_for(picture, arguments))
    top, right, bottom, left = (int(picture.between(*own) * unit) for own, unit in zip(ranges, units, strict=True))
    return picture.resized(max(1, picture.height + top + bottom), max(1, picture.width + left + right))


def _check_crop_and_pad(arguments: Arguments) -> str | None:
    return "give either px or percent" if (arguments["px"] is None) == (arguments["percent"] is None) else None


def _from_borders(picture: Picture, arguments: Arguments) -> Picture:
    def kept(side: int, first: str, last: str, draw: float) -> int:
        least = max(1, int((1 - arguments[f"crop_{last}"]) * side) - int(arguments[f"crop_{first}"] * side))
        return round(least + draw * (side - least))

    # The sides are cut independently, so the proportions vary too. The ends of the draw stay the extremes.
    other_draw = 7 * picture.draw % 1 if picture.draw < 1 else 1
    height = kept(picture.height, "top", "bottom", picture.draw)
    return picture.resized(height, kept(picture.width, "left", "right", other_draw))


def _check_borders(arguments: Arguments) -> str | None:
    most = max(arguments["crop_left"] + arguments["crop_right"], arguments["crop_top"] + arguments["crop_bottom"])
    return "opposite sides must add up to at most 1" if most > 1 else None


def _around_boxes(name: str, summary: str) -> StepType:
    """Describes a crop whose size follows the boxes. It is taken to keep from a quarter to all of each side."""
    return StepType(
        name,
        summary,
        lambda picture, _: picture.resized(*(max(1, int(side * picture.between(0.25, 1))) for side in picture.size)),
        geometry="crop",
        random=True,
        random_size=always,
        needs="boxes",
        roughly=lambda _: f"{name}'s sizes depend on the boxes, and are drawn here without them.",
    )


def _resized_crop(name: str, summary: str, example: str) -> StepType:
    def with_size(arguments: Arguments) -> Arguments:
        return arguments if "size" in arguments else {**arguments, "size": _size(arguments)}

    def calls(picture: Picture, arguments: Arguments) -> list[Call]:
        shared = ("size", "scale", "ratio", "interpolation")
        options = {"scale": (0.5, 1.0)} | {key: value for key, value in with_size(arguments).items() if key in shared}
        return [("RandomResizedCrop", options)]

    return StepType(
        name,
        summary,
        lambda picture, arguments: resized_crop(picture, with_size(arguments)),
        example,
        kinds={"size": sequence_of(COUNT, 2)},
        geometry="crop",
        random=True,
        calls=calls,
    )


STEP_TYPES = of_albumentations(
    (
        _crop("RandomCrop", "Cuts at a random place."),
        _crop("CenterCrop", "Cuts the center.", like="CenterCrop"),
        replace(_crop("CropNonEmptyMaskIfExists", "Cuts around a labelled pixel.", error=_MASK_TOO_SMALL), calls=None),
        _crop("AtLeastOneBBoxRandomCrop", "Cuts so that a box stays in view."),
        StepType(
            "Crop",
            "Cuts a fixed rectangle.",
            _rectangle,
            "0, 0, 224, 224",
            prominent=("x_min", "y_min", "x_max", "y_max"),
            geometry="crop",
            check=_check_rectangle,
        ),
        StepType(
            "CropAndPad",
            "Cuts or pads each side, and by default resizes back.",
            _crop_and_pad,
            "percent=(-0.1, 0.1)",
            geometry="crop",
            random=True,
            random_size=lambda a: not a["keep_size"] and any(low < high for low, high in _side_ranges(a)),
            check=_check_crop_and_pad,
        ),
        StepType(
            "RandomCropFromBorders",
            "Cuts a random amount off each side.",
            _from_borders,
            geometry="crop",
            random=True,
            random_size=always,
            roughly=lambda _: "RandomCropFromBorders' random sizes are estimated.",
            check=_check_borders,
        ),
        _resized_crop("RandomResizedCrop", "Cuts a random part, and brings it to one size.", "(224, 224)"),
        _resized_crop(
            "RandomSizedCrop", "Cuts a part of random height, and brings it to one size.", "(100, 200), (224, 224)"
        ),
        replace(
            _resized_crop("RandomSizedBBoxSafeCrop", "Cuts around all boxes, and brings that to one size.", "224, 224"),
            needs="boxes",
        ),
        _around_boxes("BBoxSafeRandomCrop", "Cuts around all boxes."),
        _around_boxes("RandomCropNearBBox", "Cuts around one given box."),
    )
)
