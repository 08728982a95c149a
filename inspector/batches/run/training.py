"""This module does one training step on the device: collation, the model, the loss and the backward pass."""

from typing import Any

import torch
import torchvision
from torch import Tensor, nn
from torch.nn import functional

from inspector.batches.loader import Loader
from inspector.batches.outcome import BatchShapes, Stop, error_text
from inspector.batches.run.collation import Collator, Stopped, shapes_of
from inspector.batches.run.samples import Tensors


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
        outputs = 1 if loader.loss == "bce" else classes
        self._model = build_model(loader.model, outputs).to(device) if loader.model else None
        self._optimizer = torch.optim.AdamW(self._model.parameters()) if self._model else None

    def step(self, batch: dict[int, Tensors]) -> Stop | None:
        for tensors in batch.values():
            self._note("transformed", image=tensors.image, target=tensors.target)
        try:
            if self._loader.collate != "list":
                self._train_on(batch)
                return None
            self.first_batch = self.first_batch or shapes_of(self._collate.listed(list(batch.values())))
            for sample, one in batch.items():
                self._train_on({sample: one})
        except Stopped as stopped:
            return stopped.stop
        return None

    def release(self) -> None:
        """Frees the gradients and CUDA's cache after running out of memory."""
        if self._optimizer:
            self._optimizer.zero_grad()
        torch.cuda.empty_cache()

    def _train_on(self, group: dict[int, Tensors]) -> None:
        samples, batch = tuple(group), self._collate(group)
        self.first_batch = self.first_batch or shapes_of(batch)
        images, targets = next(iter(batch.values())), batch.get("targets") if self._task == "labels" else None
        self._note("stacked", image=images, target=targets)
        self._learn(self._loss(samples, images, self._forward(samples, images), targets, batch.get("_covered")))

    def _forward(self, samples: tuple[int, ...], images: Tensor) -> Tensor | None:
        code = "stride-mismatch"
        try:
            if stride := self._loader.stride:  # This imitates a U-Net's skip connection.
                coarse = functional.max_pool2d(images.float(), stride, ceil_mode=True)
                torch.cat([functional.interpolate(coarse, scale_factor=stride), images.float()], dim=1)
            code = "model-input"
            output = self._model(images) if self._model else None
        except torch.OutOfMemoryError:
            raise
        except (RuntimeError, ValueError, AssertionError) as error:
            code = "batch-of-one" if "more than 1 value per channel" in str(error) else code
            raise Stopped(Stop("model", code, error_text(error), samples)) from error
        logits = output["out"] if isinstance(output, dict) else output[0] if isinstance(output, tuple) else output
        self._note("model", output=logits)
        return logits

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
        is_binary, size = self._loader.loss == "bce", images.shape[2:] if targets.ndim > 1 else ()
        shape = (len(images), 1 if is_binary else self._classes, *size)
        logits = output if output is not None and output.shape == shape else torch.zeros(shape, device=images.device)
        try:
            if is_binary:
                losses = functional.binary_cross_entropy_with_logits(logits[:, 0], targets, reduction="none")
                loss = (losses[valid] if valid is not None and size else losses).mean()
            else:
                self._check_labels(samples, targets, size)
                loss = functional.cross_entropy(logits, targets, ignore_index=self._ignore_index)
        except torch.OutOfMemoryError:
            raise
        except (RuntimeError, ValueError) as error:
            raise Stopped(Stop("loss", "target-shape", error_text(error), samples, in_mask=True)) from error
        self.placement["loss"] = loss.device.type
        return loss if logits is output else fallback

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
            loss.backward()
            self._optimizer.step()
            self._optimizer.zero_grad()

    def _note(self, point: str, **tensors: Tensor | None) -> None:
        self.placement |= {
            f"{point} {name}": tensor.device.type for name, tensor in tensors.items() if tensor is not None
        }
