"""A simulated user, who clicks in the middle of the largest error."""

import numpy as np
from scipy import ndimage

from inspector.dataset.objects.region import Region
from inspector.segmenting import Prompt
from inspector.work import Work


def pixels_of(region, size):
    pixels = np.zeros(size, bool)
    pixels[region.window] = region.bitmap
    return pixels


def iou(one, other):
    return np.count_nonzero(one & other) / max(1, np.count_nonzero(one | other))


def next_click(shown, truth, known):
    """Returns the point that lies deepest in an error, and whether it belongs to the object."""
    box = Region.of(shown | truth)
    errors = [error[box.window] for error in (shown & ~truth & known, truth & ~shown)]
    depths = np.array([ndimage.distance_transform_edt(np.pad(error, 1))[1:-1, 1:-1] for error in errors])
    is_positive, row, column = np.unravel_index(depths.argmax(), depths.shape)
    return (box.top + int(row), box.left + int(column)), bool(is_positive)


def clicked_ious(segmenter, key, truth, clicks=3, known=True, picks=False):
    """Returns the IoU after each click. The user takes the first candidate, or with `picks` the one that fits best."""
    prompt, chosen, shown, ious = Prompt(), None, np.zeros_like(truth), []
    for _ in range(clicks):
        if iou(shown & known, truth) < 1:
            prompt = prompt.clicked(*next_click(shown, truth, known), chosen)
            offers = [
                (own, pixels_of(own.region, truth.shape)) for own in segmenter.segment(key, prompt, truth.shape, Work())
            ]
            offers = offers[: None if picks else 1] or [(None, np.zeros_like(truth))]
            chosen, shown = max(offers, key=lambda offer: iou(offer[1] & known, truth))
        ious.append(iou(shown & known, truth))
    return ious
