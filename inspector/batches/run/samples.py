"""This module loads and transforms samples, and leaves their tensors on the device."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import interpolate

from inspector.batches.loader import Batch
from inspector.batches.mask2former import processed_size
from inspector.batches.outcome import Stop, error_text
from inspector.batches.pipeline import Step
from inspector.batches.protocol import RunRequest
from inspector.batches.run.boxes import TensorBoxes
from inspector.batches.run.loading import Loaded, LoadedPicture, load
from inspector.batches.run.transforms import apply_step, move_boxes
from inspector.work import Work

_TO_TENSOR = Step("ToTensor", dialect="v2")


@dataclass(frozen=True, eq=False)
class Tensors:
    image: Tensor
    target: Tensor | None
    channels_last: bool = False
    """The target is a color mask as `np.array` gives it."""
    corners: Tensor | None = None
    """If the target is a table, these are its boxes as x1, y1, x2, y2."""
    classes: Tensor | None = None
    """If the target is a stack of binary masks, these are their classes."""


Results = dict[int, Tensors | Stop]
Watcher = Callable[[dict[int, list[LoadedPicture]]], None]


def loaded_batches(
    request: RunRequest, device: torch.device
) -> Generator[tuple[Batch, dict[int, Loaded | Stop]], None, None]:
    """Yields each batch with its loaded samples. Threads decode ahead while the device works."""
    positions = [sample for batch in request.batches for sample in batch.samples]
    reading = partial(load, request, device.type == "cuda")
    with closing(Work(request.workers).map("Loading", reading, positions)) as loaded:
        for batch in request.batches:
            yield batch, {sample: next(loaded) for sample in batch.samples}


def transform(
    loaded: dict[int, Loaded | Stop], request: RunRequest, device: torch.device, watch: Watcher | None = None
) -> Results:
    """Transforms one batch. After each of the image's steps, `watch` gets the samples that have not failed."""
    training = request.training
    stops = {sample: one for sample, one in loaded.items() if isinstance(one, Stop)}
    ready = {sample: one for sample, one in loaded.items() if isinstance(one, Loaded)}
    live = {
        at: [LoadedPicture(_on_device(own.tensor, device), own.picture) for own in one.pictures]
        for at, one in ready.items()
    }
    boxes = {sample: one.boxes for sample, one in ready.items() if one.boxes}

    def advance(step: Step, side: int, draw: int) -> None:
        samples = [sample for sample, pictures in live.items() if side < len(pictures)]
        seeds = [hash((training.loader.seed, sample, draw)) % 2**63 for sample in samples]
        results = apply_step(step, [live[sample][side] for sample in samples], seeds)
        for sample, seed, result in zip(samples, seeds, results, strict=True):
            if isinstance(result, LoadedPicture):
                if sample in boxes:
                    boxes[sample] = move_boxes(step, boxes[sample], live[sample][0].picture, seed)
                live[sample][side] = result
            else:
                stops[sample] = Stop("transform", "transform-fails", error_text(result), (sample,), side == 1)
                del live[sample]

    for place, step in enumerate(training.pipeline.steps):
        advance(step, 0, place)
        if training.mask_pipeline is None:
            advance(step, 1, place)  # The same draw gives the mask the image's random geometry.
        if watch:
            watch(live)
    for place, step in enumerate(training.mask_pipeline.steps if training.mask_pipeline else ()):
        advance(step, 1, -2 - place)
    advance(_TO_TENSOR, 0, 0)
    if training.task == "image":
        advance(_TO_TENSOR, 1, 0)
    return {at: stops.get(at) or _tensors(live[at], boxes.get(at), request, at, device) for at in loaded}


def _on_device(tensor: Tensor, device: torch.device) -> Tensor:
    tensor = tensor.float() if tensor.dtype == torch.float64 and device.type == "mps" else tensor
    return tensor.to(device, non_blocking=device.type == "cuda")


def _tensors(
    pictures: list[LoadedPicture], boxes: TensorBoxes | None, request: RunRequest, sample: int, device: torch.device
) -> Tensors | Stop:
    training = request.training
    if boxes:
        corners = boxes.corners.as_subclass(Tensor).to(device)
        return Tensors(pictures[0].tensor, boxes.rows(training).to(device), corners=corners)
    if training.task == "image":
        return Tensors(pictures[0].tensor, pictures[1].tensor.float())
    if training.task == "mask2former":
        return _for_mask2former(pictures, training.loader.ignore_index, sample)
    dtype, label = torch.float32 if training.loader.loss == "bce" else torch.int64, request.samples[sample][1]
    if len(pictures) == 1:
        return Tensors(pictures[0].tensor, None if label is None else torch.tensor(label, dtype=dtype, device=device))
    mask = pictures[1].tensor.to(dtype)
    if len(mask) > 1 and pictures[1].picture.form != "tensor":
        return Tensors(pictures[0].tensor, mask.permute(1, 2, 0), channels_last=True)
    return Tensors(pictures[0].tensor, mask[0] if len(mask) == 1 else mask)


def _for_mask2former(pictures: list[LoadedPicture], ignore_index: int | None, sample: int) -> Tensors | Stop:
    """Imitates Mask2Former's processor, since transformers is not a dependency of this program."""
    image, mask = (own.tensor[None].float() for own in pictures)
    try:
        image = interpolate(image, processed_size(image.shape[2:]), mode="bilinear", antialias=True)
        image = (image - image.new_zeros(3, 1, 1))[0]
    except RuntimeError as error:
        return Stop("transform", "transform-fails", error_text(error), (sample,))
    labels = interpolate(mask, processed_size(mask.shape[2:]), mode="nearest-exact")[0, :1].long()
    classes = labels.unique()
    classes = classes if ignore_index is None else classes[classes != ignore_index]
    return Tensors(image, labels == classes[:, None, None], classes=classes)
