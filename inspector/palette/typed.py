"""This module reads a value that the user types in, and spells it as these masks would store it."""

import re

from inspector.basics import values
from inspector.basics.errors import InspectorError
from inspector.basics.values import Value
from inspector.dataset.masks.reading import Reading
from inspector.palette.model import Palette

_HEX_COLOR = re.compile(r"#([0-9a-fA-F]{2}){3,4}")
_NUMBERS = re.compile(r"-?[0-9]{1,18}([,;\s]+[0-9]{1,18})*")


def new_value(text: str, reading: Reading, palette: Palette) -> Value:
    """Returns the value, or raises an error if it is none, could match no mask, or is in the palette already."""
    value = _parsed(text.strip().strip("()[] "), reading)
    if reading.has_colors and isinstance(value, int):
        raise InspectorError(f"These masks hold colors. Type {example(reading)}.")
    has_colors = reading.has_colors or any(isinstance(known, tuple) for known in palette.mapping)
    if isinstance(value, tuple) and not has_colors:
        raise InspectorError(f"These masks hold numbers. Type {example(reading)}.")
    if isinstance(value, tuple) and value[3:] in ((), (255,)):
        value = (*value[:3], 255) if reading.alpha else value[:3]
    for spelling in _spellings(value):
        if spelling in palette.mapping:
            holder = palette.by_index.get(palette.mapping[spelling])
            place = f"belongs to “{holder.name}”" if holder else "is ignored"
            raise InspectorError(f"{values.spelled(value)} {place} already. Move it in the list instead.")
    return value


def example(reading: Reading) -> str:
    return "a color, such as 0,0,142 or #00008e" if reading.has_colors else "a whole number, such as 7"


def _parsed(text: str, reading: Reading) -> Value:
    numbers = []
    if _HEX_COLOR.fullmatch(text):
        numbers = list(bytes.fromhex(text[1:]))
    elif _NUMBERS.fullmatch(text):
        numbers = [int(number) for number in re.findall(r"-?[0-9]+", text)]
    try:
        return values.as_value(numbers[0] if len(numbers) == 1 else numbers)
    except ValueError as error:
        raise InspectorError(f"That is not a value. Type {example(reading)}.") from error


def _spellings(value: Value) -> list[Value]:
    """Returns the values of a palette that match the same pixels as this one."""
    color = (value, value, value) if isinstance(value, int) else value
    if color[3:] not in ((), (255,)):
        return [value]
    gray = [color[0]] if len(set(color[:3])) == 1 else []
    return [color[:3], (*color[:3], 255), *gray]
