"""Applies a pipeline with torchvision's own transforms, to tensors on the device.

A user's pipeline starts on Pillow images. The predicted `Picture` travels along to tell where it still would be one.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor
from torchvision import transforms
from torchvision.transforms import functional

from inspector.batches.picture import Picture, Raises
from inspector.batches.pipeline import Pipeline, Step
from inspector.batches.run.loading import Loaded
from inspector.batches.steps.geometry import mask_fill


def transform(loaded: Loaded, pipeline: Pipeline, device: torch.device, seed: int) -> tuple[Tensor, Tensor | None]:
    torch.default_generator.manual_seed(seed)
    image, picture = _on_device(loaded.image, device), loaded.picture
    mask = None if loaded.mask is None else _on_device(loaded.mask, device).int()
    for step in pipeline.active:
        draws = torch.get_rng_state()
        image = _apply(step, image, picture)
        if mask is not None and step.type.geometric:
            torch.set_rng_state(draws)  # The mask gets the image's random geometry.
            mask = _apply_to_mask(step, mask)
        with suppress(Raises):  # Torch has the last word.
            picture = step.type.predict(picture, step.arguments)
    image = image if picture.form == "tensor" else _to_tensor(image, picture)
    if mask is not None:
        mask = (mask[0] if len(mask) == 1 else mask.permute(1, 2, 0)).long()
    return image, mask


def _on_device(array: Any, device: torch.device) -> Tensor:
    tensor = torch.from_numpy(array)
    return (tensor.float() if tensor.dtype == torch.float64 and device.type == "mps" else tensor).to(device)


def _apply(step: Step, image: Tensor, picture: Picture) -> Tensor:
    if step.name == "ToTensor" and picture.form != "tensor":
        return _to_tensor(image, picture)
    if picture.form == "pillow" and _differs_on_pillow(step):
        return _through_pillow(_build(step), image)
    return _build(step)(image)


def _apply_to_mask(step: Step, mask: Tensor) -> Tensor:
    changes = {"interpolation": "nearest-exact", "fill": mask_fill(step.arguments.get("fill"))}
    operation = _build(step, **{name: value for name, value in changes.items() if name in step.arguments})
    if _mirrors(step):
        return torch.cat([_through_pillow(operation, channel[None], torch.get_rng_state()) for channel in mask])
    return operation(mask)


def _build(step: Step, **changes: Any) -> Callable[[Any], Any]:
    arguments = step.arguments | changes
    if "interpolation" in arguments:
        arguments["interpolation"] = transforms.InterpolationMode(arguments["interpolation"])
    return getattr(transforms, step.name)(**arguments)


def _to_tensor(image: Tensor, picture: Picture) -> Tensor:
    """`ToTensor` takes no tensors, so its rule is applied here: only 8-bit values are scaled."""
    if image.dtype == torch.uint8:
        return functional.convert_image_dtype(image, torch.float32)
    return image.short() if (picture.dtype, picture.form) == ("uint16", "pillow") else image


def _mirrors(step: Step) -> bool:
    return step.arguments.get("padding_mode") in ("reflect", "symmetric")


def _differs_on_pillow(step: Step) -> bool:
    """Pillow images can be mirrored past their size and filled with a color, and cannot be normalized."""
    return step.name == "Normalize" or _mirrors(step) or isinstance(step.arguments.get("fill"), tuple)


def _through_pillow(operation: Callable[[Any], Any], tensor: Tensor, draws: Tensor | None = None) -> Tensor:
    from PIL import Image

    result = operation(Image.fromarray(tensor.permute(1, 2, 0).squeeze(2).cpu().numpy()))
    if draws is not None:
        torch.set_rng_state(draws)
    return functional.pil_to_tensor(result).to(tensor.device)
