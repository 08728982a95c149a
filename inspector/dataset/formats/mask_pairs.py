"""This module turns paired images and masks into a dataset, with its decisions and its unused files."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from inspector.basics.decisions import NONE, Decision, decided
from inspector.basics.errors import InspectorError
from inspector.basics.wording import choose_from, counted, listed
from inspector.dataset.formats.base import paired_samples, samples_of
from inspector.dataset.model import Dataset, Source
from inspector.dataset.sample import Kind
from inspector.dataset.sources import RasterMask
from inspector.dataset.structure.files import File, evenly_spaced
from inspector.dataset.structure.mask_sets import MaskSet, Structure
from inspector.dataset.structure.pairing import Pairing, pairing_decision
from inspector.dataset.structure.words import hints, tokens
from inspector.dataset.unused import Unused
from inspector.storage import folded


def dataset_of(source: Source, files: Sequence[File], structure: Structure) -> Dataset:
    """Builds the dataset from the chosen mask set. `files` holds all pictures below the root."""
    chosen = _mask_set(source, structure.mask_sets)
    others = [mask_set for mask_set in structure.mask_sets if mask_set is not chosen]
    if source.pairing == NONE:
        return _without_masks(source, structure, chosen.pairing)
    pairing, pairs = chosen.pairing, chosen.pairing.sorted_pairs()
    paired = pairing.files(0) | pairing.files(1)
    unused = _left_over([file for file in files if file not in paired], structure, others)
    unlabelled = _in_unlabelled_splits(files, pairing, unused)
    are_named_so = any(image.suggests("derived") for image, _ in evenly_spaced(pairs, 20))
    images = [file for file in _lone(structure.images, pairing, 0) if are_named_so or not file.suggests("derived")]
    lone_images = {file.path: file.split for file in (*images, *unlabelled)}
    dataset = Dataset(
        source,
        paired_samples(pairs, RasterMask),
        Kind.MASKS,
        mask_sets=tuple(mask_set.name for mask_set in (chosen, *others)),
        unpaired_images=tuple(sorted(lone_images)),
        unpaired_masks=tuple(sorted(file.path for file in _lone(chosen.files, pairing, 1))),
        unpaired_splits=lone_images,
        ambiguous=pairing.ambiguous_paths(),
        unused=unused,
    )
    dataset = dataset.with_decision(_mask_set_decision(chosen, others), noted=bool(others or chosen.parts))
    if decision := _image_set_decision(source, structure, pairing):
        dataset = dataset.with_decision(decision, noted=structure.has_rival_images)
    decision = pairing_decision(source.path, pairing)
    return dataset.with_decision(decision, noted=not decision.sure)


def _without_masks(source: Source, structure: Structure, pairing: Pairing) -> Dataset:
    images = sorted(structure.images, key=lambda file: file.path)
    masks = (file.path for mask_set in structure.mask_sets for file in mask_set.files)
    dataset = Dataset(source, samples_of(images), unused=Unused().plus("no masks are used", masks))
    return dataset.with_decision(replace(pairing_decision(source.path, pairing), chosen=NONE, others=(pairing.rule,)))


def _left_over(files: Sequence[File], structure: Structure, other_sets: list[MaskSet]) -> Unused:
    other_images = list(structure.image_sets.values())[1:]
    return (
        Unused()
        .plus("another mask set", (file.path for mask_set in other_sets for file in mask_set.files))
        .plus("another image set", (file.path for series in other_images for file in series))
        .plus("named like predictions or previews", (file.path for file in files if file.suggests("derived")))
    )


def _lone(files: Sequence[File], pairing: Pairing, side: int) -> list[File]:
    """Returns the files without a partner, but not those that lie above all samples, as a README's figures do."""
    paired = pairing.files(side)
    top = min(file.path.count(os.sep) for file in paired)
    return [
        file
        for file in files
        if file not in paired and (file.path.count(os.sep) >= top or any(map(hints, file.folders)))
    ]


def _in_unlabelled_splits(files: Sequence[File], pairing: Pairing, unused: Unused) -> Iterable[File]:
    """Yields the images of splits without masks. Their folders and names often differ from the rest."""
    labelled = {None, *(file.split for side in (0, 1) for file in pairing.files(side))}
    for file in files:
        if file.split not in labelled and file.path not in unused.reasons and not file.suggests("mask"):
            yield file


def _mask_set(source: Source, sets: list[MaskSet]) -> MaskSet:
    if not (wanted := source.mask_set):
        return sets[0]
    offered = [*sets, *(part for mask_set in sets for part in mask_set.parts if part.name != mask_set.name)]
    for fits in (
        lambda mask_set: mask_set.name == wanted,
        lambda mask_set: folded(mask_set.name) == folded(wanted),
        lambda mask_set: set(tokens(wanted)) <= set(tokens(" ".join(mask_set.series.words))),
    ):
        if len(found := list(filter(fits, offered))) == 1:
            return found[0]
    raise InspectorError(f"{source.path} has no mask set {wanted!r}. {choose_from(wanted, (s.name for s in offered))}")


def _mask_set_decision(chosen: MaskSet, others: list[MaskSet]) -> Decision:
    reason = f"The mask set {chosen.name} pairs with {counted(len(chosen.pairing), 'image')}"
    reason += f", but {chosen.drawback}." if chosen.drawback else "."
    is_sure = chosen.drawback is None and not chosen.parts
    if chosen.parts:
        parts = listed(part.name for part in chosen.parts)
        reason += f" It is put together from {parts}. If each of those is a class, their labels get mixed."
    names_by_drawback = defaultdict(list)
    for other in others:
        drawback = other.drawback or ("shows the same labels in color" if other.is_picture_of is chosen else None)
        is_sure &= drawback is not None and "field of view" not in drawback
        names_by_drawback[drawback or "could be the labels too"].append(other.name)
    for drawback, names in names_by_drawback.items():
        reason += f" {'The set' if len(names) == 1 else 'Each of'} {listed(names)} {drawback}."
    answers = (mask_set.name for mask_set in (*others, *chosen.parts))
    files = (mask.path for _, mask in chosen.pairing.sorted_pairs()) if others or chosen.parts else ()
    return decided("mask-set", chosen.name, answers, is_sure, reason, files)


def _image_set_decision(source: Source, structure: Structure, pairing: Pairing) -> Decision | None:
    names = list(structure.image_sets)
    if source.image_set and source.image_set not in names:
        raise InspectorError(
            f"{source.path} has no image set {source.image_set!r}. {choose_from(source.image_set, names)}"
        )
    if len(names) < 2:
        return None
    reason = f"The images are from {names[0]}. Those of {listed(names[1:])} pair with the masks too, and are left out."
    files = (image.path for image, _ in pairing.sorted_pairs())
    return decided("image-set", names[0], names, not structure.has_rival_images, reason, files)
