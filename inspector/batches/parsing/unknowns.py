"""This module reads what code that is not simulated plainly does to an image's channels and size."""

import ast
import re
from typing import Any

from inspector.batches.parsing.flow.state import method_of
from inspector.batches.parsing.flow.values import Arguments, Function, Instance, Open, StepCall, roots_of
from inspector.batches.parsing.library import is_factory, last_name
from inspector.batches.parsing.words import USUAL_SIZE, speaks_of_transforms, words_in
from inspector.batches.steps.spec import pair

_SMALL_FUNCTION = 4
_CHANNELS = {
    3: re.compile(
        r"\.convert\((mode=)?'RGB'\)|\.repeat\([(\[]?3, 1, 1\b|\.expand\([(\[]?3, |COLOR_(GRAY|RGBA|BGRA)2(RGB|BGR)\b"
        r"|\bcat\([(\[](?P<part>\w+)(, (?P=part), (?P=part)[)\]]|\] \* 3)(, (dim=)?0)?\)"
    ),
    1: re.compile(r"\.convert\((mode=)?'L'\)|COLOR_(RGB|BGR)2GRAY\b"),
}
_RESIZING = {"resize", "rescale", "scale"}
_SIZE_KEYWORDS = (
    *("crop_size", "size", "output_size", "input_size", "img_size", "image_size", "target_size"),
    *("spatial_size", "roi_size", "dsize"),
)
_WORDS_FOR_SIDES = {"size", "sz", "dim", "res", "resolution", "shape", "crop", "resize", "height", "width", "h", "w"}
_SMALLEST_SIDE = 8
"""A smaller number is a factor, a count or a margin."""


def channels_from(step: Any) -> int | None:
    """Returns the channels that a small function, a `Lambda` or an object's call plainly gives an image."""
    if isinstance(step, StepCall):
        given = step.arguments
        functions = (*given.positional[:1], given.keywords.get("image"), given.keywords.get("lambd"))
        return next((channels_from(one) for one in functions if isinstance(one, Function)), None)
    function = call_of(step) if isinstance(step, Instance) else step
    if not isinstance(function, Function):
        return None
    if isinstance(body := function.node.body, list) and len(body) > _SMALL_FUNCTION:
        return None
    code = ast.unparse(function.node)
    found = [channels for channels, pattern in _CHANNELS.items() if pattern.search(code)]
    return found[0] if len(found) == 1 and "rand" not in code else None


def call_of(instance: Instance) -> Function | None:
    return method_of(instance, "__call__", "forward")


def size_from(name: str, arguments: Arguments) -> Any:
    """Returns the height and width that a call named like a crop or a resize asks for, or None. They may be open."""
    keywords, positional = arguments.keywords, arguments.positional
    named = [keywords[key] for key in _SIZE_KEYWORDS if key in keywords]
    if is_factory(name):
        size = next(iter(named + positional), USUAL_SIZE)
        return _sides(size[-2:] if isinstance(size, tuple | list) else size, is_square=True)
    if last_name(name) == "resize":
        return _size_from_function(name, named + positional[:2])
    if last_name(name).islower() and speaks_of_transforms(last_name(name)):  # As in `get_transforms(224)`.
        return _sides(next(iter(named + positional), None), is_square=True)
    words = set(words_in(last_name(name)))
    if "crop" not in words and (words.isdisjoint(_RESIZING) or "random" in words):
        return None
    if {"height", "width"} <= keywords.keys():
        return _sides((keywords["height"], keywords["width"]))
    if not named and len(words - {"random", "center"}) == 1 and (sides := _sides(tuple(positional[:2]))):
        return sides
    return _sides(next(iter(named + positional), None), is_square="crop" in words)


def _size_from_function(name: str, given: list[Any]) -> Any:
    """Finds the size among the arguments, where it follows the image or, in a method, comes first."""
    sides = next(filter(None, map(_sides, given)), None)
    is_height_first = name.startswith(("torchvision", "skimage", "TF.", "F."))
    return sides[::-1] if isinstance(sides, tuple) and not is_height_first else sides


def _sides(size: Any, is_square: bool = False) -> Any:
    """One number is no size for a resize, since it may mean the shorter side."""
    if isinstance(size, tuple | list):
        return tuple(size) if len(size) == 2 and all(map(_is_side, size)) else None
    if not _is_side(size):
        return None
    if isinstance(size, Open):
        return Open(size.node, "result", operation=pair, operands=(size,))
    return (size, size) if is_square else None


def _is_side(value: Any) -> bool:
    if isinstance(value, Open):
        return all(map(_is_setting, roots_of(value)))
    return isinstance(value, int) and value >= _SMALLEST_SIDE


def _is_setting(root: Open) -> bool:
    """Tells a size that is configured, such as `cfg.width`, from the image itself and from what is measured on it."""
    words = set(words_in(root.name))
    is_configured = root.origin == "import" or "." in root.name or "[" in root.name or bool({"size", "resize"} & words)
    is_measured = root.origin == "unbound" or root.callee is not None or ".shape" in root.name
    return is_configured and not is_measured and not words.isdisjoint(_WORDS_FOR_SIDES)
