"""This module does with old and strange arguments what Albumentations 2 does: it warns, and goes on without them."""

from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from inspector.batches.parsing.flow.values import Arguments, Open, Spread
from inspector.batches.parsing.library import parameter_names
from inspector.batches.parsing.library.earlier_versions import VERSION_1, parameters_in_1
from inspector.batches.parsing.old.arguments import successor_of
from inspector.batches.pipeline import InvalidStep, Note
from inspector.batches.steps import StepType

REFUSING = ("MedianBlur", "RandomRotate90", "ToSepia", "ToTensorV2", "Unknown")
"""These steps raise a TypeError instead, as all containers do."""


def without_ignored(step_type: StepType, arguments: Arguments) -> tuple[Arguments, list[Note]]:
    """Leaves out what version 2 ignores."""
    if step_type.is_container or step_type.name in REFUSING:
        return arguments, []
    names = parameter_names(step_type)
    strange = [key for key in arguments.keywords if key not in (*names, "strict", "always_apply")]
    notes = [ignored(step_type.name, key, names) for key in strange]
    if len(arguments.positional) > len(names):
        notes.append(Note("old", f"Albumentations 2 ignores all arguments of {step_type.name} after {names[-1]}."))
    keywords = {key: value for key, value in arguments.keywords.items() if key in names}
    if arguments.keywords.get("always_apply"):
        notes.append(Note("old", "Albumentations 2 ignores always_apply, which version 1 obeys; write p=1.", "p"))
    # A keyword replaces the argument in its position, where Python itself would refuse both.
    positional = [keywords.pop(name, value) for name, value in zip(names, arguments.positional, strict=False)]
    return replace(arguments, positional=positional, keywords=keywords), notes


def ignored(step: str, key: str, names: list[str]) -> Note:
    if new := successor_of(step, key, names):
        return Note(
            "old", f"Albumentations 2 ignores {key}, which version 1 obeys; write {new}.", new.partition("=")[0]
        )
    is_old = step in VERSION_1 and key in parameters_in_1(step)
    close = [] if is_old else get_close_matches(key, names, n=1)
    if close:
        return Note("old", f"Albumentations 2 ignores {key}. Did you mean {close[0]}?", close[0])
    return Note("old", f"Albumentations 2 ignores {key}.")


def require_new_order(name: str, positional: list[Any]) -> None:
    """Refuses a height and a width that the code leaves open, which stand-ins would otherwise make fit."""
    at = {"RandomResizedCrop": 1, "RandomSizedCrop": 2}.get(name)
    if at is None:
        return
    width = positional[at] if at < len(positional) else None
    is_width = isinstance(width, Open) and not any(word in width.name.lower() for word in ("scale", "ratio"))
    if is_width or any(isinstance(value, Spread) for value in positional):
        raise InvalidStep(f"{name} takes height and width as one pair.")
