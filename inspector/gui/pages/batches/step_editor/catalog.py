"""This module groups and searches the steps that can be added, and makes a new one."""

from inspector.batches.parsing import parse_step
from inspector.batches.pipeline import Step
from inspector.batches.steps import STEP_TYPES, StepType

_SIZE, _WARPS, _DROPOUT = "Size and crop", "Flips and warps", "Dropout"
_COLOR, _TYPE, _CONTAINERS, _OWN = "Color and others", "Type and range", "Containers", "Your own code"
_BY_NAME = {
    "Blur and sharpness": ("Blur", "Defocus", "Sharp", "Unsharp", "Emboss", "Ringing", "Superpixels"),
    "Noise and compression": ("Noise", "Pepper", "Compression", "JPEG", "Downscale"),
    "Weather": ("Fog", "Rain", "Snow", "RandomShadow", "Flare", "Gravel", "Spatter"),
    "Policies and mixing": ("Aug", "Mix"),
    "Boxes and key points": ("BoundingBox", "KeyPoints", "ClampingMode"),
    _DROPOUT: ("Erasing",),
}
"""The steps that leave the mask alone are too many for one group. These parts of their names tell them apart."""
_GROUPS = (_SIZE, _WARPS, _TYPE, _CONTAINERS, _COLOR, *_BY_NAME, _OWN)
_BY_GEOMETRY = {"resize": _SIZE, "crop": _SIZE, "pad": _SIZE, "flip": _WARPS, "warp": _WARPS, "erase": _DROPOUT}


def grouped(dialect: str, query: str = "") -> dict[str, list[StepType]]:
    """Returns the steps that have each word of the query in their name, their summary or their group."""
    groups: dict[str, list[StepType]] = {group: [] for group in _GROUPS}
    for step_type in STEP_TYPES[dialect].values():
        group = _group_of(step_type)
        text = f"{step_type.name} {step_type.summary}".casefold()
        # Were parts of a group's title enough, "crop" would list every resize.
        if all(word in text or word == group.casefold() for word in query.casefold().split()):
            groups[group].append(step_type)
    return {group: members for group, members in groups.items() if members}


def closeness(step_type: StepType, query: str) -> tuple[bool, ...]:
    """Ranks a match. The whole name comes first, then its start, then any part of it, and last the summary."""
    name, words = step_type.name.casefold(), query.casefold().split()
    return (name == "".join(words), name.startswith("".join(words)), all(word in name for word in words))


def new_step(step_type: StepType) -> Step:
    if step_type.is_unknown:
        return Step.unknown("my_step", step_type.dialect)
    return parse_step(f"{step_type.name}({step_type.example})", step_type.dialect)


def _group_of(step_type: StepType) -> str:
    if step_type.is_container:
        return _CONTAINERS
    if step_type.is_unknown:
        return _OWN
    if step_type.geometry:
        return _BY_GEOMETRY[step_type.geometry]
    if step_type.converts or step_type.normalizes:
        return _TYPE
    return next((group for group, parts in _BY_NAME.items() if any(part in step_type.name for part in parts)), _COLOR)
