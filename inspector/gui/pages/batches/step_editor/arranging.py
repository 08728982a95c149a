"""These functions add, remove and move a pipeline's steps at any depth. They know nothing of widgets."""

from collections.abc import Iterator

from inspector.batches.pipeline import Pipeline, Place, Step

Gap = Place
"""A gap is where a step can be put: before the step at this place, or after the last one of its list."""


def steps_within(pipeline: Pipeline, within: Place) -> tuple[Step, ...]:
    return pipeline.step_at(within).inner if within else pipeline.steps


def places(pipeline: Pipeline, within: Place = ()) -> Iterator[Place]:
    """Yields the place of every step, even if it is switched off, in the order of the code."""
    for position in range(len(steps_within(pipeline, within))):
        yield (*within, position)
        yield from places(pipeline, (*within, position))


def lies_in(inner: Place, outer: Place) -> bool:
    return len(inner) > len(outer) and inner[: len(outer)] == outer


def end_of(pipeline: Pipeline, within: Place) -> Gap:
    return (*within, len(steps_within(pipeline, within)))


def usual_gap(pipeline: Pipeline, step: Step, within: Place) -> Gap:
    """Returns where a new step goes: geometry comes first, then color, then the steps that change the type."""
    if within or step.type.is_unknown:
        return end_of(pipeline, within)
    known = ((position, other) for position, other in enumerate(pipeline.steps) if not other.type.is_unknown)
    return (max((position + 1 for position, other in known if _rank(other) <= _rank(step)), default=0),)


def inserted(pipeline: Pipeline, gap: Gap, step: Step, weight: float | None = None) -> Pipeline:
    """Puts the step in. Where its container has a list of weights, it gets `weight`, or else their mean."""
    within, at = gap[:-1], gap[-1]
    longer = pipeline.spliced(at, at, step, within=within)
    if weights := _weights(pipeline, within):
        weight = round(sum(weights) / len(weights), 4) if weight is None else weight
        return _weighted(longer, within, (*weights[:at], weight, *weights[at:]))
    return longer


def removed(pipeline: Pipeline, place: Place) -> Pipeline:
    within, at = place[:-1], place[-1]
    weights = _weights(pipeline, within)
    return _weighted(pipeline.spliced(at, at + 1, within=within), within, (*weights[:at], *weights[at + 1 :]))


def moved(pipeline: Pipeline, place: Place, gap: Gap) -> Pipeline:
    if place_after_move(place, gap) == place:
        return pipeline
    weights = _weights(pipeline, place[:-1]) if gap[:-1] == place[:-1] else ()
    weight = weights[place[-1]] if weights else None
    return inserted(removed(pipeline, place), place_after_move(place, gap), pipeline.step_at(place), weight)


def place_after_move(place: Place, gap: Gap) -> Place:
    """Returns the step's new place. What followed it in its old list has moved up by one."""
    depth = len(place) - 1
    if lies_in(gap, place[:-1]) and gap[depth] > place[depth]:
        return (*gap[:depth], gap[depth] - 1, *gap[depth + 1 :])
    return gap


def gap_above(pipeline: Pipeline, place: Place) -> Gap | None:
    return (*place[:-1], place[-1] - 1) if place[-1] else None


def gap_below(pipeline: Pipeline, place: Place) -> Gap | None:
    return (*place[:-1], place[-1] + 2) if place[-1] + 1 < len(steps_within(pipeline, place[:-1])) else None


def gap_outside(pipeline: Pipeline, place: Place) -> Gap | None:
    return (*place[:-2], place[-2] + 1) if len(place) > 1 else None


def gap_inside(pipeline: Pipeline, place: Place) -> Gap | None:
    """Returns the end of the container just above the step, or else the start of the one just below."""
    above, below = (*place[:-1], place[-1] - 1), (*place[:-1], place[-1] + 1)
    containers = containers_for(pipeline, place)
    if above in containers:
        return end_of(pipeline, above)
    return (*below, 0) if below in containers else None


def containers_for(pipeline: Pipeline, place: Place) -> list[Place]:
    """Returns the containers that the step could be moved into."""
    others = (other for other in places(pipeline) if other not in (place, place[:-1]) and not lies_in(other, place))
    return [other for other in others if pipeline.step_at(other).type.is_container]


def _weights(pipeline: Pipeline, within: Place) -> tuple[float, ...]:
    if not within or (container := pipeline.step_at(within)).problem:
        return ()
    return weights if isinstance(weights := container.arguments.get("p"), tuple) else ()


def _weighted(pipeline: Pipeline, within: Place, weights: tuple[float, ...]) -> Pipeline:
    return pipeline.with_step(within, pipeline.step_at(within).with_arguments(p=weights)) if weights else pipeline


def _rank(step: Step) -> int:
    if step.type.is_container:
        return max(map(_rank, step.inner), default=1)
    if step.type.needs_tensor:
        return 4
    return 3 if step.type.converts else 2 if step.type.normalizes else 0 if step.type.geometric else 1
