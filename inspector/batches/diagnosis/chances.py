"""This module works out how likely a failure is when it depends on the transforms' random draws."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Any

from inspector.basics.wording import percent
from inspector.batches.pipeline import Pipeline, Place
from inspector.batches.predicting.collation import collation_for
from inspector.batches.predicting.predictor import Predictor
from inspector.batches.predicting.transforming import Prospects
from inspector.batches.setup import Setup

CERTAIN = 0.9999


@dataclass(frozen=True)
class Risk:
    """A risk is a step that raises an error for some samples, always or only on some draws."""

    step: str
    place: Place
    error: str
    chance: float
    """Each time that it is loaded, the sample that fares worst fails with this chance."""
    files: tuple[str, ...]

    def __str__(self) -> str:
        when = "" if self.chance > CERTAIN else f" in {percent(self.chance)} of the draws"
        return f"{self.step} raises{when}: {self.error}"

    def to_json(self) -> dict[str, Any]:
        return {"step": self.step, "error": self.error, "chance": round(self.chance, 6), "files": list(self.files)}


def risks_of(setup: Setup, predictor: Predictor) -> list[Risk]:
    """Returns a risk for each step that can raise, starting with the likeliest."""
    chances: dict[Place, dict[str, float]] = defaultdict(dict)
    errors: dict[Place, str] = {}
    faults_of = cache(lambda prospects: prospects.faults)
    for at, prospects in sorted(predictor.prospects.items()):
        for fault, chance in faults_of(prospects).items():
            sample = setup.scan.dataset.samples[at]
            path, own = sample.annotation_id if fault.in_mask else sample.image, chances[fault.place]
            own[path] = own.get(path, 0) + chance
            errors.setdefault(fault.place, fault.error)
    risks = (
        Risk(_named(setup.pipeline, place), place, errors[place], min(1, max(own.values())), tuple(own))
        for place, own in chances.items()
    )
    return sorted(risks, key=lambda risk: -risk.chance)


def _named(pipeline: Pipeline, place: Place) -> str:
    """Returns the step's name with those of its containers, as in `CLAHE in OneOf`."""
    return " in ".join(pipeline.step_at(place[:end]).title for end in range(len(place), 0, -1)) or "The pipeline"


def chance_of_failing(setup: Setup, predictor: Predictor) -> float:
    """Returns the chance that in this order some sample raises in the transforms, or some batch cannot be stacked."""
    collation, passing = collation_for(setup.training), 1.0
    is_listed = setup.training.loader.collate == "list"

    @cache
    def shapes_of(prospects: Prospects) -> dict[object, float]:
        shapes: dict[object, float] = defaultdict(float)
        for result, chance in prospects.results.items():
            key = (
                result.shapes[0]
                if setup.training.has_ragged_targets and not setup.loader.pads
                else collation.what_must_match(result.shapes)
            )
            shapes[None if is_listed else key] += chance
        return dict(shapes)

    for batch in setup.epoch:
        kinds = Counter(predictor.prospects[at] for at in batch.samples if at in predictor.prospects)
        if kinds:
            shapes = shapes_of(next(iter(kinds)))
            passing *= sum(
                math.prod(shapes_of(own).get(shape, 0) ** count for own, count in kinds.items()) for shape in shapes
            )
    return round(max(0.0, 1 - passing), 9)
