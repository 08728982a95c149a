"""This module lists the limits on Albumentations' arguments that its schemas do not show."""

from typing import Any

from inspector.batches.steps.kinds import (
    NUMBER,
    POSITIVE,
    PROBABILITY,
    ValueKind,
    either,
    is_number,
    one_of,
    optional,
    range_of,
    sequence_of,
    within,
)


def _one_or_two(kind: ValueKind) -> ValueKind:
    return either(kind, sequence_of(kind, 2))


def _not_all_zero(kind: ValueKind) -> ValueKind:
    return ValueKind(f"{kind.description}, and not all 0", lambda value: kind.accepts(value) and any(value))


def _straddles_one(value: Any) -> bool:
    return (is_number(value) and value > 1) or (range_of(within(0)).accepts(value) and value[0] < 1 < value[1])


_SHIFT = either(PROBABILITY, sequence_of(within(-1, 1), 2))
_FACTOR = either(within(0), range_of(within(0)))
_COLOR_SHIFT = either(within(0), sequence_of(NUMBER, 2))
_GRID = _one_or_two(within(2, whole=True))
_TWO_BITS = sequence_of(within(0, 8, whole=True), 2)
_SOME = either(POSITIVE, _not_all_zero(sequence_of(within(0), 2)))
_COLOR = sequence_of(within(0, 255))

LIMITS = {
    "AdvancedBlur": {
        "beta_limit": ValueKind("a number above 1, or (lowest, highest) around 1", _straddles_one),
        "sigma_x_limit": _SOME,
        "sigma_y_limit": _SOME,
    },
    "ChromaticAberration": {"interpolation": one_of("nearest", "bilinear", "bicubic", "box", "lanczos")},
    "ColorJitter": {
        **dict.fromkeys(("brightness", "contrast", "saturation"), _FACTOR),
        "hue": either(within(0), range_of(within(-0.5, 0.5))),
    },
    "Downscale": {"scale_range": _not_all_zero(range_of(PROBABILITY))},
    "Erasing": {"scale": range_of(PROBABILITY), "ratio": range_of(POSITIVE)},
    "GaussianBlur": {"blur_limit": _one_or_two(within(0, whole=True))},
    "GlassBlur": {"sigma": POSITIVE},
    "GridDistortion": {"distort_limit": _one_or_two(within(-1, 1))},
    "PiecewiseAffine": {"scale": _SOME, "nb_rows": _GRID, "nb_cols": _GRID},
    "PlanckianJitter": {"temperature_limit": optional(range_of(within(3000, 15000)))},
    "Posterize": {"num_bits": either(within(1, 7, whole=True), either(_TWO_BITS, sequence_of(_TWO_BITS)))},
    "RGBShift": dict.fromkeys(("r_shift_limit", "g_shift_limit", "b_shift_limit"), _COLOR_SHIFT),
    "RandomResizedCrop": {"ratio": range_of(POSITIVE)},
    "RandomSunFlare": {"src_color": _COLOR},
    "SafeRotate": {"fill_mask": either(NUMBER, sequence_of(NUMBER))},
    "ShiftScaleRotate": {
        "shift_limit": _one_or_two(within(-1, 1)),
        "scale_limit": either(within(-1, 1), sequence_of(within(-1), 2)),
        "shift_limit_x": optional(_SHIFT),
        "shift_limit_y": optional(_SHIFT),
    },
    "ShotNoise": {"scale_range": _not_all_zero(range_of(within(0)))},
    "Spatter": {"color": optional(sequence_of(within(0, 255, whole=True), 3))},
    "Superpixels": {"max_size": optional(within(8, whole=True))},
    "ZoomBlur": {"step_factor": _SOME},
}
