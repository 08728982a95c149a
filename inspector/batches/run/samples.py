"""From files to each sample's tensors on the device."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor

from inspector.batches.loader import Batch
from inspector.batches.outcome import Stop, error_text
from inspector.batches.pipeline import Step
from inspector.batches.protocol import RunRequest
from inspector.batches.run.loading import Part, load
from inspector.batches.run.transforms import apply_step
from inspector.errors import UnreadableFile
from inspector.work import Work

_TO_TENSOR = Step("ToTensor", dialect="v2")


@dataclass(frozen=True, eq=False)
class Tensors:
    image: Tensor
    target: Tensor | None
    channels_last: bool = False
    """The target is a color mask as `np.array` gives it."""


Results = dict[int, Tensors | Stop]
Watcher = Callable[[dict[int, list[Part]]], None]


def loaded_batches(
    request: RunRequest, device: torch.device
) -> Generator[tuple[Batch, dict[int, list[Part] | UnreadableFile]], None, None]:
    """Threads decode ahead while the device works."""
    positions = [sample for batch in request.batches for sample in batch.samples]
    reading = partial(load, request, device.type == "cuda")
    with closing(Work(request.workers).map("Loading", reading, positions)) as loaded:
        for batch in request.batches:
            yield batch, {sample: next(loaded) for sample in batch.samples}


def transform(
    loaded: dict[int, list[Part] | UnreadableFile],
    request: RunRequest,
    device: torch.device,
    watch: Watcher | None = None,
) -> Results:
    """`watch` sees the samples that are left after each of the image's steps."""
    training, stops, live = request.training, {}, {}
    for sample, parts in loaded.items():
        if isinstance(parts, UnreadableFile):
            in_mask = parts.path == request.samples[sample][0].mask
            stops[sample] = Stop("load", "unreadable-file", f"OSError: {parts.cause}", (sample,), in_mask)
        else:
            live[sample] = [Part(_on_device(part.tensor, device), part.picture) for part in parts]

    def advance(step: Step, side: int, draw: int) -> None:
        samples = [sample for sample, parts in live.items() if side < len(parts)]
        seeds = [hash((training.loader.seed, sample, draw)) % 2**63 for sample in samples]
        for sample, result in zip(samples, apply_step(step, [live[s][side] for s in samples], seeds), strict=True):
            if isinstance(result, Part):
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
    return {sample: stops.get(sample) or _tensors(live[sample], request, sample, device) for sample in loaded}


def _on_device(tensor: Tensor, device: torch.device) -> Tensor:
    tensor = tensor.float() if tensor.dtype == torch.float64 and device.type == "mps" else tensor
    return tensor.to(device, non_blocking=device.type == "cuda")


def _tensors(parts: list[Part], request: RunRequest, sample: int, device: torch.device) -> Tensors:
    dtype, label = torch.float32 if request.training.loader.loss == "bce" else torch.int64, request.samples[sample][1]
    if len(parts) == 1:
        return Tensors(parts[0].tensor, None if label is None else torch.tensor(label, dtype=dtype, device=device))
    mask = parts[1].tensor.to(dtype)
    if len(mask) > 1 and parts[1].picture.form != "tensor":
        return Tensors(parts[0].tensor, mask.permute(1, 2, 0), channels_last=True)
    return Tensors(parts[0].tensor, mask[0] if len(mask) == 1 else mask)
