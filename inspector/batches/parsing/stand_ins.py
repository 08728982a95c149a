"""This module finds values for the arguments that the code does not settle, and says so in notes."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from inspector.batches.parsing.flow.operations import FAILURES
from inspector.batches.parsing.flow.state import Answers
from inspector.batches.parsing.flow.values import NOTHING, Open, is_settled, likely_value, line_of, resolved, roots_of
from inspector.batches.parsing.words import USUAL_SIZE, words_in
from inspector.batches.pipeline import InvalidStep, Note, Step
from inspector.batches.step import LENGTHS
from inspector.batches.steps import Parameter, StepType
from inspector.batches.steps.kinds import frozen
from inspector.batches.steps.spec import pair

_DIVISORS = ("pad_height_divisor", "pad_width_divisor")
_SIZES = (*LENGTHS, "min_max_height", *_DIVISORS)
_OFFSETS = ("padding", "px", "x_min", "y_min")
_SHAPING = (
    *("expand", "pad_if_needed", "keep_size", "fit_output", "crop_border", "transpose_mask", "num_output_channels"),
    *("dtype", "mode", "percent", "scale_range", "side_range", "mask_interpolation", "fill_mask", "mask_value"),
)
_FACTORS = {"ratio", "pct", "percent", "scale", "factor", "frac", "fraction", "rate", "zoom"}
_MARGINS = {"pad", "padding", "margin", "border", "offset", "extra"}


@dataclass
class StandIns:
    answers: Answers
    sizes: Mapping[str, int] = field(default_factory=dict)
    """These names take another size than `usual`."""
    usual: int = USUAL_SIZE
    taken: dict[str, Any] = field(default_factory=dict)
    """Maps each name that the user could settle to what stands in for it, or to None for a default."""
    guessed_sizes: list[str] = field(default_factory=list)
    needed: dict[str, int] = field(default_factory=dict)
    """These names decide a size and are bound nowhere. Each has its line."""
    settings: dict[str, str] = field(default_factory=dict)
    """Maps the text of a note to the name whose value would settle it."""

    def note(self, kind: Any, text: str, argument: str | None, setting: str | None) -> Note:
        if setting:
            self.settings[text] = setting
        return Note(kind, text, argument)

    def settle(
        self, value: Any, key: str, step_type: StepType | None, parameter: Parameter | None, wants_pair: bool
    ) -> tuple[Any, list[Note]]:
        """Returns the argument's value, or `NOTHING` if its default or its example has to serve."""
        if is_settled(value):
            return frozen(value), []
        roots = {root.name: root for root in roots_of(value)}
        missing = [root for name, root in roots.items() if name not in self.answers.values]
        self.answers.used.update(roots)
        if roots and not missing:
            return self._answered(value, key), []
        is_absent = isinstance(value, Open) and value.likely is None
        if is_absent and parameter and parameter.default is None:
            return NOTHING, []
        if key in _SIZES and missing:
            return self._size(value, key, missing, parameter, wants_pair)
        return self._default(value, key, missing, step_type)

    def _answered(self, value: Any, key: str) -> Any:
        try:
            return resolved(value, lambda root: self.answers.take(root.name))
        except FAILURES as error:
            names = " and ".join(dict.fromkeys(root.name for root in roots_of(value)))
            raise InvalidStep(f"The value given for {names} does not fit {key}.") from error

    def _size(
        self, value: Any, key: str, missing: list[Open], parameter: Parameter | None, wants_pair: bool
    ) -> tuple[Any, list[Note]]:
        unbound = (root for root in missing if root.origin == "unbound" and root.likely is NOTHING)
        self.needed |= {root.name: line_of(root.node) for root in unbound}
        names = [root.name for root in missing]
        options = [self._options(root, key, root is value, wants_pair) for root in missing]
        for values in product(*options[:4], *(one[:1] for one in options[4:])):
            given = {**self.answers.values, **dict(zip(names, values, strict=True))}
            try:
                size = resolved(value, lambda root: given[root.name])  # noqa: B023
            except FAILURES:
                continue
            size = _whole(size)
            if is_settled(size) and (parameter is None or parameter.kind.accepts(size)):
                self.taken |= {name: given[name] for name in names}
                self.guessed_sizes += [name for name in names if name not in self.guessed_sizes]
                return size, [self.note("guess", _stands_in(name, given[name]), key, name) for name in names]
        whole = Open(missing[0].node, alias=names[0])
        if isinstance(value, Open) and not value.operation:
            return self._default(whole, key, missing, None)
        return self._size(whole, key, [whole], parameter, wants_pair)

    def _options(self, root: Open, key: str, is_whole_argument: bool, wants_pair: bool) -> list[Any]:
        words, size = set(words_in(root.name.rpartition(".")[2])), self.sizes.get(root.name, self.usual)
        if key in _DIVISORS:
            size = 32
        elif (key in _OFFSETS and is_whole_argument) or (
            words & _MARGINS and not is_whole_argument and "size" not in words
        ):
            size = 0
        elif words & _FACTORS and not is_whole_argument and "size" not in words:
            size = 1
        known = [one for one in (self.taken.get(root.name), root.likely) if one not in (None, NOTHING)]
        is_pair = wants_pair and is_whole_argument and not root.is_number
        return known + ([(size, size), size] if is_pair else [size, (size, size)])

    def _default(self, value: Any, key: str, missing: list[Open], step_type: StepType | None) -> tuple[Any, list[Note]]:
        names = [root.name for root in missing]
        setting = next(iter(names), None)
        subject = setting or f"The value of {key}"
        kind: Any = "guess" if step_type is None or _matters(key, step_type) else "default"
        if (likely := likely_value(value)) is not NOTHING:
            self.taken |= {root.name: root.likely for root in missing}
            return likely, [self.note(kind, _stands_in(root.name, root.likely), key, root.name) for root in missing]
        self.taken |= {name: None for name in names if name not in self.taken}
        if key in ("mean", "std") and step_type and step_type.name == "Normalize":
            self.taken |= dict.fromkeys(names if isinstance(value, Open) and not value.operation else (), 0.5)
            # One number fits any channels, while the real ones may not.
            note = self.note("guess", _stands_in(subject, 0.5), key, setting)
            return (0.5 if step_type.dialect == "albumentations" else (0.5,)), [note]
        return NOTHING, [self.note(kind, f"{subject} is not in the code, so {key} takes a usual value.", key, setting)]


def misfits(steps: Iterable[Step], smallest: int) -> int:
    """Counts the steps whose size does not fit the steps before them. The images are `smallest` at least."""
    count, shortest, longest = 0, smallest, 0
    for step in (part for top in steps for part in top.walk()):
        given, sides = step.arguments, _sides(step)
        padding = given.get("padding") or 0
        shortest += 2 * (min(padding) if isinstance(padding, tuple) else padding)
        if not sides:
            continue
        if step.name == "PadIfNeeded":
            if longest > min(sides):
                count += 1
            shortest, longest = max(min(sides), 0 if longest else shortest), 0
            continue
        is_plain_crop = step.type.geometry == "crop" and "interpolation" not in given and not given.get("pad_if_needed")
        if is_plain_crop and max(sides) > shortest:
            count += 1
        shortest, longest = min(sides), max(sides) if step.name == "LongestMaxSize" else 0
    return count


def settled_sizes(steps: Iterable[Step]) -> Iterator[int]:
    """Yields the sizes that the code itself gives."""
    for step in (part for top in steps for part in top.walk()):
        if not any(note.kind == "guess" and note.argument in _SIZES for note in step.notes):
            yield from _sides(step)
        if step.name == "RandomCrop" and step.arguments.get("padding") == 4:
            yield 32  # This is the recipe for CIFAR.


def _sides(step: Step) -> list[int]:
    keys = ["size", "height", "width", "min_height", "min_width"]
    if step.name.endswith("MaxSize"):
        keys.append("max_size")
    return [side for key in keys for side in pair(step.arguments.get(key)) if isinstance(side, int)]


def _matters(key: str, step_type: StepType) -> bool:
    """Tells whether an argument can change shapes or labels."""
    if key == "p":
        turns = step_type.name in ("Transpose", "RandomRotate90", "D4", "SquareSymmetry")
        return turns or step_type.is_container or step_type.geometry in ("resize", "crop", "pad")
    is_for_masks = step_type.geometric and key in ("fill", "interpolation", "border_mode")
    return key in _SHAPING or is_for_masks or (step_type.geometry == "resize" and key == "scale_limit")


def _whole(size: Any) -> Any:
    if isinstance(size, tuple):
        return tuple(map(_whole, size))
    return round(size) if isinstance(size, float) and abs(size) < 1e9 else size


def _stands_in(name: str, value: Any) -> str:
    return f"{name} is not in the code, so {value!r} stands in for it."
