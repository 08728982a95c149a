"""Each of these sources is one slice of a volume. The volume is decoded once, and shared by its slices."""

import os
from dataclasses import dataclass, replace

import numpy as np

from inspector.basics.errors import UnreadableFile
from inspector.basics.values import Array
from inspector.dataset.decoding import Header, Raster
from inspector.dataset.decoding.volumes import VolumeHeader, read_volume, read_volume_header
from inspector.dataset.listing import stem_of
from inspector.dataset.masks.mask import Mask
from inspector.dataset.objects.flaws import BadRecord, BrokenLabel
from inspector.dataset.objects.painting import Drawing
from inspector.dataset.objects.region import EMPTY, Region
from inspector.dataset.sources.base import ImageSource, MaskSource, SampleSource
from inspector.dataset.sources.layers import Layers
from inspector.storage.blobs import blob_at
from inspector.storage.sharing import shared

GEOMETRY = "volume-geometry"
FRACTIONS = "fractional-label"
WINDOW_PERCENTILES = (0.5, 99.5)


@dataclass(frozen=True, slots=True)
class _Slice(SampleSource):
    volumes: tuple[str, ...]
    """Several volumes are the modalities of one scan, and become its channels."""
    axis: int
    index: int

    @property
    def id(self) -> str:
        return f"{self.volumes[0]}#{self.index}"

    @property
    def container(self) -> str:
        return blob_at(self.volumes[0]).container

    @property
    def paths(self) -> tuple[str, ...]:
        return self.volumes

    def stamp(self) -> str | None:
        stamps = [blob_at(path).stamp() for path in self.volumes]
        return None if None in stamps else f"{stamps} {self.axis}"

    def volume_header(self) -> VolumeHeader:
        try:
            first, *others = map(read_volume_header, self.volumes)
        except UnreadableFile as error:
            raise self._own(error) from error
        for path, other in zip(self.volumes[1:], others, strict=True):
            if other.shape != first.shape:
                cause = f"it has {spelled_shape(first.shape)} voxels, and {os.path.basename(path)} has "
                raise UnreadableFile(self.id, cause + spelled_shape(other.shape))
            dtype = np.result_type(first.dtype, other.dtype).name
            first = replace(first, channels=first.channels + other.channels, dtype=dtype)
        return first

    def header(self) -> Header:
        volume = self.volume_header()
        if self.index >= volume.shape[self.axis]:
            raise UnreadableFile(self.id, "it has fewer slices than when it was opened")
        return volume.slice_header(self.axis)

    def raster(self) -> Raster:
        header = self.header()
        try:
            parts = [_cut(_voxels(path), self.axis, self.index) for path in self.volumes]
        except UnreadableFile as error:
            raise self._own(error) from error
        pixels = np.ascontiguousarray(np.concatenate(parts, axis=2, dtype=header.dtype))
        return Raster(header, pixels[..., 0] if header.channels == 1 else pixels)

    def _own(self, error: UnreadableFile) -> UnreadableFile:
        where = "" if error.path == self.volumes[0] else f"{os.path.basename(error.path)}: "
        return UnreadableFile(self.id, where + error.cause)


@dataclass(frozen=True, slots=True)
class VolumeSlice(_Slice, ImageSource):
    name: str
    """This is the scan's name, without any modality."""
    count: int
    """The volume has this many slices."""
    fault: str | None = None
    """This says why the modalities cannot be used as channels."""

    def stamp(self) -> str | None:
        stamp = _Slice.stamp(self)
        return stamp and stamp + (self.fault or "")

    def volume_header(self) -> VolumeHeader:
        if self.fault:
            raise UnreadableFile(self.id, self.fault)
        return _Slice.volume_header(self)

    @property
    def stem(self) -> str:
        return f"{self.name}_{self.index:04}"

    def read(self) -> Raster:
        return self.raster()

    def read_in_8_bits(self) -> Raster:
        """Scales each channel by one window for the whole volume, so that its slices stay comparable."""
        raster = self.read()
        if raster.header.dtype == "uint8":
            return raster
        low, high = np.concatenate(list(map(_window, self.volumes)), axis=1)
        levels = np.nan_to_num((np.atleast_3d(raster.pixels) - low) / np.where(high > low, high - low, 1))
        pixels = np.rint(255 * levels.clip(0, 1)).astype(np.uint8).reshape(raster.pixels.shape)
        return Raster(replace(raster.header, dtype="uint8", bits=8), pixels)


@dataclass(frozen=True, slots=True)
class SliceMask(_Slice, MaskSource):
    image_shape: tuple[int, ...]
    """This is empty if the image's volume cannot be read."""

    def stamp(self) -> str | None:
        stamp = _Slice.stamp(self)
        return stamp and f"{stamp} {self.image_shape}"

    def header(self) -> Header:
        try:
            _require_shape("it", self.volume_header(), self.image_shape)
        except BadRecord as error:
            raise BrokenLabel(self.id, str(error), error.code) from error
        return _Slice.header(self)

    def read(self) -> Mask:
        raster = self.raster()
        try:
            _require_whole("it", raster.pixels)
            return Mask.of(raster)
        except BadRecord as error:
            raise BrokenLabel(self.id, str(error), error.code) from error
        except ValueError as error:
            raise UnreadableFile(self.id, str(error)) from error


@dataclass(frozen=True, slots=True)
class SliceLayers(Layers):
    """Each layer is a volume that holds one class."""

    axis: int
    index: int

    def settings(self) -> object:
        return (self.layers, self.axis)

    def draw(self, image: ImageSource) -> Drawing:
        assert isinstance(image, VolumeSlice)
        shapes, shape = [], image.volume_header().shape
        for layer in self.layers:
            _require_shape(os.path.basename(layer.path), read_volume_header(layer.path), shape)
            shapes.append(layer.shape(_class_volume(layer.path).region(self.axis, self.index), is_object=False))
        return Drawing(image.header().size, shapes)


@dataclass(frozen=True, eq=False)
class _ClassVolume:
    """This keeps only the box around a class, so that a hundred organs fit in memory together."""

    corner: tuple[int, ...]
    voxels: Array

    @property
    def nbytes(self) -> int:
        return self.voxels.nbytes

    def region(self, axis: int, index: int) -> Region:
        if not 0 <= index - self.corner[axis] < self.voxels.shape[axis]:
            return EMPTY
        top, left = (start for at, start in enumerate(self.corner) if at != axis)
        return Region.of(_cut(self.voxels, axis, index - self.corner[axis]), top, left)


def spelled_shape(shape: tuple[int, ...]) -> str:
    return " × ".join(map(str, shape))


def _voxels(path: str) -> Array:
    return shared(("volume", path, blob_at(path).stamp()), lambda: read_volume(path))


def _window(path: str) -> Array:
    """Returns `[2, channels]`: the values that become black and white."""

    def measure() -> Array:
        voxels = _voxels(path)
        sample = voxels[::2, ::2, ::2].reshape(-1, voxels.shape[3])
        return np.percentile(np.nan_to_num(sample, posinf=0, neginf=0), WINDOW_PERCENTILES, axis=0)

    return shared(("window", path, blob_at(path).stamp()), measure)


def _cut(voxels: Array, axis: int, index: int) -> Array:
    return voxels[(slice(None),) * axis + (index,)]


def _class_volume(path: str) -> _ClassVolume:
    def decode() -> _ClassVolume:
        voxels = read_volume(path)[..., 0]
        _require_whole(stem_of(path), voxels)
        is_set = voxels != 0
        spans = [np.flatnonzero(is_set.any(axis=tuple({0, 1, 2} - {axis}))) for axis in range(3)]
        box = tuple(slice(int(own[0]), int(own[-1]) + 1) if len(own) else slice(0, 0) for own in spans)
        return _ClassVolume(tuple(side.start for side in box), is_set[box].copy())

    return shared(("class", path, blob_at(path).stamp()), decode)


def _require_shape(subject: str, header: VolumeHeader, image_shape: tuple[int, ...]) -> None:
    if image_shape and header.shape != image_shape:
        cause = f"{subject} has {spelled_shape(header.shape)} voxels, and its image {spelled_shape(image_shape)}"
        raise BadRecord(cause, GEOMETRY)
    if header.channels > 1 and not header.is_rgb:
        raise BadRecord(f"{subject} has a fourth axis of {header.channels}, and a label has three", GEOMETRY)


def _require_whole(subject: str, labels: Array) -> None:
    if labels.dtype.kind == "f" and len(odd := labels[~np.isfinite(labels) | (labels != np.floor(labels))]):
        raise BadRecord(f"{subject} holds fractions such as {odd[0]:.7g}, on {len(odd):,} voxels", FRACTIONS)
