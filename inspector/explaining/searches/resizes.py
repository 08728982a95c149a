"""This module guesses which resize could have turned the stored sizes into those in a message."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from inspector.basics.errors import InspectorError
from inspector.batches.picture import Picture, Raises
from inspector.batches.pipeline import Pipeline, Step
from inspector.batches.setup import Setup

Size = tuple[int, int]

_USUAL_SIDES = (224, 256, 512, 128, 299, 384, 320, 448, 480, 600, 640, 800, 1024, 64, 32)


@dataclass(frozen=True)
class Resizing:
    pipeline: Pipeline
    scale: float = 1

    def __call__(self, size: Size) -> Size | None:
        """Returns the new size, or None if a step would raise."""
        picture = Picture(3, int(size[0] * self.scale), int(size[1] * self.scale), "uint8", "pillow")
        try:
            for place in self.pipeline.sizing_places:
                picture = self.pipeline.steps[place].predict(picture)
        except Raises:
            return None
        return picture.size

    @property
    def phrase(self) -> str:
        """Returns words such as " after Resize(224)", to end a sentence about sizes."""
        steps = ", ".join(str(self.pipeline.steps[place]) for place in self.pipeline.sizing_places)
        return f" after {steps}" if steps else f" after scaling by {self.scale}" if self.scale != 1 else ""

    def put_into(self, setup: Setup) -> Setup:
        """Puts the guessed steps into a setup that has none. The user's own steps are never replaced."""
        return setup if setup.pipeline.active else replace(setup, pipeline=self.pipeline)


def resizings(given: Pipeline, sizes: Sequence[Size] = (), sides: Sequence[int] = ()) -> Iterator[Resizing]:
    """Yields the guesses, likeliest first. A message gives whole `sizes` or, in old wordings, only some `sides`."""
    if given.sizing_places:
        yield Resizing(given)
    yield Resizing(Pipeline())
    shorts = [max(map(min, sizes))] if sizes else [*sorted(sides)[:1], *_USUAL_SIDES]
    longs = [max(map(max, sizes))] if sizes else [*sorted(sides)[-1:], *_USUAL_SIDES]
    for short, long in zip(shorts, longs, strict=False):
        yield from _step("Resize", "v1", size=short)
        yield from _step("SmallestMaxSize", "albumentations", max_size=short)
        yield from _step("LongestMaxSize", "albumentations", max_size=long)
        yield from _step("Resize", "v2", size=None, max_size=long)
        if sizes:
            yield from _step("Resize", "v1", size=short, max_size=long)
    yield from (Resizing(Pipeline(), scale) for scale in (0.5, 0.25))


def _step(name: str, dialect: str, **arguments: int | None) -> list[Resizing]:
    """Returns the resize as a list, which is empty if the message's numbers make no valid step."""
    try:
        return [Resizing(Pipeline((Step.of(name, arguments, dialect),), dialect))]
    except InspectorError:
        return []
