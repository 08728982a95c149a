"""This module says which argument of Albumentations 2 took the place of each one of version 1, and with what value."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from inspector.batches.steps.spec import pair

Old = Mapping[str, Any]


class Successor(NamedTuple):
    new: str
    old: tuple[str, ...]
    value: Callable[[Old], Any]
    """This computes the new argument from the old ones, with version 1's defaults for those that are missing."""


RENAMED = {
    **dict.fromkeys(("value", "cval", "pad_val", "pad_cval", "fill_value", "image_fill_value"), "fill"),
    **dict.fromkeys(("mask_value", "cval_mask", "mask_pad_val", "pad_cval_mask", "mask_fill_value"), "fill_mask"),
    **dict.fromkeys(("mode", "pad_mode"), "border_mode"),
    "order": "interpolation",
    "sigmaX_limit": "sigma_x_limit",
    "sigmaY_limit": "sigma_y_limit",
    "cropping_box_key": "cropping_bbox_key",
}
BORDERS = {"edge": "replicate", "symmetric": "reflect", "reflect": "reflect-101"}
"""Imgaug and scikit-image name the borders as NumPy does."""


def _range(new: str, low: str, high: str, defaults: tuple[Any, Any]) -> Successor:
    return Successor(new, (low, high), lambda old: (old.get(low, defaults[0]), old.get(high, defaults[1])))


def _holes(new: str, what: str) -> Successor:
    def value(old: Old) -> tuple[Any, Any]:
        most = old.get(f"max_{what}", 8)
        return (old.get(f"min_{what}") or most, most)

    return Successor(new, (f"min_{what}", f"max_{what}"), value)


def _both(new: str, first: str, second: str) -> Successor:
    def value(old: Old) -> tuple[Any, Any] | None:
        return (old[first], old[second]) if old.get(first) and old.get(second) else None

    return Successor(new, (first, second), value)


def _deviations(old: Old) -> tuple[float, ...]:
    limit = old.get("var_limit", (10, 50))
    return tuple(_share(abs(variance) ** 0.5) for variance in (limit if isinstance(limit, tuple) else (0, limit)))


def _share(level: float) -> float:
    return min(round(level / 255, 4), 1)


def _sampling(old: Old) -> dict[str, Any]:
    given = old.get("interpolation") or "nearest"
    return given if isinstance(given, dict) else {"upscale": given, "downscale": given}


_SIZE = Successor("size", ("height", "width"), lambda old: (old["height"], old["width"]))
SUCCESSORS = {
    "CoarseDropout": (
        _holes("num_holes_range", "holes"),
        _holes("hole_height_range", "height"),
        _holes("hole_width_range", "width"),
    ),
    "Downscale": (
        _range("scale_range", "scale_min", "scale_max", (0.25, 0.25)),
        Successor("interpolation_pair", ("interpolation",), _sampling),
    ),
    "GaussNoise": (
        Successor("std_range", ("var_limit",), _deviations),
        Successor("mean_range", ("mean",), lambda old: pair(_share(old.get("mean", 0)))),
    ),
    "GridDropout": (
        _both("unit_size_range", "unit_size_min", "unit_size_max"),
        _both("holes_number_xy", "holes_number_x", "holes_number_y"),
        _range("shift_xy", "shift_x", "shift_y", (0, 0)),
    ),
    "ImageCompression": (_range("quality_range", "quality_lower", "quality_upper", (99, 100)),),
    "RandomFog": (_range("fog_coef_range", "fog_coef_lower", "fog_coef_upper", (0.3, 1)),),
    "RandomRain": (_range("slant_range", "slant_lower", "slant_upper", (-10, 10)),),
    "RandomResizedCrop": (_SIZE,),
    "RandomShadow": (_range("num_shadows_limit", "num_shadows_lower", "num_shadows_upper", (1, 2)),),
    "RandomSizedCrop": (_SIZE,),
    "RandomSnow": (_range("snow_point_range", "snow_point_lower", "snow_point_upper", (0.1, 0.3)),),
    "RandomSunFlare": (
        _range("angle_range", "angle_lower", "angle_upper", (0, 1)),
        _range("num_flare_circles_range", "num_flare_circles_lower", "num_flare_circles_upper", (6, 10)),
    ),
    "Solarize": (
        Successor("threshold_range", ("threshold",), lambda old: tuple(map(_share, pair(old.get("threshold", 128))))),
    ),
}

_REFLECTING = ("PadIfNeeded", "Rotate", "SafeRotate", "ShiftScaleRotate", "ElasticTransform", "OpticalDistortion")
DEFAULTS: dict[str, dict[str, Any]] = {
    **{name: {"border_mode": "reflect-101"} for name in _REFLECTING},
    "ColorJitter": {"hue": 0.2},
    "FromFloat": {"dtype": "uint16"},
    "GaussianBlur": {"blur_limit": (3, 7), "sigma_limit": 0},
    "GridDistortion": {"border_mode": "reflect-101", "normalized": False},
    "GridDropout": {"random_offset": False},
    "LongestMaxSize": {"max_size": 1024},
    "RandomRain": {"drop_length": 20},
    "RandomRotate90": {"p": 0.5},
    "SmallestMaxSize": {"max_size": 1024},
    "SomeOf": {"replace": True},
}
"""These defaults of version 1 differ from those of version 2."""


def successor_of(step: str, argument: str, names: list[str]) -> str | None:
    """Returns what to write in version 2, where the step has the arguments `names`."""
    if argument == "always_apply":
        return "p=1"
    new = next((one.new for one in SUCCESSORS.get(step, ()) if argument in one.old), RENAMED.get(argument))
    return new if new in names else None
