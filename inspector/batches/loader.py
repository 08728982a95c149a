"""The loader's settings, and the order of an epoch."""

import random
from dataclasses import dataclass

from inspector.dataset import Dataset, Sample
from inspector.errors import InspectorError

_IMAGE_FOLDER_EXTENSIONS = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")


@dataclass(frozen=True)
class Loader:
    batch_size: int = 8
    drop_last: bool = False
    shuffle: bool = False
    seed: int = 0
    split: str | None = None
    classes: int | None = None
    """By default, the palette's."""
    ignore_index: int | None = None
    as_stored: bool = False
    """Leaves the masks unmapped even though there is a palette."""

    def __post_init__(self) -> None:
        for name, number in (("batch size", self.batch_size), ("number of classes", self.classes)):
            if number is not None and number < 1:
                raise InspectorError(f"The {name} must be 1 or more, not {number}.")


@dataclass(frozen=True, slots=True)
class Batch:
    split: str | None
    number: int
    """Counted from 0 in its split's loader."""
    samples: tuple[int, ...]
    """Positions in the dataset."""


def skipped_by_image_folder(dataset: Dataset, sample: Sample) -> bool:
    return dataset.in_class_folders and not sample.image.lower().endswith(_IMAGE_FOLDER_EXTENSIONS)


def loader_orders(dataset: Dataset, loader: Loader) -> dict[str | None, list[int]]:
    """Each split is a loader of its own. Prediction and the real run share this order."""
    orders: dict[str | None, list[int]] = {split: [] for split in (*dataset.splits, None)}
    for position, sample in enumerate(dataset.samples):
        if not skipped_by_image_folder(dataset, sample):
            orders[sample.split].append(position)
    if loader.split:
        dataset.require_split(loader.split)
        orders = {loader.split: orders[loader.split]}
    if loader.shuffle:
        for order in orders.values():
            random.Random(loader.seed).shuffle(order)
    return {split: order for split, order in orders.items() if order}


def plan_epoch(dataset: Dataset, loader: Loader) -> tuple[Batch, ...]:
    size = loader.batch_size
    return tuple(
        Batch(split, start // size, tuple(order[start : start + size]))
        for split, order in loader_orders(dataset, loader).items()
        for start in range(0, len(order) - (len(order) % size if loader.drop_last else 0), size)
    )
