"""This module makes previews of a batch as the model would get it."""

import math
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d

from inspector.batches.protocol import BatchPictures, RunRequest, SamplePicture
from inspector.batches.run.boxes import regions
from inspector.batches.run.loading import LoadedPicture
from inspector.batches.run.samples import Tensors, loaded_batches, transform
from inspector.batches.setup import Training
from inspector.devices import device_named

_BATCH_SIDE, _STEP_SIDE = 800, 240
_MOST_CROPS = 16


def pictures_of(request: RunRequest) -> BatchPictures:
    device, after_steps = device_named(request.device), []
    ((batch, loaded),) = loaded_batches(request, device)

    def watch(live: dict[int, list[LoadedPicture]]) -> None:
        if pictures := live.get(batch.samples[0]):
            after_steps.append(_picture(Tensors(pictures[0].tensor, None), _STEP_SIDE))

    results = transform(loaded, request, device, watch)
    samples = {at: _with_target(one, request.training) for at, one in results.items() if isinstance(one, Tensors)}
    return BatchPictures(samples, after_steps)


def _with_target(one: Tensors, training: Training) -> SamplePicture:
    if training.task == "labels" or one.target is None:
        return _picture(one, _BATCH_SIDE)
    if one.classes is not None:
        labels = ((one.target * (one.classes[:, None, None] + 1)).sum(dim=0) - 1) % (training.ignore_index + 1)
        return _picture(Tensors(one.image, labels), _BATCH_SIDE)
    picture = _picture(Tensors(one.image, None), _BATCH_SIDE)
    if one.corners is None:
        return replace(picture, extras=(_picture(Tensors(one.target, None), _BATCH_SIDE).image,))
    picture = replace(picture, boxes=one.corners.cpu().numpy() / (picture.shape[:0:-1] * 2))
    if training.loader.collate != "rois":
        return picture
    shown = torch.from_numpy(picture.image).permute(2, 0, 1)[None]
    corners = one.corners[:_MOST_CROPS].cpu() * shown.shape[-1] / picture.shape[-1]
    crops = regions(shown, [corners], training.loader.roi_size)["crops"]
    return replace(picture, extras=tuple(crops.round().to(torch.uint8).permute(0, 2, 3, 1).numpy()))


def _picture(one: Tensors, longest_side: int) -> SamplePicture:
    step = math.ceil(max(one.image.shape[1:]) / longest_side)
    target = one.target if one.target is not None and one.target.ndim > 1 else None
    if target is not None and target.ndim == 3 and not one.channels_last:
        target = target.permute(1, 2, 0)
    labels = None if target is None else target[::step, ::step].long().cpu().numpy()
    return SamplePicture(tuple(one.image.shape), viewable(one.image, step).cpu().numpy(), labels)


def viewable(image: Tensor, step: int) -> Tensor:
    """Returns `[C, H, W]` as 8-bit `[H, W, 3]`, smaller by the step."""
    full = 255 if image.dtype == torch.uint8 else 1
    small = avg_pool2d(image[:3].float().nan_to_num(0, 0, 0), step, ceil_mode=True) / full
    small = small if len(small) == 3 else small[:1].expand(3, -1, -1)
    if small.min() < 0 or small.max() > 1:  # Normalized or unscaled values are stretched to be seen.
        small = (small - small.min()) / (small.max() - small.min()).clamp(min=1e-12)
    return (small * 255).round().to(torch.uint8).permute(1, 2, 0)
