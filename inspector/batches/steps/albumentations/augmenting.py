"""This module describes Albumentations' flips, warps, color changes and type conversions."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from inspector.batches.picture import Picture, Raises
from inspector.batches.steps.albumentations.common import BORDER, SAMPLING, sometimes
from inspector.batches.steps.color import JITTER
from inspector.batches.steps.kinds import NUMBER, NUMBERS, SPAN, one_of
from inspector.batches.steps.spec import Arguments, Call, Parameter, StepType, always, fill_for, pair
from inspector.batches.steps.tensors import IMAGENET, as_sequence, check_normalize, no_calls, to_image
from inspector.batches.steps.warping import angles


def _warp(picture: Picture, arguments: Arguments) -> Picture:
    if arguments["border_mode"] == "constant":
        picture = picture.filled(pair(fill_for(picture, arguments))[0])
    return picture.resampled(arguments["interpolation"])


def _warp_calls(picture: Picture, arguments: Arguments) -> list[Call]:
    """Torchvision cannot mirror a warp's border, so a run shows it filled."""
    scale = angles(arguments.get("scale_limit", 0))
    options = {
        "degrees": angles(arguments.get("limit", arguments.get("rotate_limit"))),
        "translate": (max(map(abs, angles(arguments.get("shift_limit", 0)))),) * 2,
        "scale": (1 + scale[0], 1 + scale[1]),
    }
    return [("RandomAffine", options | {"interpolation": "bilinear", "fill": fill_for(picture, arguments)})]


def _quarter_turns(picture: Picture) -> int:
    return int(picture.draw * 4096) % 4


def _normalize(picture: Picture, arguments: Arguments) -> Picture:
    count = len(as_sequence(arguments["mean"]))
    if count not in (1, picture.channels) and picture.dtype != "uint8":
        shape = ",".join(map(str, picture.size if picture.channels == 1 else (*picture.size, picture.channels)))
        raise Raises(f"ValueError: operands could not be broadcast together with shapes ({shape}) ({count},) ")
    return replace(picture, dtype="float32", normalized=True)


def _normalize_calls(picture: Picture, arguments: Arguments) -> list[Call]:
    def per_channel(name: str) -> list[float]:
        return [
            number * arguments["max_pixel_value"]
            for number in (as_sequence(arguments[name]) * picture.channels)[: picture.channels]
        ]

    return [("ToDtype", {"dtype": "float32"}), ("Normalize", {name: per_channel(name) for name in ("mean", "std")})]


def _simple(
    name: str, summary: str, parameters: tuple[Parameter, ...], call: Callable[[Arguments], Call], **more: Any
) -> StepType:
    return StepType(name, summary, parameters, calls=lambda _, arguments: [call(arguments)], **more)


def _factor(limit: Any) -> tuple[float, float]:
    return (max(0, 1 + angles(limit)[0]), 1 + angles(limit)[1])


def _warping(name: str, **limits: Any) -> StepType:
    parameters = (*(Parameter(key, SPAN, limit, True) for key, limit in limits.items()), *SAMPLING, *BORDER)
    return StepType(name, "Warps at random.", parameters, _warp, geometry="warp", calls=_warp_calls)


_FLIPS = (
    _simple(
        "HorizontalFlip", "Mirrors left and right.", (), lambda _: ("RandomHorizontalFlip", {"p": 1}), geometry="flip"
    ),
    _simple("VerticalFlip", "Mirrors top and bottom.", (), lambda _: ("RandomVerticalFlip", {"p": 1}), geometry="flip"),
)
_ROTATE_90 = StepType(
    "RandomRotate90",
    "Turns by quarters, which swaps height and width.",
    (),
    lambda picture, _: picture.resized(*picture.size[::-1]) if _quarter_turns(picture) % 2 else picture,
    geometry="warp",
    random=True,
    random_size=always,
    calls=lambda picture, _: [("RandomRotation", {"degrees": (90 * _quarter_turns(picture),) * 2, "expand": True})],
)
_DISTORTIONS = (
    _warping("Rotate", limit=(-90, 90)),
    _warping("ShiftScaleRotate", shift_limit=0.0625, scale_limit=0.1, rotate_limit=45),
    _simple(
        "RandomBrightnessContrast",
        "Changes brightness and contrast at random.",
        (Parameter("brightness_limit", SPAN, 0.2, True), Parameter("contrast_limit", SPAN, 0.2, True)),
        lambda a: ("ColorJitter", {name: _factor(a[f"{name}_limit"]) for name in ("brightness", "contrast")}),
    ),
    _simple(
        "ColorJitter",
        "Changes brightness, contrast, saturation and hue at random.",
        tuple(Parameter(name, SPAN, (-0.5, 0.5) if name == "hue" else (0.8, 1.2), True) for name in JITTER),
        lambda arguments: ("ColorJitter", {name: arguments[name] for name in JITTER}),
    ),
    _simple(
        "GaussianBlur",
        "Blurs by a random amount.",
        (Parameter("blur_limit", SPAN, 0), Parameter("sigma_limit", SPAN, (0.5, 3.0))),
        lambda _: ("GaussianBlur", {"kernel_size": 3}),
    ),
)
_CONVERSIONS = (
    StepType(
        "Normalize",
        "Scales to 0 to 1, subtracts the mean and divides by the deviation.",
        (
            Parameter("mean", NUMBERS, IMAGENET[0], True),
            Parameter("std", NUMBERS, IMAGENET[1], True),
            Parameter("max_pixel_value", NUMBER, 255.0),
        ),
        _normalize,
        calls=_normalize_calls,
        normalizes=True,
        check=check_normalize,
    ),
    StepType(
        "ToTensorV2",
        "Makes a tensor, without scaling.",
        (Parameter("transpose_mask", one_of(False), False),),
        to_image,
        converts=True,
        calls=no_calls,
    ),
)

STEP_TYPES = (
    *(sometimes(step, 0.5) for step in _FLIPS),
    sometimes(_ROTATE_90, 1.0, changes_size=True),
    *(sometimes(step, 0.5) for step in _DISTORTIONS),
    *(sometimes(step, 1.0) for step in _CONVERSIONS),
)
