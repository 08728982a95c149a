"""This module applies steps with the real Albumentations, which works on arrays on the CPU."""

import os
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from inspector.basics.values import Array
from inspector.batches.run.boxes import TensorBoxes
from inspector.batches.run.loading import LoadedPicture, as_tensor
from inspector.batches.step import Move, Step
from inspector.batches.steps.enums import for_opencv
from inspector.batches.steps.kinds import OPAQUE

_MOST_DRAWS = 40


def albumentations() -> Any:
    os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"  # Or importing it asks the network for its latest version.
    import albumentations

    return albumentations


def apply_albumentations(
    move: Move, pictures: list[LoadedPicture], boxes: TensorBoxes | None, seed: int
) -> tuple[list[LoadedPicture], TensorBoxes | None]:
    """Applies a step to an image, and to its mask or boxes. The pictures keep their old descriptions."""
    step, image = move.step, pictures[0].picture
    pinned = step.type.pinned(replace(image, draw=move.draw), step.arguments) if step.type.pinned else {}
    transform = _built(step.with_arguments(**pinned) if pinned else step)
    data = {"image": _as_array(pictures[0])}
    if step.geometric:
        data["mask"] = _as_array(pictures[1]) if pictures[1:] else np.zeros(image.size, np.uint8)
    if boxes and step.type.geometry not in (None, "erase"):
        data["bboxes"] = _numbered(boxes, image.size)
    # A quarter turn cannot be asked for, so it is drawn until it gives the size that was predicted.
    swapped = step.applied(image, move.draw).size if step.type.swaps_sides else None
    for attempt in range(_MOST_DRAWS):
        transform.set_random_seed((seed + attempt) % 2**32)
        result = transform(**data)
        if swapped in (None, result["image"].shape[:2]):
            break
    results = [
        replace(own, tensor=as_tensor(result[name])) if name in result else own
        for name, own in zip(("image", "mask"), pictures, strict=False)
    ]
    return results, _moved(boxes, result["bboxes"], result["image"].shape[:2]) if boxes and "bboxes" in data else boxes


@lru_cache(256)
def _built(step: Step) -> Any:
    is_plain = {parameter.name: parameter.kind is not OPAQUE for parameter in step.type.parameters}
    arguments = {name: for_opencv(name, value) for name, value in step.given if is_plain[name]}
    return getattr(albumentations(), step.name)(**arguments | {"p": 1})


def _as_array(own: LoadedPicture) -> Array:
    pixels = own.tensor.permute(1, 2, 0).squeeze(2).cpu().numpy()
    # Unsigned numbers of over 8 bits were widened when they were loaded.
    return (
        pixels.astype(own.picture.dtype)
        if own.picture.dtype in ("uint16", "uint32") and own.picture.role != "mask"
        else pixels
    )


def _numbered(boxes: TensorBoxes, size: tuple[int, int]) -> Array:
    """Returns the corners as fractions, with each box's row."""
    corners = boxes.corners.numpy() / (size[::-1] * 2)
    return np.column_stack([corners, np.arange(len(corners))]).astype(np.float32)


def _moved(boxes: TensorBoxes, numbered: Array, size: tuple[int, int]) -> TensorBoxes:
    """A box that was cut away keeps its row, without an area. Of one that a border mirrors, the largest copy stays."""
    numbered = np.asarray(numbered, np.float32).reshape(-1, 5)
    visible = numbered[:, :4].clip(0, 1)
    order = np.argsort((visible[:, 2:] - visible[:, :2]).prod(axis=1))
    corners = np.zeros(tuple(boxes.corners.shape), np.float32)
    corners[numbered[order, 4].astype(int)] = visible[order] * (size[::-1] * 2)
    return boxes.at(torch.from_numpy(corners), size)
