"""This module describes torchvision's steps that change the image's colors."""

from dataclasses import replace

from inspector.batches.picture import Picture, Raises
from inspector.batches.steps.geometry import check_reflection
from inspector.batches.steps.kinds import FLAG, NUMBER, NUMBERS, RANGE, SIZE, SPAN, one_of, optional
from inspector.batches.steps.spec import Arguments, Parameter, StepType, chance, pair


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
    if (picture.form, picture.dialect) == ("pillow", "v1") and arguments["p"] > 0:
        raise Raises("AttributeError: 'Image' object has no attribute 'shape'")
    return picture


def _check_jitter(arguments: Arguments) -> str | None:
    return "hue must lie within 0.5" if max(map(abs, pair(arguments["hue"] or 0))) > 0.5 else None


JITTER = ("brightness", "contrast", "saturation", "hue")

STEP_TYPES = (
    StepType(
        "ColorJitter",
        "Changes brightness, contrast, saturation and hue at random.",
        tuple(Parameter(name, optional(SPAN), 0, prominent=True) for name in JITTER),
        _jitter,
        "0.3, 0.3, 0.3",
        random=True,
        check=_check_jitter,
    ),
    StepType(
        "GaussianBlur",
        "Blurs by a random amount.",
        (Parameter("kernel_size", SIZE), Parameter("sigma", SPAN, (0.1, 2.0))),
        _blur,
        "5",
        random=True,
        check=lambda arguments: (
            None if all(side % 2 for side in pair(arguments["kernel_size"])) else "kernel_size must be odd"
        ),
    ),
    StepType(
        "Grayscale", "Makes the image gray.", (Parameter("num_output_channels", one_of(1, 3), 1, True),), _grayscale
    ),
    StepType("RGB", "Gives the image three channels.", (), _rgb, dialects=("v2",)),
    StepType(
        "RandomGrayscale",
        "Makes some images gray, and keeps their channels.",
        (chance(0.1),),
        _require_color,
        random=True,
    ),
    StepType(
        "RandomAutocontrast", "Stretches the contrast of some images.", (chance(0.5),), _require_color, random=True
    ),
    StepType(
        "RandomAdjustSharpness",
        "Sharpens some images.",
        (Parameter("sharpness_factor", NUMBER), chance(0.5)),
        _require_color,
        "2",
        random=True,
    ),
    StepType(
        "RandomErasing",
        "Blanks a random rectangle of a tensor.",
        (
            chance(0.5),
            Parameter("scale", RANGE, (0.02, 0.33)),
            Parameter("ratio", RANGE, (0.3, 3.3)),
            Parameter("value", NUMBERS, 0),
            Parameter("inplace", FLAG, False),
        ),
        _erase,
        needs_tensor=True,
        random=True,
    ),
)
