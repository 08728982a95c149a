"""A pipeline is a list of transforms, held as plain values."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from inspector.basics.decisions import Decision
from inspector.basics.wording import choose_from, require_choice
from inspector.batches.picture import IMAGE_MODES, Picture
from inspector.batches.step import LENGTHS, Dice, InvalidStep, Move, Note, Step, no_dice, type_named
from inspector.batches.steps import DIALECTS, StepType

__all__ = ["Ending", "InvalidStep", "Loading", "Note", "Pipeline", "Step", "require_dialect", "type_named"]

Place = tuple[int, ...]
"""A place is a step's position in the pipeline, followed by its positions in the containers that hold it."""

_UNEQUAL_SIZES = (
    "ValueError: Height and Width of image, mask or masks should be equal. You can disable shapes check by setting a "
    "parameter is_check_shapes=False of Compose class (do it only if you are sure about your data consistency)."
)


_UNNAMED = "KeyError: 'You have to pass data to augmentations as named arguments, for example: aug(image=image)'"
_NOT_STACKED = (
    "TypeError: default_collate: batch must contain tensors, numpy arrays, numbers, dicts or lists; found "
    "<class 'PIL.Image.Image'>"
)
TO_TENSOR = ("ToTensor", "PILToTensor", "ToImage", "ToTensorV2")

Ending = Literal["converts", "returns", "stacks"]
"""After the steps, a Dataset `converts` the image, or `returns` it as it is. `stacks` adds torch's own collation."""


@dataclass(frozen=True)
class Loading:
    """This is what a script shows of the Dataset around the steps. What it does not show has the default."""

    image_mode: str | None = None
    mask_mode: str | None = None
    is_sure: bool = True
    """The modes rest on no guess."""
    form: str | None = None
    """The first step gets the image as `pillow`, as an `array` or as a `tensor`."""
    positional_arguments: int = 0
    """The pipeline is called with this many."""
    ending: Ending = "converts"
    shares_draws: bool = False
    """The mask's own steps get the same random numbers as the image's."""

    def __post_init__(self) -> None:
        for mode in filter(None, (self.image_mode, self.mask_mode)):
            require_choice(mode, IMAGE_MODES, "image mode")

    @property
    def for_any_library(self) -> "Loading":
        """Leaves out how the pipeline is called, since a Dataset for another library would differ in that."""
        return replace(self, form=None, positional_arguments=0, ending="converts")


@dataclass(frozen=True)
class Pipeline:
    steps: tuple[Step, ...] = ()
    dialect: str = "v1"
    checks_shapes: bool = True
    """Albumentations' Compose refuses an image and a mask of different sizes, unless it is told not to."""
    choice: Decision | None = field(default=None, compare=False)
    """This says which of a script's pipelines was taken. It is not stored."""
    loading: Loading = Loading()
    is_version_1: bool = False
    """The code was read with the arguments and defaults of Albumentations 1."""
    mask_guess: str = ""
    """This sentence says what is guessed about the mask's way through the Dataset."""
    settings: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Maps the text of a step's note to the name in the code whose value would settle it. It is not stored."""
    unused_values: str = field(default="", compare=False)
    """This warns of values that the user gave in vain. It is not stored."""

    def __post_init__(self) -> None:
        require_dialect(self.dialect)

    @property
    def active(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.enabled)

    @property
    def sizing_places(self) -> list[int]:
        """Returns the positions of the steps that may change the size, or hold one that may."""
        return [at for at, step in enumerate(self.steps) if step.may_change_size]

    @property
    def normalizes(self) -> bool:
        return any(step.type.normalizes for step in self.walk())

    @property
    def lacks_tensor(self) -> bool:
        """Says whether the image is no tensor after the steps. An unknown step may have made one."""
        for step in reversed(list(self.walk())):
            if step.name in TO_TENSOR or step.type.is_unknown:
                return False
            if step.name == "ToPILImage":
                return True
        return self.loading.form != "tensor"

    def walk(self) -> Iterator[Step]:
        """Yields all steps that are switched on, with those in containers."""
        for step in self.steps:
            yield from step.walk()

    def route(self, dice: Dice = no_dice) -> list[list[Move]]:
        """Returns the moves that one sample makes in each of the steps."""
        return [list(step.route(dice)) for step in self.steps]

    def refusal(self, pictures: tuple[Picture, ...]) -> str | None:
        """Returns the error that the library raises before any step is applied, or None."""
        if self._problem:
            return f"ValueError: {self._problem}"
        is_checked = self.dialect == "albumentations" and self.checks_shapes and self.active
        if is_checked and any(own.role == "mask" and own.size != pictures[0].size for own in pictures):
            return _UNEQUAL_SIZES
        return self._misuse if pictures else None

    @cached_property
    def _misuse(self) -> str | None:
        """Returns the error that follows from how the script's Dataset uses the pipeline."""
        loading = self.loading
        if self.dialect == "albumentations":
            if loading.positional_arguments:
                return _UNNAMED
            return "TypeError: image must be numpy array type" if loading.form == "pillow" else None
        if self.dialect == "v1" and loading.positional_arguments > 1:
            given = loading.positional_arguments + 1
            return f"TypeError: Compose.__call__() takes 2 positional arguments but {given} were given"
        if self.dialect == "v1" and self.misreads_arrays:
            is_measured = self.active[0].type.geometry in ("resize", "crop")
            cause = "Unexpected type" if is_measured else "img should be PIL Image. Got"
            return f"TypeError: {cause} <class 'numpy.ndarray'>"
        return _NOT_STACKED if loading.ending == "stacks" and loading.form == "pillow" and self.lacks_tensor else None

    @property
    def misreads_arrays(self) -> bool:
        """Says whether torchvision gets an array before any step converts it."""
        if self.dialect == "albumentations" or self.loading.form != "array" or not self.active:
            return False
        first = next((step for step in self.walk() if not step.type.is_container), self.active[0])
        return not first.type.is_unknown and first.name not in ("ToTensor", "ToImage", "ToPILImage")

    @cached_property
    def _problem(self) -> str | None:
        return next((step.problem for step in self.walk() if step.problem), None)

    def predict(self, picture: Picture) -> Picture:
        for step in self.steps:
            picture = step.predict(picture)
        return picture

    def step_at(self, place: Place) -> Step:
        step = self.steps[place[0]]
        for position in place[1:]:
            step = step.inner[position]
        return step

    def mapped(self, change: Callable[[Step], Step | None]) -> "Pipeline":
        """Changes every step, also in containers. None removes a step, and a container goes with its last step."""

        def changed(steps: tuple[Step, ...]) -> tuple[Step, ...]:
            results = (holding(step) if step.type.is_container else change(step) for step in steps)
            return tuple(filter(None, results))

        def holding(container: Step) -> Step | None:
            inner = changed(container.inner)
            return container.with_inner(inner) if inner or not container.inner else None

        return replace(self, steps=changed(self.steps))

    def only(self, wanted: Callable[[StepType], object]) -> "Pipeline":
        return self.mapped(lambda step: step if wanted(step.type) else None)

    def with_arguments(self, **changes: Any) -> "Pipeline":
        """Sets the arguments on every step that takes all of them. A dropout's fill is no padding, and stays."""

        def changed(step: Step) -> Step:
            is_meant = changes.keys() <= step.arguments.keys() and step.type.geometry != "erase"
            return step.with_arguments(**changes) if is_meant and not step.problem else step

        return self.mapped(changed)

    def spliced(self, start: int, stop: int, *steps: Step, within: Place = ()) -> "Pipeline":
        """Replaces the steps from `start` up to `stop` with `steps`, at the top or `within` a container."""
        if not within:
            return replace(self, steps=(*self.steps[:start], *steps, *self.steps[stop:]))
        container = self.step_at(within)
        changed = container.with_inner((*container.inner[:start], *steps, *container.inner[stop:]))
        return self.with_step(within, changed)

    def with_step(self, place: Place, step: Step) -> "Pipeline":
        return self.spliced(place[-1], place[-1] + 1, step, within=place[:-1])

    def for_target(self, scale: float) -> "Pipeline":
        """Keeps only the geometry and the type conversions, scaled for a target that is `scale` times as large."""

        def scaled(length: Any) -> Any:
            return tuple(map(scaled, length)) if isinstance(length, tuple) else length and round(length * scale)

        def for_target(step: Step) -> Step | None:
            if not step.enabled or not (step.geometric or step.type.converts):
                return None
            return step.with_arguments(**{name: scaled(value) for name, value in step.given if name in LENGTHS})

        return replace(self.mapped(for_target), loading=Loading(), mask_guess="")

    def in_dialect(self, dialect: str) -> "Pipeline":
        def translated(step: Step) -> Step:
            other = Step.of(step.name, dict(step.given), dialect, map(translated, step.inner))
            return replace(other, enabled=step.enabled, notes=step.notes)

        if dialect == self.dialect:
            return self
        require_dialect(dialect)
        steps, loading = tuple(map(translated, self.steps)), self.loading.for_any_library
        return replace(self, steps=steps, dialect=dialect, loading=loading, is_version_1=False)

    def __str__(self) -> str:
        steps = ", ".join(map(str, self.active))
        return steps if self.checks_shapes else f"Compose([{steps}], is_check_shapes=False)"


def require_dialect(dialect: str) -> None:
    if dialect not in DIALECTS:
        raise InvalidStep(f"There is no dialect {dialect!r}. {choose_from(dialect, DIALECTS)}")
