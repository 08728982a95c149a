"""This module predicts what all images are after each step, for the steps' cards in the window."""

from dataclasses import dataclass

from inspector.basics.wording import counted, percent
from inspector.batches.picture import Picture
from inspector.batches.pipeline import Place
from inspector.batches.predicting.forecast import Fault, Forecast, Spread
from inspector.batches.setup import Setup
from inspector.batches.step import Step


@dataclass(frozen=True)
class StepResult:
    pictures: frozenset[Picture]
    failure_chance: float = 0
    """The step raises an error with this chance, for the image that fares worst."""
    must_stack: bool = False
    """No later step changes the size."""
    is_random: bool = False
    inner: tuple["StepResult", ...] = ()
    """A container has a result for each of its steps, which shows what that step gives when it applies."""

    @property
    def is_bad(self) -> bool:
        has_several_shapes = len({picture.shape for picture in self.pictures}) > 1
        return self.failure_chance > 0 or (self.must_stack and has_several_shapes)

    @property
    def summary(self) -> str:
        if self.failure_chance:
            is_certain = self.failure_chance > 0.9999
            return "raises an error" if is_certain else f"raises in {percent(self.failure_chance)} of the draws"
        if not self.pictures:
            return "nothing"
        shapes = {picture.shape for picture in self.pictures}
        several = "random sizes" if self.is_random else counted(len(shapes), "shape")
        dtypes = {"any type" if picture.unsure_dtype else picture.dtype for picture in self.pictures}
        return f"{list(min(shapes)) if len(shapes) == 1 else several} · {'/'.join(sorted(dtypes))}"


def trace(setup: Setup) -> list[StepResult]:
    """Returns one result for the images as loaded, and one after each step, even a disabled one."""
    pipeline, forecast = setup.pipeline, Forecast(setup.pipeline)
    loaded = frozenset(map(setup.training.loaded_image, setup.image_headers))
    results = [StepResult(loaded)]
    spreads: list[Spread] = [{(picture,): 1} for picture in loaded]
    if pipeline.refusal(()):
        return results + [StepResult(frozenset(), any(own.problem for own in step.walk())) for step in pipeline.steps]
    last_sizing = pipeline.sizing_places[-1:] if setup.loader.collate == "stack" else []
    for position, step in enumerate(pipeline.steps):
        spreads = [forecast.after(step, (position,), spread) for spread in spreads]
        results.append(_result(forecast, step, (position,), spreads, spreads, last_sizing == [position]))
    return results


def _result(
    forecast: Forecast, step: Step, place: Place, outputs: list[Spread], overall: list[Spread], must_stack: bool = False
) -> StepResult:
    """`outputs` are the step's own results. `overall` are those of the outermost step, which have the true chances."""
    images = [[own[0] for own in spread if not isinstance(own, Fault)] for spread in outputs]
    places = [(*place, position) for position in range(len(step.inner))]
    return StepResult(
        pictures=frozenset(image for own in images for image in own),
        failure_chance=max((_chance_within(place, spread) for spread in overall), default=0),
        must_stack=must_stack,
        is_random=any(len({image.shape for image in own}) > 1 for own in images),
        inner=tuple(
            _result(forecast, inner, at, list(forecast.seen[at].values()), overall)
            for inner, at in zip(step.inner, places, strict=True)
        ),
    )


def _chance_within(place: Place, spread: Spread) -> float:
    return sum(chance for own, chance in spread.items() if isinstance(own, Fault) and own.place[: len(place)] == place)
