"""This module estimates the padding and the memory that an epoch needs."""

import math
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
    """This is the memory of the training step alone."""

    peak_bytes: int
    is_estimate: bool
    card_bytes: int | None = None
    largest_batch: int | None = None
    larger_may_fit: bool = False

    def __str__(self) -> str:
        peak = f"{'Estimated' if self.is_estimate else 'Measured'} peak memory: {spelled_bytes(self.peak_bytes)}."
        if self.largest_batch is None or self.card_bytes is None:
            return peak
        about = "about " if self.is_estimate else "at least " if self.larger_may_fit else ""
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
    """Returns the memory measured on CUDA, or else an estimate for full batches of the epoch's largest size."""
    loader = setup.loader
    if outcome.training_peak_bytes and not loader.memory:
        measured = Memory(outcome.training_peak_bytes, False, outcome.card_bytes)
        if outcome.larger_may_fit and (outcome.largest_batch or 0) < loader.batch_size:
            return measured  # Such a lower bound does not say whether the user's size fits.
        return replace(measured, largest_batch=outcome.largest_batch, larger_may_fit=outcome.larger_may_fit)
    if not loader.model or not outcome.shapes:
        return None
    model, classes, pixels = model_named(loader.model), setup.training.classes, _most_pixels(setup, outcome)
    fixed, one = (model.training_bytes(count, pixels, classes) for count in (0, 1))
    largest = loader.memory and max(0, int((loader.memory * (1 - _RESERVED_SHARE) - fixed) // (one - fixed)))
    return Memory(model.training_bytes(loader.batch_size, pixels, classes), True, loader.memory, largest)


def _most_pixels(setup: Setup, outcome: Outcome) -> int:
    """Returns the most pixels per sample in any batch. Padding a tall sample to a wide one makes more than either."""
    if not setup.loader.pads:
        return max(image[1] * image[2] for image, _ in outcome.shapes.values())
    batches = ([outcome.shapes[at][0][1:] for at in batch.samples if at in outcome.shapes] for batch in setup.epoch)
    return max(math.prod(setup.loader.padded_size(sizes)) for sizes in batches if sizes)


def speed_sentence(outcome: Outcome, samples_per_second: float) -> str:
    speed = f"It ran at {samples_per_second:,.0f} samples per second on {outcome.device}"
    if not outcome.peak_bytes:
        return f"{speed}."
    holder = "the whole process" if outcome.device == "cpu" else "the whole run, with its transforms"
    sentence = f"{speed}, with a peak of {spelled_bytes(outcome.peak_bytes)} for {holder}."
    if outcome.training_peak_bytes:
        sentence += f" The training step alone took {spelled_bytes(outcome.training_peak_bytes)}."
    return sentence
