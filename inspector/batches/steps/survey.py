"""This module reads `resources/transforms.json`, which `run/surveys/transforms.py` writes from the libraries."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from inspector.batches.picture import Picture, Raises
from inspector.batches.steps import kinds
from inspector.batches.steps.kinds import REQUIRED, Parameter, ValueKind
from inspector.batches.steps.schemas import kind_of
from inspector.storage import resource

MANY_CHANNELS = 13
"""This many channels stand for all counts above 4."""
_SURVEYED_DTYPES = {"int8": "int16", "uint32": "int32", "int64": "int32", "uint64": "int32", "bool": "uint8"}


@dataclass(frozen=True)
class Reaction:
    """This is what a step does with one type of image, if that is more than changing its values."""

    error: str | None = None
    share: float = 1
    """The step raises the error in this share of its random draws."""
    dtype: str | None = None
    channels: int | None = None


@dataclass(frozen=True)
class Behavior:
    reactions: Mapping[str, Reaction]
    clips: bool
    """The step takes floats to lie from 0 to 1, and cuts off the rest."""

    def fails_by_chance(self, picture: Picture) -> bool:
        return self._reaction(picture).share < 1

    def applied(self, picture: Picture) -> Picture:
        reaction = self._reaction(picture)
        if reaction.error and picture.draw <= reaction.share:
            raise Raises(_with_sizes(reaction.error, picture))
        if reaction.dtype or reaction.channels:
            dtype, channels = reaction.dtype or picture.dtype, reaction.channels or picture.channels
            return replace(picture, dtype=dtype, channels=channels, indexed=False)
        return picture

    def _reaction(self, picture: Picture) -> Reaction:
        return self.reactions.get(input_type(picture), _NOTHING) if picture.role != "mask" else _NOTHING


_NOTHING = Reaction()


def input_type(picture: Picture) -> str:
    """Returns the survey's name for the picture's type, such as `array 3 uint8`."""
    is_opencv = picture.dialect == "albumentations"
    form = {"pillow": "array" if is_opencv else "pillow", "array": "array" if is_opencv else "tensor"}.get(
        picture.form, "tensor"
    )
    if form == "pillow" and picture.indexed:
        return "pillow indexed"
    channels = picture.channels if picture.channels <= 4 else MANY_CHANNELS
    return f"{form} {channels} {_SURVEYED_DTYPES.get(picture.dtype, picture.dtype)}"


def parameters(dialect: str, name: str, own_kinds: Mapping[str, ValueKind]) -> list[Parameter]:
    def kind(entry: dict[str, Any]) -> ValueKind:
        if entry["name"] in own_kinds:
            return own_kinds[entry["name"]]
        return kind_of(entry["schema"]) if "schema" in entry else kinds.BY_NAME.get(entry["name"], kinds.NUMBERS)

    return [
        Parameter(entry["name"], kind(entry), kinds.frozen(entry.get("default", REQUIRED)))
        for entry in surveyed()["steps"][dialect][name]["parameters"]
    ]


def behavior(dialect: str, name: str) -> Behavior:
    entry = surveyed()["steps"][dialect].get(name, {})
    reactions: dict[str, Reaction] = {}
    for reaction in entry.get("reactions", ()):
        facts = {key: value for key, value in reaction.items() if key != "inputs"}
        reactions |= dict.fromkeys(reaction["inputs"].split(", "), Reaction(**facts))
    return Behavior(reactions, entry.get("clips", False))


@cache
def surveyed() -> dict[str, Any]:
    return json.loads(resource("transforms.json").read_bytes())


def _with_sizes(error: str, picture: Picture) -> str:
    for letter, length in zip("CHW", picture.shape, strict=True):
        error = error.replace(f"<{letter}>", str(length))
    return error
