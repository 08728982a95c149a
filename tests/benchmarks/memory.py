"""Checks the estimate, the measured peak and the largest batch against a plain training loop."""

import math
from contextlib import nullcontext
from functools import partial

import numpy as np
import torch

import inspector
from inspector.batches.predicting.costs import memory_of
from inspector.batches.protocol import RunRequest
from inspector.batches.run.epoch import run_epoch
from tests.batches.card import Card, free_tensors, plain_peak
from tests.files import photo, save, stripes, write_pairs

CLASSES = 19
# Each has a model, whether it segments, the images' side and the batch size. All of them fit a card of 8 GB.
ON_A_CARD = [
    ("resnet50", False, 224, 32),
    ("convnext_tiny", False, 224, 32),
    ("deeplabv3_resnet50", True, 512, 4),
    ("lraspp_mobilenet_v3_large", True, 512, 8),
]
ON_THE_STAND_IN = [("resnet18", False, 160, 8), ("lraspp_mobilenet_v3_large", True, 192, 4)]
STAND_IN_BYTES = 384 * 2**20
MEASURING_ERROR, ESTIMATING_ERROR = 0.1, 0.25
CLEARLY_LARGER = 1.2
HEAD = (
    "| Model | Batch | Plain loop | Measured | Estimated | Largest batch | Estimated largest | Plain loop at that size "
    f"| And at {CLEARLY_LARGER} times |\n{'|---' * 9}|"
)


def check_memory(scratch, device, verdicts):
    is_real = device.type == "cuda"
    if not is_real:
        verdicts.skipped.append("Memory on a CUDA card. Its table rehearses the checks, and is not for the docs.")
    print("\nMemory on the card.\n" if is_real else "\nMemory on a stand-in card, which counts the CPU's tensors.\n")
    print(HEAD)
    with nullcontext() if is_real else Card(STAND_IN_BYTES).installed():
        for case in ON_A_CARD if is_real else ON_THE_STAND_IN:
            check = partial(check_model, scratch / case[0], *case, "cuda" if is_real else "cpu")
            verdicts.attempt(f"The memory of {case[0]}", check)


def check_model(root, name, segments, side, count, device, verdicts):
    write_samples(root, segments, count, 2 * side)
    options = {"model": name, "classes": CLASSES, "batch_size": count, "transforms": f"Resize({side})"}
    estimate = inspector.simulate(root, memory=torch.cuda.mem_get_info()[1], **options).memory
    setup = inspector.simulate(root, **options).setup
    free_tensors()
    outcome = run_epoch(RunRequest.of(setup, setup.epoch, device), lambda *_: None)
    assert not outcome.stops, outcome.stops
    measured = memory_of(setup, outcome)
    peak_at = partial(plain_peak, name, CLASSES, size=(side, side), device=device)
    plain = peak_at(count)
    errors = [memory.peak_bytes / plain - 1 for memory in (measured, estimate)]
    verdicts.expect(abs(errors[0]) <= MEASURING_ERROR, f"The measured peak of {name} is off by {errors[0]:+.0%}.")
    verdicts.expect(abs(errors[1]) <= ESTIMATING_ERROR, f"The estimated peak of {name} is off by {errors[1]:+.0%}.")
    cells = [
        name,
        f"{count} of {side} × {side}",
        mebibytes(plain),
        f"{mebibytes(measured.peak_bytes)}, {errors[0]:+.0%}",
        f"{mebibytes(estimate.peak_bytes)}, {errors[1]:+.0%}",
        f"{'at least ' if measured.larger_may_fit else ''}{measured.largest_batch}",
        str(estimate.largest_batch),
        *check_largest_batch(name, measured, peak_at, verdicts),
    ]
    print(f"| {' | '.join(cells)} |")


def check_largest_batch(name, measured, peak_at, verdicts):
    """Returns the table's cells for the size that was found, and for a clearly larger one."""
    largest = measured.largest_batch
    assert largest, "the search found no size"
    fits = peak_at(largest) is not None
    verdicts.expect(fits, f"The largest batch of {name}, {largest}, does not fit a plain loop.")
    if measured.larger_may_fit:
        verdicts.skipped.append(f"A larger batch of {name}, since the search ended at {largest} before any failed.")
        return ["fits" if fits else "fails", "not tried"]
    larger = max(math.ceil(largest * CLEARLY_LARGER), largest + 2)
    larger_fits = peak_at(larger) is not None
    verdicts.expect(not larger_fits, f"The largest batch of {name} is {largest}, but {larger} fits a plain loop.")
    return ["fits" if fits else "fails", "fits" if larger_fits else "fails"]


def write_samples(root, segments, count, side):
    if segments:
        write_pairs(root, {str(number): stripes(np.arange(CLASSES), (side, side)) for number in range(count)})
    for number in range(0 if segments else count):
        save(root / "ab"[number % 2] / f"{number}.png", photo((side, side), number))


def mebibytes(size):
    return f"{size / 2**20:,.0f} MiB"
