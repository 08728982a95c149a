"""This module collates the samples' tensors into one batch."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.utils.data import default_collate

from inspector.batches.loader import Loader
from inspector.batches.outcome import BatchShapes, Stop, error_text
from inspector.batches.run.boxes import has_area, regions
from inspector.batches.run.samples import Tensors
from inspector.batches.setup import RAGGED_TASKS
from inspector.devices import is_too_large


class Stopped(Exception):
    def __init__(self, stop: Stop) -> None:
        self.stop = stop


class Collator:
    def __init__(self, loader: Loader, ignore_index: int, task: str) -> None:
        self._loader = loader
        self._ignore_index = ignore_index
        self._task = task

    def __call__(self, batch: dict[int, Tensors]) -> dict[str, Any]:
        """Returns the tensors by name, images first. Names with a leading underscore are only for the training step."""
        samples, group, loader = tuple(batch), list(batch.values()), self._loader
        size = loader.padded_size([tuple(one.image.shape[-2:]) for one in group]) if loader.pads else None
        images = self._stacked([_padded(one.image, size) for one in group], samples, in_mask=False)
        targets = [one.target for one in group if one.target is not None]
        if not targets:
            return {"images": images}
        if self._task == "mask2former":
            inputs = {"pixel_values": images, "pixel_mask": _covered(group, size)}
            return inputs | self._binary_masks(group, targets, samples, size)
        if self._task == "boxes":
            return {"images": images} | self._boxes(images, group, targets, samples)
        if size and self._task == "image":
            largest = loader.padded_picture_size([one.image.shape[1:] for one in group], [t.shape[1:] for t in targets])
            targets = [_padded(target, largest) for target in targets]
        elif size:
            targets = [self._padded_labels(one, target, size) for one, target in zip(group, targets, strict=True)]
        stacked = self._stacked(targets, samples, in_mask=True)
        return {"images": images, "targets": stacked, "_covered": _covered(group, size) if size else None}

    def listed(self, group: list[Tensors]) -> dict[str, list[Tensor]]:
        """Returns the batch of a loader that keeps lists and stacks nothing."""
        lists = {"images": [one.image for one in group]}
        if targets := [one.target for one in group if one.target is not None]:
            lists["boxes" if self._task == "boxes" else "targets"] = targets
        return lists

    def _binary_masks(
        self, group: list[Tensors], targets: list[Tensor], samples: tuple[int, ...], size: tuple[int, ...] | None
    ) -> dict[str, Any]:
        masks = [_padded(target, size) for target in targets]
        if size is None:  # The default collation stacks them, or fails to.
            self._stacked(masks, samples, in_mask=True)
        return {"mask_labels": masks, "class_labels": [one.classes for one in group]}

    def _boxes(
        self, images: Tensor, group: list[Tensors], rows: list[Tensor], samples: tuple[int, ...]
    ) -> dict[str, Tensor]:
        corners = [one.corners for one in group if one.corners is not None]
        if self._loader.collate == "rois":
            try:
                return regions(images, corners, self._loader.roi_size)
            except ValueError as error:
                raise Stopped(Stop("collate", "bad-box", error_text(error), samples, in_mask=True)) from error
        if not self._loader.pads:
            return {"boxes": self._stacked(rows, samples, in_mask=True)}
        most = max(map(len, rows))
        boxes = self._stacked([pad(own, (0, 0, 0, most - len(own))) for own in rows], samples, in_mask=True)
        return {"boxes": boxes, "valid": torch.stack([pad(has_area(own), (0, most - len(own))) for own in corners])}

    def _padded_labels(self, one: Tensors, target: Tensor, size: tuple[int, ...]) -> Tensor:
        """A mask gets as much padding as its image."""
        sides = (0, size[1] - one.image.shape[-1], 0, size[0] - one.image.shape[-2])
        sides_by_axis = (0, 0, *sides) if one.channels_last else sides
        return pad(target, sides_by_axis, value=self._ignore_index) if target.ndim > 1 else target

    def _stacked(self, tensors: list[Tensor], samples: tuple[int, ...], in_mask: bool) -> Tensor:
        try:
            return default_collate(tensors)
        except (RuntimeError, TypeError) as error:
            if is_too_large(error) or len({(tensor.shape, tensor.dtype) for tensor in tensors}) == 1:
                raise
            odd = next((tensor for tensor in tensors if tensor.shape != tensors[0].shape), tensors[0])
            is_ragged = in_mask and self._task in RAGGED_TASKS and len(odd) != len(tensors[0])
            code = "ragged-target" if is_ragged else "shape-mismatch"
            raise Stopped(Stop("collate", code, error_text(error), samples, in_mask)) from error


def shapes_of(batch: dict[str, Any]) -> BatchShapes:
    return {
        name: tuple(value.shape) if isinstance(value, Tensor) else [tuple(tensor.shape) for tensor in value]
        for name, value in batch.items()
        if not name.startswith("_")
    }


def _covered(group: list[Tensors], size: tuple[int, ...] | None) -> Tensor:
    """Marks the pixels that are no padding."""
    return torch.stack([_padded(one.image.new_ones(one.image.shape[-2:], dtype=torch.bool), size) for one in group])


def _padded(tensor: Tensor, size: tuple[int, ...] | None) -> Tensor:
    return pad(tensor, (0, size[1] - tensor.shape[-1], 0, size[0] - tensor.shape[-2])) if size else tensor
