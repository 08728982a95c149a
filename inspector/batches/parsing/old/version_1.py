"""This module translates a step that was written for Albumentations 1 into steps of version 2 that mean the same."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from inspector.batches.parsing.flow.operations import FAILURES
from inspector.batches.parsing.flow.values import Arguments
from inspector.batches.parsing.library import parameter_names
from inspector.batches.parsing.library.earlier_versions import VERSION_1, parameters_in_1
from inspector.batches.parsing.old.arguments import BORDERS, DEFAULTS, RENAMED, SUCCESSORS, successor_of
from inspector.batches.parsing.old.version_2 import REFUSING, ignored
from inspector.batches.pipeline import InvalidStep, Note, Step
from inspector.batches.step import LENGTHS
from inspector.batches.steps import STEP_TYPES
from inspector.batches.steps.spec import pair

Given = dict[str, Any]
_DIALECT = "albumentations"
_TYPES = STEP_TYPES[_DIALECT]


def _only(own: str, other: str) -> Callable[[Given], Given]:
    return lambda given: {own: given.pop("limit", 0.2), other: 0, **given}


def _cutout(given: Given) -> Given:
    names = {"num_holes": "max_holes", "max_h_size": "max_height", "max_w_size": "max_width"}
    return {names.get(key, key): value for key, value in given.items()}


def _noise(given: Given) -> Given:
    deviations = pair(given.pop("scale", (2.55, 12.75)))
    return {
        "var_limit": tuple(one**2 for one in deviations),
        "mean": given.pop("loc", 0),
        "per_channel": False,
        **given,
    }


_REPLACED: dict[str, tuple[str, Callable[[Given], Given]]] = {
    "RandomBrightness": ("RandomBrightnessContrast", _only("brightness_limit", "contrast_limit")),
    "RandomContrast": ("RandomBrightnessContrast", _only("contrast_limit", "brightness_limit")),
    "Cutout": ("CoarseDropout", _cutout),
    "JpegCompression": ("ImageCompression", dict),
    "IAAAdditiveGaussianNoise": ("GaussNoise", _noise),
    "IAAAffine": ("Affine", lambda given: {"mode": "reflect", **given}),
    "IAACropAndPad": ("CropAndPad", dict),
    "IAAEmboss": ("Emboss", dict),
    "IAAFliplr": ("HorizontalFlip", dict),
    "IAAFlipud": ("VerticalFlip", dict),
    "IAAPerspective": ("Perspective", dict),
    "IAAPiecewiseAffine": ("PiecewiseAffine", dict),
    "IAASharpen": ("Sharpen", dict),
    "IAASuperpixels": ("Superpixels", dict),
}


def explains(name: str, arguments: Arguments) -> bool:
    """Tells whether version 1 explains why version 2 refuses a step. A value out of range is no such sign."""
    if name not in VERSION_1:
        return False
    if name not in _TYPES:
        return True
    old, new = parameters_in_1(name), parameter_names(_TYPES[name])
    count = len(arguments.positional)
    is_dropped = any(key in old and key not in new for key in arguments.keywords)
    is_fatal = name in REFUSING or name in ("RandomResizedCrop", "RandomSizedCrop")
    had_none = any(value is None for value in arguments.keywords.values())
    return old[:count] != new[:count] or (is_dropped and is_fatal) or had_none or name.endswith("MaxSize")


def translated(name: str, given: Given, inner: list[Step], is_weighed: bool) -> list[Step]:
    """Returns the steps for this call. In a OneOf, the step `is_weighed` by its `p`, and applies when it is picked."""
    given, notes = dict(given), []
    if "always_apply" in given:
        always = given.pop("always_apply")
        given |= {"p": 1} if always and not is_weighed else {}
        notes += [_dropped(name, "always_apply", "p=1")] if always or name in REFUSING else []
    if name == "Sequential" and not is_weighed and given.get("p") != 1:
        given["p"] = 1
        notes.append(Note("old", "Albumentations 1 always applies a Sequential, and 2 only with its p.", "p"))
    try:
        if name == "Flip":
            steps = [_flip(given)]
        elif name == "ToTensor":
            steps = _to_tensor(given)
        elif name in _REPLACED:
            new, convert = _REPLACED[name]
            step = _renewed(new, convert(given), inner, is_named_anew=True)
            steps = [replace(step, notes=(Note("old", f"Albumentations 2 has no {name}; write {new}."), *step.notes))]
        else:
            steps = [_renewed(name, given, inner)]
    except FAILURES as error:
        raise InvalidStep(f"{name}'s arguments fit no version, as in {name}({_example(name)}).") from error
    return [replace(steps[0], notes=(*steps[0].notes, *notes)), *steps[1:]]


def _renewed(name: str, old: Given, inner: list[Step], is_named_anew: bool = False) -> Step:
    names, arguments, notes = parameter_names(_TYPES[name]), {}, []
    for key, value in old.items():
        if key in names:
            arguments[key] = value
            continue
        new = successor_of(name, key, names)
        if new and new == RENAMED.get(key):
            arguments[new] = BORDERS.get(value, value) if isinstance(value, str) and name != "Affine" else value
        if name in REFUSING or _TYPES[name].is_container:
            raise InvalidStep(f"{name} has no argument {key!r}.")
        if not (is_named_anew and new):
            notes.append(_dropped(name, key, new) if new else ignored(name, key, names))
    if is_named_anew and isinstance(border := old.get("mode"), str):
        arguments["border_mode"] = BORDERS.get(border, border)
    for successor in SUCCESSORS.get(name, ()):
        if successor.new not in arguments:
            arguments[successor.new] = successor.value(old)
    for key, value in DEFAULTS.get(name, {}).items():
        if key not in arguments and not (key == "max_size" and "max_size_hw" in arguments):
            arguments[key] = value
            notes.append(Note("old", f"{name}'s {key} is {value!r} by default in Albumentations 1, but not in 2.", key))
    return _accepted(name, arguments, inner, notes)


def _accepted(name: str, arguments: Given, inner: list[Step], notes: list[Note]) -> Step:
    """Makes the step. Version 1 checks few ranges, so a value that 2 refuses gives way unless it decides a size."""
    if name == "RandomResizedCrop" and isinstance(scale := arguments.get("scale"), tuple) and max(scale) > 1:
        arguments["scale"] = tuple(min(share, 1) for share in scale)
        notes.append(Note("old", "Albumentations 2 refuses a scale above 1, so it is cut off there.", "scale"))
    if arguments.get("compression_type") in (0, 1):
        arguments["compression_type"] = ("jpeg", "webp")[arguments["compression_type"]]
    loose = Step.of(name, arguments, _DIALECT, inner, checked=False)
    kinds = {parameter.name: parameter.kind for parameter in loose.type.parameters}
    for key, value in loose.given:
        if not kinds[key].accepts(value) and key not in (*LENGTHS, "p", "min_max_height"):
            del arguments[key]
            if value is not None:
                notes.append(Note("old", f"Albumentations 2 refuses this {key}, so its default stands in.", key))
    return replace(Step.of(name, arguments, _DIALECT, inner), notes=tuple(dict.fromkeys(notes)))


def _flip(given: Given) -> Step:
    flips = [Step.of(name, {"p": 1}, _DIALECT) for name in ("HorizontalFlip", "VerticalFlip")]
    step = Step.of("OneOf", given, _DIALECT, [*flips, Step.of("Sequential", {"p": 1}, _DIALECT, flips)])
    return replace(step, notes=(Note("old", "Albumentations 2 has no Flip; write HorizontalFlip and VerticalFlip."),))


def _to_tensor(given: Given) -> list[Step]:
    notes = (
        Note("old", "Albumentations 2 has no ToTensor; write ToFloat and ToTensorV2."),
        Note("old", "The old ToTensor also divides a mask by 255 and gives it a channel axis, which is not simulated."),
    )
    steps = [replace(Step.of("ToFloat", {}, _DIALECT), notes=notes)]
    if statistics := given.get("normalize"):
        steps.append(Step.of("Normalize", {**statistics, "max_pixel_value": 1.0}, _DIALECT))
    return [*steps, Step.of("ToTensorV2", {}, _DIALECT)]


def _dropped(name: str, key: str, new: str) -> Note:
    verb = "refuses" if name in REFUSING or new == "size" else "ignores"
    old = "height and width" if new == "size" else key
    return Note(
        "old", f"Albumentations 2 {verb} {old}; write {new}. It is read as in version 1.", new.partition("=")[0]
    )


def _example(name: str) -> str:
    return _TYPES[name].example if name in _TYPES else ""
