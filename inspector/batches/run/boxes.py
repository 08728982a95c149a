"""This module holds boxes as tensors during the transforms, and crops their regions."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torchvision import ops, tv_tensors

from inspector.batches.setup import Training
from inspector.dataset.boxes.table import BoxTable


@dataclass(frozen=True, eq=False)
class TensorBoxes:
    table: BoxTable
    corners: tv_tensors.BoundingBoxes

    @classmethod
    def of(cls, table: BoxTable, size: tuple[int, int]) -> "TensorBoxes":
        corners = torch.from_numpy(table.corners(size)).float()
        return cls(table, tv_tensors.BoundingBoxes(corners, format="XYXY", canvas_size=size))

    def at(self, corners: Tensor, size: tuple[int, int]) -> "TensorBoxes":
        return TensorBoxes(self.table, tv_tensors.BoundingBoxes(corners, format="XYXY", canvas_size=size))

    def rows(self, training: Training) -> Tensor:
        """Returns `[K, columns]` in the table's own box format. A text becomes its rank in its column."""
        table, numbers = self.table, self.table.numbers.copy()
        for place in table.texts:
            codes = training.box_texts[place]
            numbers[:, place] = [
                codes.get(row[place], own) for row, own in zip(table.rows, numbers[:, place], strict=True)
            ]
        numbers = np.nan_to_num(numbers)
        numbers[:, table.places] = table.in_own_form(self.corners.double().numpy(), self.corners.canvas_size)
        return torch.from_numpy(numbers).float()


def has_area(corners: Tensor) -> Tensor:
    """Says which boxes still have an area. A box that a crop has cut away keeps its row."""
    return (corners[:, 2:] > corners[:, :2]).all(dim=1)


def regions(images: Tensor, corners: list[Tensor], size: tuple[int, int]) -> dict[str, Tensor]:
    """Returns the boxes in the formats of TensorFlow and torchvision, and their crops."""
    indices = torch.cat([torch.full((len(own),), at, device=images.device) for at, own in enumerate(corners)])
    rois = torch.cat([indices[:, None].float(), torch.cat(corners)], dim=1)
    # roi_align checks nothing, and reads wherever a bad index points.
    if not (rois.isfinite().all() and ((rois[:, 0] >= 0) & (rois[:, 0] < len(images))).all()):
        raise ValueError("A box is not finite, or its index is not below the batch size.")
    sides = torch.tensor(images.shape[2:], device=images.device).repeat(2)
    crops = ops.roi_align(images.float(), rois, size, aligned=True)
    return {"boxes": rois[:, [2, 1, 4, 3]] / sides, "box_indices": indices.int(), "rois": rois, "crops": crops}
