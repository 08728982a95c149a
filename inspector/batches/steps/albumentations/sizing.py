"""This module describes Albumentations' resizes, crops and padding, and rounds sizes as they do."""

from collections.abc import Callable

from inspector.batches.picture import Picture, Raises
from inspector.batches.steps.albumentations.common import BORDER, BORDERS, SAMPLING, sometimes
from inspector.batches.steps.geometry import centering, padded
from inspector.batches.steps.kinds import COUNT, COUNTS, FLAG, SIZE, one_of, optional
from inspector.batches.steps.resizing import CROP_RANGES, Size, picked, resized_crop, resizer
from inspector.batches.steps.spec import Arguments, Call, Parameter, StepType, always, fill_for

_SIDES = (Parameter("height", COUNT), Parameter("width", COUNT))


def _max_size(name: str, side_of: Callable[[Size], int], side: str) -> StepType:
    def size(picture: Picture, arguments: Arguments) -> Size:
        scale = picked(picture, arguments["max_size"]) / side_of(picture.size)
        return (max(1, round(picture.height * scale)), max(1, round(picture.width * scale)))

    parameters = (Parameter("max_size", COUNTS), *SAMPLING)
    return resizer(
        name,
        f"Sets the {side} side.",
        parameters,
        size,
        "224",
        random_size=lambda arguments: isinstance(arguments["max_size"], tuple),
        fixes_one_side=always,
    )


def _needed(picture: Picture, arguments: Arguments) -> tuple[int, ...]:
    def least(side: int, name: str) -> int:
        divisor = arguments.get(f"pad_{name}_divisor")
        return -(-side // divisor) * divisor if divisor else arguments.get(f"min_{name}") or arguments[name]

    return centering(picture, (least(picture.height, "height"), least(picture.width, "width")))


def _pad(picture: Picture, arguments: Arguments) -> Picture:
    return padded(picture, _needed(picture, arguments), BORDERS[arguments["border_mode"]], fill_for(picture, arguments))


def _pad_calls(picture: Picture, arguments: Arguments) -> list[Call]:
    options = {"fill": fill_for(picture, arguments), "padding_mode": BORDERS[arguments["border_mode"]]}
    return [("Pad", {"padding": _needed(picture, arguments), **options})]


def _check_pad(arguments: Arguments) -> str | None:
    for name in ("height", "width"):
        if (arguments[f"min_{name}"] is None) == (arguments[f"pad_{name}_divisor"] is None):
            return f"exactly one of min_{name} and pad_{name}_divisor must be None"
    return None


def _crop(name: str, summary: str, random: bool = False) -> StepType:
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

    parameters = (*_SIDES, Parameter("pad_if_needed", FLAG, False), *BORDER)
    return StepType(name, summary, parameters, predict, "224, 224", geometry="crop", random=random, calls=calls)


_SIZING = (
    resizer(
        "Resize", "Sets height and width.", (*_SIDES, *SAMPLING), lambda _, a: (a["height"], a["width"]), "224, 224"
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
            *BORDER,
        ),
        _pad,
        "224, 224",
        geometry="pad",
        calls=_pad_calls,
        check=_check_pad,
    ),
    _crop("RandomCrop", "Cuts at a random place.", random=True),
    _crop("CenterCrop", "Cuts the center."),
    StepType(
        "RandomResizedCrop",
        "Cuts a random part, and brings it to one size.",
        (Parameter("size", SIZE), *CROP_RANGES, *SAMPLING),
        resized_crop,
        "(224, 224)",
        geometry="crop",
        random=True,
        calls=lambda _, a: [
            ("RandomResizedCrop", {name: a[name] for name in ("size", "scale", "ratio", "interpolation")})
        ],
    ),
)

STEP_TYPES = tuple(sometimes(step, 1.0, changes_size=True) for step in _SIZING)
