"""This script measures torchvision's models on the meta device, and prints `resources/models.json`."""

import json
import warnings
from typing import Any

import torch
import torchvision
from torch import nn

from inspector.batches.run.training import build_model

_SIDE = 512
_TRIED_SIDES = (1, 2, 4, 8, 15, 17, 29, 32, 63, 75, 128, 299)


def survey(name: str, segments: bool) -> dict[str, Any]:
    with torch.device("cpu" if name.startswith("regnet") else "meta"):  # RegNet works out its widths with tensors.
        model = build_model(name, 2).to("meta")
    fixed = getattr(model, "image_size", None)
    first = next(module for module in model.modules() if isinstance(module, nn.Conv2d))
    least = fixed or next(side for side in _TRIED_SIDES if _runs(model, side))
    side, norms = fixed or _SIDE, dict[int, int]()

    def note_norm(module: nn.BatchNorm2d, inputs: tuple[torch.Tensor]) -> None:
        height = inputs[0].shape[2]
        norms.setdefault(round(side / height) if height > 1 else 0, module.num_features)

    for module in model.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.register_forward_pre_hook(note_norm)
    return {
        "segments": segments,
        "parameters": sum(parameter.numel() for parameter in model.parameters()),
        "first_weight": list(first.weight.shape),
        "bytes_per_pixel": round(_saved_bytes(model, side) / (2 * side * side), 1),
        "norms": [[channels, stride] for stride, channels in norms.items()],
        "least_side": least,
        "fixed_side": fixed,
    }


def _runs(model: nn.Module, side: int) -> bool:
    try:
        model(torch.empty(2, 3, side, side, device="meta"))
    except (RuntimeError, ValueError):
        return False
    return True


def _saved_bytes(model: nn.Module, side: int) -> int:
    """Sums the activations saved for backward. Each storage is kept alive so that no other reuses its address."""
    weights = {parameter.untyped_storage()._cdata for parameter in model.parameters()}
    storages = {}

    def keep(tensor: torch.Tensor) -> torch.Tensor:
        storages[tensor.untyped_storage()._cdata] = tensor.untyped_storage()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
        model(torch.empty(2, 3, side, side, device="meta"))
    return sum(storage.nbytes() for identity, storage in storages.items() if identity not in weights)


def main() -> None:
    warnings.simplefilter("ignore")
    lines = []
    for module in (torchvision.models, torchvision.models.segmentation):
        for name in torchvision.models.list_models(module):
            if name != "maxvit_t":  # It only takes one size, and cannot say which.
                lines.append(f' "{name}": {json.dumps(survey(name, module is not torchvision.models))}')
    print("{\n" + ",\n".join(lines) + "\n}")


if __name__ == "__main__":
    main()
