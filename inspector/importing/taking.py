"""This module turns edited masks into corrections. One file that cannot be used stops all."""

import os
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from inspector.basics import values
from inspector.basics.errors import DataError, InspectorError
from inspector.basics.values import Array, Codes
from inspector.basics.wording import counted, listed, listed_by_pixels, percent, require_choice, spelled_size
from inspector.correcting.applying import Edited, EditedMask, stored_edit
from inspector.correcting.draft import KEEP, Draft
from inspector.correcting.paints import Paints
from inspector.dataset import Sample
from inspector.dataset.image import turned_size
from inspector.dataset.masks.mask import Mask
from inspector.dataset.masks.moves import Move
from inspector.dataset.masks.reading import is_gray
from inspector.dataset.patches.overlay import Placement
from inspector.dataset.patches.runs import Runs, aligned, combined
from inspector.dataset.sources import CorrectedMask, MaskSource
from inspector.dataset.sources.corrected import BrokenCorrection
from inspector.importing.blending import is_blended
from inspector.importing.meanings import INDEX_WAYS, WAYS, Crosstab, Meanings, choose_ways
from inspector.importing.pairing import edited_files
from inspector.labeling.context import Context
from inspector.palette import UNMAPPED
from inspector.work import MEMORY, Work


@dataclass(frozen=True)
class Imported:
    edited: Edited
    files: int
    changed: dict[str, int]
    """Maps each edited file that differs to its number of changed pixels."""
    notes: tuple[str, ...]

    @property
    def sentences(self) -> list[str]:
        names = listed_by_pixels(self.changed)
        effect = self.edited.effect
        return [f"{effect.removesuffix('.')}: {names}." if names else effect, *self.notes]


class _Job(NamedTuple):
    sample: Sample
    source: MaskSource


@dataclass(frozen=True, eq=False)
class _Pair:
    """This is a sample's mask with its edited version."""

    job: _Job
    paints: Paints
    repairs: bool

    @cached_property
    def mask(self) -> Mask:
        mask = self.job.source.read()
        if mask.header.lossy:
            raise DataError(
                f"{self.job.source.id} is saved as {mask.header.format} with loss, which changes labels. Save it as "
                "PNG from the program that you edited it in."
            )
        return mask

    @cached_property
    def before(self) -> Draft:
        """Returns the mask as it is corrected now or, if that correction is stale or lost, as it is stored."""
        try:
            return Draft.of(self.job.sample, self.paints)
        except BrokenCorrection:
            return Draft.of(self.job.sample.uncorrected(), self.paints)

    @cached_property
    def draft(self) -> Draft:
        """Returns it at the edited mask's size. That may also be the image's, where the mask did not fit."""
        draft, size = self.before, self.mask.header.size
        if size == draft.size:
            return draft
        image = self.job.sample.image_source.header()
        if size != image.size or draft.size == turned_size(image, image.orientation):
            raise DataError(
                f"{self.job.source.id} is {spelled_size(size)}, and the mask {self.job.sample.mask} is "
                f"{spelled_size(draft.size)}. Edit masks at their own size, without scaling or cropping."
            )
        return draft.placed(Placement(Move(), size))

    @cached_property
    def unrepaired(self) -> Runs:
        """Returns each pixel's class, and a negative number where its value has none."""
        return self.draft.overlay.entries.mapped(self.paints.classes_of)

    @cached_property
    def stored_lacks_class(self) -> Runs:
        return self.draft.overlay.base.mapped(lambda entries: self.paints.classes_of(entries) < 0)

    def crosstab(self, meanings: Meanings, ways: list[str]) -> Crosstab:
        stored = Runs.of_entries(self.draft.overlay.stored).mapped(self.paints.classes_of)
        stored = stored if stored.size == self.draft.size else self.draft.classes
        ends, columns = aligned(Runs.of_entries(self.mask), self.draft.classes, stored, self.stored_lacks_class)
        (entries, *labels, may_lack), rows = np.unique(columns, axis=1, return_inverse=True)
        pixels = np.bincount(rows.ravel(), np.diff(ends, prepend=0)).astype(np.int64)
        classes = {way: meanings.classes(entries, way) for way in ways}
        return Crosstab(self.job.source.id, entries, np.array(labels), pixels, may_lack.astype(bool), classes)

    def wanted(self, meanings: Meanings, way: str) -> Runs:
        """Returns the new class of each pixel that the edit changed, and KEEP for the others."""
        ignored = self.paints.palette.ignore_index if way in INDEX_WAYS else UNMAPPED

        def chosen(own: Codes, unrepaired: Codes, repaired: Codes, was_ignored: Codes) -> Array:
            # It is no edit where the export itself wrote the ignore index, as it can for pixels without a class.
            is_exported = (own == ignored) & ((unrepaired < 0) | (was_ignored != 0))
            stays = (own == UNMAPPED) | (own == unrepaired) | is_exported
            return np.where(stays | ((own == repaired) & self.repairs), KEEP, own)

        classes = Runs.of_entries(self.mask).mapped(lambda entries: meanings.classes(entries, way))
        was_ignored = self.draft.overlay.entries.mapped(meanings.were_ignored)
        return combined(chosen, classes, self.unrepaired, self.draft.classes, was_ignored)

    def is_as_stored(self, meanings: Meanings, way: str) -> bool:
        """Tells whether the edited mask has the labels of the uncorrected one."""
        if self.mask.header.size != self.before.overlay.stored.header.size:
            return False
        bare = replace(self, job=self.job._replace(sample=self.job.sample.uncorrected()))
        return bool((bare.wanted(meanings, way).numbers == KEEP).all())

    def require_hard_edges(self, changed: Runs) -> None:
        entries = self.mask.entries
        looks = values.colors_of(entries)
        if not is_gray(looks).all() or not changed.area:  # Blended colors have no class, which was refused before.
            return
        levels = np.unique(looks[:, 0], return_inverse=True)[1].astype(np.min_scalar_type(len(entries)))
        if is_blended(self.mask.paint(levels), changed.is_set()):
            raise DataError(
                f"{self.job.source.id} has blended edges: between two classes lie the numbers of others, as a soft "
                "brush or scaling leaves them. Paint again with a hard pencil, without antialiasing."
            )


def import_masks(context: Context, folder: str, way: str | None, patches: str, work: Work) -> Imported:
    """Writes into the folder `patches` what the masks in `folder` change. `way` says what their values mean."""
    dataset = context.as_scanned.dataset
    if not dataset.has_masks:
        raise InspectorError(f"{dataset.source.path} has no masks, so none can be corrected.")
    if way is not None:
        require_choice(way, WAYS, "corrected values")
    files = edited_files(context.as_scanned, folder, work)
    samples = (dataset.samples[at] for at in dataset.positions(files.sources))
    jobs = [_Job(context.corrections.corrected(dataset, own), files.sources[own.image]) for own in samples]
    paints, meanings = Paints.of(context), Meanings.of(context, files.export)
    pair = partial(_Pair, paints=paints, repairs=context.repairs)
    survey = partial(_crosstab, pair, meanings, [way] if way else list(WAYS))
    crosstabs = list(work.map("Reading the edited masks", survey, jobs))
    ways = choose_ways(crosstabs, files.export)
    results = work.map("Correcting", partial(_taken, pair, meanings, patches), list(zip(jobs, ways, strict=True)))
    taken = [(job, own) for job, own in zip(jobs, results, strict=True) if own]
    keys = dataset.keys_of(job.sample.image for job, _ in taken)
    notes = [_on_ways(crosstabs, ways), *files.notes]
    unlike = (file for file, way in zip(crosstabs, ways, strict=True) if file.changes_most(way))
    if names := listed((os.path.basename(file.file) for file in unlike), 3):
        notes.append(f"Most labels change in {names}. Check that the sample and the numbering are the right ones.")
    if same := len(jobs) - len(taken):
        notes.append(f"Of {counted(len(jobs), 'file')}, {same:,} {'changes' if same == 1 else 'change'} nothing.")
    if earlier := sum(own.before is not None for _, own in taken):
        notes.append(f"In {counted(earlier, 'mask')}, the file takes the place of an earlier correction.")
    changed = {job.source.id: own.pixels for job, own in taken if own.pixels}
    edited = Edited(paints, {key: own for key, (_, own) in zip(keys, taken, strict=True)})
    return Imported(edited, len(jobs), changed, tuple(notes))


def _crosstab(pair: "partial[_Pair]", meanings: Meanings, ways: list[str], job: _Job) -> Crosstab:
    return pair(job).crosstab(meanings, ways)


def _taken(pair: "partial[_Pair]", meanings: Meanings, patches: str, task: tuple[_Job, str]) -> EditedMask | None:
    """Returns None if the project stays as it is."""
    job, way = task
    own, source = pair(job), job.sample.annotation
    wanted = own.wanted(meanings, way)
    changed = wanted.mapped(lambda classes: classes != KEEP)
    is_broken, is_resized = own.before.sample != job.sample, own.draft is not own.before
    if not (changed.area or is_broken or is_resized):
        return None
    with MEMORY.reserve(8 * own.mask.header.pixel_count):
        own.require_hard_edges(changed)
    result = stored_edit(own.before, own.draft.relabelled(wanted), patches)
    if not is_resized:
        result = result._replace(pixels=changed.area)
    if not isinstance(source, CorrectedMask):
        return result
    if own.is_as_stored(meanings, way):  # A move that is painted back is no correction.
        result = result._replace(after=None, reserved=frozenset())
    return result._replace(before=source.correction)  # The draft lacks one that is stale or lost.


def _on_ways(crosstabs: list[Crosstab], ways: list[str]) -> str:
    counts = Counter(ways)
    each = (f"{WAYS[way]}{f' in {count:,}' if len(counts) > 1 else ''}" for way, count in counts.most_common())
    note = f"The files are read as {listed(each)}."
    if any(len(file.distinct(file.possible)) > 1 for file in crosstabs):
        agreeing = sum(int(file.pixels @ file.hits(way)) for file, way in zip(crosstabs, ways, strict=True))
        share = agreeing / sum(int(file.pixels.sum()) for file in crosstabs)
        note += f" That keeps {percent(share)} of the labels. Another reading is possible, so look at the result."
    return note
