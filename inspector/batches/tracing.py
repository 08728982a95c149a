"""What the images look like after each step."""

from contextlib import suppress
from dataclasses import dataclass

from inspector.batches.picture import Picture, Raises
from inspector.batches.setup import Setup
from inspector.wording import counted


@dataclass(frozen=True)
class Stage:
    pictures: frozenset[Picture]
    raises: bool = False
    """For some image, the step does."""
    is_last_geometry: bool = False

    @property
    def is_bad(self) -> bool:
        return self.raises or (self.is_last_geometry and len({picture.shape for picture in self.pictures}) > 1)

    @property
    def summary(self) -> str:
        if self.raises or not self.pictures:
            return "raises an error" if self.raises else "nothing"
        shapes = {picture.shape for picture in self.pictures}
        shape = str(list(min(shapes))) if len(shapes) == 1 else counted(len(shapes), "different shape")
        return f"{shape} · {'/'.join(sorted({picture.dtype for picture in self.pictures}))}"


def trace(setup: Setup) -> list[Stage]:
    """The images as loaded, and then after each step, switched on or not."""
    headers = {image.header for image in setup.scan.images if image.header}
    stages = [Stage(frozenset(Picture.loaded(header, as_rgb=setup.targets.as_rgb) for header in headers))]
    steps = setup.pipeline.steps
    sizing = [place for place, step in enumerate(steps) if step.enabled and step.type.geometric]
    for place, step in enumerate(steps):
        results = []
        for picture in stages[-1].pictures:
            with suppress(Raises):
                results.append(step.type.predict(picture, step.arguments) if step.enabled else picture)
        stages.append(Stage(frozenset(results), len(results) < len(stages[-1].pictures), sizing[-1:] == [place]))
    return stages
