"""This module runs an epoch, with the same code on every device."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from typing import Any

import torch
from torch import Tensor

from inspector.batches.loader import Batch
from inspector.batches.outcome import Outcome, Shapes, Stop, error_text, with_odd_ones_out
from inspector.batches.protocol import RunRequest
from inspector.batches.run.capacity import held_to_free_memory, largest_batch_that_fits
from inspector.batches.run.collation import Stopped
from inspector.batches.run.gauges import CudaGauge, gauge_for
from inspector.batches.run.loading import Loaded
from inspector.batches.run.samples import Results, Tensors, loaded_batches, transform
from inspector.batches.run.training import Trainer
from inspector.devices import CPU, device_named, is_out_of_memory, is_too_large, moved_to


class Epoch:
    """Collects what happens to each batch, and carries on past one that fails."""

    def __init__(self, trainer: Trainer, device: torch.device, finds_largest_batch: bool = False) -> None:
        self._trainer = trainer
        self._device = device
        self._gauge = gauge_for(device)
        self._searches = finds_largest_batch and isinstance(self._gauge, CudaGauge)
        self._shapes: dict[int, Shapes] = {}
        self._stops: dict[int, Stop] = {}
        self._extremes: list[Tensors] = []
        """These are the tallest and the widest sample of the batch with the most pixels per sample, on the CPU."""
        self._started = time.perf_counter()

    def run(self, place: int, samples: tuple[int, ...], produce: Callable[[], Results]) -> Stop | None:
        """Trains on the samples that `produce` returns, and returns what stopped that."""
        stage, stop, extremes = "transform", None, self._extremes
        try:
            ready, stage = self._ready(produce()), "collate"
            if self._searches and _pixels(list(ready.values())) > _pixels(extremes):
                extremes = [_moved(one, CPU) for one in _tallest_and_widest(list(ready.values()))]
            collated, stage = self._trainer.collate(ready), "model"
            ready.clear()  # In the user's training only the collated batch reaches the device.
            with self._gauge.training():
                self._trainer.train(collated)
        except Stopped as stopped:
            stop = stopped.stop
        except (RuntimeError, MemoryError) as error:
            if not is_too_large(error):
                raise
            stop = Stop(stage, "out-of-memory", error_text(error), samples)
        if stop:
            self._stops[place] = stop
        if stop is None or stop.code == "out-of-memory":
            self._extremes = extremes
        if stop and stop.code == "out-of-memory":
            self._gauge.empty_cache()
        return stop

    def suspects(self, place: int) -> tuple[int, ...]:
        """Returns the samples that a failing batch is blamed on, as far as the epoch has come."""
        return with_odd_ones_out(Outcome(self._shapes, {place: self._stops[place]})).stops[place].samples

    def outcome(self) -> Outcome:
        peak = self._gauge.peak()
        outcome = Outcome(
            shapes=self._shapes,
            stops=self._stops,
            device=self._device.type,
            first_batch=self._trainer.first_batch,
            placement=dict(self._trainer.placement),
            seconds=time.perf_counter() - self._started,
            peak_bytes=peak,
            training_peak_bytes=self._gauge.training_peak if self._trainer.has_model else None,
        )
        return with_odd_ones_out(self._with_largest_batch(outcome) if self._extremes else outcome)

    def _ready(self, results: Results) -> dict[int, Tensors]:
        ready = {sample: result for sample, result in results.items() if isinstance(result, Tensors)}
        for sample, one in ready.items():
            self._shapes[sample] = (tuple(one.image.shape), None if one.target is None else tuple(one.target.shape))
        for result in results.values():
            if isinstance(result, Stop):
                raise Stopped(result)
        return ready

    def _with_largest_batch(self, outcome: Outcome) -> Outcome:
        with held_to_free_memory() as card_bytes:
            found = largest_batch_that_fits(self._fits, self._trainer.most_to_try(_pixels(self._extremes)))
        return replace(
            outcome, card_bytes=card_bytes, largest_batch=found.largest_batch, larger_may_fit=found.larger_may_fit
        )

    def _fits(self, count: int) -> bool | None:
        try:
            self._gauge.empty_cache()  # Blocks that were cut for another size would fragment the memory.
            samples = [_moved(one, self._device) for one in self._extremes]
            collated = self._trainer.collate(dict(enumerate(islice(cycle(samples), count))))
            samples.clear()
            self._trainer.train(collated)
            torch.cuda.synchronize()  # A kernel's fault only shows later.
        except Stopped as stopped:
            return False if stopped.stop.code == "batch-of-one" else None
        except (RuntimeError, MemoryError) as error:
            return False if is_too_large(error) else None
        return True


def run_epoch(request: RunRequest, report: Callable[[int, int], None]) -> Outcome:
    device, training = device_named(request.device), request.training
    trainer = Trainer(training.loader, training.classes, training.ignore_index, device, training.task)
    epoch = Epoch(trainer, device, finds_largest_batch=trainer.has_model and training.loader.collate != "list")
    with closing(_loaded_past_exhaustion(request, device)) as batches:
        for place, (batch, loaded) in enumerate(batches):
            report(place, len(request.batches))
            epoch.run(place, batch.samples, partial(_transformed, loaded, request, device))
    report(len(request.batches), len(request.batches))
    return epoch.outcome()


def _loaded_past_exhaustion(
    request: RunRequest, device: torch.device
) -> Generator[tuple[Batch, dict[int, Loaded | Stop]], None, None]:
    """Yields the loaded batches. One that exhausts the memory is stopped, and loading starts anew behind it."""
    done, loaded_for = 0, device
    while done < len(request.batches):
        try:
            with closing(loaded_batches(replace(request, batches=request.batches[done:]), loaded_for)) as batches:
                for loaded_batch in batches:
                    yield loaded_batch
                    done += 1
            return
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            if loaded_for.type == "cuda":  # Pinned memory may be what ran out, and WSL has little of it.
                loaded_for = CPU
                continue
            batch = request.batches[done]
            stop = Stop("load", "out-of-memory", error_text(error), batch.samples)
        yield batch, dict.fromkeys(batch.samples, stop)
        done += 1


def _transformed(loaded: dict[int, Loaded | Stop], request: RunRequest, device: torch.device) -> Results:
    """Transforms on the device if they fit there. If not, the batch may still fit, as a DataLoader uses the CPU."""
    try:
        return transform(loaded, request, device)
    except RuntimeError as error:
        if device.type == "cpu" or not is_too_large(error):
            raise
    results = transform(loaded, request, CPU)
    return {sample: _moved(one, device) if isinstance(one, Tensors) else one for sample, one in results.items()}


def _moved(one: Tensors, device: torch.device) -> Tensors:
    moved: dict[str, Any] = {
        name: moved_to(device, value) for name, value in vars(one).items() if isinstance(value, Tensor)
    }
    return replace(one, **moved)


def _tallest_and_widest(samples: list[Tensors]) -> list[Tensors]:
    return [max(samples, key=lambda one: one.image.shape[-2]), max(samples, key=lambda one: one.image.shape[-1])]


def _pixels(samples: list[Tensors]) -> int:
    """Returns the pixels of each sample once they are padded to one size."""
    if not samples:
        return 0
    tallest, widest = _tallest_and_widest(samples)
    return tallest.image.shape[-2] * widest.image.shape[-1]
