"""This module describes torchvision's flips, rotations and warps."""

import math
from dataclasses import replace
from typing import Any

from inspector.batches.picture import Picture, Raises
from inspector.batches.steps.geometry import check_color, check_reflection
from inspector.batches.steps.kinds import (
    COUNT,
    FLOAT,
    NUMBER,
    NUMBERS,
    POSITIVE,
    PROBABILITY,
    SPAN,
    ValueKind,
    either,
    one_of,
    optional,
    range_of,
    sequence_of,
    within,
)
from inspector.batches.steps.resizing import sampling_for
from inspector.batches.steps.spec import MASK_FILL, Arguments, Call, StepType, fill_for, pair, symmetric


def _check_warp(picture: Picture, arguments: Arguments) -> None:
    if picture.form == "tensor" and sampling_for(picture, arguments) == "bicubic":
        raise Raises("ValueError: Interpolation mode 'bicubic' is unsupported with Tensor input")
    check_color(picture, fill_for(picture, arguments))


def _warp(picture: Picture, arguments: Arguments) -> Picture:
    _check_warp(picture, arguments)
    return picture.filled(pair(fill_for(picture, arguments))[0]).resampled(arguments["interpolation"])


def _rotate(picture: Picture, arguments: Arguments) -> Picture:
    low, high = symmetric(arguments["degrees"])
    _check_warp(picture, arguments)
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
        options["degrees"] = (picture.between(*symmetric(arguments["degrees"])),) * 2
    return [("RandomRotation", options | {"fill": fill_for(picture, arguments)})]


def _affine(picture: Picture, arguments: Arguments) -> Picture:
    _check_warp(picture, arguments)
    moves = any(symmetric(arguments["degrees"])) or any(arguments["translate"] or ()) or arguments["shear"]
    if moves or (arguments["scale"] or (1,))[0] < 1:
        return _warp(picture, arguments)
    return picture.resampled(arguments["interpolation"]) if arguments["scale"] else picture


def _elastic(picture: Picture, arguments: Arguments) -> Picture:
    """The random field is blurred over four sigmas, and torch cannot mirror it past the image's size."""
    field = Picture(1, *picture.size, "float32", "tensor")
    for sigma in pair(arguments["sigma"]):
        check_reflection(field, int(8 * sigma + 1) // 2)
    return _warp(picture, arguments)


def _elastic_in(dialect: str, alpha: ValueKind, sigma: ValueKind) -> StepType:
    kinds = {name: either(kind, sequence_of(kind, 1, 2)) for name, kind in (("alpha", alpha), ("sigma", sigma))}
    return StepType(
        "ElasticTransform",
        "Moves pixels by a smooth random field.",
        _elastic,
        kinds=kinds | {"interpolation": _SAMPLING, "fill": NUMBERS},
        prominent=tuple(kinds),
        dialects=(dialect,),
        **_WARP,
    )


def _predict_policy(picture: Picture, arguments: Arguments) -> Picture:
    if picture.crops:
        raise Raises(
            "TypeError: Auto augment transformations are only properly defined for a single image or video, "
            f"but found {picture.crops}."
        )
    if picture.draw < 0.5:  # About half of the draws move the image.
        _check_warp(picture, arguments)
    return picture


def _policy(name: str, summary: str, **kinds: Any) -> StepType:
    """Describes an automatic augmentation. It also shifts, shears and turns the image, and never the mask."""
    kinds = {"interpolation": _SAMPLING, "num_magnitude_bins": within(2, whole=True)} | kinds
    return StepType(name, summary, _predict_policy, kinds=kinds, random=True, moves_image_alone=True)


def _check_magnitude(arguments: Arguments) -> str | None:
    is_known = arguments["magnitude"] < arguments["num_magnitude_bins"]
    return None if is_known else "magnitude must be below num_magnitude_bins"


_SAMPLING = one_of("nearest", "bilinear", "bicubic")
_WARP: dict[str, Any] = {"extras": MASK_FILL, "geometry": "warp", "random": True}

STEP_TYPES = (
    StepType("RandomHorizontalFlip", "Mirrors left and right.", geometry="flip"),
    StepType("RandomVerticalFlip", "Mirrors top and bottom.", geometry="flip"),
    StepType(
        "RandomRotation",
        "Turns by a random angle, and fills the corners.",
        _rotate,
        "15",
        kinds={"interpolation": _SAMPLING},
        random_size=lambda arguments: arguments["expand"] and len(set(symmetric(arguments["degrees"]))) > 1,
        calls=_rotate_calls,
        **_WARP,
    ),
    StepType(
        "RandomAffine",
        "Turns, shifts, scales and shears at random.",
        _affine,
        "10",
        kinds={
            "translate": optional(sequence_of(PROBABILITY, 2)),
            "scale": optional(range_of(POSITIVE)),
            "shear": optional(either(SPAN, sequence_of(NUMBER, 4))),
            "interpolation": _SAMPLING,
        },
        **_WARP,
    ),
    StepType(
        "RandomPerspective",
        "Tilts at random.",
        _warp,
        kinds={"distortion_scale": PROBABILITY, "interpolation": _SAMPLING},
        prominent=("distortion_scale",),
        **_WARP,
    ),
    _elastic_in("v1", FLOAT, FLOAT),
    _elastic_in("v2", NUMBER, within(0)),
    _policy("AutoAugment", "Applies a learned policy.", policy=one_of("imagenet", "cifar10", "svhn")),
    replace(
        _policy(
            "RandAugment",
            "Applies some random operations.",
            num_ops=within(0, whole=True),
            magnitude=within(0, whole=True),
        ),
        prominent=("num_ops", "magnitude"),
        check=_check_magnitude,
    ),
    _policy("TrivialAugmentWide", "Applies one random operation."),
    _policy(
        "AugMix",
        "Blends several chains of random operations.",
        severity=within(1, 10, whole=True),
        mixture_width=COUNT,
        chain_depth=within(-1, whole=True),
        alpha=FLOAT,
        interpolation=one_of("nearest", "bilinear"),
    ),
)
