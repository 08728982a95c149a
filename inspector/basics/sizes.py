"""This module parses sizes as users type them."""

import re

from inspector.basics.errors import InspectorError


def parse_size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*([1-9]\d*)\s*[x×X]\s*([1-9]\d*)\s*", text)):
        raise InspectorError(f"{text!r} is not a size. Write height x width, as in 192x640.")
    return (int(match[1]), int(match[2]))
