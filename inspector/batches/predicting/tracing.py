"""What the images look like after each step."""

from contextlib import suppress
from dataclasses import dataclass

from inspector.basics.wording import counted
from inspector.batches.picture import Picture, Raises
from inspector.batches.setup import Setup


@dataclass(frozen=True)
class StepResult:
    pictures: frozenset[Picture]
    raises: bool = False
    """For some image, the step does."""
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
    """The images as loaded, and then after each step, switched on or not."""
    training, steps = setup.training, setup.pipeline.steps
    draws = (0, 0.33, 0.67, 1) if training.has_random_size else (0,)
    stages = [
        StepResult(frozenset(training.loaded_image(header, draw) for header in setup.image_headers for draw in draws))
    ]
    sizing = setup.pipeline.sizing_places
    for place, step in enumerate(steps):
        results = []
        for picture in stages[-1].pictures:
            with suppress(Raises):
                results.append(step.predict(picture))
        must_stack = sizing[-1:] == [place] and setup.loader.collate == "stack"
        is_random = stages[-1].is_random or (step.enabled and step.type.random_size(step.arguments))
        stages.append(StepResult(frozenset(results), len(results) < len(stages[-1].pictures), must_stack, is_random))
    return stages
