"""This module surveys the libraries' transforms: their signatures, and what they do with each type of image.

`python -m inspector.batches.run.surveys.transforms resources/transforms.json` writes what `steps/survey.py` reads.
"""

import enum
import inspect
import json
import re
import sys
import typing
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torchvision import transforms
from torchvision.transforms import v2

from inspector.batches.run.opencv import albumentations
from inspector.batches.steps import DIALECTS, STEP_TYPES, StepType
from inspector.batches.steps.enums import in_words
from inspector.batches.steps.kinds import frozen
from inspector.batches.steps.survey import MANY_CHANNELS

_HEIGHT, _WIDTH = 53, 59
"""No message holds these numbers for another reason, so they can be replaced by the real image's sides."""
_DTYPES = ("uint8", "uint16", "int16", "int32", "float16", "float32", "float64")
_PILLOW_MODES = {
    "1 uint8": "L",
    "2 uint8": "LA",
    "3 uint8": "RGB",
    "4 uint8": "RGBA",
    "indexed": "P",
    "1 uint16": "I;16",
    "1 int32": "I",
    "1 float32": "F",
}
# These are base classes, steps for videos and volumes, and steps that the parser reads as others.
_LEFT_OUT = re.compile(
    r"(Basic|Dual|ImageOnly)?Transform|BaseCompose|ReplayCompose|Lambda|.*3D|UniformTemporalSubsample|CubicSymmetry"
)
_CONTAINER_PARAMETERS = ("p", "n", "replace", "channels")
_STARTS = {
    "convert_to_0plus_range": 0,
    "process_non_negative_range": 0,
    "convert_to_1plus_range": 1,
    "create_symmetric_range": "negative",
}


def library_of(dialect: str) -> Any:
    return albumentations() if dialect == "albumentations" else {"v1": transforms, "v2": v2}[dialect]


def signatures(dialect: str) -> dict[str, list[dict[str, Any]]]:
    """Returns the parameters of every 2D step that the installed library has."""
    classes = inspect.getmembers(library_of(dialect), inspect.isclass)
    return {name: list(_parameters(own, dialect)) for name, own in classes if _is_step(name, own)}


def _is_step(name: str, own: type) -> bool:
    is_transform = any("__call__" in vars(base) for base in own.__mro__[:-1])
    is_own = own.__module__.startswith(("torchvision", "albumentations"))
    return is_transform and is_own and not _LEFT_OUT.fullmatch(name) and not name.startswith("_")


def _parameters(own: Any, dialect: str) -> Iterator[dict[str, Any]]:
    parameters = inspect.signature(own).parameters
    fields = getattr(getattr(own, "InitSchema", None), "model_fields", {})
    for name, parameter in parameters.items():
        if "transforms" in parameters and name not in _CONTAINER_PARAMETERS:
            continue
        if parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            continue
        entry: dict[str, Any] = {"name": name}
        if name in fields:
            entry["schema"] = _schema(name, fields[name])
        elif dialect == "albumentations" and isinstance(parameter.default, bool):
            entry["schema"] = {"type": "boolean"}
        if parameter.default is not parameter.empty or entry.get("schema") == {}:
            entry["default"] = _default(name, parameter.default, dialect)
        yield entry


def _default(name: str, value: Any, dialect: str) -> Any:
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, torch.dtype):
        return str(value).removeprefix("torch.")
    return None if callable(value) else in_words(name, frozen(value), dialect)


def _schema(name: str, field: Any) -> dict[str, Any]:
    """Returns the JSON schema with what the field's validators check. It is empty for what JSON cannot hold."""
    from pydantic import TypeAdapter

    if re.search(r"Callable|ndarray|Path|Sequence\[(typing\.)?Any", str(field.annotation)):
        return {}
    annotation: Any = typing.Annotated[field.annotation, *field.metadata] if field.metadata else field.annotation
    schema = _pruned(TypeAdapter(annotation).json_schema())
    if "enum" in schema:
        return {"enum": [in_words(name, choice, "albumentations") for choice in schema["enum"]]}
    nested = [extra for option in typing.get_args(field.annotation) for extra in getattr(option, "__metadata__", ())]
    for validator in filter(None, (getattr(extra, "func", None) for extra in (*field.metadata, *nested))):
        schema |= _checked_by(validator)
    return schema


def _pruned(schema: Any) -> Any:
    if isinstance(schema, list):
        return list(map(_pruned, schema))
    if not isinstance(schema, dict):
        return schema
    if "const" in schema:
        return {"enum": [schema["const"]]}
    unused = ("minItems", "maxItems", "additionalProperties", "propertyNames")
    return {key: _pruned(value) for key, value in schema.items() if key not in unused}


def _checked_by(validator: Callable[..., Any]) -> dict[str, Any]:
    name = validator.__name__
    facts: dict[str, Any] = {"from": _STARTS[name]} if name in _STARTS else {}
    if name == "nondecreasing":
        facts["ordered"] = True
    if name == "process_non_negative_range":
        facts["minimum"] = 0
    bounds = inspect.getclosurevars(validator).nonlocals
    for end, key in (("min", "minimum"), ("max", "maximum")):
        if bounds.get(f"{end}_val") is not None:
            facts[key if bounds[f"{end}_inclusive"] else f"exclusive{key.capitalize()}"] = bounds[f"{end}_val"]
    return facts


def _pixels(channels: int, dtype: str) -> Any:
    noise = np.random.default_rng(0).random((_HEIGHT, _WIDTH, channels))
    return (noise * (1 if "float" in dtype else 255)).astype(dtype)


def _inputs(dialect: str) -> dict[str, Any]:
    arrays = {f"{count} {dtype}": _pixels(count, dtype) for count in (1, 2, 3, 4, MANY_CHANNELS) for dtype in _DTYPES}
    inputs: dict[str, Any] = {f"tensor {name}": torch.from_numpy(own).permute(2, 0, 1) for name, own in arrays.items()}
    if dialect == "albumentations":
        return inputs | {f"array {name}": own.squeeze() for name, own in arrays.items()}
    photo = Image.fromarray(arrays["3 uint8"])
    return inputs | {
        f"pillow {name}": photo.convert("L" if ";" in mode else "RGB").convert(mode)
        for name, mode in _PILLOW_MODES.items()
    }


def _applying(step: StepType) -> Callable[[Any, int], Any]:
    """Builds the step from its example, and returns a function that applies it to an image with a seed."""
    built = eval(
        f"{step.name}({step.example.replace('224', '24')})", {**vars(library_of(step.dialect)), "torch": torch}
    )
    if step.p_is_chance:
        built.p = 1
    mask = (_pixels(1, "uint8")[..., 0] > 128).astype(np.uint8)

    def apply(image: Any, seed: int) -> Any:
        if step.dialect != "albumentations":
            torch.manual_seed(seed)
            return built(image.clone() if torch.is_tensor(image) else image.copy())
        built.set_random_seed(seed)
        if torch.is_tensor(image):
            return built(image=image.clone(), mask=torch.from_numpy(mask))["image"]
        return built(image=image.copy(), mask=mask)["image"]

    return apply


def _type_of(image: Any) -> tuple[int, str]:
    if torch.is_tensor(image):
        return (len(image), str(image.dtype).removeprefix("torch."))
    pixels = np.atleast_3d(np.asarray(image))
    return (pixels.shape[2], pixels.dtype.name)


def _message(error: Exception) -> str:
    """Returns the error with placeholders for the sizes. It loses the paths and versions of the library's build."""
    text = re.sub(r"OpenCV\(.*?error: ", "OpenCV: ", str(error))
    text = " ".join(re.sub(r"\n>| /\S+/\S+", " ", text).split())
    for letter, length in (("C", MANY_CHANNELS), ("H", _HEIGHT), ("W", _WIDTH)):
        text = re.sub(rf"(?<![\d.-]){length}(?![\d.])", f"<{letter}>", text)
    return f"{type(error).__name__}: {text[:240]}"


def _reaction(step: StepType, apply: Callable[[Any, int], Any], image: Any) -> dict[str, Any]:
    draws = 96 if step.moves_image_alone or step.name == "RandomPhotometricDistort" else 6
    errors, after = Counter[str](), _type_of(image)
    for seed in range(draws):
        try:
            after = _type_of(apply(image, seed))
        except Exception as error:
            errors[_message(error)] += 1
    reaction: dict[str, Any] = {}
    if errors:
        reaction["error"] = errors.most_common(1)[0][0]
    if 0 < errors.total() < draws:
        reaction["share"] = round(errors.total() / draws, 2)
    changes = zip(("channels", "dtype"), _type_of(image), after, strict=True)
    return reaction | {name: new for name, old, new in changes if new != old and not _changes_type(step)}


def _changes_type(step: StepType) -> bool:
    return step.converts or step.normalizes or step.name in ("ToGray", "ToRGB", "Grayscale", "RGB")


def _is_left_open(step: StepType, input_type: str) -> bool:
    """Says whether the step's own prediction leaves this type of image to the survey.

    A prediction covers what depends on the arguments. In torchvision it also covers the usual types.
    """
    if step.dialect == "albumentations":
        return input_type.startswith("tensor") or not _changes_type(step)
    if step.predict is None or step.moves_image_alone:
        return True
    return (
        not input_type.endswith(("uint8", "indexed"))
        and " float32" not in input_type
        and not _changes_type(step)
        and step.geometry in (None, "warp")
    )


def _clips(step: StepType, apply: Callable[[Any, int], Any]) -> bool:
    bright = _pixels(3, "float32") * 100
    image = bright if step.dialect == "albumentations" else torch.from_numpy(bright).permute(2, 0, 1)
    try:
        return all((own := apply(image, seed)).min() >= 0 and own.max() <= 1.001 for seed in range(3))
    except Exception:
        return False


def behavior_of(step: StepType) -> dict[str, Any]:
    """Returns the step's reactions, grouped by what happens."""
    if step.is_container or step.needs or step.name in ("CutMix", "MixUp"):
        return {}
    apply, inputs = _applying(step), defaultdict(list)
    for name, image in _inputs(step.dialect).items():
        if _is_left_open(step, name) and (reaction := _reaction(step, apply, image)):
            inputs[json.dumps(reaction)].append(name)
    facts: dict[str, Any] = {
        "reactions": [json.loads(own) | {"inputs": ", ".join(names)} for own, names in inputs.items()]
    }
    facts["clips"] = not (step.converts or step.normalizes) and _clips(step, apply)
    return {key: value for key, value in facts.items() if value}


def main(path: str) -> None:
    warnings.simplefilter("ignore")
    sections = []
    for dialect in DIALECTS:
        lines = []
        for name, parameters in signatures(dialect).items():
            step = STEP_TYPES[dialect].get(name)
            lines.append(f'  "{name}": {json.dumps({"parameters": parameters} | (behavior_of(step) if step else {}))}')
        sections.append(f' "{dialect}": {{\n' + ",\n".join(lines) + "\n }")
    versions = json.dumps({name: version(name) for name in ("torchvision", "albumentations")})
    Path(path).write_text(f'{{"versions": {versions}, "steps": {{\n' + ",\n".join(sections) + "\n}}\n")


if __name__ == "__main__":
    main(sys.argv[1])
