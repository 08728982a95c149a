"""This module describes Albumentations' resizes and padding, and rounds sizes as they do."""

from collections.abc import Callable, Iterable

from inspector.batches.picture import Picture
from inspector.batches.steps.albumentations.common import (
    Sides,
    border_calls,
    of_albumentations,
    padding_up_to,
    with_border,
)
from inspector.batches.steps.geometry import sides_of
from inspector.batches.steps.kinds import COUNT, COUNTS, PADDING, ValueKind, optional, sequence_of
from inspector.batches.steps.resizing import Size, picked, resizer
from inspector.batches.steps.spec import Arguments, StepType, always, symmetric


def _max_size(name: str, side: str, choose: Callable[[Iterable[float]], float]) -> StepType:
    """Describes a resize that keeps the proportions. `choose` picks among the scales that the two sides ask for."""

    def size(picture: Picture, arguments: Arguments) -> Size:
        limits = arguments["max_size_hw"] or (picked(picture, arguments["max_size"]),) * 2
        scale = choose(limit / own for limit, own in zip(limits, picture.size, strict=True) if limit)
        return (max(1, round(picture.height * scale)), max(1, round(picture.width * scale)))

    return resizer(
        name,
        f"Sets the {side} side.",
        size,
        "224",
        kinds={"max_size": optional(COUNTS), "max_size_hw": optional(sequence_of(optional(COUNT), 2))},
        prominent=("max_size",),
        random_size=lambda arguments: isinstance(arguments["max_size"], tuple),
        pinned=lambda picture, a: {"max_size": a["max_size"] and picked(picture, a["max_size"])},
        fixes_one_side=always,
        check=_check_max_size,
    )


def _check_max_size(arguments: Arguments) -> str | None:
    has_both_sides = any(arguments["max_size_hw"] or ())
    return None if bool(arguments["max_size"]) != has_both_sides else "give either max_size or max_size_hw"


def _change_of_scale(picture: Picture, arguments: Arguments) -> float:
    return picture.between(*symmetric(arguments["scale_limit"]))


def _scaled(picture: Picture, arguments: Arguments) -> Size:
    scale = _change_of_scale(picture, arguments) + 1
    return (int(picture.height * scale), int(picture.width * scale))


def _needed(picture: Picture, arguments: Arguments) -> Sides:
    def least(side: int, name: str) -> int:
        divisor = arguments[f"pad_{name}_divisor"]
        return -(-side // divisor) * divisor if divisor else arguments[f"min_{name}"]

    return padding_up_to(
        picture, (least(picture.height, "height"), least(picture.width, "width")), arguments["position"]
    )


def _check_needed(arguments: Arguments) -> str | None:
    for name in ("height", "width"):
        if (arguments[f"min_{name}"] is None) == (arguments[f"pad_{name}_divisor"] is None):
            return f"exactly one of min_{name} and pad_{name}_divisor must be None"
    return None


_OUTWARD = ValueKind(
    "1, 2 or 4 whole numbers of 0 or more",
    lambda value: PADDING.accepts(value) and min(sides_of(value)) >= 0,
)

STEP_TYPES = of_albumentations(
    (
        resizer("Resize", "Sets height and width.", lambda _, a: (a["height"], a["width"]), "224, 224"),
        _max_size("LongestMaxSize", "long", min),
        _max_size("SmallestMaxSize", "short", max),
        resizer(
            "RandomScale",
            "Scales by a random factor, which gives every sample a size of its own.",
            _scaled,
            "",
            prominent=("scale_limit",),
            random=True,
            random_size=lambda arguments: len(set(symmetric(arguments["scale_limit"]))) > 1,
            pinned=lambda picture, arguments: {"scale_limit": (_change_of_scale(picture, arguments),) * 2},
        ),
        StepType(
            "Pad",
            "Adds a border.",
            lambda picture, arguments: with_border(picture, sides_of(arguments["padding"]), arguments),
            "4",
            kinds={"padding": _OUTWARD},
            prominent=("padding",),
            geometry="pad",
            calls=lambda picture, arguments: border_calls(picture, sides_of(arguments["padding"]), arguments),
        ),
        StepType(
            "PadIfNeeded",
            "Pads up to a size or a multiple.",
            lambda picture, arguments: with_border(picture, _needed(picture, arguments), arguments),
            "224, 224",
            prominent=("min_height", "min_width"),
            geometry="pad",
            calls=lambda picture, arguments: border_calls(picture, _needed(picture, arguments), arguments),
            check=_check_needed,
        ),
        StepType(
            "Mosaic",
            "Tiles the image with others, at one size.",
            lambda picture, arguments: picture.resized(*arguments["target_size"]),
            prominent=("target_size",),
            geometry="warp",
            random=True,
            needs="further images",
        ),
    )
)
