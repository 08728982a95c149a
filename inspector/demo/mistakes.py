"""This module makes the mistakes of an annotator in some of the demo's masks, for the review to find."""

import numpy as np
from PIL import Image, ImageDraw

from inspector.dataset.masks.moves import Move
from inspector.demo.canvas import Label


def with_mistake(number: int, mask: Image.Image) -> Image.Image:
    """Returns the mask of the sample with this number, which is wrong for three of them."""
    match number:
        case 6:
            return Image.fromarray(Move(down=6, right=18).applied(np.asarray(mask)))
        case 9:
            return _relabelled(mask, (0.37, 0.65), Label.PERSON)
        case 19:
            return _relabelled(mask, (0.7, 0.64), Label.ROAD)
    return mask


def _relabelled(mask: Image.Image, place: tuple[float, float], label: Label) -> Image.Image:
    """Gives the object at this fraction of the width and the height another class."""
    mask = mask.copy()
    ImageDraw.floodfill(mask, (round(place[0] * mask.width), round(place[1] * mask.height)), label.value)
    return mask
