"""This module estimates the padding and the memory that an epoch needs."""

from dataclasses import dataclass, replace
from typing import Any

from inspector.basics.wording import spelled_bytes
from inspector.batches.loader import plan_epoch
from inspector.batches.models import model_named
from inspector.batches.outcome import Outcome
from inspector.batches.setup import Setup

# A CUDA context, cuDNN's workspace and the allocator's slack take about this much of a card.
_RESERVED_SHARE = 0.1


@dataclass(frozen=True)
class Memory:
    peak_bytes: int
    is_estimate: bool
    card_bytes: int | None = None
    largest_batch: int | None = None

    def __str__(self) -> str:
        peak = f"{'Estimated' if self.is_estimate else 'Measured'} peak memory: {spelled_bytes(self.peak_bytes)}."
        if self.largest_batch is None or self.card_bytes is None:
            return peak
        about = "about " if self.is_estimate else ""
        return f"{peak} The largest batch that fits {spelled_bytes(self.card_bytes)} is {about}{self.largest_batch}."

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


def padding_shares(setup: Setup, outcome: Outcome) -> dict[str, float]:
    """Returns, for each collation that pads, the fraction of an epoch's pixels that would be padding."""
    shares = {}
    for collate in ("pad", "bucket"):
        real = padded = 0
        for batch in plan_epoch(setup.scan, replace(setup.loader, collate=collate)):
            if sizes := [outcome.shapes[at][0][1:] for at in batch.samples if at in outcome.shapes]:
                height, width = setup.loader.padded_size(sizes)
                real += sum(size[0] * size[1] for size in sizes)
                padded += len(sizes) * height * width
        shares[collate] = 1 - real / padded if padded else 0.0
    return shares


def memory_of(setup: Setup, outcome: Outcome) -> Memory | None:
    """Returns the memory measured on CUDA, or else an estimate for batches of the largest sample."""
    loader = setup.loader
    if outcome.card_bytes and outcome.peak_bytes and not loader.memory:
        return Memory(outcome.peak_bytes, False, outcome.card_bytes, outcome.largest_batch)
    if not loader.model or not outcome.shapes:
        return None
    model, classes = model_named(loader.model), setup.training.classes
    pixels = max(image[1] * image[2] for image, _ in outcome.shapes.values())
    fixed, one = (model.training_bytes(count, pixels, classes) for count in (0, 1))
    largest = loader.memory and max(0, int((loader.memory * (1 - _RESERVED_SHARE) - fixed) // (one - fixed)))
    return Memory(model.training_bytes(loader.batch_size, pixels, classes), True, loader.memory, largest)
