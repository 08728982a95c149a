"""What happens in an epoch. Prediction and the real run both answer in these terms."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from inspector.batches.picture import Shape

Shapes = tuple[Shape, Shape | None]
"""A sample's image and target, after the transforms."""


@dataclass(frozen=True)
class Stop:
    """An exception that ends a batch."""

    stage: str
    code: str
    error: str
    samples: tuple[int, ...]
    """The samples at fault."""
    in_mask: bool = False


@dataclass(frozen=True)
class Outcome:
    shapes: dict[int, Shapes]
    """For each sample that got through the transforms."""
    stops: dict[int, Stop]
    """For each failing batch, by its place in the epoch."""
    device: str | None = None
    placement: dict[str, str] = field(default_factory=dict)
    """Where a real run's tensors were seen after each stage."""


@dataclass(frozen=True)
class Failure:
    batch: int
    split: str | None
    stage: str
    code: str
    files: tuple[str, ...]
    exception: str
    error: str
    """Torch's message."""

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"files": list(self.files)}


def with_odd_ones_out(outcome: Outcome) -> Outcome:
    """Narrows each batch that does not stack to the samples whose shape is rarer in the whole epoch."""
    counts = [Counter(both[part] for both in outcome.shapes.values()) for part in (0, 1)]

    def narrowed(stop: Stop) -> Stop:
        shapes = {sample: outcome.shapes[sample][stop.in_mask] for sample in stop.samples}
        usual = max(shapes.values(), key=counts[stop.in_mask].__getitem__)
        return replace(stop, samples=tuple(sample for sample, shape in shapes.items() if shape != usual))

    return replace(outcome, stops={at: narrowed(s) if s.stage == "collate" else s for at, s in outcome.stops.items()})
