"""This module parses label maps that are written in YAML, such as Ultralytics' `data.yaml`."""

import re
from itertools import pairwise
from typing import Any

from inspector.palette.formats.definitions import refuse_repeats, unknown_format
from inspector.palette.model import InvalidPalette

_START = re.compile(r"---(\s|$)|%YAML|- |[^:,\t]+:(\s|$)")
_LIST_OR_COLOR = re.compile(r""" *- |[^:]+: +([\[{]|["']#)""")
_PARENT = re.compile(r"[^:]+:( +#.*)?")
_CHILD = re.compile(r"\s+\S.*:(\s|$)")
_INTEGER = "tag:yaml.org,2002:int"
_NUMBERED = re.compile(r"\d+\W*\s.*|.*[\s=:]\d+")


def is_yaml(lines: list[str]) -> bool:
    """Tells whether these lines hold a list or a nested mapping. Flat lines such as `0: road` have their own reader."""
    if not lines or not _START.match(lines[0].lstrip()):
        return False
    is_nested = any(_PARENT.fullmatch(parent) and _CHILD.match(child) for parent, child in pairwise(lines))
    return is_nested or lines[0] == "---" or any(map(_LIST_OR_COLOR.match, lines))


def parse(text: str) -> Any:
    """Returns lists, dicts, integers and text only, so that classes named `no` or `null` keep their names."""
    import yaml

    class Loader(yaml.BaseLoader):
        def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
            return refuse_repeats(self.construct_pairs(node, deep))

    Loader.add_implicit_resolver(_INTEGER, re.compile(r"(0|-?[1-9][0-9]{0,16})$"), list("-0123456789"))
    Loader.add_constructor(_INTEGER, lambda loader, node: int(loader.construct_scalar(node)))
    try:
        document = yaml.load(text, Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InvalidPalette(f"Line {line} is not valid YAML: {error.problem}. Correct it.") from error
    except (yaml.YAMLError, ValueError, TypeError, RecursionError) as error:
        raise unknown_format("It", "It looks like YAML, but holds more than lists, dicts and text.") from error
    if isinstance(document, list) and len(document) > 1 and all(map(_is_numbered, document)):
        raise unknown_format("Its list", "Write a number and a name on each line without a dash, as in `0: road`.")
    return document


def _is_numbered(item: Any) -> bool:
    """Tells whether an item has a number of its own. In a plain list, `1 road` would be the name of class 0."""
    return isinstance(item, str) and bool(_NUMBERED.fullmatch(item[:200]))
