"""Fits the messages that all interfaces share to the window."""

import os
import re

from inspector.dataset import Dataset

_ASIDE = re.compile(r" \(--[a-z][^()]*\)")
_LATER_SENTENCE = re.compile(r"(?<=[.!?]) [A-Z](?:(?![.!?] [A-Z]).)*? --[a-z]{3}(?:(?![.!?] [A-Z]).)*[.!?]?")


def without_flags(message: str) -> str:
    """Advice on the command line's options goes, as the window has a control or a button for each."""
    return _LATER_SENTENCE.sub("", _ASIDE.sub("", message))


def with_short_paths(message: str, dataset: Dataset) -> str:
    """The window's title says which dataset it is."""
    return message.replace(os.path.join(dataset.source.path, ""), "")
