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
from inspector.batches.run.boxes import TensorBoxes
from inspector.batches.step import Move
from inspector.batches.steps.geometry import sides_of
from inspector.batches.steps.spec import Call
from inspector.devices import CPU, is_out_of_memory, moved_to


def apply_torchvision(move: Move, tensors: list[Tensor], picture: Picture, seed: int) -> tuple[list[Tensor], Picture]:
    """Applies one step to tensors of one shape and type. Albumentations' steps are imitated.

    A device lacks some operators, and limits others. So only the CPU can tell whether an error is the step's fault.
    """
    device = tensors[0].device
    try:
        return _applied(move, tensors, picture, seed)
    except Exception as error:
        if device == CPU or isinstance(error, Raises) or is_out_of_memory(error):
            raise
    results, after = _applied(move, [tensor.to(CPU) for tensor in tensors], picture, seed)
    return [moved_to(device, tensor) for tensor in results], after


def move_boxes(move: Move, boxes: TensorBoxes, picture: Picture, seed: int) -> TensorBoxes:
    """Moves the boxes as the step moves `picture`. The image's seed gives them the same random geometry."""
    if not move.step.geometric:
        return boxes
    torch.default_generator.manual_seed(seed)
    corners, size = boxes.corners, move.step.applied(picture, move.draw).size
    for name, arguments in move.step.calls(move.step.input_for(picture, move.draw)):
        plain = {key: value for key, value in arguments.items() if key not in ("padding_mode", "fill")}
        corners = _build(v2, (name, plain), picture)(corners)
    return replace(boxes, corners=corners if corners.canvas_size == size else v2.Resize(size)(corners))


def retyped(tensor: Tensor, dtype: str) -> Tensor:
    """Converts and scales, where a step that is not run would have."""
    wanted = getattr(torch, {"uint16": "int32", "uint32": "int32"}.get(dtype, dtype))
    return v2.functional.to_dtype(tensor, wanted, scale=torch.uint8 in (tensor.dtype, wanted))


def _applied(move: Move, tensors: list[Tensor], picture: Picture, seed: int) -> tuple[list[Tensor], Picture]:
    step = move.step
    if not step.applies_to(picture):
        return tensors, step.applied(picture)
    torch.default_generator.manual_seed(seed)
    given = step.input_for(picture, move.draw)
    if given.dtype != picture.dtype:
        tensors = [retyped(tensor, given.dtype) for tensor in tensors]
    try:
        after = step.applied(picture, move.draw)
    except Raises as error:
        if step.dialect == "albumentations" or isinstance(error, TooLarge) or not _can_ask_library(move, given):
            raise
        return _asking_library(move, tensors, given)
    if step.type.behavior.fails_by_chance(given) and step.dialect != "albumentations":
        return _asking_library(move, tensors, given)
    for call in step.calls(given):
        if _needs_pillow(move, call, given):
            tensors = [_through_pillow(_build(v2, call, given), tensor, given) for tensor in tensors]
        else:
            batch = _widened(tensors[0][None] if len(tensors) == 1 else torch.stack(tensors), call)
            tensors = list(_build(v2, call, given)(batch).unbind())
    is_imitated = step.dialect == "albumentations" or step.type.is_unknown
    return [_conformed(tensor, after) for tensor in tensors] if is_imitated else tensors, after


def _can_ask_library(move: Move, picture: Picture) -> bool:
    """A tensor cannot stand for a tuple of crops or for v2's Mask, and the library would draw another random size."""
    step = move.step
    is_special = picture.crops or (picture.role == "mask" and step.name.endswith(("FiveCrop", "TenCrop")))
    return not (is_special or step.type.random_size(step.arguments) or step.name in ("CutMix", "MixUp"))


def _asking_library(move: Move, tensors: list[Tensor], picture: Picture) -> tuple[list[Tensor], Picture]:
    """Gives torchvision the same type as the user's code does. The prediction may be wrong, so the library decides."""
    step = move.step
    operation = _build(transforms if step.dialect == "v1" else v2, (step.name, step.sure_arguments), None)
    if picture.dtype in ("uint16", "uint32"):  # They were widened when loaded.
        tensors = [tensor.to(getattr(torch, picture.dtype)) for tensor in tensors]
    results = [_through_pillow(operation, t, picture) if picture.form == "pillow" else operation(t) for t in tensors]
    return results, replace(picture.resized(*results[0].shape[1:]), channels=len(results[0]), draw=0)


def _conformed(tensor: Tensor, picture: Picture) -> Tensor:
    """Gives the tensor the shape and type that a step which is only imitated is predicted to give."""
    if tensor.shape[1:] != picture.size:
        tensor = v2.functional.resize(tensor, picture.size, v2.InterpolationMode.NEAREST)
    if picture.role == "mask":
        return tensor
    if len(tensor) != picture.channels:
        tensor = tensor[torch.arange(picture.channels) % len(tensor)]
    return retyped(tensor, picture.dtype)


def _build(module: Any, call: Call, picture: Picture | None) -> Callable[[Any], Any]:
    name, arguments = call[0], dict(call[1])
    if "interpolation" in arguments:
        mode = arguments["interpolation"]
        arguments["interpolation"] = v2.InterpolationMode(_sampling(name, mode, picture) if picture else mode)
    if "dtype" in arguments:
        arguments["dtype"] = getattr(torch, arguments["dtype"])
    if "policy" in arguments:
        arguments["policy"] = transforms.AutoAugmentPolicy(arguments["policy"])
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


def _needs_pillow(move: Move, call: Call, picture: Picture) -> bool:
    """Says whether only Pillow can do this: mirror past the image's size, or change colors in an unusual mode."""
    kind = move.step.type
    if picture.form == "tensor" or kind.converts or picture.channels > 4:
        return False
    if call[1].get("padding_mode") in ("reflect", "symmetric"):
        return max(sides_of(call[1]["padding"])) >= min(picture.size)
    is_unusual = picture.channels in (2, 4) or picture.dtype != "uint8" or picture.indexed
    return picture.form == "pillow" and not kind.geometric and (is_unusual or call[0] == "RandomSolarize")


def _through_pillow(operation: Callable[[Any], Any], tensor: Tensor, picture: Picture) -> Tensor:
    pixels = tensor.permute(1, 2, 0).squeeze(2).cpu().numpy()
    image = Image.fromarray(pixels.astype("uint16") if picture.dtype == "uint16" else pixels)
    result = operation(image.convert("P") if picture.indexed else image)
    result = result if isinstance(result, Tensor) else v2.functional.pil_to_tensor(result)
    return (result.int() if result.dtype == torch.uint16 else result).to(tensor.device)
