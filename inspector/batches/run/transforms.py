"""This module applies steps to tensors on the device, with torchvision's own transforms.

A user's pipeline starts on Pillow images. Each tensor's `Picture` says whether it would still be one at this step.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
from PIL import Image
from torch import Tensor
from torchvision import transforms
from torchvision.transforms import v2

from inspector.batches.picture import Picture, Raises, TooLarge
from inspector.batches.pipeline import Step
from inspector.batches.run.boxes import TensorBoxes
from inspector.batches.run.loading import LoadedPicture
from inspector.batches.steps.geometry import sides_of
from inspector.batches.steps.spec import Call


def apply_step(step: Step, pictures: list[LoadedPicture], seeds: list[int]) -> list[LoadedPicture | Exception]:
    """Applies one step to each picture. Without randomness, pictures of one shape and type go through as one batch."""
    results: dict[int, LoadedPicture | Exception] = {}
    groups: dict[object, list[int]] = {}
    is_random = step.type.random or step.arguments.get("p", 1) < 1
    for place, own in enumerate(pictures):
        likeness = place if is_random else (own.picture, own.tensor.shape, own.tensor.dtype)
        groups.setdefault(likeness, []).append(place)
    for places in groups.values():
        picture = pictures[places[0]].picture
        torch.default_generator.manual_seed(seeds[places[0]])
        try:
            tensors, after = _applied(step, [pictures[place].tensor for place in places], picture)
            results |= {place: LoadedPicture(tensor, after) for place, tensor in zip(places, tensors, strict=True)}
        except torch.OutOfMemoryError:
            raise
        except Exception as error:
            results |= dict.fromkeys(places, error)
    return [results[place] for place in range(len(pictures))]


def move_boxes(step: Step, boxes: TensorBoxes, picture: Picture, seed: int) -> TensorBoxes:
    """Moves the boxes as the step moves `picture`. The image's seed gives them the same random geometry."""
    torch.default_generator.manual_seed(seed)
    corners = boxes.corners
    for name, arguments in step.calls(picture) if step.type.geometric else ():
        plain = {key: value for key, value in arguments.items() if key not in ("padding_mode", "fill")}
        corners = _build(v2, (name, plain), picture)(corners)
    return replace(boxes, corners=corners)


def _applied(step: Step, tensors: list[Tensor], picture: Picture) -> tuple[list[Tensor], Picture]:
    if not step.applies_to(picture):
        return tensors, picture
    try:
        after = step.predict(picture)
    except Raises as error:
        if step.dialect == "albumentations" or isinstance(error, TooLarge):
            raise
        # The prediction may be wrong, so torchvision gets the same type as in the user's code, and decides.
        module = transforms if step.dialect == "v1" else v2
        operation = _build(module, (step.name, {k: v for k, v in step.arguments.items() if k != "fill_mask"}), None)
        if picture.dtype in ("uint16", "uint32"):  # They were widened when loaded.
            tensors = [tensor.to(getattr(torch, picture.dtype)) for tensor in tensors]
        results = [_through_pillow(operation, t) if picture.form == "pillow" else operation(t) for t in tensors]
        return results, replace(picture.resized(*results[0].shape[1:]), channels=len(results[0]))
    for call in step.calls(picture):
        if _needs_pillow(step, call, picture):
            tensors = [_through_pillow(_build(v2, call, picture), tensor) for tensor in tensors]
        else:
            batch = _widened(tensors[0][None] if len(tensors) == 1 else torch.stack(tensors), call)
            tensors = list(_build(v2, call, picture)(batch).unbind())
    return tensors, after


def _build(module: Any, call: Call, picture: Picture | None) -> Callable[[Any], Any]:
    name, arguments = call[0], dict(call[1])
    if name == "RandomApply":
        steps = [_build(module, inner, picture) for inner in arguments["calls"]]
        return v2.RandomApply(steps, arguments["p"]) if steps else lambda tensor: tensor
    if "interpolation" in arguments:
        mode = arguments["interpolation"]
        arguments["interpolation"] = v2.InterpolationMode(_sampling(name, mode, picture) if picture else mode)
    if "dtype" in arguments:
        arguments["dtype"] = getattr(torch, arguments["dtype"])
    if picture and picture.form == "pillow" and "antialias" in arguments:
        arguments["antialias"] = True
    return getattr(module, name)(**arguments)


def _sampling(name: str, wanted: str, picture: Picture) -> str:
    """Returns the interpolation mode that does to a tensor what the user's library would do."""
    resizes, on_pillow = "Resize" in name, picture.form == "pillow"
    if picture.role == "mask":
        is_centered = resizes and (picture.dialect == "v1" or (wanted == "nearest-exact" and name == "Resize"))
        return "nearest-exact" if is_centered else "nearest"
    if wanted.startswith("nearest") or (picture.indexed and on_pillow):
        return "nearest-exact" if resizes and (on_pillow or wanted == "nearest-exact") else "nearest"
    return "bicubic" if resizes and wanted in ("bicubic", "lanczos") else "bilinear"


def _widened(batch: Tensor, call: Call) -> Tensor:
    """Widens uint8 to int32 where a mask is filled with an ignore index such as -100."""
    fill = call[1].get("fill", 0)
    return batch.int() if batch.dtype == torch.uint8 and isinstance(fill, int) and not 0 <= fill <= 255 else batch


def _needs_pillow(step: Step, call: Call, picture: Picture) -> bool:
    """Says whether only Pillow can do this: mirror past the image's size, or change colors in an unusual mode."""
    if picture.form == "tensor" or step.type.converts or picture.channels > 4:
        return False
    if call[1].get("padding_mode") in ("reflect", "symmetric"):
        return max(sides_of(call[1]["padding"])) >= min(picture.size)
    is_unusual = picture.channels in (2, 4) or picture.dtype != "uint8"
    return picture.form == "pillow" and not step.type.geometric and is_unusual


def _through_pillow(operation: Callable[[Any], Any], tensor: Tensor) -> Tensor:
    result = operation(Image.fromarray(tensor.permute(1, 2, 0).squeeze(2).cpu().numpy()))
    return (result if isinstance(result, Tensor) else v2.functional.pil_to_tensor(result)).to(tensor.device)
