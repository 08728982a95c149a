"""This module makes the file for a corrected mask or volume, and checks that it reads as it should."""

import io
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from inspector.basics import values
from inspector.basics.errors import DataError, UnreadableFile, reason
from inspector.basics.values import INTEGER, RGBA, Array, Codes
from inspector.dataset.decoding import Header, Raster, png, read_raster
from inspector.dataset.decoding.volumes import is_nifti, open_nifti
from inspector.dataset.masks.mask import Mask
from inspector.dataset.patches.overlay import OverlaidMask, Overlay
from inspector.dataset.patches.runs import Runs
from inspector.dataset.sources import CorrectedMask, MaskSource, RasterMask
from inspector.dataset.sources.slices import SliceMask
from inspector.exporting.converting.recipe import Item
from inspector.exporting.output.record import text_checksum
from inspector.exporting.returning.encoding import encoded_like, nifti_with
from inspector.exporting.returning.repainting import Unwritable, repainted
from inspector.labeling.labeler import Labeler
from inspector.storage import relative
from inspector.storage.blobs import blob_at
from inspector.work import MEMORY

CONVERTED = "converted"
"""Files that cannot take the place of the stored ones go in this folder."""


class Returned(NamedTuple):
    path: str
    """The path is relative to the export."""
    corrected: dict[str, int]
    """Maps each mask in the file to its number of changed pixels."""
    bytes: int
    checksum: str
    obstacle: str | None
    """This says why the file cannot be copied over the stored one."""


class _File(NamedTuple):
    path: str
    content: bytes
    masks: Sequence["_Corrected"]
    obstacle: str | None = None


class _Corrected(NamedTuple):
    item: Item
    source: CorrectedMask
    mask: OverlaidMask
    overlay: Overlay
    """This one has stand-ins in place of reserved values."""


@dataclass(frozen=True)
class _InMemory:
    """This is a blob that is not written yet."""

    id: str
    content: bytes

    @property
    def path(self) -> str:
        return self.id

    container = path

    def open(self) -> BinaryIO:
        return io.BytesIO(self.content)

    def stamp(self) -> None:
        return None


def volume_of(item: Item) -> str | None:
    """Returns the NIfTI file that the item's mask is a slice of."""
    source = item.sample.annotation
    assert isinstance(source, CorrectedMask)
    return source.paths[0] if isinstance(source.source, SliceMask) and is_nifti(source.paths[0]) else None


@dataclass(frozen=True, eq=False)
class FileMaker:
    labeler: Labeler
    stand_ins: dict[int, int]
    base: str
    as_indices: bool
    folder: Path | None = None
    """Without a folder, it does everything but the writing."""

    def __call__(self, items: Sequence[Item]) -> list[Returned]:
        """Takes one mask, or the corrected slices of one volume. Those that the dataset has already give no file."""
        with MEMORY.reserve(24 * sum(item.pixel_count for item in items)):
            masks = [own for own in map(self.read, items) if self._differs(own)]
            return [self._written(file) for file in self._files(masks)] if masks else []

    def read(self, item: Item) -> _Corrected:
        source = item.sample.annotation
        assert isinstance(source, CorrectedMask)
        mask = source.read()
        patch = mask.overlay.patch.mapped(lambda own: np.array([self.stand_ins.get(e, e) for e in own.tolist()]))
        return _Corrected(item, source, mask, replace(mask.overlay, patch=patch))

    def _differs(self, own: _Corrected) -> bool:
        return not self._reads_as(own.overlay.stored, own.overlay)

    def _files(self, masks: Sequence[_Corrected]) -> list[_File]:
        try:
            return [self._volume(masks) if volume_of(masks[0].item) else self._picture(masks[0])]
        except Unwritable as obstacle:
            return [self._converted(own, str(obstacle)) for own in masks]

    def _picture(self, own: _Corrected) -> _File:
        stored = own.source.source
        if not isinstance(stored, RasterMask):
            raise Unwritable("its labels are not stored as one picture")
        if stored.id != stored.blob.path:
            raise Unwritable("it is a cell of a table")
        original = _bytes_of(stored)
        raster = repainted(read_raster(_InMemory(stored.id, original)), own.overlay, self.labeler)
        if raster.header.lossy:
            content = png.encode(raster.pixels)
            file = _File(f"{CONVERTED}/{own.item.name}.png", content, [own], "lossy saving would blur it again")
        else:
            file = _File(self._own_path(stored.id), encoded_like(original, raster), [own])
        try:
            back = Mask.read(_InMemory(stored.id, file.content))
        except UnreadableFile as error:
            raise Unwritable(f"in its own form, {error.cause}") from error
        self._require_faithful(back, own, keeps_form=not file.obstacle)
        return file

    def _volume(self, masks: Sequence[_Corrected]) -> _File:
        sources = [own.source.source for own in masks if isinstance(own.source.source, SliceMask)]
        axis, original = sources[0].axis, _bytes_of(sources[0])
        slices = {
            source.index: repainted(source.raster(), own.overlay, self.labeler).pixels
            for source, own in zip(sources, masks, strict=True)
        }
        content = nifti_with(original, axis, slices)
        voxels = np.asarray(open_nifti(io.BytesIO(content)).dataobj)
        for source, own in zip(sources, masks, strict=True):
            header = own.overlay.stored.header
            pixels = voxels.reshape((*voxels.shape, 1, 1)[:3]).take(source.index, axis).astype(header.dtype)
            self._require_faithful(Mask.of(Raster(header, pixels)), own, keeps_form=True)
        return _File(self._own_path(sources[0].paths[0]), content, masks)

    def _require_faithful(self, back: Mask, own: _Corrected, keeps_form: bool) -> None:
        """Raises unless the file has the corrected values, and the project would know it in the stored one's place."""
        try:
            own.source.over(back)
        except UnreadableFile as error:
            raise Unwritable("its own form would change other pixels too") from error
        if not self._reads_as(back, own.overlay) or (keeps_form and _form(back.header) != _form(own.mask.header)):
            raise Unwritable("its own form cannot hold the correction")

    def _reads_as(self, mask: Mask, overlay: Overlay) -> bool:
        return Runs.of_entries(mask).mapped(self._values).digest == overlay.entries.mapped(self._values).digest

    def _values(self, entries: Codes) -> Codes:
        return self.labeler.match(entries).values

    def _converted(self, own: _Corrected, obstacle: str) -> _File:
        pixels = self.labeler.labels_of(own.mask).indices if self.as_indices else self._picture_of_values(own.overlay)
        path = f"{CONVERTED}/{own.item.name}"
        if pixels.dtype in (np.uint8, np.uint16):
            file = _File(f"{path}.png", png.encode(pixels), [own], obstacle)
        else:
            np.save(content := io.BytesIO(), pixels, allow_pickle=False)
            file = _File(f"{path}.npy", content.getvalue(), [own], obstacle)
        if not np.array_equal(read_raster(_InMemory(file.path, file.content)).pixels, pixels):
            raise DataError(f"The file for {own.source.id} did not read back as written. Export all samples instead.")
        return file

    def _picture_of_values(self, overlay: Overlay) -> Array:
        codes, slots = overlay.entries.mapped(self._values).slots()
        kinds = values.kind_of(codes)
        if (kinds == INTEGER).all():
            table = values.numbers_of(codes)
        else:
            table = values.colors_of(codes)[:, : 4 if (kinds == RGBA).any() else 3]
        fitting = (own for own in (np.uint8, np.uint16, np.int32) if (table.astype(own) == table).all())
        return table.astype(next(fitting, np.int64))[slots]

    def _own_path(self, stored: str) -> str:
        path = relative(stored, self.base).replace(os.sep, "/")
        if os.path.isabs(path) or path.startswith("../"):
            raise Unwritable("it lies on another drive than the other masks")
        return path

    def _written(self, file: _File) -> Returned:
        if self.folder:
            target = self.folder / file.path
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(file.content)
            if target.read_bytes() != file.content:
                raise DataError(f"{file.path} did not read back as written. Check the disk and try again.")
        count = self.labeler.corrected_pixels
        corrected = {own.source.id: count(own.mask, self.labeler.labels_of(own.mask)) for own in file.masks}
        return Returned(file.path, corrected, len(file.content), text_checksum(file.content), file.obstacle)


def _form(header: Header) -> tuple[object, ...]:
    """A palette file may get more bits for a new color."""
    return (header.format, header.mode, header.dtype, header.channels, header.mode == "palette" or header.bits)


def _bytes_of(source: MaskSource) -> bytes:
    try:
        with blob_at(source.paths[0]).open() as file:
            return file.read()
    except OSError as error:
        raise UnreadableFile(source.id, reason(error)) from error
