"""This module parses Python literals without running them, and writes a palette as a module for NumPy."""

import ast
import textwrap
import warnings
from typing import Any

from inspector.palette.formats.definitions import refuse_repeats
from inspector.palette.model import MAX_CLASSES, InvalidPalette, Palette
from inspector.storage.templates import render

# A syntax tree takes far more memory than its text.
_MOST_COMMAS = 6 * MAX_CLASSES
_WRAPPERS = ("array", "asarray", "tensor", "OrderedDict", "list", "tuple")


def write(palette: Palette) -> str:
    return render("palette.py.jinja", palette=palette, dtype=palette.dtype.__name__)


def literal(text: str) -> Any:
    """Returns the text's only literal. A list of names and a list of colors become `classes` and `palette`."""
    statements = [node for node in _parsed(text).body if not isinstance(node, ast.Import | ast.ImportFrom)]
    found = [_value(getattr(node, "value", None) or node) for node in statements]
    if len(found) == 1 and found[0] is not None:
        return found[0]
    if len(found) == 2 and all(isinstance(part, list | tuple) and part for part in found):
        colors, names = sorted(found, key=lambda part: isinstance(part[0], str) and not part[0].startswith("#"))
        return {"classes": names, "palette": colors}
    raise InvalidPalette("It is not one dict or list. Keep only the one that holds the classes.")


def _parsed(text: str) -> ast.Module:
    if text.count(",") + text.count("\n") > _MOST_COMMAS:
        raise InvalidPalette(f"It is too long: the limit is {MAX_CLASSES:,} classes. Shorten it.")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(textwrap.dedent(text).strip(" "))
    except SyntaxError as error:
        raise InvalidPalette(
            f"Line {error.lineno or 1} is neither JSON nor Python: {error.msg}. Correct it."
        ) from error
    except (ValueError, RecursionError, MemoryError) as error:
        raise InvalidPalette("It is neither JSON nor a Python dict or list. Check the text.") from error


def _value(node: Any) -> Any:
    try:
        if isinstance(node, ast.Call):
            called = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            if called in _WRAPPERS and node.args:
                return _value(node.args[0])
            if called == "dict" and not node.args:
                return {keyword.arg: _value(keyword.value) for keyword in node.keywords}
        if isinstance(node, ast.Dict):
            return refuse_repeats([(_value(k), _value(v)) for k, v in zip(node.keys, node.values, strict=True)])
        if isinstance(node, ast.List):
            return [_value(item) for item in node.elts]
        return ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError, OverflowError) as error:
        line = getattr(node, "lineno", 1)
        raise InvalidPalette(f"Line {line} holds code, which is never run. Write the values out.") from error
