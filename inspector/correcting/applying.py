"""This module applies edits to masks, and stores the patches. The project is changed afterwards, in one step."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from inspector.basics import values
from inspector.basics.errors import InspectorError
from inspector.basics.wording import counted
from inspector.correcting.draft import Draft
from inspector.correcting.edits import MaskEdit
from inspector.correcting.paints import Paints
from inspector.dataset import Dataset, Sample
from inspector.dataset.corrections import Corrections
from inspector.dataset.guard import check_file
from inspector.dataset.patches.files import folder_for
from inspector.dataset.patches.runs import combined
from inspector.dataset.sources import CorrectedMask
from inspector.dataset.sources.corrected import MaskCorrection
from inspector.labeling.context import Context
from inspector.palette import PaletteChoice
from inspector.palette.reserved import with_reserved
from inspector.storage import PathLike
from inspector.work import Work


class EditedMask(NamedTuple):
    before: MaskCorrection | None
    after: MaskCorrection | None
    pixels: int
    """The edit changed the class of this many pixels."""
    reserved: frozenset[int]
    """The patch holds these reserved values."""


@dataclass(frozen=True)
class Edited:
    """This is the outcome of edits whose patches are on the disk, and which the project does not have yet."""

    paints: Paints
    masks: dict[str, EditedMask]
    """These are listed by their samples' keys."""

    @property
    def pixels(self) -> int:
        return sum(own.pixels for own in self.masks.values())

    @property
    def effect(self) -> str:
        if not self.pixels:
            return "Changes no pixel."
        masks = sum(own.pixels > 0 for own in self.masks.values())
        return f"Corrects {counted(self.pixels, 'pixel')} in {counted(masks, 'mask')}."

    def change(self, corrections: Corrections, choice: PaletteChoice) -> dict[str, object]:
        """Returns the change to a project that has these corrections and this palette now."""
        is_outdated = any(corrections.masks.get(key) != own.before for key, own in self.masks.items())
        if is_outdated or choice.palette.mapping != self.paints.palette.mapping:
            raise InspectorError("The classes or the masks were edited meanwhile, so nothing was corrected. Try again.")
        corrections = corrections.with_masks({key: own.after for key, own in self.masks.items()})
        used = frozenset().union(*(own.reserved for own in self.masks.values()))
        if not (new := {index: value for index, value in self.paints.new.items() if value in used}):
            return {"corrections": corrections}
        corrections = replace(corrections, reserved=values.RESERVED.index(min(new.values())) + 1)
        # Painting accepts no default palette, whose questions must stay open.
        return {
            "corrections": corrections,
            "palette" if choice.given else "painted_with": with_reserved(choice.palette, new),
        }


def corrections_folder(project_file: PathLike, dataset: Dataset) -> str:
    """Returns the folder for a project's patches. It refuses one that lies in the dataset."""
    folder = folder_for(project_file)
    check_file(os.path.join(folder, ""), dataset)
    return folder


def edit_masks(context: Context, edits: Mapping[str, MaskEdit], folder: str, work: Work) -> Edited:
    """Applies to each sample its edit. The samples go by their images' or masks' ids. One bad mask stops all."""
    dataset, paints = context.as_scanned.dataset, Paints.of(context)
    jobs = [
        (context.corrections.corrected(dataset, dataset.samples[at]), edit)
        for file, edit in edits.items()
        for at in dataset.positions([file])
    ]
    results = work.map("Correcting", partial(_edit_mask, paints, folder), jobs)
    keys = dataset.keys_of(sample.image for sample, _ in jobs)
    return Edited(paints, dict(zip(keys, results, strict=True)))


def stored_edit(before: Draft, after: Draft, folder: str) -> EditedMask:
    """Writes the patch of an edited draft."""
    source, patch = before.sample.annotation, after.overlay.patch.numbers
    is_resized = before.size != after.size
    pixels = after.size[0] * after.size[1] if is_resized else combined(np.not_equal, before.classes, after.classes).area
    reserved = frozenset(values.numbers_of(values.distinct(patch[values.are_reserved(patch)])).tolist())
    correction = source.correction if isinstance(source, CorrectedMask) else None
    return EditedMask(correction, after.store(folder), pixels, reserved)


def _edit_mask(paints: Paints, folder: str, job: tuple[Sample, MaskEdit]) -> EditedMask:
    sample, edit = job
    draft = Draft.of(sample, paints, keeping=edit.keeping)
    return stored_edit(draft, edit.applied(draft), folder)
