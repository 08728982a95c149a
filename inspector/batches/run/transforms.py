"""Applies steps with torchvision's own transforms, to tensors on the device.

A user's pipeline starts on Pillow images. The predicted `Picture` travels along to tell where it still would be one.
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


def apply_step(step: Step, parts: list[LoadedPicture], seeds: list[int]) -> list[LoadedPicture | Exception]:
    """Parts that are alike go through a step without randomness as one batch."""
    results: dict[int, LoadedPicture | Exception] = {}
    groups: dict[object, list[int]] = {}
    is_random = step.type.random or step.arguments.get("p", 1) < 1
    for place, part in enumerate(parts):
        likeness = place if is_random else (part.picture, part.tensor.shape, part.tensor.dtype)
        groups.setdefault(likeness, []).append(place)
    for places in groups.values():
        picture = parts[places[0]].picture
        torch.default_generator.manual_seed(seeds[places[0]])
        try:
            tensors, after = _applied(step, [parts[place].tensor for place in places], picture)
            results |= {place: LoadedPicture(tensor, after) for place, tensor in zip(places, tensors, strict=True)}
        except torch.OutOfMemoryError:
            raise
        except Exception as error:
            results |= dict.fromkeys(places, error)
    return [results[place] for place in range(len(parts))]


def move_boxes(step: Step, boxes: TensorBoxes, picture: Picture, seed: int) -> TensorBoxes:
    """`picture` is the image before the step. With the image's seed, the boxes get its random geometry."""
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
        # Torchvision has the last word, on the very type that the user's code would hand it.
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
    """The filter for tensors that does what the user's library would."""
    resizes, on_pillow = "Resize" in name, picture.form == "pillow"
    if picture.role == "mask":
        is_centered = resizes and (picture.dialect == "v1" or (wanted == "nearest-exact" and name == "Resize"))
        return "nearest-exact" if is_centered else "nearest"
    if wanted.startswith("nearest") or (picture.indexed and on_pillow):
        return "nearest-exact" if resizes and (on_pillow or wanted == "nearest-exact") else "nearest"
    return "bicubic" if resizes and wanted in ("bicubic", "lanczos") else "bilinear"


def _widened(batch: Tensor, call: Call) -> Tensor:
    """So that a mask can be filled with an ignore index such as -100."""
    fill = call[1].get("fill", 0)
    return batch.int() if batch.dtype == torch.uint8 and isinstance(fill, int) and not 0 <= fill <= 255 else batch


def _needs_pillow(step: Step, call: Call, picture: Picture) -> bool:
    """Pillow images can be mirrored past their size, and have their colors changed in modes that tensors lack."""
    if picture.form == "tensor" or step.type.converts or picture.channels > 4:
        return False
    if call[1].get("padding_mode") in ("reflect", "symmetric"):
        return max(sides_of(call[1]["padding"])) >= min(picture.size)
    is_unusual = picture.channels in (2, 4) or picture.dtype != "uint8"
    return picture.form == "pillow" and not step.type.geometric and is_unusual


def _through_pillow(operation: Callable[[Any], Any], tensor: Tensor) -> Tensor:
    result = operation(Image.fromarray(tensor.permute(1, 2, 0).squeeze(2).cpu().numpy()))
    return (result if isinstance(result, Tensor) else v2.functional.pil_to_tensor(result)).to(tensor.device)
