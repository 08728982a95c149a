"""This module runs an epoch of the user's Dataset, and records what it returns."""

import random
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import default_collate

from inspector.basics.errors import InspectorError
from inspector.basics.wording import counted
from inspector.batches.loader import Batch, batches_of
from inspector.batches.outcome import Stop, error_text
from inspector.batches.own_dataset import Field, OwnDatasetRun
from inspector.batches.protocol import OwnBatch, OwnDatasetRequest, OwnSample
from inspector.batches.run.epoch import Epoch
from inspector.batches.run.own_dataset.importing import image_and_target, imported, located
from inspector.batches.run.own_dataset.previews import preview_of
from inspector.batches.run.samples import Results, Tensors
from inspector.batches.run.training import Trainer
from inspector.devices import device_named, is_out_of_memory, moved_to

_MOST_LABELS = 300
_MOST_PICTURES = 16


def run_own_dataset(request: OwnDatasetRequest, report: Callable[[int, int], None]) -> OwnDatasetRun:
    device, loader, dataset = device_named(request.device), request.loader, imported(request)
    order = list(range(len(dataset)))
    if loader.shuffle:
        random.Random(loader.seed).shuffle(order)
    batches = tuple(Batch(None, number, group) for number, group in enumerate(batches_of(order, loader)))
    ignore_index = 255 if loader.ignore_index is None else loader.ignore_index
    watcher = _Watcher(dataset, request, device)
    classes = loader.classes or watcher.count_classes(order, ignore_index, report)
    epoch = Epoch(Trainer(loader, classes, ignore_index, device), device)
    preview, shows_failure = None, False
    for batch in batches:
        report(batch.number, len(batches))
        stop = epoch.run(batch.number, batch.samples, partial(watcher.results, batch.samples))
        if preview is None or (stop and not shows_failure):
            preview = watcher.preview(batch, epoch.suspects(batch.number) if stop else ())
            shows_failure = stop is not None
    location = f"{request.path}:{request.name}"
    assumptions = f"{location} was imported and run in a child process."
    if loader.loss == "cross-entropy":
        assumptions += f" Cross-entropy has {counted(classes, 'class')} and ignore_index={ignore_index}."
    return OwnDatasetRun(location, batches, epoch.outcome(), watcher.fields, watcher.errors, assumptions, preview)


class _Watcher:
    def __init__(self, dataset: Any, request: OwnDatasetRequest, device: torch.device) -> None:
        self._dataset = dataset
        self._request = request
        self._device = device
        self._returned: dict[int, tuple[Any, Any]] = {}
        """The current batch is kept for its preview, since asking again would give other random transforms."""
        self.fields: dict[str, Field] = {}
        self.errors: dict[int, str] = {}

    def count_classes(self, order: list[int], ignore_index: int, report: Callable[[int, int], None]) -> int:
        """Returns the highest label plus one. This takes an extra pass over the Dataset."""
        for done, index in enumerate(order):
            report(done, len(order))
            self.results((index,))
        labels = (self.fields.get("target", Field()).values or set()) - {ignore_index}
        self.fields = {}
        return max(labels | {0}) + 1

    def results(self, indices: tuple[int, ...]) -> Results:
        self._returned = {}
        results = {index: self._result(index) for index in indices}
        # Torch names the first sample that it cannot collate. The others, often all of them, are as much at fault.
        unfit = {index: one for index, one in results.items() if isinstance(one, Stop) and one.stage == "collate"}
        return results | {index: replace(stop, samples=tuple(unfit)) for index, stop in unfit.items()}

    def preview(self, batch: Batch, suspects: Collection[int]) -> OwnBatch:
        """Previews the batch that was just run. Of a large one it shows the failing samples, and some that pass."""
        failing = [index for index in batch.samples if index in suspects or index in self.errors][: _MOST_PICTURES // 2]
        by_interest = sorted(batch.samples, key=lambda index: (index not in failing, index in suspects))
        shown = [index for index in batch.samples if index in by_interest[:_MOST_PICTURES]]
        previews = (preview_of(at, *self._returned[at]) if at in self._returned else OwnSample(at) for at in shown)
        return OwnBatch(batch, tuple(previews))

    def _result(self, index: int) -> Tensors | Stop:
        try:
            image, target = self._returned[index] = image_and_target(self._dataset[index])
        except Exception as error:
            self.errors[index] = located(error, self._request.path)
            return Stop("load", "dataset-raises", self.errors[index], (index,))
        try:
            tensors = [default_collate([value])[0] for value in (image, target) if value is not None]
            for name, tensor in zip(("image", "target"), tensors, strict=False):
                _record(self.fields.setdefault(name, Field()), tensor, has_labels=name == "target")
        except (TypeError, ValueError, KeyError, AttributeError, RuntimeError) as error:
            if is_out_of_memory(error):
                raise
            return Stop("collate", "shape-mismatch", error_text(error), (index,))
        if self._request.loader.pads and tensors[0].ndim < 2:
            raise InspectorError(f"Index {index} has no height and width to pad. Collate with stack or list.")
        moved = [moved_to(self._device, tensor) for tensor in tensors]
        return Tensors(moved[0], moved[1] if len(moved) > 1 else None)


def _record(field: Field, tensor: Tensor, has_labels: bool) -> None:
    field.dtypes[str(tensor.dtype).removeprefix("torch.")] += 1
    numbers = tensor.detach().cpu().double().numpy()
    numbers = numbers[np.isfinite(numbers)]
    if numbers.size:
        field.lowest = float(min(numbers.min(), np.inf if field.lowest is None else field.lowest))
        field.highest = float(max(numbers.max(), -np.inf if field.highest is None else field.highest))
    present = np.unique(numbers) if has_labels and field.values is not None else None
    if present is None or field.values is None or (present % 1).any() or len(present) > _MOST_LABELS:
        field.values = None
    else:
        field.values.update(present.astype(int).tolist())
