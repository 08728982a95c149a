"""This package tells what a dotted name means to the libraries: a step, a `Compose`, an enum or a constant."""

import math
from difflib import get_close_matches
from typing import Any

from inspector.batches.parsing.library.earlier_versions import RENAMED_IN_TORCHVISION, VERSION_1
from inspector.batches.steps import STEP_TYPES, StepType

ALBUMENTATIONS = "albumentations"
ANY_LIBRARY = "any"
"""The code does not say where the name comes from."""
ELSEWHERE = "elsewhere"

STEP_NAMES = frozenset(
    {*(name for table in STEP_TYPES.values() for name in table), *VERSION_1, *RENAMED_IN_TORCHVISION}
)
NOT_SIMULATED = frozenset(
    {
        *("Lambda", "PerChannel", "TemplateTransform", "MixUp", "CutMix", "UniformTemporalSubsample"),
        *("CenterCrop3D", "CoarseDropout3D", "CubicSymmetry", "Pad3D", "PadIfNeeded3D", "RandomCrop3D", "ToTensor3D"),
    }
)
"""The libraries have or had these classes, so they are unknown steps and no misspellings."""
FACTORIES = ("create_transform", "transforms_imagenet_train", "transforms_imagenet_eval")

_USUAL_ALIASES = dict.fromkeys(("A", "albu", "alb", "albumentations"), ALBUMENTATIONS) | {"v2": "v2"}
_USUAL_PREFIXES = ("", "T", "transforms", "torchvision")
_ENUMS = ("InterpolationMode", "Resampling", "AutoAugmentPolicy", "PositionType", "ImageCompressionType")
_PILLOW_FILTERS = ("NEAREST", "BILINEAR", "BICUBIC", "LANCZOS", "BOX", "HAMMING", "ANTIALIAS", "LINEAR", "CUBIC")
_DTYPES = ("float", "half", "double", "long", "bfloat16", "float16", "float32", "float64")
_WHOLE_DTYPES = ("uint8", "uint16", "uint32", "int8", "int16", "int32", "int64")
_SYNONYMS = {
    "linear": "bilinear",
    "cubic": "bicubic",
    "area": "box",
    "lanczos4": "lanczos",
    "antialias": "lanczos",
    "reflect101": "reflect-101",
    "default": "reflect-101",
    "float": "float32",
    "half": "float16",
    "double": "float64",
    "long": "int64",
}
_CONSTANTS: dict[str, Any] = {
    "pi": math.pi,
    "inf": math.inf,
    "IMAGENET_DEFAULT_MEAN": (0.485, 0.456, 0.406),
    "IMAGENET_DEFAULT_STD": (0.229, 0.224, 0.225),
    "IMAGENET_INCEPTION_MEAN": (0.5, 0.5, 0.5),
    "IMAGENET_INCEPTION_STD": (0.5, 0.5, 0.5),
}


def last_name(path: str) -> str:
    return path.rpartition(".")[2]


def parameter_names(step_type: StepType) -> list[str]:
    return [parameter.name for parameter in step_type.parameters]


def types_named(name: str) -> list[StepType]:
    """Returns what each dialect that has this step knows of it."""
    return [table[name] for table in STEP_TYPES.values() if name in table]


def is_compose(name: str) -> bool:
    """Tells whether a class is named like `Compose`, as `DualCompose` and `Compose2D` are."""
    return "Compose" in name and "Composer" not in name


def is_factory(name: str) -> bool:
    """Tells whether a function returns a whole pipeline, as timm's do, and `transforms` of torchvision's weights."""
    return last_name(name) in FACTORIES or (last_name(name) == "transforms" and "weights" in name.lower())


def library_of(path: str, is_imported: bool) -> str:
    """Returns the dialect that a class belongs to, or `ANY_LIBRARY` or `ELSEWHERE`."""
    owners = path.split(".")[:-1]
    first = owners[0] if owners else ""
    if first == "torchvision":
        return ELSEWHERE if owners[1:2] != ["transforms"] else "v2" if "v2" in owners else "v1"
    if is_imported:
        return ALBUMENTATIONS if first == ALBUMENTATIONS else ELSEWHERE
    if claimed := [_USUAL_ALIASES[owner] for owner in owners if owner in _USUAL_ALIASES]:
        return claimed[0]
    is_plain = first in _USUAL_PREFIXES or (len(owners) == 1 and first not in ("nn", "self", "K"))
    return ANY_LIBRARY if is_plain else ELSEWHERE


def constant_at(path: str) -> Any:
    """Returns a library's constant, or None. An enum becomes a lower-case word."""
    *owners, member = path.split(".")
    first, owner = (owners[0], owners[-1]) if owners else ("", "")
    if first in ("math", "numpy", "np", "timm") and member in _CONSTANTS:
        return _CONSTANTS[member]
    if owner == "PositionType":
        return member.lower()
    is_enum = (
        (owner in _ENUMS and member.isupper())
        or (owner == "cv2" and member.startswith(("INTER_", "BORDER_")))
        or (owner == "Image" and member in _PILLOW_FILTERS)
        or (owner in ("torch", "numpy", "np") and member in (*_DTYPES, *_WHOLE_DTYPES))
    )
    if not is_enum:
        return None
    word = member.lower().removeprefix("inter_").removeprefix("border_").replace("_", "-")
    return _SYNONYMS.get(word, word)


def nearest_step(name: str, dialect: str, closeness: float) -> str | None:
    """Returns the step that `name` misspells. `MyResize` extends a name on purpose, and misspells none."""
    names = [known for known in STEP_TYPES[dialect] if known not in name or len(name) - len(known) < 2]
    scrambled = [known for known in names if name[:1].isupper() and sorted(known.lower()) == sorted(name.lower())]
    return next(iter(scrambled + get_close_matches(name, names, n=1, cutoff=closeness)), None)
