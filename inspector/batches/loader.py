"""This module holds the settings of the DataLoader and the training step, and splits an epoch into batches."""

import random
import re
from dataclasses import dataclass

from inspector.basics.errors import InspectorError
from inspector.basics.wording import require_choice
from inspector.batches.models import model_named
from inspector.batches.picture import IMAGE_MODES
from inspector.dataset import Dataset
from inspector.dataset.image_folder import skipped_by_image_folder
from inspector.scanning import Scan

COLLATIONS = ("stack", "pad", "list", "bucket", "rois")
LOSSES = ("cross-entropy", "bce", "none")
_LARGEST_ROI = 1024


@dataclass(frozen=True)
class Loader:
    batch_size: int = 8
    drop_last: bool = False
    shuffle: bool = False
    seed: int = 0
    split: str | None = None
    image_mode: str | None = None
    """The default is `rgb` for class folders, and `stored` for other datasets."""
    as_stored: bool = False
    """Masks skip the palette even if the user has chosen one. Without a chosen palette they skip it anyway."""
    collate: str = "stack"
    loss: str = "cross-entropy"
    classes: int | None = None
    """The default is the palette's number of classes."""
    ignore_index: int | None = None
    model: str | None = None
    stride: int | None = None
    """This stands for a model whose input sides must divide by it. Padding rounds up to it."""
    memory: int | None = None
    """The GPU has this many bytes of memory."""
    roi_size: tuple[int, int] = (7, 7)
    """Each region of interest is cropped to this height and width."""
    processor: str | None = None
    """This names a Hugging Face processor. The only one is `mask2former`, which makes a binary mask per class."""

    def __post_init__(self) -> None:
        for name in ("batch_size", "classes", "stride", "memory"):
            if (number := getattr(self, name)) is not None and number < 1:
                raise InspectorError(f"The {name.replace('_', ' ')} must be 1 or more, not {number}.")
        for name, choices in (("image_mode", IMAGE_MODES), ("collate", COLLATIONS), ("loss", LOSSES)):
            if (choice := getattr(self, name)) is not None:
                require_choice(choice, choices, name.replace("_", " "))
        if self.processor not in (None, "mask2former"):
            raise InspectorError(f"There is no target format {self.processor!r}. Use mask2former, or none.")
        if len(self.roi_size) != 2 or not all(0 < side <= _LARGEST_ROI for side in self.roi_size):
            raise InspectorError(f"A region's height and width must be from 1 to {_LARGEST_ROI}, not {self.roi_size}.")
        if self.model:
            model_named(self.model)

    @property
    def pads(self) -> bool:
        return self.collate in ("pad", "bucket", "rois")

    def padded_size(self, sizes: list[tuple[int, ...]]) -> tuple[int, ...]:
        return tuple(side + -side % (self.stride or 1) for side in map(max, zip(*sizes, strict=True)))

    def padded_picture_size(self, images: list[tuple[int, ...]], targets: list[tuple[int, ...]]) -> tuple[int, ...]:
        """Returns the padded size of targets that are pictures. They keep their scale to the padded images."""
        own, largest = (map(max, zip(*sizes, strict=True)) for sizes in (images, targets))
        return tuple(t * grown // i for i, t, grown in zip(own, largest, self.padded_size(images), strict=True))


@dataclass(frozen=True, slots=True)
class Batch:
    split: str | None
    number: int
    """Each split counts its batches from 0."""
    samples: tuple[int, ...]
    """These are positions in the dataset."""


def parse_memory(size: str | int) -> int:
    """Returns the size in bytes. GPU memory is sold in binary units, so 24GB is 24 × 2^30 bytes."""
    if isinstance(size, int):
        return size
    if not (match := re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*(?:([MGT])i?B?)?\s*", size, re.IGNORECASE)):
        raise InspectorError(f"{size!r} is not a memory size. Write it as in 24GB.")
    return int(float(match[1]) * 2 ** {"M": 20, "G": 30, "T": 40}[(match[2] or "G").upper()])


def loader_orders(dataset: Dataset, loader: Loader) -> dict[str | None, list[int]]:
    """Returns the order of the samples in each split. The prediction and the real run both use it."""
    orders: dict[str | None, list[int]] = {split: [] for split in (*dataset.splits, None)}
    for position, sample in enumerate(dataset.samples):
        lacks_label = sample.label is None and sample.split in dataset.class_indices
        if not lacks_label and not skipped_by_image_folder(dataset, sample):
            orders[sample.split].append(position)
    if loader.split:
        dataset.require_split(loader.split)
        orders = {loader.split: orders[loader.split]}
    if loader.shuffle:
        for order in orders.values():
            random.Random(loader.seed).shuffle(order)
    return {split: order for split, order in orders.items() if order}


def plan_epoch(scan: Scan, loader: Loader) -> tuple[Batch, ...]:
    def aspect_ratio(position: int) -> float:
        header = scan.images[position].header
        return header.width / header.height if header else 0

    epoch: list[Batch] = []
    for split, order in loader_orders(scan.dataset, loader).items():
        groups = batches_of(sorted(order, key=aspect_ratio) if loader.collate == "bucket" else order, loader)
        if loader.collate == "bucket" and loader.shuffle:
            random.Random(loader.seed).shuffle(groups)
        epoch += [Batch(split, number, group) for number, group in enumerate(groups)]
    return tuple(epoch)


def batches_of(order: list[int], loader: Loader) -> list[tuple[int, ...]]:
    size = loader.batch_size
    end = len(order) - len(order) % size if loader.drop_last else len(order)
    return [tuple(order[at : at + size]) for at in range(0, end, size)]
