"""What happens in an epoch. Prediction and the real run both answer in these terms."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from inspector.batches.loader import Batch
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


def odd_ones_out(batch: Batch, shapes: Sequence[object]) -> tuple[int, ...]:
    """The samples that differ from the batch's most common shape; in a tie, from the earlier one."""
    usual = Counter(shapes).most_common(1)[0][0]
    return tuple(sample for sample, shape in zip(batch.samples, shapes, strict=True) if shape != usual)
