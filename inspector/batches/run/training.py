"""This module does one training step on the device: collation, the model, the loss and the backward pass."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
import torchvision
from torch import Tensor, nn
from torch.nn import functional

from inspector.batches.loader import Loader
from inspector.batches.models import model_named
from inspector.batches.outcome import BatchShapes, Stop, error_text
from inspector.batches.run.collation import Collator, Stopped, shapes_of
from inspector.batches.run.samples import Tensors
from inspector.devices import is_too_large
from inspector.devices.faults import require_convolutions

Collated = dict[tuple[int, ...], dict[str, Any]]
"""This holds the tensors of each pass through the model, by its samples. Only a list makes more than one pass."""

_MOST_TRIED = 4096
# Beyond this, cross-entropy's backward pass on CUDA overflows an index in older torch, and ruins the process.
_MOST_LOGITS = 2**31 - 1


def build_model(name: str, classes: int) -> nn.Module:
    """Builds the model with random weights, so that nothing is downloaded."""
    options: dict[str, Any] = {"weights": None, "num_classes": classes}
    if name in torchvision.models.list_models(torchvision.models.segmentation):
        options["weights_backbone"] = None
    if name in ("googlenet", "inception_v3"):
        options["init_weights"] = False
    return torchvision.models.get_model(name, **options).train()


class Trainer:
    def __init__(
        self, loader: Loader, classes: int, ignore_index: int, device: torch.device, task: str = "labels"
    ) -> None:
        self._loader = loader
        self._task = task
        self._collate = Collator(loader, ignore_index, task)
        self.first_batch: BatchShapes = {}
        self._classes = classes
        self._ignore_index = ignore_index
        self.placement: dict[str, str] = {}
        """This records on which device each tensor was seen."""
        self._device = device
        self._outputs = 1 if loader.loss == "bce" else classes
        self._model: nn.Module | None = None
        self._optimizer: torch.optim.Optimizer | None = None
        if loader.model:
            require_convolutions(device)
            self._model = build_model(loader.model, self._outputs).to(device)
            self._optimizer = _started_optimizer(self._model)

    @property
    def has_model(self) -> bool:
        return self._model is not None

    def most_to_try(self, pixels: int) -> int:
        """Returns the largest batch that a search may try, for samples with this many pixels."""
        most = max(_MOST_TRIED, self._loader.batch_size)
        if not (self._loader.model and model_named(self._loader.model).segments):
            return most
        return min(most, _MOST_LOGITS // (self._outputs * pixels))

    def collate(self, batch: dict[int, Tensors]) -> Collated:
        """Copies the samples into the tensors that the model gets. It raises `Stopped` as `train` does."""
        for tensors in batch.values():
            self._note("transformed", image=tensors.image, target=tensors.target)
        if self._loader.collate == "list":
            self.first_batch = self.first_batch or shapes_of(self._collate.listed(list(batch.values())))
            return {(sample,): self._collate({sample: one}) for sample, one in batch.items()}
        tensors_by_name = self._collate(batch)
        self.first_batch = self.first_batch or shapes_of(tensors_by_name)
        return {tuple(batch): tensors_by_name}

    def train(self, collated: Collated) -> None:
        """Raises `Stopped` where the batch is at fault, and torch's own error where the device or its memory is."""
        for samples, batch in collated.items():
            images, targets = next(iter(batch.values())), batch.get("targets") if self._task == "labels" else None
            self._note("stacked", image=images, target=targets)
            self._learn(self._loss(samples, images, self._forward(samples, images), targets, batch.get("_covered")))

    def _forward(self, samples: tuple[int, ...], images: Tensor) -> Tensor | None:
        if stride := self._loader.stride:
            try:
                _skip_connection(images, stride)
            except (RuntimeError, ValueError) as error:
                if not _is_fault_of_data(error, lambda: _skip_connection(_stand_in(images), stride)):
                    raise
                raise Stopped(Stop("model", "stride-mismatch", error_text(error), samples)) from error
        try:
            output = self._model(images) if self._model else None
        except (RuntimeError, ValueError, AssertionError) as error:
            if not _is_fault_of_data(error, lambda: self._model_on_cpu(_stand_in(images))):
                raise
            code = "batch-of-one" if "more than 1 value per channel" in str(error) else "model-input"
            raise Stopped(Stop("model", code, error_text(error), samples)) from error
        logits = output["out"] if isinstance(output, dict) else output[0] if isinstance(output, tuple) else output
        self._note("model", output=logits)
        return logits

    @cached_property
    def _model_on_cpu(self) -> nn.Module:
        assert self._model
        assert self._loader.model
        return self._model if self._device.type == "cpu" else build_model(self._loader.model, self._outputs)

    def _loss(
        self,
        samples: tuple[int, ...],
        images: Tensor,
        output: Tensor | None,
        targets: Tensor | None,
        valid: Tensor | None,
    ) -> Tensor | None:
        # A model that is not made for these targets still needs something to train on.
        fallback = None if output is None else output.mean()
        if targets is None or self._loader.loss == "none":
            return fallback
        size = images.shape[2:] if targets.ndim > 1 else ()
        shape = (len(images), self._outputs, *size)
        logits = output if output is not None and output.shape == shape else torch.zeros(shape, device=images.device)
        if self._loader.loss == "cross-entropy":
            self._check_labels(samples, targets, size)
        try:
            loss = self._criterion(logits, targets, valid if size else None)
        except (RuntimeError, ValueError) as error:
            if not _is_fault_of_data(error, lambda: self._criterion(_stand_in(logits), _stand_in(targets), None)):
                raise
            raise Stopped(Stop("loss", "target-shape", error_text(error), samples, in_mask=True)) from error
        self.placement["loss"] = loss.device.type
        return loss if logits is output else fallback

    def _criterion(self, logits: Tensor, targets: Tensor, valid: Tensor | None) -> Tensor:
        if self._loader.loss == "cross-entropy":
            return functional.cross_entropy(logits, targets, ignore_index=self._ignore_index)
        losses = functional.binary_cross_entropy_with_logits(logits[:, 0], targets, reduction="none")
        return (losses if valid is None else losses[valid]).mean()

    def _check_labels(self, samples: tuple[int, ...], targets: Tensor, size: tuple[int, ...]) -> None:
        """Raises the CPU's error for a bad label. On a GPU it would be an assertion that makes the process unusable."""
        if targets.shape[1:] != size or targets.dtype not in (torch.int64, torch.uint8):
            return
        invalid = ((targets.long() < 0) | (targets.long() >= self._classes)) & (targets.long() != self._ignore_index)
        if invalid.any():
            holders = tuple(sample for sample, bad in zip(samples, invalid, strict=True) if bad.any())
            try:
                functional.cross_entropy(
                    torch.zeros(1, self._classes), targets[invalid][:1].cpu(), ignore_index=self._ignore_index
                )
            except IndexError as error:
                raise Stopped(Stop("loss", "target-out-of-range", error_text(error), holders, in_mask=True)) from error

    def _learn(self, loss: Tensor | None) -> None:
        if self._optimizer and loss is not None:
            try:
                loss.backward()
                self._optimizer.step()
            finally:
                self._optimizer.zero_grad()

    def _note(self, point: str, **tensors: Tensor | None) -> None:
        self.placement |= {
            f"{point} {name}": tensor.device.type for name, tensor in tensors.items() if tensor is not None
        }


def _started_optimizer(model: nn.Module) -> torch.optim.Optimizer:
    """Returns AdamW with its moments in place, as they are from the second step on.

    So the first batch needs as much memory as any other, and cannot run out of it halfway through making them.
    """
    optimizer = torch.optim.AdamW(model.parameters())
    for parameter in model.parameters():
        parameter.grad = torch.zeros_like(parameter)
    optimizer.step()
    optimizer.zero_grad()
    return optimizer


def _skip_connection(images: Tensor, stride: int) -> None:
    """Imitates the place in a U-Net where sides that do not divide by the stride fail."""
    coarse = functional.max_pool2d(images.float(), stride, ceil_mode=True)
    torch.cat([functional.interpolate(coarse, scale_factor=stride), images.float()], dim=1)


def _stand_in(batch: Tensor) -> Tensor:
    """Returns zeros on the CPU with the batch's type and shape, but two samples at most."""
    return torch.zeros(min(2, len(batch)), *batch.shape[1:], dtype=batch.dtype)


def _is_fault_of_data(error: Exception, retry_on_cpu: Callable[[], object]) -> bool:
    """Says whether the data's shape or type caused an error. If so, a small batch fails on the CPU as well."""
    if is_too_large(error):
        return False
    try:
        with torch.no_grad():
            retry_on_cpu()
    except (RuntimeError, ValueError, AssertionError) as again:
        return not is_too_large(again)
    return False
