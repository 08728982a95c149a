"""This module turns the JSON schemas of Albumentations' arguments into kinds of value.

The survey adds two keys for checks that a schema cannot express. `ordered` says that a pair must not decrease, and
`from` is the first number of the pair that a single number stands for, or `negative` for a symmetric pair.
A pair with `from` is sorted by the library.
"""

import operator
from collections.abc import Mapping
from functools import partial
from typing import Any

from inspector.batches.steps.kinds import FLAG, OPAQUE, Table, ValueKind, is_number, one_of

Schema = Mapping[str, Any]

_BOUNDS = {
    "minimum": (operator.ge, "at least"),
    "exclusiveMinimum": (operator.gt, "above"),
    "maximum": (operator.le, "at most"),
    "exclusiveMaximum": (operator.lt, "below"),
}
_TYPES = {
    "null": ("None", lambda value: value is None),
    "boolean": ("True or False", lambda value: value in (False, True)),
    "string": ("a text", lambda value: isinstance(value, str)),
    "object": ("a dict", lambda value: isinstance(value, Table)),
    "number": ("a number", is_number),
    "integer": ("a whole number", lambda value: is_number(value) and value % 1 == 0),
    "array": ("several values", lambda value: isinstance(value, tuple)),
}


def kind_of(schema: Schema) -> ValueKind:
    if not schema:
        return OPAQUE
    if "enum" in schema:
        return one_of(*schema["enum"])
    return FLAG if schema == {"type": "boolean"} else ValueKind(_described(schema), partial(_accepts, schema))


def _accepts(schema: Schema, value: Any) -> bool:
    if "enum" in schema:
        return value in schema["enum"]
    if "anyOf" in schema and not any(_accepts(option, value) for option in schema["anyOf"]):
        return False
    if "type" in schema and not _TYPES[schema["type"]][1](value):
        return False
    if schema.get("type") == "array":
        items = schema.get("prefixItems") or [schema.get("items", {})] * len(value)
        if len(items) != len(value) or not all(map(_accepts, items, value)):
            return False
    numbers = _numbers(schema, value)
    is_ordered = not schema.get("ordered") or "from" in schema or numbers == sorted(numbers)
    bounds = [(compare, schema[key]) for key, (compare, _) in _BOUNDS.items() if key in schema]
    return is_ordered and all(compare(number, bound) for compare, bound in bounds for number in numbers)


def _numbers(schema: Schema, value: Any) -> list[float]:
    if is_number(value) and "from" in schema:
        return sorted([-value if schema["from"] == "negative" else schema["from"], value])
    return list(filter(is_number, value if isinstance(value, tuple) else [value]))


def _described(schema: Schema) -> str:
    if "enum" in schema:
        return one_of(*schema["enum"]).description
    if "anyOf" in schema:
        what = " or ".join(dict.fromkeys(map(_described, schema["anyOf"])))
    elif items := schema.get("prefixItems"):
        what = f"{len(items)} {'whole numbers' if all(item.get('type') == 'integer' for item in items) else 'numbers'}"
    else:
        what = _TYPES[schema["type"]][0] if "type" in schema else "any value"
    limits = [f"{words} {schema[key]:g}" for key, (_, words) in _BOUNDS.items() if key in schema]
    if "ordered" in schema and "from" not in schema:
        limits.append("the lower first")
    return f"{what} ({', '.join(limits)})" if limits else what
