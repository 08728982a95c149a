"""The common Albumentations steps, with its own rounding. A run does the same with torchvision, on the device."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from inspector.batches.picture import Picture, Raises
from inspector.batches.steps.color import JITTER
from inspector.batches.steps.geometry import angles, centering, padded
from inspector.batches.steps.resizing import CROP_RANGES, Size, picked, resizer
from inspector.batches.steps.spec import (
    COUNT,
    COUNTS,
    FLAG,
    MASK_FILL,
    NUMBER,
    NUMBERS,
    SIZE,
    SPAN,
    Arguments,
    Call,
    Parameter,
    StepType,
    always,
    chance,
    fill_for,
    one_of,
    optional,
    pair,
    unchanged,
)
from inspector.batches.steps.tensors import IMAGENET, as_sequence, check_normalize, no_calls, to_image

_BORDERS = {"constant": "constant", "replicate": "edge", "reflect": "symmetric", "reflect-101": "reflect"}
_SIDES = (Parameter("height", COUNT), Parameter("width", COUNT))
_SAMPLING = (
    Parameter("interpolation", one_of("nearest", "nearest-exact", "bilinear", "bicubic", "box", "lanczos"), "bilinear"),
    Parameter("mask_interpolation", one_of("nearest"), "nearest"),
)
_BORDER = (
    Parameter("border_mode", one_of(*_BORDERS), "constant"),
    Parameter("fill", NUMBERS, 0),
    replace(MASK_FILL, default=0),
)


def _sometimes(step: StepType, default: float, changes_size: bool = False) -> StepType:
    """Adds `p`. Where it decides the size, the sample's luck decides it."""
    calls = step.calls
    assert calls

    def applies(picture: Picture, arguments: Arguments) -> bool:
        return arguments["p"] > 0 and (not changes_size or picture.luck <= arguments["p"])

    def gated(picture: Picture, arguments: Arguments) -> list[Call]:
        inner = calls(picture, arguments) if applies(picture, arguments) else []
        return (
            inner if changes_size or arguments["p"] == 1 else [("RandomApply", {"calls": inner, "p": arguments["p"]})]
        )

    return replace(
        step,
        parameters=(*step.parameters, chance(default)),
        predict=lambda picture, arguments: step.predict(picture, arguments) if applies(picture, arguments) else picture,
        calls=gated,
        random=step.random or default < 1,
        random_size=lambda arguments: step.random_size(arguments) or (changes_size and 0 < arguments["p"] < 1),
        dialects=("albumentations",),
    )


def _max_size(name: str, side_of: Callable[[Size], int], side: str) -> StepType:
    def size(picture: Picture, arguments: Arguments) -> Size:
        scale = picked(picture, arguments["max_size"]) / side_of(picture.size)
        return (max(1, round(picture.height * scale)), max(1, round(picture.width * scale)))

    parameters = (Parameter("max_size", COUNTS), *_SAMPLING)
    return resizer(
        name, f"Sets the {side} side.", parameters, size, "224", random_size=lambda a: isinstance(a["max_size"], tuple)
    )


def _needed(picture: Picture, arguments: Arguments) -> tuple[int, ...]:
    def least(side: int, name: str) -> int:
        divisor = arguments.get(f"pad_{name}_divisor")
        return -(-side // divisor) * divisor if divisor else arguments.get(f"min_{name}") or arguments[name]

    return centering(picture, (least(picture.height, "height"), least(picture.width, "width")))


def _pad(picture: Picture, arguments: Arguments) -> Picture:
    return padded(
        picture, _needed(picture, arguments), _BORDERS[arguments["border_mode"]], fill_for(picture, arguments)
    )


def _pad_calls(picture: Picture, arguments: Arguments) -> list[Call]:
    options = {"fill": fill_for(picture, arguments), "padding_mode": _BORDERS[arguments["border_mode"]]}
    return [("Pad", {"padding": _needed(picture, arguments), **options})]


def _check_pad(arguments: Arguments) -> str | None:
    for name in ("height", "width"):
        if (arguments[f"min_{name}"] is None) == (arguments[f"pad_{name}_divisor"] is None):
            return f"exactly one of min_{name} and pad_{name}_divisor must be None"
    return None


def _crop(name: str, summary: str) -> StepType:
    def predict(picture: Picture, arguments: Arguments) -> Picture:
        size = (arguments["height"], arguments["width"])
        picture = _pad(picture, arguments) if arguments["pad_if_needed"] else picture
        if picture.height < size[0] or picture.width < size[1]:
            raise Raises(
                "CropSizeError: Crop size (height, width) exceeds image dimensions (height, width): "
                f"{size} vs {picture.size}"
            )
        return picture.resized(*size)

    def calls(picture: Picture, arguments: Arguments) -> list[Call]:
        pads = _pad_calls(picture, arguments) if arguments["pad_if_needed"] else []
        return [*pads, (name, {"size": (arguments["height"], arguments["width"])})]

    parameters = (*_SIDES, Parameter("pad_if_needed", FLAG, False), *_BORDER)
    return StepType(name, summary, parameters, predict, "224, 224", True, random=name == "RandomCrop", calls=calls)


def _warp(picture: Picture, arguments: Arguments) -> Picture:
    is_filled = arguments["border_mode"] == "constant"
    return (picture.filled(pair(fill_for(picture, arguments))[0]) if is_filled else picture).resampled(
        arguments["interpolation"]
    )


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
    return int(picture.luck * 4096) % 4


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
    return _sometimes(
        StepType(name, summary, parameters, unchanged, calls=lambda _, arguments: [call(arguments)], **more), 0.5
    )


def _factor(limit: Any) -> tuple[float, float]:
    return (max(0, 1 + angles(limit)[0]), 1 + angles(limit)[1])


_SIZING = (
    resizer(
        "Resize", "Sets height and width.", (*_SIDES, *_SAMPLING), lambda _, a: (a["height"], a["width"]), "224, 224"
    ),
    _max_size("LongestMaxSize", max, "long"),
    _max_size("SmallestMaxSize", min, "short"),
    StepType(
        "PadIfNeeded",
        "Pads around the center, up to a size or a multiple.",
        (
            *(Parameter(f"min_{side}", optional(COUNT), 1024, True) for side in ("height", "width")),
            *(Parameter(f"pad_{side}_divisor", optional(COUNT), None) for side in ("height", "width")),
            Parameter("position", one_of("center"), "center"),
            *_BORDER,
        ),
        _pad,
        "224, 224",
        geometric=True,
        calls=_pad_calls,
        check=_check_pad,
    ),
    _crop("RandomCrop", "Cuts at a random place."),
    _crop("CenterCrop", "Cuts the center."),
    StepType(
        "RandomResizedCrop",
        "Cuts a random part, and brings it to one size.",
        (Parameter("size", SIZE), *CROP_RANGES, *_SAMPLING),
        lambda picture, arguments: picture.resized(*pair(arguments["size"])).resampled(arguments["interpolation"]),
        "(224, 224)",
        geometric=True,
        random=True,
        calls=lambda _, a: [
            ("RandomResizedCrop", {name: a[name] for name in ("size", "scale", "ratio", "interpolation")})
        ],
    ),
)
_WARPS = {
    "Rotate": (Parameter("limit", SPAN, (-90, 90), True),),
    "ShiftScaleRotate": tuple(
        Parameter(f"{name}_limit", SPAN, limit, True)
        for name, limit in (("shift", 0.0625), ("scale", 0.1), ("rotate", 45))
    ),
}

STEP_TYPES = (
    *(_sometimes(step, 1.0, changes_size=True) for step in _SIZING),
    _simple(
        "HorizontalFlip", "Mirrors left and right.", (), lambda _: ("RandomHorizontalFlip", {"p": 1}), geometric=True
    ),
    _simple("VerticalFlip", "Mirrors top and bottom.", (), lambda _: ("RandomVerticalFlip", {"p": 1}), geometric=True),
    _sometimes(
        StepType(
            "RandomRotate90",
            "Turns by quarters, which swaps height and width.",
            (),
            lambda picture, _: picture.resized(*picture.size[::-1]) if _quarter_turns(picture) % 2 else picture,
            geometric=True,
            random=True,
            random_size=always,
            calls=lambda picture, _: [
                ("RandomRotation", {"degrees": (90 * _quarter_turns(picture),) * 2, "expand": True})
            ],
        ),
        1.0,
        changes_size=True,
    ),
    *(
        _sometimes(
            StepType(
                name, "Warps at random.", (*limits, *_SAMPLING, *_BORDER), _warp, geometric=True, calls=_warp_calls
            ),
            0.5,
        )
        for name, limits in _WARPS.items()
    ),
    _simple(
        "RandomBrightnessContrast",
        "Changes brightness and contrast at random.",
        (Parameter("brightness_limit", SPAN, 0.2, True), Parameter("contrast_limit", SPAN, 0.2, True)),
        lambda a: (
            "ColorJitter",
            {"brightness": _factor(a["brightness_limit"]), "contrast": _factor(a["contrast_limit"])},
        ),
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
    _sometimes(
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
            check=check_normalize,
        ),
        1.0,
    ),
    _sometimes(
        StepType(
            "ToTensorV2",
            "Makes a tensor, without scaling.",
            (Parameter("transpose_mask", one_of(False), False),),
            to_image,
            converts=True,
            calls=no_calls,
        ),
        1.0,
    ),
)
