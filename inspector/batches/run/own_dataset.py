"""This module imports the user's Dataset, and records what it returns."""

import importlib.util
import os
import random
import sys
import traceback
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, default_collate

from inspector.basics.errors import InspectorError
from inspector.batches.loader import Batch, batches_of
from inspector.batches.outcome import Stop, error_text
from inspector.batches.own_dataset import Field, OwnDatasetRun
from inspector.batches.protocol import OwnDatasetRequest
from inspector.batches.run.devices import device_named
from inspector.batches.run.epoch import Epoch
from inspector.batches.run.samples import Results, Tensors
from inspector.batches.run.training import Trainer

_MOST_LABELS = 300
_TARGET_KEYS = ("mask", "label", "labels", "target", "masks", "y")
_IMAGE_KEYS = ("image", "img", "pixel_values", "input", "x")


def run_own_dataset(request: OwnDatasetRequest, report: Callable[[int, int], None]) -> OwnDatasetRun:
    device, loader, dataset = device_named(request.device), request.loader, _imported(request)
    order = list(range(len(dataset)))
    if loader.shuffle:
        random.Random(loader.seed).shuffle(order)
    batches = tuple(Batch(None, number, group) for number, group in enumerate(batches_of(order, loader)))
    ignore_index = 255 if loader.ignore_index is None else loader.ignore_index
    watcher = _Watcher(dataset, request.path, device)
    classes = loader.classes or watcher.count_classes(order, ignore_index, report)
    epoch = Epoch(Trainer(loader, classes, ignore_index, device), device)
    for batch in batches:
        report(batch.number, len(batches))
        epoch.run(batch.number, batch.samples, partial(watcher.results, batch.samples))
    location = f"{request.path}:{request.name}"
    assumptions = f"{location} was imported and run in a child process."
    if loader.loss == "cross-entropy":
        assumptions += f" Cross-entropy has {classes} classes and ignore_index={ignore_index}."
    return OwnDatasetRun(location, batches, epoch.outcome(False), watcher.fields, watcher.errors, assumptions)


def _imported(request: OwnDatasetRequest) -> Any:
    """Returns the Dataset. The name may be one, a DataLoader, or a callable that makes either without arguments."""
    sys.argv = [request.path]
    sys.path.insert(0, os.path.dirname(request.path))
    try:
        spec = importlib.util.spec_from_file_location("your_source", request.path)
        if spec is None or spec.loader is None:
            raise ImportError("it is not a .py file")
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        found = getattr(module, request.name)
        found = found() if callable(found) else found
        dataset: Any = found.dataset if isinstance(found, DataLoader) else found
        len(dataset)
    except (Exception, SystemExit) as error:
        raise InspectorError(
            f"Cannot get a Dataset from {request.path}:{request.name}. {_located(error, request.path)}. "
            "It must be a Dataset with a length, or make one without arguments."
        ) from error
    return dataset


def _located(error: BaseException, path: str) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
    return error_text(error) + (f" (line {lines[-1]})" if lines else "")


class _Watcher:
    def __init__(self, dataset: Any, path: str, device: torch.device) -> None:
        self._dataset = dataset
        self._path = path
        self._device = device
        self.fields: dict[str, Field] = {}
        self.errors: dict[int, str] = {}

    def count_classes(self, order: list[int], ignore_index: int, report: Callable[[int, int], None]) -> int:
        """Returns the highest label plus one. This takes an extra pass over the Dataset."""
        for done, index in enumerate(order):
            report(done, len(order))
            self._result(index)
        labels = (self.fields.get("target", Field()).values or set()) - {ignore_index}
        self.fields = {}
        return max(labels | {0}) + 1

    def results(self, indices: tuple[int, ...]) -> Results:
        return {index: self._result(index) for index in indices}

    def _result(self, index: int) -> Tensors | Stop:
        try:
            image, target = _image_and_target(self._dataset[index])
        except Exception as error:
            self.errors[index] = _located(error, self._path)
            return Stop("load", "dataset-raises", self.errors[index], (index,))
        try:
            tensors = [default_collate([value])[0] for value in (image, target) if value is not None]
            for name, tensor in zip(("image", "target"), tensors, strict=False):
                _record(self.fields.setdefault(name, Field()), tensor, has_labels=name == "target")
        except (TypeError, ValueError, KeyError, AttributeError) as error:
            return Stop("collate", "shape-mismatch", error_text(error), (index,))
        moved = [tensor.to(self._device) for tensor in tensors]
        return Tensors(moved[0], moved[1] if len(moved) > 1 else None)


def _image_and_target(item: Any) -> tuple[Any, Any]:
    if isinstance(item, Mapping):
        image = next((item[key] for key in _IMAGE_KEYS if key in item), next(iter(item.values())))
        return image, next((item[key] for key in _TARGET_KEYS if key in item), None)
    return (item[0], item[1] if len(item) > 1 else None) if isinstance(item, tuple | list) else (item, None)


def _record(field: Field, tensor: Tensor, has_labels: bool) -> None:
    field.dtypes[str(tensor.dtype).removeprefix("torch.")] += 1
    numbers = tensor.detach().double().cpu().numpy()
    numbers = numbers[np.isfinite(numbers)]
    if numbers.size:
        field.lowest = float(min(numbers.min(), np.inf if field.lowest is None else field.lowest))
        field.highest = float(max(numbers.max(), -np.inf if field.highest is None else field.highest))
    present = np.unique(numbers) if has_labels and field.values is not None else None
    if present is None or field.values is None or (present % 1).any() or len(present) > _MOST_LABELS:
        field.values = None
    else:
        field.values.update(present.astype(int).tolist())
