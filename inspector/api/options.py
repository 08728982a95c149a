"""These types describe the arguments that several functions share, and the groups of keywords."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

from inspector.dataset import Dataset
from inspector.palette import Palette
from inspector.storage import PathLike

Data = Dataset | PathLike
"""This is an opened dataset, or what `open` takes."""
PaletteOption = Palette | PathLike | None
"""This is a palette, a palette file or a preset's name."""


class LoaderOptions(TypedDict, total=False):
    """These options of `simulate` describe the DataLoader and the training step."""

    batch_size: int | None
    drop_last: bool | None
    shuffle: bool | None
    seed: int | None
    split: str | None
    image_mode: str | None
    collate: str | None
    loss: str | None
    classes: int | None
    ignore_index: int | None
    model: str | None
    stride: int | None
    memory: str | int | None
    roi_size: str | tuple[int, int] | None
    target_format: str | None


class ExportOptions(TypedDict, total=False):
    """A project stores these options of `export`."""

    masks_only: bool | None
    corrected_only: bool | None
    fit: str | None
    overlap: int | None
    drop_empty: bool | None
    mask_sampling: str | None
    mask_fill: int | None
    unmapped: str | None
    ignore_doubtful: bool | None
    skip_broken: bool | None
    layout: str | None
    make_splits: str | Sequence[float] | None
    seed: int | None
    from_train: bool | None
    groups: str | None
    group_pattern: str | None
    objects: str | None
    tag: str | Sequence[str] | None
    without_tag: str | Sequence[str] | None


class Filters(TypedDict, total=False):
    """These options of `find` take one value or a list, but for the last seven. A class goes by name or index."""

    has: str | int | Sequence[str | int] | None
    lacks: str | int | Sequence[str | int] | None
    split: str | Sequence[str] | None
    tag: str | Sequence[str] | None
    without_tag: str | Sequence[str] | None
    finding: str | Sequence[str] | None
    size: str | tuple[int, int] | Sequence[str | tuple[int, int]] | None
    reviewed: bool | None
    excluded: bool | None
    corrected: bool | None
    text: str | None
    most: str | int | None
    least: str | int | None
    similar_to: PathLike | None


class SourceOptions(TypedDict, total=False):
    """These options of `open` say what the dataset is, where inference is not enough."""

    mask_set: str | None
    labels: PathLike | None
    image_pattern: str | None
    mask_pattern: str | None
    boxes: PathLike | None
    box_columns: str | None
    target_format: str | None
    yuv: str | None
    yuv_size: str | tuple[int, int] | None
    yuv_planes: str | None
    image_set: str | None
    pairing: str | None
    splits: str | None
    read_by: str | None
    value_255: str | None
    label_map: PathLike | None
    numbering: str | None
    labels_from: str | None
    label_spelling: str | None
    odd_values: str | None
    annotations: PathLike | None
    annotation_format: str | None
    overlaps: str | None
    crowd: str | None
    unlisted: str | None
    run_order: str | None
    slice_axis: int | str | None
