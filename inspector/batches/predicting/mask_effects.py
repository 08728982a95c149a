"""This module reads the masks to find classes that a resize erases, and crops in which every pixel is ignored."""

from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np

from inspector.basics.errors import UnreadableFile
from inspector.basics.values import Array
from inspector.batches.loader import loader_orders
from inspector.batches.picture import Picture, Raises
from inspector.batches.setup import Setup, Training
from inspector.batches.steps.geometry import sides_of
from inspector.batches.steps.spec import Call
from inspector.dataset import Sample
from inspector.dataset.masks.mask import nearest_positions
from inspector.dataset.sources import MaskSource
from inspector.work import MEMORY, Work

_MOST_FOLLOWED_PIXELS = 25_000_000
"""A mask is not followed through a step that enlarges it beyond this."""
_LOSING = frozenset(("Resize", "CenterCrop", "RandomCrop", "RandomResizedCrop"))
_FOLLOWED = _LOSING | {"Pad"}


@dataclass(frozen=True)
class MaskEffects:
    lost: dict[int, list[int]] = field(default_factory=dict)
    """This lists, for each sample, the classes that a resize erases."""
    blank: frozenset[int] = frozenset()
    """In these samples, a crop can consist of ignored pixels only."""


def mask_effects(setup: Setup, work: Work) -> MaskEffects:
    """Follows each mask through the resizes, pads and crops, up to the first step whose outcome is random.

    A random size is taken at its smallest, and a container by its first branch, which some epoch will draw. So the
    seed and the batch size change nothing.
    """
    training, scan = setup.training, setup.scan
    if any(step.problem for step in setup.steps):
        return MaskEffects()
    can_lose = cache(lambda header: _can_lose_labels(training, training.loaded_mask(header)))
    positions = [
        at
        for order in loader_orders(scan.dataset, setup.loader).values()
        for at in order
        if (facts := scan.masks[at]) and facts.header and not facts.error and can_lose(facts.header)
    ]
    samples = [scan.dataset.samples[at] for at in positions]
    settings = (training.mask_pipeline or training.pipeline, training.task, training.ignore_index, not training.labeler)
    follow, key = partial(_follow, training), setup.context.labeler.key
    followed = work.map_once("Reading masks", follow, samples, key, settings, scan.dataset.probe_files)
    in_epoch = {at for batch in setup.epoch for at in batch.samples}
    results = {at: result for at, result in zip(positions, followed, strict=True) if at in in_epoch}
    return MaskEffects(
        {at: lost for at, (lost, _) in results.items() if lost},
        frozenset(at for at, (_, blank) in results.items() if blank),
    )


def _calls(training: Training, picture: Picture) -> list[Call]:
    calls, most = [], max(_MOST_FOLLOWED_PIXELS, 2 * picture.height * picture.width)
    try:
        for step in (move.step for moves in (training.mask_pipeline or training.pipeline).route() for move in moves):
            after = step.applied(picture)
            if after.blended or after.scaled or after.channels > 1:  # Other findings report this damage.
                break
            own = step.calls(step.input_for(picture))
            if after.size != picture.size and _FOLLOWED.isdisjoint(name for name, _ in own):
                break
            if max([after.height * after.width, *(_padded_pixels(picture, call) for call in own)]) > most:
                break
            calls += own
            picture = after
    except Raises:
        return []
    return calls


def _padded_pixels(picture: Picture, call: Call) -> int:
    left, top, right, bottom = sides_of(call[1]["padding"] if call[0] == "Pad" else 0)
    return (picture.height + top + bottom) * (picture.width + left + right)


def _can_lose_labels(training: Training, picture: Picture) -> bool:
    return not _LOSING.isdisjoint(name for name, _ in _calls(training, picture))


def _follow(training: Training, sample: Sample) -> tuple[list[int], bool]:
    assert isinstance(sample.annotation, MaskSource)
    try:
        mask = sample.annotation.read()
    except UnreadableFile:
        return [], False
    picture, lost = training.loaded_mask(mask.header), set[int]()
    with MEMORY.reserve(12 * mask.header.pixel_count):
        labels = training.labels(mask).astype(np.int32, copy=False)
        for name, arguments in _calls(training, picture):
            if name == "Resize":
                before, labels = _present(labels), _resized(labels, arguments, training.pipeline.dialect)
                lost |= before - _present(labels) - {training.ignore_index}
            elif name == "Pad":
                labels = _padded(labels, arguments)
            elif name == "CenterCrop":
                labels = _center(labels, *arguments["size"])
            elif name in ("RandomCrop", "RandomResizedCrop"):
                window = _window(name, arguments, labels)
                return sorted(lost), _has_blank_window(labels != training.ignore_index, window)
        return sorted(lost), bool((labels == training.ignore_index).all())


def _present(labels: Array) -> set[int]:
    flat = labels.ravel()
    return {*np.unique(flat[1:][flat[1:] != flat[:-1]]).tolist(), int(flat[0])}


def _resized(labels: Array, arguments: dict[str, object], dialect: str) -> Array:
    """Pillow samples at pixel centers. Torchvision v2 and OpenCV sample at their top left corners."""
    size = arguments["size"]
    assert isinstance(size, tuple)
    centered = dialect == "v1" or arguments["interpolation"] == "nearest-exact"
    rows, columns = (
        nearest_positions(old, new) if centered else np.arange(new) * old // new
        for old, new in zip(labels.shape, size, strict=True)
    )
    return labels[rows][:, columns]


def _padded(labels: Array, arguments: dict[str, Any]) -> Array:
    left, top, right, bottom = (max(0, side) for side in sides_of(arguments["padding"]))
    if (mode := arguments.get("padding_mode", "constant")) != "constant":
        return np.pad(labels, ((top, bottom), (left, right)), mode)
    return np.pad(labels, ((top, bottom), (left, right)), constant_values=np.ravel(arguments["fill"])[0])


def _center(labels: Array, height: int, width: int) -> Array:
    top, left = round((labels.shape[0] - height) / 2), round((labels.shape[1] - width) / 2)
    return labels[top : top + height, left : left + width]


def _window(name: str, arguments: dict[str, Any], labels: Array) -> tuple[int, int]:
    """Returns the size of the smallest crop that the step can make."""
    if name == "RandomCrop":
        return arguments["size"]
    side = max(1, round((arguments["scale"][0] * labels.size) ** 0.5))
    return (min(side, labels.shape[0]), min(side, labels.shape[1]))


def _has_blank_window(labelled: Array, size: tuple[int, int]) -> bool:
    if labelled.size - np.count_nonzero(labelled) < size[0] * size[1]:
        return False
    sums = np.pad(labelled.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32), ((1, 0), (1, 0)))
    height, width = size
    return not (sums[height:, width:] - sums[:-height, width:] - sums[height:, :-width] + sums[:-height, :-width]).all()
