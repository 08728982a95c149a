"""This module describes Albumentations' steps that change the image's type, range or channels."""

from dataclasses import replace

import numpy as np

from inspector.batches.picture import Picture, Raises, largest_value
from inspector.batches.steps.albumentations.common import of_albumentations
from inspector.batches.steps.kinds import NUMBERS, POSITIVE, optional
from inspector.batches.steps.spec import Arguments, Call, StepType, no_calls
from inspector.batches.steps.tensors import as_sequence, check_normalize, normalized


def _normalize(picture: Picture, arguments: Arguments) -> Picture:
    if arguments["normalization"] != "standard":
        span = (0, 1) if arguments["normalization"].startswith("min_max") else (-3, 3)
        dtype = "float64" if picture.dtype == "uint8" else "float32"
        return replace(picture, dtype=dtype, normalized=True, span=picture.span and span)
    scaled = replace(picture.rescaled(1 / arguments["max_pixel_value"]), dtype="float32")
    return normalized(scaled, arguments["mean"], arguments["std"])


def _check_normalize(arguments: Arguments) -> str | None:
    if arguments["normalization"] != "standard":
        return None
    if None in (arguments["mean"], arguments["std"], arguments["max_pixel_value"]):
        return "the standard normalization needs mean, std and max_pixel_value"
    return check_normalize(arguments)


def _normalize_calls(picture: Picture, arguments: Arguments) -> list[Call]:
    def per_channel(name: str) -> list[float]:
        """Numbers beyond the channels are dropped. If there are too few, the first one serves for all."""
        numbers = as_sequence(arguments[name])
        numbers = numbers[: picture.channels if len(numbers) >= picture.channels else 1]
        return [number * arguments["max_pixel_value"] for number in numbers]

    if arguments["normalization"] != "standard":
        return [("ToDtype", {"dtype": "float32", "scale": True})]
    return [("ToDtype", {"dtype": "float32"}), ("Normalize", {name: per_channel(name) for name in ("mean", "std")})]


def _to_float(picture: Picture, arguments: Arguments) -> Picture:
    if picture.dtype.startswith("float"):  # Floats are passed on as they are, whatever max_value says.
        return replace(picture, dtype="float32")
    if not arguments["max_value"] and not picture.dtype.startswith("uint"):
        raise Raises(f"RuntimeError: Can't infer the maximum value for dtype {picture.dtype}.")
    top = arguments["max_value"] or largest_value(picture.dtype)
    return replace(picture.rescaled(1 / top), dtype="float32", scaled=True)


def _from_float(picture: Picture, arguments: Arguments) -> Picture:
    """Only float32 gets the type that is asked for. Any other is multiplied, and ends as floats."""
    top = arguments["max_value"] or largest_value(arguments["dtype"])
    if picture.dtype == "float32":
        return replace(picture.rescaled(top), dtype=arguments["dtype"])
    if arguments["max_value"]:
        return replace(picture.rescaled(top), dtype="float64")
    if "int" in picture.dtype and top > largest_value(picture.dtype):
        raise Raises(f"OverflowError: Python integer {top} out of bounds for {picture.dtype}")
    return replace(picture.rescaled(top), dtype=np.result_type(picture.dtype, "float16").name)


def _to_gray(picture: Picture, arguments: Arguments) -> Picture:
    if picture.channels == 1:
        return picture
    if picture.channels != 3 and arguments["method"] in ("weighted_average", "from_lab"):
        raise Raises("TypeError: ToGray transformation expects 3-channel images.")
    return replace(picture, channels=arguments["num_output_channels"])


def _to_rgb(picture: Picture, arguments: Arguments) -> Picture:
    if picture.channels not in (1, 3):
        raise Raises(
            "TypeError: ToRGB transformation expects 2-dim images or 3-dim with the last dimension equal to 1."
        )
    return replace(picture, channels=arguments["num_output_channels"]) if picture.channels == 1 else picture


def _to_tensor(picture: Picture, arguments: Arguments) -> Picture:
    is_left_as_array = picture.role == "mask" and not arguments["transpose_mask"]
    return picture if is_left_as_array else replace(picture, form="tensor")


STEP_TYPES = of_albumentations(
    (
        StepType(
            "Normalize",
            "Scales to 0 to 1, subtracts the mean and divides by the deviation.",
            _normalize,
            kinds={"mean": optional(NUMBERS), "std": optional(NUMBERS), "max_pixel_value": optional(POSITIVE)},
            prominent=("mean", "std"),
            calls=_normalize_calls,
            normalizes=True,
            check=_check_normalize,
        ),
        StepType(
            "ToFloat",
            "Makes floats from 0 to 1.",
            _to_float,
            kinds={"max_value": optional(POSITIVE)},
            prominent=("max_value",),
            converts=True,
        ),
        StepType(
            "FromFloat", "Makes whole numbers of floats from 0 to 1.", _from_float, prominent=("dtype",), converts=True
        ),
        StepType("ToGray", "Makes the image gray.", _to_gray, prominent=("num_output_channels",)),
        StepType("ToRGB", "Gives a gray image three channels.", _to_rgb),
        StepType("ToTensorV2", "Makes a tensor, without scaling.", _to_tensor, converts=True, calls=no_calls),
    )
)
