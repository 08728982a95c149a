"""Decides from the masks whether 255 marks pixels to ignore or a class. In 16-bit masks, 65535 takes its place."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from inspector.basics.decisions import decided
from inspector.basics.values import Array
from inspector.basics.wording import counted, listed
from inspector.palette.white import White
from inspector.scanning.shapes import Shapes

_OUTLINE_SHARE = 0.5
_EDGE_FACTOR = 2
_DOMINANCE = 4
_LEVEL_GAP = 16
_MOST_INDEX_SPREAD = 10
_DENSE = 100
_MOST_LEVELS = 64


def judge_white(shapes: Shapes, answer: str | None, mask_files: Callable[[Array], list[str]]) -> White | None:
    """Returns None where the masks hold no white."""
    white = shapes.white
    if white is None:
        return None
    others = [number for number in shapes.pixels if number != white and number not in shapes.strays]
    chosen, is_sure, reason = _verdict(shapes, white, others)
    if shapes.strays:
        reason += f" The few stray pixels of {listed(shapes.strays)} do not count."
    if answer and (answer != "merge" or 1 in shapes.pixels):
        chosen = answer
    answers = ("ignore", "class", "merge") if others == [0, 1] else ("ignore", "class")
    files = mask_files(shapes.holders([white]))
    return White(white, decided("value-255", chosen, answers, is_sure, reason, files), shapes.strays)


def _verdict(shapes: Shapes, white: int, others: list[int]) -> tuple[str, bool, str]:
    if others == [0]:
        return "class", True, f"The masks hold only 0 and {white}."
    if _are_even_levels([*others, white]):
        return "class", True, f"The masks hold evenly spaced gray levels: {listed([*others, white], 8)}."
    if len(others) >= _DENSE and white - 1 in others:
        return "class", True, f"The values count up to {white}."
    if len(others) < 2:
        return "class", False, f"Without {white}, the masks would hold {'one class only' if others else 'no class'}."
    classes = [number for number in others if number]
    holders = shapes.holders([white])
    alone = len(np.setdiff1d(holders, shapes.holders(classes, solid=True)))
    is_mostly_alone = 2 * alone > len(holders)
    if others == [0, 1] and alone == len(holders) and not _lies_at_edges(shapes, white):
        masks = counted(len(shapes.holders([1], solid=True)), "mask")
        return "merge", False, f"The foreground is 1 in {masks}, and {white} in {alone:,}. No mask holds both."
    if min(high - low for low, high in pairwise([*others, white])) >= _LEVEL_GAP:
        reason = f"The values {listed([*others, white], 8)} lie far apart, like gray levels and unlike indices."
        return "class", False, reason
    if is_mostly_alone:
        reason = f"In {alone:,} of the {counted(len(holders), 'mask')} that hold {white}, there is nothing else but 0."
        if 1 in others and shapes.pixels[white] < _DOMINANCE * sum(shapes.pixels[number] for number in classes):
            return "ignore", False, f"{reason} But the other masks hold the class indices {listed(others, 8)}."
        if _lies_at_edges(shapes, white):
            return "ignore", False, f"{reason} But it lies at their edges, as padding does."
        return "class", False, reason
    if shapes.dividing_share(white) >= _OUTLINE_SHARE and _are_compact(others):
        return "ignore", True, f"It lies between the regions of the class indices {listed(others, 8)}."
    if len(others) == 2 and not (shapes.is_sparse(white) or _lies_at_edges(shapes, white)):
        return (
            "ignore",
            False,
            f"Beside {others[0]} and {others[1]}, {white} has regions of its own, unlike an outline.",
        )
    if _are_compact(others):
        return "ignore", True, f"It stands far above the class indices {listed(others, 8)}."
    return "ignore", False, f"The other values, {listed(others, 8)}, are spread too widely to be sure of."


def _are_even_levels(numbers: list[int]) -> bool:
    if not 2 <= len(numbers) <= _MOST_LEVELS or numbers[0] != 0:
        return False
    step = numbers[-1] / (len(numbers) - 1)
    return all(abs(number - position * step) <= 1 for position, number in enumerate(numbers))


def _are_compact(numbers: list[int]) -> bool:
    return numbers[-1] < max(2 * _LEVEL_GAP + 2, _MOST_INDEX_SPREAD * len(numbers))


def _lies_at_edges(shapes: Shapes, white: int) -> bool:
    edge, inside = shapes.shares_at_edge_and_inside(white)
    return edge > _EDGE_FACTOR * inside
