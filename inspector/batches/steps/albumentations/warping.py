"""This module describes Albumentations' flips, turns, warps and dropouts, all of which reach the mask."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from inspector.batches.picture import Picture, Raises
from inspector.batches.steps.albumentations.common import check_holes, of_albumentations
from inspector.batches.steps.kinds import Table, is_number
from inspector.batches.steps.resizing import sampling_for
from inspector.batches.steps.spec import Arguments, Call, StepType, always, fill_for, pair, symmetric


def _warp(picture: Picture, arguments: Arguments) -> Picture:
    if arguments.get("border_mode") == "constant":
        picture = picture.filled(pair(fill_for(picture, arguments))[0])
    return picture.resampled(sampling_for(picture, arguments))


def _warp_calls(picture: Picture, arguments: Arguments) -> list[Call]:
    """Torchvision cannot mirror a warp's border, so its imitation shows the border filled."""
    scale = symmetric(arguments.get("scale_limit", 0))
    options = {
        "degrees": symmetric(arguments.get("limit", arguments.get("rotate_limit"))),
        "translate": (min(1, max(map(abs, symmetric(arguments.get("shift_limit", 0))))),) * 2,
        "scale": (max(0.01, 1 + min(scale)), max(0.01, 1 + max(scale))),
    }
    return [("RandomAffine", options | {"interpolation": "bilinear", "fill": pair(fill_for(picture, arguments))[0]})]


def _angle(picture: Picture, arguments: Arguments) -> float:
    return picture.between(*symmetric(arguments["limit"]))


def _rotate(picture: Picture, arguments: Arguments) -> Picture:
    """With `crop_border`, only the largest upright rectangle inside the turned image is kept."""
    if not arguments["crop_border"]:
        return _warp(picture, arguments)
    angle, (height, width) = math.radians(_angle(picture, arguments)), picture.size
    sin, cos, (short, long) = abs(math.sin(angle)), abs(math.cos(angle)), sorted(picture.size)
    if short <= 2 * sin * cos * long or math.isclose(sin, cos):  # Two corners touch the long sides.
        kept = (short / 2 / cos, short / 2 / sin)[:: 1 if width >= height else -1]
    else:
        kept = ((height * cos - width * sin) / (cos**2 - sin**2), (width * cos - height * sin) / (cos**2 - sin**2))
    sides = (
        min(side, int(side / 2 + own / 2)) - max(0, int(side / 2 - own / 2))
        for side, own in zip(picture.size, kept, strict=True)
    )
    return picture.resized(*sides).resampled(sampling_for(picture, arguments))


def _drawn(picture: Picture, limits: Any) -> float:
    return picture.between(*pair(next(iter(limits.values()), 1) if isinstance(limits, Table) else limits))


def _affine(picture: Picture, arguments: Arguments) -> Picture:
    moves = any(
        arguments[name] not in (None, 0, (0, 0)) for name in ("translate_percent", "translate_px", "rotate", "shear")
    )
    shrinks = _drawn(replace(picture, draw=0), arguments["scale"]) < 1
    result = _warp(picture, arguments) if moves or shrinks else picture.resampled(sampling_for(picture, arguments))
    if not arguments["fit_output"]:
        return result
    angle, scale = math.radians(_drawn(picture, arguments["rotate"])), abs(_drawn(picture, arguments["scale"]))
    sin, cos = abs(math.sin(angle)), abs(math.cos(angle))
    sides = ((side * cos + other * sin) * scale for side, other in (picture.size, picture.size[::-1]))
    return result.resized(*(math.ceil(side) + 1 for side in sides))


def _perspective(picture: Picture, arguments: Arguments) -> Picture:
    """The corners only move inward, so nothing is filled unless the whole image must fit."""
    result = (
        _warp(picture, arguments) if arguments["fit_output"] else picture.resampled(sampling_for(picture, arguments))
    )
    if arguments["keep_size"]:
        return result
    share = 1 - min(0.5, 2 * _drawn(picture, arguments["scale"]))
    return result.resized(*(max(2, int(side * share)) for side in picture.size))


def _estimated(name: str, varies: Callable[[Arguments], bool]) -> dict[str, Any]:
    """Returns the fields of a step whose sizes, if they vary, follow from several draws at once."""
    return {"random_size": varies, "roughly": lambda a: f"{name}'s random sizes are estimated." if varies(a) else None}


def _warping(name: str, summary: str, *prominent: str, example: str = "", **more: Any) -> StepType:
    step = StepType(name, summary, _warp, example, prominent=prominent, geometry="warp", random=True)
    return replace(step, **more)


def _flip(name: str, summary: str, like: str) -> StepType:
    return StepType(name, summary, geometry="flip", calls=lambda *_: [(like, {"p": 1})])


def _turning(name: str, summary: str) -> StepType:
    """Describes a step that swaps height and width in half of its draws."""

    def turns(picture: Picture) -> int:
        return picture.picked((0, 2, 1, 3))

    return StepType(
        name,
        summary,
        lambda picture, _: picture.resized(*picture.size[::-1]) if turns(picture) % 2 else picture,
        geometry="warp",
        random=True,
        random_size=always,
        swaps_sides=True,
        calls=lambda picture, _: [("RandomRotation", {"degrees": (90 * turns(picture),) * 2, "expand": True})],
    )


def _erasing(name: str, summary: str, *prominent: str, example: str = "") -> StepType:
    def predict(picture: Picture, arguments: Arguments) -> Picture:
        """Holes of class 0 are meant as background. Any other value has to suit the loss."""
        fill = arguments.get("fill_mask" if picture.role == "mask" else "fill")
        _check_stripes(picture, arguments)
        check_holes(picture, fill)
        fill = pair(fill)[0]
        return picture.filled(fill) if is_number(fill) and fill else picture

    return StepType(name, summary, predict, example, prominent=prominent, geometry="erase", random=True)


def _check_stripes(picture: Picture, arguments: Arguments) -> None:
    """The steps that blank whole rows and columns refuse a stripe that could be wider than the image."""
    for axis, other_name, side in (("x", "time_mask_param", picture.width), ("y", "freq_mask_param", picture.height)):
        widest = max(pair(arguments.get(f"mask_{axis}_length", arguments.get(other_name, 0))))
        if widest > side:
            raise Raises(f"ValueError: mask_{axis}_length range (0, {widest}) is out of valid range [0, {side}]")


def _drop_pixels(picture: Picture, arguments: Arguments) -> Picture:
    value = arguments["mask_drop_value" if picture.role == "mask" else "drop_value"]
    if isinstance(value, tuple) and picture.channels > 1 and len(value) not in (1, picture.channels):
        raise Raises("ValueError: operands could not be broadcast together")
    return picture.filled(pair(value)[0]) if pair(value)[0] else picture


def _check_hole_sides(arguments: Arguments) -> str | None:
    """The heights decide whether the widths are read as fractions too."""
    are_fractions = arguments["hole_height_range"][1] < 1
    return (
        "give both hole sizes in pixels, or both as fractions"
        if are_fractions and arguments["hole_width_range"][1] > 1
        else None
    )


STEP_TYPES = of_albumentations(
    (
        _flip("HorizontalFlip", "Mirrors left and right.", "RandomHorizontalFlip"),
        _flip("VerticalFlip", "Mirrors top and bottom.", "RandomVerticalFlip"),
        _flip("TimeReverse", "Mirrors a spectrogram left and right.", "RandomHorizontalFlip"),
        StepType(
            "Transpose",
            "Swaps rows and columns, and so height and width.",
            lambda picture, _: picture.resized(*picture.size[::-1]),
            geometry="warp",
            calls=lambda *_: [
                ("RandomRotation", {"degrees": (90, 90), "expand": True}),
                ("RandomVerticalFlip", {"p": 1}),
            ],
        ),
        _turning("RandomRotate90", "Turns by quarters, which may swap height and width."),
        _turning("D4", "Turns by quarters or mirrors, which may swap height and width."),
        _turning("SquareSymmetry", "Turns by quarters or mirrors, which may swap height and width."),
        _warping(
            "Rotate",
            "Turns by a random angle.",
            "limit",
            predict=_rotate,
            random_size=lambda a: a["crop_border"] and len(set(symmetric(a["limit"]))) > 1,
            pinned=lambda picture, a: {"limit": (_angle(picture, a),) * 2} if a["crop_border"] else {},
            calls=_warp_calls,
        ),
        _warping(
            "SafeRotate", "Turns by a random angle, and shrinks so that nothing is cut.", "limit", calls=_warp_calls
        ),
        _warping(
            "ShiftScaleRotate",
            "Shifts, scales and turns at random.",
            "shift_limit",
            "scale_limit",
            "rotate_limit",
            calls=_warp_calls,
        ),
        _warping(
            "Affine",
            "Scales, shifts, turns and shears at random.",
            "scale",
            example="rotate=(-15, 15)",
            predict=_affine,
            check=lambda a: (
                "give translate_percent or translate_px"
                if None not in (a["translate_percent"], a["translate_px"])
                else None
            ),
            **_estimated("Affine", lambda arguments: arguments["fit_output"]),
        ),
        _warping(
            "Perspective",
            "Tilts at random.",
            "scale",
            predict=_perspective,
            **_estimated("Perspective", lambda arguments: not arguments["keep_size"]),
        ),
        _warping("ElasticTransform", "Moves pixels by a smooth random field.", "alpha", "sigma"),
        _warping("GridDistortion", "Stretches the cells of a grid at random.", "distort_limit"),
        _warping("OpticalDistortion", "Bends like a lens.", "distort_limit"),
        _warping("PiecewiseAffine", "Moves the points of a grid at random.", "scale"),
        _warping("ThinPlateSpline", "Bends smoothly around random points.", "scale_range"),
        _warping("GridElasticDeform", "Moves the corners of a grid's cells.", example="(4, 4), 4"),
        StepType(
            "RandomGridShuffle", "Shuffles the tiles of a grid.", prominent=("grid",), geometry="flip", random=True
        ),
        replace(_erasing("CoarseDropout", "Blanks random rectangles.", "num_holes_range"), check=_check_hole_sides),
        _erasing("ConstrainedCoarseDropout", "Blanks random rectangles on objects.", example="mask_indices=(1,)"),
        _erasing("Erasing", "Blanks one random rectangle.", "scale"),
        _erasing("GridDropout", "Blanks the cells of a grid.", "ratio"),
        _erasing("MaskDropout", "Blanks whole objects, in image and mask.", "max_objects"),
        replace(_erasing("PixelDropout", "Blanks random pixels.", "dropout_prob"), predict=_drop_pixels),
        _erasing("XYMasking", "Blanks random rows and columns.", example="1, 1, (1, 4), (1, 4)"),
        _erasing("TimeMasking", "Blanks random columns of a spectrogram.", "time_mask_param"),
        _erasing("FrequencyMasking", "Blanks random rows of a spectrogram.", "freq_mask_param"),
        _erasing("Morphological", "Dilates or erodes, in image and mask.", "scale", "operation"),
        replace(_erasing("OverlayElements", "Pastes other pictures on top."), needs="further images"),
    )
)
