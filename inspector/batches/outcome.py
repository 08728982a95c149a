"""These types record what happens in an epoch. The prediction and the real run both return them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from inspector.basics.advice import joined, parts_of
from inspector.basics.wording import counted
from inspector.batches.loader import Batch
from inspector.batches.picture import Raises, Shape

Shapes = tuple[Shape, Shape | None]
"""These are the shapes of a sample's image and target after the transforms."""
BatchShapes = dict[str, Shape | list[Shape]]
"""This gives the shape of each tensor in a batch, by name. Tensors that are not stacked give a list of shapes."""


@dataclass(frozen=True)
class Stop:
    """A stop is an exception that ends a batch. Its stage is `load`, `transform`, `collate`, `model` or `loss`."""

    stage: str
    code: str
    error: str
    samples: tuple[int, ...]
    """These samples cause the exception."""
    in_mask: bool = False


@dataclass(frozen=True)
class ShapeCount:
    image: Shape
    target: Shape | None
    samples: int

    def to_json(self) -> dict[str, Any]:
        return {
            "image": list(self.image),
            "target": None if self.target is None else list(self.target),
            "samples": self.samples,
        }


@dataclass(frozen=True)
class Outcome:
    shapes: dict[int, Shapes]
    """Only the samples that got through the transforms have shapes."""
    stops: dict[int, Stop]
    """The key is the failing batch's position in the epoch."""
    device: str | None = None
    first_batch: BatchShapes = field(default_factory=dict)
    """These are the shapes of the first batch that collates without an error."""
    placement: dict[str, str] = field(default_factory=dict)
    """A real run notes here on which device it saw each tensor, from the transforms to the loss."""
    seconds: float | None = None
    peak_bytes: int | None = None
    """This is the peak of the whole run, with the simulator's own transforms."""
    training_peak_bytes: int | None = None
    """This is the peak of the model, its optimizer and one collated batch. Only CUDA can measure it."""
    card_bytes: int | None = None
    largest_batch: int | None = None
    larger_may_fit: bool = False
    """The search for the largest batch ended before any size had proved too large."""

    @property
    def shape_counts(self) -> tuple[ShapeCount, ...]:
        """Counts the samples of each shape, starting with the most common."""
        return tuple(ShapeCount(*both, count) for both, count in Counter(self.shapes.values()).most_common())


@dataclass(frozen=True)
class Failure:
    batch: int
    split: str | None
    stage: str
    code: str
    files: tuple[str, ...]
    exception: str
    error: str
    """This is torch's message, without the exception's name."""

    @classmethod
    def of(cls, batch: Batch, stop: Stop, files: Iterable[str]) -> "Failure":
        start, *rest = parts_of(stop.error)
        exception, _, text = str(start).partition(": ")
        error = joined(text, *rest)
        return cls(batch.number, batch.split, stop.stage, stop.code, tuple(files), exception, error)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"files": list(self.files)}


def error_text(error: BaseException) -> str:
    return str(error) if isinstance(error, Raises) else f"{type(error).__name__}: {error}"


def verdict_of(batches: int, failures: Sequence[Failure], observed: bool, flaw: str | None = None) -> str:
    if failures:
        where = f"batch {failures[0].batch}" + (f" of {failures[0].split}" if failures[0].split else "")
        count = f"{len(failures):,} of {counted(batches, 'batch')} {'fails' if len(failures) == 1 else 'fail'}"
        return f"Training {'stops' if observed else 'would stop'} at {where}. {count}."
    if not batches:
        return "There is no full batch, so training would see no data."
    passing = "The only batch passes" if batches == 1 else f"All {batches:,} batches pass"
    return f"{passing}, but {flaw}." if flaw else f"{passing}."


def with_odd_ones_out(outcome: Outcome) -> Outcome:
    """Blames each batch that cannot be stacked on those of its samples whose shape is rarer in the whole epoch."""
    counts = [Counter(both[side] for both in outcome.shapes.values()) for side in (0, 1)]

    def narrowed(stop: Stop) -> Stop:
        if stop.stage != "collate" or stop.code == "bad-box":
            return stop
        shapes = {at: outcome.shapes[at][stop.in_mask] for at in stop.samples if at in outcome.shapes}
        if len(set(shapes.values())) < 2:
            return stop
        usual = max(shapes.values(), key=counts[stop.in_mask].__getitem__)
        return replace(stop, samples=tuple(sample for sample, shape in shapes.items() if shape != usual))

    return replace(outcome, stops={place: narrowed(stop) for place, stop in outcome.stops.items()})
