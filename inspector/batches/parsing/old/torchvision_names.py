"""This module replaces the names that torchvision has dropped."""

from dataclasses import replace

from inspector.batches.parsing.flow.values import Arguments
from inspector.batches.parsing.library.earlier_versions import RENAMED_IN_TORCHVISION
from inspector.batches.pipeline import Note

_ARGUMENTS = {"resample": "interpolation", "fillcolor": "fill"}


def renewed(name: str, arguments: Arguments) -> tuple[str, Arguments, list[Note]]:
    notes, keywords = [], dict(arguments.keywords)
    if name in RENAMED_IN_TORCHVISION:
        notes.append(Note("old", f"Torchvision no longer has {name}; write {RENAMED_IN_TORCHVISION[name]}."))
        name = RENAMED_IN_TORCHVISION[name]
    for old, new in _ARGUMENTS.items() if name in ("RandomRotation", "RandomAffine") else ():
        if old in keywords:
            notes.append(Note("old", f"Torchvision no longer takes {old}; write {new}.", new))
            if value := keywords.pop(old):  # False and None stood for the default.
                keywords[new] = value
    positional = list(arguments.positional)
    if name == "RandomRotation" and positional[1:2] == [False]:
        positional[1] = "nearest"
    return name, replace(arguments, positional=positional, keywords=keywords), notes
