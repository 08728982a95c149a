"""This module describes an image's edges and a mask's borders in one form, so that they can be multiplied.

The form is `[3, H - 1, W - 1]`: for each corner between four pixels, the strength of the edge, and the strength times
the cosine and the sine of twice its angle. Twice, since it does not matter which side is the brighter one.
"""

import numpy as np

from inspector.basics.blurring import blurred
from inspector.basics.values import LUMA, Array
from inspector.dataset.masks.mask import resized

_SHARP, _SURROUNDINGS = 0.7, 3.0
"""These are the standard deviations of two blurs, in pixels."""
_LEAST_CONTRAST = 0.3
# Hue counts more than brightness, which changes with every shadow.
_OPPONENT_COLORS = np.array([LUMA, (1.5, -1.25, -0.25), (-0.5, -1.0, 1.5)], np.float32)


def edges_of(picture: Array, size: tuple[int, int]) -> Array:
    """Returns how much stronger each edge is than those around it, in a finite picture reduced to this size."""
    planes = _reduced(picture, size)
    falling, rising = planes[:, 1:, 1:] - planes[:, :-1, :-1], planes[:, :-1, 1:] - planes[:, 1:, :-1]
    fall, rise, both = ((one * other).sum(0) for one, other in ((falling,) * 2, (rising,) * 2, (falling, rising)))
    strength = np.sqrt(fall + rise) + np.float32(1e-12)
    edges = np.stack([strength, 2 * both / strength, (fall - rise) / strength])
    # Without this, foliage would outweigh the faint edge of a road.
    edges /= blurred(strength, _SURROUNDINGS) + _LEAST_CONTRAST * strength.mean()
    return blurred(edges, _SHARP) - blurred(edges, _SURROUNDINGS)


def borders_of(labels: Array, void: int | None = None) -> Array:
    """Leaves out the borders of the label `void`, since an annotator may stop anywhere."""
    top_left, top_right, bottom_left, bottom_right = labels[:-1, :-1], labels[:-1, 1:], labels[1:, :-1], labels[1:, 1:]

    def differ(one: Array, other: Array) -> Array:
        is_border = one != other
        if void is not None:
            is_border &= (one != void) & (other != void)
        return is_border.view(np.int8)

    upright = differ(top_left, top_right) + differ(bottom_left, bottom_right)
    level = differ(top_left, bottom_left) + differ(top_right, bottom_right)
    slanted = differ(top_left, bottom_right) - differ(top_right, bottom_left)
    return np.stack([upright + level, upright - level, 2 * slanted]).astype(np.float32)


def _reduced(picture: Array, size: tuple[int, int]) -> Array:
    """Returns up to three planes. Each pixel sums four of the picture's, since averaging all of them is slow."""
    points = resized(np.atleast_3d(picture), (2 * size[0], 2 * size[1]))
    planes = np.moveaxis(points[..., : 3 if points.shape[2] >= 3 else 1], 2, 0).astype(np.float32, order="C")
    if picture.dtype.kind == "f":
        planes /= np.abs(planes).max() or 1
    planes = planes[:, ::2] + planes[:, 1::2]
    planes = planes[..., ::2] + planes[..., 1::2]
    return np.tensordot(_OPPONENT_COLORS, planes, 1) if len(planes) == 3 else planes
