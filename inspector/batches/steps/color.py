"""This module describes torchvision's steps that change the image's colors."""

from dataclasses import replace
from typing import Any

from inspector.batches.picture import Picture, Raises, largest_value
from inspector.batches.steps.geometry import check_reflection
from inspector.batches.steps.kinds import (
    COUNT,
    NUMBER,
    NUMBERS,
    OPAQUE,
    POSITIVE,
    PROBABILITY,
    RANGE,
    SIZE,
    Parameter,
    ValueKind,
    either,
    one_of,
    optional,
    range_of,
    within,
)
from inspector.batches.steps.spec import Arguments, StepType, no_calls, pair


def _require_color(picture: Picture, arguments: Arguments) -> Picture:
    if picture.form != "pillow" and picture.channels not in (1, 3):
        permitted = "[1, 3]" if picture.dialect == "v1" else "1 or 3"
        raise Raises(
            f"TypeError: Input image tensor permitted channel values are {permitted}, but found {picture.channels}"
        )
    return picture


def _jitter(picture: Picture, arguments: Arguments) -> Picture:
    is_unusual = picture.form == "pillow" and (picture.indexed or picture.dtype != "uint8")
    if is_unusual and any(arguments[name] for name in ("brightness", "contrast", "saturation")):
        raise Raises("ValueError: image has wrong mode")
    return _require_color(picture, arguments) if any(arguments.values()) else picture


def _blur(picture: Picture, arguments: Arguments) -> Picture:
    check_reflection(picture, tuple(side // 2 for side in pair(arguments["kernel_size"])))
    return replace(picture, indexed=False).resampled("bilinear")


def _grayscale(picture: Picture, arguments: Arguments) -> Picture:
    if picture.dialect == "v1":
        _require_color(picture, arguments)
    elif picture.form != "pillow" and picture.channels not in (1, 3):
        cause, got = ("not enough", ", got 2") if picture.channels == 2 else ("too many", "")
        raise Raises(f"ValueError: {cause} values to unpack (expected 3{got})")
    return _in_channels(picture, arguments["num_output_channels"])


def _rgb(picture: Picture, arguments: Arguments) -> Picture:
    return _in_channels(picture, 3) if picture.form == "pillow" or picture.channels < 3 else picture


def _in_channels(picture: Picture, channels: int) -> Picture:
    return replace(
        picture, channels=channels, indexed=False, dtype="uint8" if picture.form == "pillow" else picture.dtype
    )


def _erase(picture: Picture, arguments: Arguments) -> Picture:
    if (picture.form, picture.dialect) == ("pillow", "v1"):
        raise Raises("AttributeError: 'Image' object has no attribute 'shape'")
    if isinstance(value := arguments["value"], tuple) and len(value) not in (1, picture.channels):
        raise Raises(
            "ValueError: If value is a sequence, it should have either a single value or "
            f"{picture.channels} (number of input channels)"
        )
    return picture


def _solarize(picture: Picture, arguments: Arguments) -> Picture:
    if picture.form == "pillow" and (picture.indexed or picture.channels not in (1, 3) or picture.dtype != "uint8"):
        error = (
            "NotImplementedError: mode P support coming soon"
            if picture.indexed
            else "OSError: not supported for this mode"
        )
        raise Raises(error)
    if picture.form != "pillow" and arguments["threshold"] > largest_value(picture.dtype):
        raise Raises("ValueError: Threshold should be less than bound of img.")
    return _require_color(picture, arguments) if picture.dialect == "v1" else picture


def _check_kernel(arguments: Arguments) -> str | None:
    return None if all(side % 2 for side in pair(arguments["kernel_size"])) else "kernel_size must be odd"


def _jitter_in(dialect: str, kinds: dict[str, ValueKind]) -> StepType:
    summary = "Changes brightness, contrast, saturation and hue at random."
    return StepType(
        "ColorJitter",
        summary,
        _jitter,
        "0.3, 0.3, 0.3",
        kinds=kinds,
        prominent=tuple(kinds),
        random=True,
        dialects=(dialect,),
    )


def _mixing(name: str, summary: str) -> StepType:
    def predict(picture: Picture, arguments: Arguments) -> Picture:
        raise Raises(f"ValueError: {name} takes a whole batch with its labels, and cannot be applied to one sample.")

    return StepType(name, summary, predict, kinds={"num_classes": optional(COUNT)}, **_V2)


def _for_boxes(name: str, summary: str, needs: str = "boxes") -> StepType:
    return StepType(name, summary, lambda picture, _: picture, needs=needs, calls=no_calls, **_V2)


_FACTOR = either(within(0), range_of(within(0)))
_HUE = either(within(0, 0.5), range_of(within(-0.5, 0.5)))
_JITTER = {"brightness": _FACTOR, "contrast": _FACTOR, "saturation": _FACTOR, "hue": _HUE}
_QUALITY = within(1, 100, whole=True)
_V2: dict[str, Any] = {"dialects": ("v2",)}

STEP_TYPES = (
    _jitter_in("v1", _JITTER),
    _jitter_in("v2", {name: optional(kind) for name, kind in _JITTER.items()}),
    StepType(
        "GaussianBlur",
        "Blurs by a random amount.",
        _blur,
        "5",
        kinds={"kernel_size": SIZE, "sigma": either(POSITIVE, range_of(POSITIVE))},
        random=True,
        check=_check_kernel,
    ),
    StepType(
        "Grayscale",
        "Makes the image gray.",
        _grayscale,
        kinds={"num_output_channels": one_of(1, 3)},
        prominent=("num_output_channels",),
    ),
    StepType("RGB", "Gives the image three channels.", _rgb, **_V2),
    StepType("RandomGrayscale", "Makes some images gray, and keeps their channels."),
    StepType("RandomAutocontrast", "Stretches the contrast of some images."),
    StepType("RandomAdjustSharpness", "Sharpens some images.", None, "2", kinds={"sharpness_factor": within(0)}),
    StepType("RandomEqualize", "Equalizes the histogram of some images."),
    StepType("RandomInvert", "Inverts some images."),
    StepType("RandomPosterize", "Keeps only the highest bits.", None, "4", kinds={"bits": within(1, 8, whole=True)}),
    StepType("RandomSolarize", "Inverts the values above a threshold.", _solarize, "0.5", kinds={"threshold": NUMBER}),
    StepType(
        "RandomErasing",
        "Blanks a random rectangle of a tensor.",
        _erase,
        kinds={"scale": range_of(PROBABILITY), "ratio": range_of(POSITIVE), "value": either(NUMBERS, one_of("random"))},
        needs_tensor=True,
        random=True,
    ),
    StepType(
        "LinearTransformation",
        "Multiplies the flattened tensor by a matrix, as in whitening.",
        lambda picture, _: replace(picture, span=None),
        extras=tuple(Parameter(name, OPAQUE, None) for name in ("transformation_matrix", "mean_vector")),
        needs_tensor=True,
        needs="a matrix that fits the image",
        calls=no_calls,
    ),
    StepType(
        "RandomPhotometricDistort",
        "Jitters the colors and swaps the channels, as in SSD.",
        kinds=dict.fromkeys(_JITTER, RANGE) | {"hue": range_of(within(-0.5, 0.5))},
        random=True,
        p_is_chance=False,
        **_V2,
    ),
    StepType("RandomChannelPermutation", "Swaps the channels at random.", random=True, **_V2),
    StepType(
        "GaussianNoise",
        "Adds noise to a tensor.",
        kinds={"mean": NUMBER, "sigma": within(0)},
        prominent=("sigma",),
        needs_tensor=True,
        random=True,
        **_V2,
    ),
    StepType(
        "JPEG",
        "Compresses and decompresses.",
        None,
        "75",
        kinds={"quality": either(_QUALITY, range_of(_QUALITY))},
        random=True,
        **_V2,
    ),
    StepType("Identity", "Does nothing.", **_V2),
    _mixing("CutMix", "Pastes parts of a batch's images into each other. It belongs after the DataLoader."),
    _mixing("MixUp", "Blends a batch's images. It belongs after the DataLoader."),
    _for_boxes("ClampBoundingBoxes", "Clips the boxes to the image."),
    _for_boxes("SanitizeBoundingBoxes", "Removes the boxes that have no area, with their labels."),
    replace(
        _for_boxes("ConvertBoundingBoxFormat", "Changes the boxes' format."),
        extras=(Parameter("format", OPAQUE, None),),
    ),
    replace(
        _for_boxes("SetClampingMode", "Sets how the boxes are clipped."),
        extras=(Parameter("clamping_mode", OPAQUE, None),),
    ),
    _for_boxes("ClampKeyPoints", "Clips the key points to the image.", "key points"),
    _for_boxes("SanitizeKeyPoints", "Removes the key points outside the image.", "key points"),
)
