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
from inspector.batches.predicting.transforming import as_model_input
from inspector.batches.protocol import RunRequest
from inspector.batches.run.boxes import TensorBoxes
from inspector.batches.run.loading import Loaded, LoadedPicture, load
from inspector.batches.run.stepping import Stepper, Underway
from inspector.batches.run.transforms import retyped
from inspector.batches.step import Move, Step
from inspector.batches.steps.albumentations import has_albumentations
from inspector.devices import CPU, moved_to
from inspector.work import Work

_TO_TENSOR = Move(Step("ToTensor", dialect="v2"))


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
    # Albumentations works on the CPU, so its results go to the device at the end.
    is_real = training.pipeline.dialect == "albumentations" and has_albumentations()
    samples = {
        at: Underway(_on_device(one.pictures, CPU if is_real else device), one.boxes)
        for at, one in loaded.items()
        if isinstance(one, Loaded)
    }
    stepper = Stepper(training, samples, has_albumentations())

    def show() -> None:
        if watch:
            watch({at: sample.pictures for at, sample in stepper.live.items()})

    stepper.run(training.pipeline, (0,) if training.mask_pipeline else (0, 1), show)
    if training.mask_pipeline:
        stepper.run(training.mask_pipeline, (1,))
    for sample in stepper.live.values():
        sample.pictures = _on_device([_settled(sample.pictures[0]), *sample.pictures[1:]], device)
    stepper.advance(dict.fromkeys(stepper.live, _TO_TENSOR), (0, 1) if training.task == "image" else (0,))
    results = {at: _tensors(own.pictures, own.boxes, request, at, device) for at, own in stepper.live.items()}
    return {at: one if isinstance(one, Stop) else stepper.stops.get(at) or results[at] for at, one in loaded.items()}


def _on_device(pictures: list[LoadedPicture], device: torch.device) -> list[LoadedPicture]:
    return [LoadedPicture(moved_to(device, own.tensor), own.picture) for own in pictures]


def _settled(image: LoadedPicture) -> LoadedPicture:
    """Makes the floats that an unknown step is assumed to have made."""
    if not image.picture.unsure_dtype:
        return image
    return LoadedPicture(retyped(image.tensor, "float32"), as_model_input(image.picture))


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
