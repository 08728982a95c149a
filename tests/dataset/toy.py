"""A dataset format that the program does not know: `images/N.png` has its mask under the key `N` in `labels.npz`."""

import os
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from inspector.basics.errors import UnreadableFile, reason
from inspector.dataset import Dataset, Kind, Sample
from inspector.dataset.decoding import npy
from inspector.dataset.formats.base import CERTAIN
from inspector.dataset.masks.mask import Mask
from inspector.dataset.sources import EncodedImage, MaskSource
from inspector.storage.blobs import DiskFile
from tests.files import photo, save


@dataclass(frozen=True, slots=True)
class ToyMask(MaskSource):
    path: str
    key: str

    @property
    def id(self):
        return f"{self.path}#{self.key}"

    @property
    def container(self):
        return self.path

    def header(self):
        return self.read().header

    def read(self):
        try:
            with np.load(self.path) as arrays:
                return Mask.of(npy.from_array(arrays[self.key]))
        except (OSError, KeyError, ValueError, BadZipFile) as error:
            raise UnreadableFile(self.id, reason(error)) from error


class ToyFormat:
    name = "toy"

    def detect(self, source, listing):
        return CERTAIN if os.path.join(source.path, "labels.npz") in listing.unread else 0

    def open(self, source, listing, work):
        labels = os.path.join(source.path, "labels.npz")
        images = {Path(path).stem: EncodedImage(DiskFile(path)) for path in listing.pictures}
        with np.load(labels) as arrays:
            samples = tuple(Sample(key, image, ToyMask(labels, key)) for key, image in images.items() if key in arrays)
        return Dataset(source, samples, Kind.MASKS)


def write_toy(root, masks):
    for key, mask in masks.items():
        save(root / f"images/{key}.png", photo(mask.shape, int(key)))
    np.savez(root / "labels.npz", **masks)
    return root
