"""Fits the messages that all interfaces share to the window."""

import re

_ASIDE = re.compile(r" \(--[a-z][^()]*\)")
_LATER_SENTENCE = re.compile(r"(?<=[.!?]) [A-Z](?:(?![.!?] [A-Z]).)*? --[a-z]{3}(?:(?![.!?] [A-Z]).)*[.!?]?")


def without_flags(message: str) -> str:
    """Advice on the command line's options goes, as the window has a control or a button for each."""
    return _LATER_SENTENCE.sub("", _ASIDE.sub("", message))
