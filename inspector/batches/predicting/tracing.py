"""This module predicts the images' shapes and types after each step, for the window's list of steps."""

from contextlib import suppress
from dataclasses import dataclass

from inspector.basics.wording import counted
from inspector.batches.picture import Picture, Raises
from inspector.batches.setup import Setup


@dataclass(frozen=True)
class StepResult:
    pictures: frozenset[Picture]
    raises: bool = False
    """The step raises an error for at least one image."""
    must_stack: bool = False
    """No later step changes the size."""
    is_random: bool = False

    @property
    def is_bad(self) -> bool:
        return self.raises or (self.must_stack and len({picture.shape for picture in self.pictures}) > 1)

    @property
    def summary(self) -> str:
        if self.raises or not self.pictures:
            return "raises an error" if self.raises else "nothing"
        shapes = {picture.shape for picture in self.pictures}
        several = "random sizes" if self.is_random else counted(len(shapes), "shape")
        shape = list(min(shapes)) if len(shapes) == 1 else several
        return f"{shape} · {'/'.join(sorted({picture.dtype for picture in self.pictures}))}"


def trace(setup: Setup) -> list[StepResult]:
    """Returns one result for the images as loaded, and one after each step, even a disabled one."""
    training, steps = setup.training, setup.pipeline.steps
    draws = (0, 0.33, 0.67, 1) if training.has_random_size else (0,)
    results = [
        StepResult(frozenset(training.loaded_image(header, draw) for header in setup.image_headers for draw in draws))
    ]
    sizing = setup.pipeline.sizing_places
    for place, step in enumerate(steps):
        before, after = results[-1], []
        for picture in before.pictures:
            with suppress(Raises):
                after.append(step.predict(picture))
        must_stack = sizing[-1:] == [place] and setup.loader.collate == "stack"
        is_random = before.is_random or (step.enabled and step.type.random_size(step.arguments))
        results.append(StepResult(frozenset(after), len(after) < len(before.pictures), must_stack, is_random))
    return results
