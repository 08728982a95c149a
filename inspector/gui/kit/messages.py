"""Fits the messages that all interfaces share to the window."""

import os
import re

from inspector.dataset import Dataset

_OPEN_DIALOG = "File > Open images and masks"
_CONTROLS = {
    "size": "Size",
    "channels": "Channels",
    "make-splits": "Splits",
    "box-columns": "Columns",
    "yuv": "YUV",
    "yuv-size": "YUV",
    "masks": _OPEN_DIALOG,
    "boxes": _OPEN_DIALOG,
}
_WITH_CONTROL = re.compile(rf" with --({'|'.join(_CONTROLS)})(?: and --[a-z-]+)?(?=[.,]|$)", re.MULTILINE)
_ASIDE = re.compile(r" \(--[a-z][^()]*\)")
_LATER_CLAUSE = re.compile(r"; [^.;\n]* --[a-z]{3}[^.;\n]*")
_LATER_SENTENCE = re.compile(r"(?<=[.!?]) [A-Z](?:(?![.!?] [A-Z]).)*? --[a-z]{3}(?:(?![.!?] [A-Z]).)*[.!?]?")


def without_flags(message: str) -> str:
    """Advice on an option names its control instead, or else goes, as the window has a button for it."""
    message = _WITH_CONTROL.sub(lambda match: f" under {_CONTROLS[match[1]]}", message)
    for advice in (_ASIDE, _LATER_CLAUSE, _LATER_SENTENCE):
        message = advice.sub("", message)
    return message


def for_window(message: object, dataset: Dataset | None = None) -> str:
    """Words a message for the window. Paths lose the dataset's folder, which the window's title names."""
    text = without_flags(str(message))
    return text.replace(os.path.join(dataset.source.path, ""), "") if dataset else text
