"""This module draws copies of an image, and what differs between their pixels and their labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from inspector.basics.values import Array
from inspector.basics.wording import counted, listed, percent
from inspector.dataset import Kind, Sample
from inspector.findings.checks.annotations import unmatched_boxes
from inspector.labeling.context import Context
from inspector.palette import UNMAPPED, Palette
from inspector.viewing.boxes import BoxOverlay
from inspector.viewing.coloring import class_colors
from inspector.viewing.sample import SampleView, view_sample
from inspector.viewing.spotting import marked

_LONGEST_SIDE = 2560
_MOST_GAIN = 8
_UNREADABLE = "There is nothing to compare, since a file cannot be read."


@dataclass(frozen=True, eq=False)
class Drawing:
    picture: Array | None = None
    boxes: BoxOverlay | None = None
    """The boxes' coordinates are fractions of the picture's sides."""
    text: str = ""
    differs: bool = False
    """It shows a difference between labels."""


@dataclass(frozen=True, eq=False)
class Comparison:
    plain: list[Drawing]
    labelled: list[Drawing]
    """These show each copy with its mask or its boxes, or else its target picture."""
    images: Drawing
    labels: Drawing
    """Like `images`, this shows where any copy differs from the first."""


def compare_copies(samples: Sequence[Sample], context: Context) -> Comparison:
    views = [view_sample(sample, orientation=context.corrections.orientation) for sample in samples]
    plain = [Drawing(_bounded(view.picture), text=" ".join(map(str, view.errors))) for view in views]
    labelled = [_labelled(view, drawing, context) for view, drawing in zip(views, plain, strict=True)]
    images = _picture_difference([view.pixels for view in views], [one.picture for one in plain], "images")
    return Comparison(plain, labelled, images, _label_difference(views, labelled, plain[0].picture, context))


def with_mask(picture: Array, view: SampleView, context: Context) -> Array:
    """Tints a picture with the classes of the view's mask, which is stretched to it."""
    assert view.slots is not None
    colors = class_colors(context.coverage.match_entries(view.entries), context.choice.palette)
    colors[:, 3] //= 2
    tint = Image.fromarray(colors.take(_sampled(view.slots, picture.shape), axis=0))
    return np.asarray(Image.composite(tint.convert("RGB"), Image.fromarray(picture), tint))


def _labelled(view: SampleView, plain: Drawing, context: Context) -> Drawing:
    if view.target_picture is not None:
        return replace(plain, picture=_bounded(view.target_picture))
    if plain.picture is not None and view.slots is not None:
        return replace(plain, picture=with_mask(plain.picture, view, context))
    if plain.picture is not None and view.boxes:
        return replace(plain, boxes=BoxOverlay.of(view.boxes, view.size).in_shares_of(view.size))
    return plain


def _picture_difference(exact: Sequence[Array | None], shown: Sequence[Array | None], noun: str) -> Drawing:
    pictures = [picture for picture in shown if picture is not None]
    if len(pictures) < len(shown):
        return Drawing(text=_UNREADABLE)
    size = _smallest(pictures)
    first, *others = (_resized(picture, size) for picture in pictures)
    gaps = np.max([np.maximum(first, other) - np.minimum(first, other) for other in others], axis=0)
    gaps = np.maximum(np.maximum(gaps[..., 0], gaps[..., 1]), gaps[..., 2])
    if all(np.array_equal(np.asarray(exact[0]), np.asarray(other), equal_nan=True) for other in exact[1:]):
        return Drawing(first // 4, text=f"The {noun} are equal in every pixel.")
    if not (largest := int(gaps.max())):
        return Drawing(first // 4, text=f"The {noun} look equal, but their stored values differ.")
    gain = min(_MOST_GAIN, 255 // largest)
    text = f"The {noun} differ by {gaps.mean():.1f} of 255 on average, and by {largest} at most."
    if len({picture.shape for picture in pictures}) > 1:
        text += " They are compared at the smaller size."
    if gain > 1:
        text += f" The difference is shown {gain} times as bright."
    return Drawing(np.dstack([gaps * np.uint8(gain)] * 3), text=text)


def _label_difference(
    views: list[SampleView], labelled: list[Drawing], backdrop: Array | None, context: Context
) -> Drawing:
    kind = context.dataset.kind
    if kind is Kind.CLASSES:
        labels = list(dict.fromkeys(view.sample.label or "none" for view in views))
        return Drawing(text=f"The labels differ: {listed(labels)}.", differs=True) if len(labels) > 1 else Drawing()
    if backdrop is None or any(view.errors for view in views):
        return Drawing(text=_UNREADABLE)
    if kind is Kind.PICTURES:
        return _picture_difference([v.target_picture for v in views], [one.picture for one in labelled], "targets")
    return _box_difference(views, backdrop) if kind is Kind.BOXES else _mask_difference(views, backdrop, context)


def _box_difference(views: list[SampleView], backdrop: Array) -> Drawing:
    first, corners = views[0], []
    for other in views[1:]:
        if first.boxes is None or other.boxes is None:
            return Drawing(text="There is nothing to compare, since a copy has no table of boxes.")
        own, theirs = unmatched_boxes(first.boxes, first.size, other.boxes, other.size)
        corners += [BoxOverlay.of(first.boxes, first.size).in_shares_of(first.size).corners[own]]
        corners += [BoxOverlay.of(other.boxes, other.size).in_shares_of(other.size).corners[theirs]]
    boxes = np.unique(np.vstack(corners), axis=0)
    if not len(boxes):
        return Drawing(backdrop // 4, text="The boxes are equal.")
    text = f"The copies disagree about {counted(len(boxes), 'box')}: missing in one, moved, or of another class."
    return Drawing(backdrop // 3, BoxOverlay(boxes), text, differs=True)


def _mask_difference(views: list[SampleView], backdrop: Array, context: Context) -> Drawing:
    """Compares classes, so that masks which only differ in how they are stored agree."""
    masks = [(view.entries, view.slots) for view in views if view.slots is not None]
    if len(masks) < len(views):
        return Drawing(text="There is nothing to compare, since a copy has no mask.")
    size, palette = _smallest([slots for _, slots in masks]), context.choice.palette
    first, *others = (
        context.coverage.match_entries(entries).indices.astype(np.int32).take(_sampled(slots, size))
        for entries, slots in masks
    )
    flags, changes = np.zeros(size, bool), Counter[str]()
    for number, other in enumerate(others, 2):
        differs = first != other
        flags |= differs
        for (own, theirs), pixels in _count_pairs(first[differs], other[differs]).items():
            changes[f"{_name(own, palette)} in copy 1 is {_name(theirs, palette)} in copy {number}"] += pixels
    sizes_differ = len({slots.shape for _, slots in masks}) > 1
    if not (count := int(np.count_nonzero(flags))):
        text = f"The classes are equal {'at the smaller size' if sizes_differ else 'in every pixel'}."
        caveat = " Values without a class are not compared." if (first == UNMAPPED).any() else ""
        return Drawing(backdrop // 4, text=text + caveat)
    largest = ", and ".join(change for change, _ in changes.most_common(2))
    lead = ". Most often," if len(changes) > 2 else ":"
    text = f"The classes differ in {counted(count, 'pixel')} ({percent(count / flags.size)}){lead} {largest}."
    if sizes_differ:
        text += " The sizes differ too."
    return Drawing(_bounded(marked(_resized(backdrop, size), flags)), text=text, differs=True)


def _count_pairs(first: Array, second: Array) -> dict[tuple[int, int], int]:
    pairs = np.column_stack([first, second])
    distinct, counts = np.unique(pairs.view(np.int64), return_counts=True)  # Much faster than with an axis.
    rows = np.column_stack([distinct.view(np.int32).reshape(-1, 2), counts]).tolist()
    return {(own, other): count for own, other, count in rows}


def _name(index: int, palette: Palette) -> str:
    if index in palette.by_index:
        return palette.by_index[index].name
    return "no class" if index == UNMAPPED else "ignored"


def _smallest(arrays: Sequence[Array]) -> tuple[int, int]:
    height, width = min(arrays, key=lambda array: array.shape[0] * array.shape[1]).shape[:2]
    return (height, width)


def _bounded(picture: Array | None) -> Array | None:
    if picture is None:
        return None
    scale = min(1, _LONGEST_SIDE / max(picture.shape))
    return _resized(picture, (max(1, round(picture.shape[0] * scale)), max(1, round(picture.shape[1] * scale))))


def _resized(picture: Array, size: tuple[int, int]) -> Array:
    picture = np.ascontiguousarray(picture)
    if picture.shape[:2] == size:
        return picture
    return np.asarray(Image.fromarray(picture).resize(size[::-1], Image.Resampling.BILINEAR))


def _sampled(labels: Array, size: tuple[int, ...]) -> Array:
    """Resizes labels by the pixel nearest to each new pixel's center."""
    if labels.shape == size[:2]:
        return labels
    rows, columns = ((2 * np.arange(new) + 1) * old // (2 * new) for new, old in zip(size, labels.shape, strict=False))
    return labels[rows][:, columns]
