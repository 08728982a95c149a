"""Shows a batch as the model would get it."""

import math

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d

from inspector.batches.outcome import Stop
from inspector.batches.protocol import RunRequest, SamplePicture
from inspector.batches.run.devices import device_named
from inspector.batches.run.epoch import transformed_batches

_LONGEST_SIDE = 800


def pictures_of(request: RunRequest) -> dict[int, SamplePicture]:
    return {
        sample: _picture(*result)
        for _, results in transformed_batches(request, device_named(request.device))
        for sample, result in results.items()
        if not isinstance(result, Stop)
    }


def _picture(image: Tensor, target: Tensor | None) -> SamplePicture:
    step = math.ceil(max(image.shape[1:]) / _LONGEST_SIDE)
    small = avg_pool2d(image[:3].float().nan_to_num(0, 0, 0), step, ceil_mode=True)
    small = small if len(small) == 3 else small[:1].expand(3, -1, -1)
    if small.min() < 0 or small.max() > 1:  # Normalized or unscaled values are stretched to be seen.
        small = (small - small.min()) / (small.max() - small.min()).clamp(min=1e-12)
    pixels = (small * 255).round().to(torch.uint8).permute(1, 2, 0).cpu().numpy()
    return SamplePicture(tuple(image.shape), pixels, None if target is None else target[::step, ::step].cpu().numpy())
