"""Runs an epoch: loading, transforms, stacking and the loss. One code path serves every device."""

from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.utils.data import default_collate

from inspector.batches.loader import Batch
from inspector.batches.outcome import Outcome, Stop, with_odd_ones_out
from inspector.batches.protocol import RunRequest
from inspector.batches.run.devices import device_named
from inspector.batches.run.loading import Loaded, load
from inspector.batches.run.transforms import transform
from inspector.errors import UnreadableFile
from inspector.work import Work

Tensors = tuple[Tensor, Tensor | None]


def run_epoch(request: RunRequest, report: Callable[[int, int], None]) -> Outcome:
    """Carries on past a failing batch."""
    device = device_named(request.device)
    outcome = Outcome({}, {}, device.type)
    with closing(transformed_batches(request, device)) as batches:
        for place, (batch, results) in enumerate(batches):
            report(place, len(request.batches))
            for sample, result in results.items():
                if not isinstance(result, Stop):
                    image, mask = result
                    outcome.shapes[sample] = (tuple(image.shape), None if mask is None else tuple(mask.shape))
                    _note(outcome, "transformed", image, mask)
            if stop := _train_on(batch, results, request, outcome):
                outcome.stops[place] = stop
    report(len(request.batches), len(request.batches))
    return with_odd_ones_out(outcome)


def transformed_batches(
    request: RunRequest, device: torch.device
) -> Generator[tuple[Batch, dict[int, Tensors | Stop]], None, None]:
    """Threads decode ahead while the device works."""
    samples = [request.samples[sample] for batch in request.batches for sample in batch.samples]
    with closing(Work(request.workers).map("Loading", partial(load, targets=request.targets), samples)) as loaded:
        for batch in request.batches:
            yield batch, {sample: _transformed(sample, next(loaded), request, device) for sample in batch.samples}


def _transformed(sample: int, loaded: Loaded | UnreadableFile, request: RunRequest, on: torch.device) -> Tensors | Stop:
    if isinstance(loaded, UnreadableFile):
        in_mask = loaded.path == request.samples[sample].mask
        return Stop("load", "unreadable-file", f"OSError: {loaded.cause}", (sample,), in_mask)
    try:
        return transform(loaded, request.pipeline, on, hash((request.seed, sample)) % 2**63)
    except Exception as error:
        return Stop("transform", "transform-fails", _text(error), (sample,))


def _train_on(batch: Batch, results: dict[int, Tensors | Stop], request: RunRequest, outcome: Outcome) -> Stop | None:
    pairs = []
    for result in results.values():
        if isinstance(result, Stop):
            return result
        pairs.append(result)
    stacked = []
    for in_mask, column in enumerate(zip(*pairs, strict=True)):
        try:
            stacked.append(None if column[0] is None else default_collate(list(column)))
        except RuntimeError as error:
            return Stop("collate", "shape-mismatch", _text(error), batch.samples, bool(in_mask))
    images, targets = stacked
    assert images is not None
    _note(outcome, "stacked", images, targets)
    return None if targets is None else _loss(batch, images, targets, request, outcome)


def _loss(batch: Batch, images: Tensor, targets: Tensor, request: RunRequest, outcome: Outcome) -> Stop | None:
    classes, ignore_index = request.targets.classes, request.targets.ignore_index
    logits = torch.zeros(len(images), classes, *images.shape[2:], device=images.device)
    # A bad label on a GPU is an assertion that names nothing and poisons the process, so the CPU is asked instead.
    invalid = ((targets < 0) | (targets >= classes)) & (targets != ignore_index)
    if targets.shape[1:] == images.shape[2:] and invalid.any():
        holders = tuple(sample for sample, bad in zip(batch.samples, invalid, strict=True) if bad.any())
        try:
            cross_entropy(torch.zeros(1, classes), targets[invalid][:1].cpu(), ignore_index=ignore_index)
        except IndexError as error:
            return Stop("loss", "target-out-of-range", _text(error), holders, in_mask=True)
    try:
        outcome.placement["loss"] = cross_entropy(logits, targets, ignore_index=ignore_index).device.type
    except (RuntimeError, ValueError) as error:
        return Stop("loss", "target-shape", _text(error), batch.samples, in_mask=True)
    return None


def _note(outcome: Outcome, stage: str, image: Tensor, target: Tensor | None) -> None:
    outcome.placement[f"{stage} image"] = image.device.type
    if target is not None:
        outcome.placement[f"{stage} target"] = target.device.type


def _text(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"
