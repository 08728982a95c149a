"""This module runs an epoch, with the same code on every device."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial

import torch

from inspector.batches.outcome import Outcome, Shapes, Stop, error_text, with_odd_ones_out
from inspector.batches.protocol import RunRequest
from inspector.batches.run.devices import device_named, largest_batch_that_fits, peak_bytes, reset_peak
from inspector.batches.run.samples import Results, Tensors, loaded_batches, transform
from inspector.batches.run.training import Trainer


class Epoch:
    """Collects what happens to each batch, and carries on past one that fails."""

    def __init__(self, trainer: Trainer, device: torch.device) -> None:
        self._trainer = trainer
        self._device = device
        self._shapes: dict[int, Shapes] = {}
        self._stops: dict[int, Stop] = {}
        self._largest: Tensors | None = None
        reset_peak(device)
        self._started = time.perf_counter()

    def run(self, place: int, samples: tuple[int, ...], produce: Callable[[], Results]) -> None:
        stage = "transform"
        try:
            results, stage = produce(), "model"
            ready = {sample: result for sample, result in results.items() if isinstance(result, Tensors)}
            for sample, one in ready.items():
                self._shapes[sample] = (tuple(one.image.shape), None if one.target is None else tuple(one.target.shape))
                if self._largest is None or one.image.numel() > self._largest.image.numel():
                    self._largest = one
            stops = [result for result in results.values() if isinstance(result, Stop)]
            stop = stops[0] if stops else self._trainer.step(ready)
        except (torch.OutOfMemoryError, MemoryError) as error:
            stop = Stop(stage, "out-of-memory", error_text(error), samples)
        if stop:
            self._stops[place] = stop
        if stop and stop.code == "out-of-memory":
            self._trainer.release()

    def outcome(self, finds_largest_batch: bool) -> Outcome:
        device, peak = self._device, peak_bytes(self._device)
        outcome = Outcome(
            shapes=self._shapes,
            stops=self._stops,
            device=device.type,
            first_batch=self._trainer.first_batch,
            placement=dict(self._trainer.placement),
            seconds=time.perf_counter() - self._started,
            peak_bytes=peak,
        )
        is_trainable = not self._stops or any(stop.code == "out-of-memory" for stop in self._stops.values())
        if finds_largest_batch and device.type == "cuda" and self._largest and is_trainable:
            card = torch.cuda.get_device_properties(device).total_memory
            outcome = replace(outcome, card_bytes=card, largest_batch=largest_batch_that_fits(self._fits))
        return with_odd_ones_out(outcome)

    def _fits(self, count: int) -> bool:
        assert self._largest
        try:
            self._trainer.step(dict.fromkeys(range(count), self._largest))
        except torch.OutOfMemoryError:
            fits = False
        else:
            fits = True
        self._trainer.release()  # The exception held on to the step's tensors until here.
        return fits


def run_epoch(request: RunRequest, report: Callable[[int, int], None]) -> Outcome:
    device, training = device_named(request.device), request.training
    epoch = Epoch(Trainer(training.loader, training.classes, training.ignore_index, device, training.task), device)
    with closing(loaded_batches(request, device)) as batches:
        for place, (batch, loaded) in enumerate(batches):
            report(place, len(request.batches))
            epoch.run(place, batch.samples, partial(transform, loaded, request, device))
    report(len(request.batches), len(request.batches))
    return epoch.outcome(finds_largest_batch=bool(training.loader.model) and training.loader.collate != "list")
