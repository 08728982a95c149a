"""Reads JSON values as the types that a dataclass declares, and names the field that does not fit."""

import json
from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from inspector.basics.errors import InspectorError

_WORDS = {str: "text", int: "a whole number", float: "a number", bool: "true or false", NoneType: "null"}
_MOST_SHOWN = 40


class WrongType(InspectorError):
    def __init__(self, place: str, kind: Any, value: Any) -> None:
        shown = json.dumps(value, ensure_ascii=False)
        shown = shown if len(shown) <= _MOST_SHOWN else f"{shown[:_MOST_SHOWN]}…"
        super().__init__(f"{place} must be {_described(kind)}, not {shown}")
        self.place = place


def typed(value: Any, kind: Any, place: str) -> Any:
    """Returns the value as `kind`, with lists as tuples and objects as dataclasses. `place` names it in errors."""
    origin, parts = get_origin(kind) or kind, get_args(kind)
    if origin in (Union, UnionType):
        for part in parts:
            try:
                return typed(value, part, place)
            except WrongType as error:
                if error.place != place:  # The value is of this kind, and the fault lies inside it.
                    raise
    elif origin is tuple and isinstance(value, list):
        kinds = parts[:1] * len(value) if parts[-1] is ... else parts
        if len(kinds) == len(value):
            return tuple(typed(item, kinds[at], f"{place}[{at}]") for at, item in enumerate(value))
    elif origin in (dict, Mapping) and isinstance(value, dict):
        return {key: typed(item, parts[1], f"{place}.{key}") for key, item in value.items()}
    elif is_dataclass(kind) and isinstance(value, dict):
        return _instance(kind, value, place)
    elif (
        kind is Any
        or type(value) is kind
        or (kind, type(value)) == (float, int)
        or (origin is Literal and value in parts)
    ):
        return value
    raise WrongType(place, kind, value)


def _instance(kind: Any, given: dict[str, Any], place: str) -> Any:
    hints = get_type_hints(kind)
    if unknown := [name for name in given if name not in hints]:
        raise InspectorError(f"{place}.{unknown[0]} is not a known field")
    for field in fields(kind):
        if field.name not in given and field.default is MISSING and field.default_factory is MISSING:
            raise InspectorError(f"{place}.{field.name} is missing")
    values = {name: typed(value, hints[name], f"{place}.{name}") for name, value in given.items()}
    try:
        return kind(**values)
    except InspectorError as error:
        raise InspectorError(f"in {place}: {error}") from error


def _described(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return ", or ".join(map(_described, parts))
    if origin is Literal:
        return " or ".join(map(json.dumps, parts))
    if origin is tuple:
        return "a list" if parts[-1] is ... else f"a list of {len(parts)}"
    return _WORDS.get(kind, "an object")
