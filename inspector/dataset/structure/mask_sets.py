"""This module pairs series of images with series of masks, and ranks the resulting mask sets."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from inspector.basics.values import distinct
from inspector.dataset.model import Source
from inspector.dataset.structure.files import File, evenly_spaced
from inspector.dataset.structure.keys import RULES
from inspector.dataset.structure.origins import Origins
from inspector.dataset.structure.pairing import Pairing, pair
from inspector.dataset.structure.probing import Probe, Prober
from inspector.dataset.structure.series import Series, choose_images, series_of
from inspector.dataset.structure.words import words
from inspector.storage import folded

STAYS_IN_PLACE = "is nearly the same in every sample, like a field of view"
_PROBES = 3
_SAME_SHARE = 0.9


@dataclass(eq=False)
class MaskSet:
    series: Series
    files: list[File]
    pairing: Pairing
    name: str = ""
    drawback: str | None = None
    """This says why the set probably does not hold the class labels."""
    colored: bool = False
    is_picture_of: "MaskSet | None" = None
    """This is the set of indices whose labels this set shows in color."""
    parts: list["MaskSet"] = field(default_factory=list)
    """These differently named series were joined into this set, although they label one folder of images."""


@dataclass
class Structure:
    images: list[File]
    mask_sets: list[MaskSet]
    image_sets: dict[str, list[File]] = field(default_factory=dict)
    """This holds each series of images that pairs with the same masks, by name. The one in use comes first."""
    has_rival_images: bool = False


def structure_of(images: Sequence[File], masks: Sequence[File], prober: Prober, source: Source) -> Structure | None:
    if not images or not masks:
        return None
    image_series, mask_series, origins = series_of(images, masks), series_of(masks, images), Origins(images, masks)
    loosest = source.pairing if source.pairing in RULES else RULES[-1]
    pairings = {(i, m): pair(i.files, m.files, origins, loosest) for i in image_series for m in mask_series}
    reach = {i: set().union(*(pairings[i, m].files(1) for m in mask_series)) for i in image_series}
    if not any(reach.values()):
        return None
    choice = choose_images(reach, prober, source.image_set)
    parts = [MaskSet(m, list(m.files), sum((pairings[i, m] for i in choice.series), Pairing())) for m in mask_series]
    chosen = [file for series in choice.series for file in series.files]
    return Structure(chosen, _finished(parts, prober), choice.sets, choice.has_rivals)


def mask_sets_for(images: Sequence[File], masks: Sequence[File], prober: Prober) -> list[MaskSet]:
    """Returns the mask sets for images that are chosen already, and so count as one series."""
    origins = Origins(images, masks)
    parts = [MaskSet(m, list(m.files), pair(images, m.files, origins)) for m in series_of(masks, images)]
    return _finished(parts, prober) if any(part.pairing for part in parts) else []


def _finished(parts: list[MaskSet], prober: Prober) -> list[MaskSet]:
    sets = _merged(parts)
    for mask_set in sets:
        mask_set.pairing = mask_set.pairing.without_guesses()
    sets = _without_second_masks(sets)
    _name(sets)
    return _ranked(sets, prober)


def _merged(sets: list[MaskSet]) -> list[MaskSet]:
    """Joins series that label different images into one set. A series that labels none joins the set beside it."""
    merged: list[MaskSet] = []
    for part in sorted(sets, key=lambda part: -len(part.pairing)):
        images = part.pairing.files(0)
        for whole in merged:
            alike = whole.series.hints - {"mask", "image"} == part.series.hints - {"mask", "image"}
            is_beside = whole.series.folders[:1] == part.series.folders[:1]
            if alike and (whole.pairing.files(0).isdisjoint(images) if images else is_beside):
                _join(whole, part, is_beside)
                break
        else:
            if images:
                merged.append(part)
    return merged


def _join(whole: MaskSet, part: MaskSet, is_beside: bool) -> None:
    places = [{(image.split, image.folders) for image in one.pairing.files(0)} for one in (whole, part)]
    if whole.series.folders != part.series.folders and not places[0].isdisjoint(places[1]):
        whole.parts = [*(whole.parts or [replace(whole, name=whole.series.title)]), part]
        part.name = part.series.title
    whole.files = whole.files + part.files
    whole.pairing += part.pairing
    if part.pairing and is_beside:
        shared = tuple(name for name in whole.series.folders if name in part.series.folders)
        whole.series = replace(whole.series, folders=shared)


def _without_second_masks(sets: list[MaskSet]) -> list[MaskSet]:
    """Drops a small set of extra masks, such as `7_mask.png` beside `7.png`, and marks their images as ambiguous."""
    main, *others = sets
    kept = [main]
    for other in others:
        is_beside = other.series.folders == main.series.folders and other.series.hints == main.series.hints
        if not is_beside or len(other.pairing) >= len(main.pairing) / 2:
            kept.append(other)
            continue
        rivals, pairs = dict(other.pairing.pairs), main.pairing.pairs
        doubled = [([image], [mask, rivals[image]]) for image, mask in pairs if image in rivals]
        main.files += other.files
        single = [both for both in pairs if both[0] not in rivals]
        main.pairing = replace(main.pairing, pairs=single, ambiguous=main.pairing.ambiguous + doubled)
    return kept


def _name(sets: list[MaskSet]) -> None:
    """Names each set by its folder if that is enough, and otherwise by the words in its file names."""
    for mask_set in sets:
        series = mask_set.series
        in_folders = {folded(word) for name in series.folders for word in words(name)}
        marks = "_".join(mark for mark in series.marks if folded(mark) not in in_folders)
        is_alone = [other.series.folders for other in sets].count(series.folders) == 1
        title = series.title
        names = (title if is_alone else marks, title, f"{title}/{marks}".strip("/"), "masks", f"masks{len(sets)}")
        mask_set.name = next(name for name in names if name and name not in (other.name for other in sets))


def _ranked(sets: list[MaskSet], prober: Prober) -> list[MaskSet]:
    if len(sets) == 1:
        return sets
    most = max(len(mask_set.pairing) for mask_set in sets)
    ranks = {}
    for mask_set in sets:
        probes = prober.probe(mask_set.files, _PROBES)
        severity, mask_set.drawback = _drawback(mask_set.series, probes)
        mask_set.colored = any(probe.colored for probe in probes)
        values = [distinct(probe.sketch[probe.sketch != 255]) for probe in probes]
        counts_up = all(np.array_equal(present, np.arange(len(present))) for present in values)
        ranks[mask_set] = (
            severity,
            len(mask_set.pairing) < most / 2,
            any(probe.lossy for probe in probes),
            # Folders inside another set's folder usually hold one class each.
            any(_lies_inside(mask_set.series, other.series) for other in sets),
            mask_set.colored,
            "mask" not in mask_set.series.hints,
            -len(mask_set.pairing),
            # Instance ids are many and count up from 1 in every mask. Class ids need not.
            max(map(len, values), default=0),
            counts_up,
            mask_set.name,
        )
    best, *others = sorted(sets, key=ranks.__getitem__)
    for other in others:
        if other.colored and not (best.colored or other.drawback) and _shows_in_color(best, other, prober):
            other.is_picture_of = best
    return [best, *others]


def _lies_inside(inner: Series, outer: Series) -> bool:
    depth = len(outer.folders)
    return 0 < depth < len(inner.folders) and inner.folders[:depth] == outer.folders


def _shows_in_color(indexed: MaskSet, colored: MaskSet, prober: Prober) -> bool:
    """Returns whether both sets hold the same labels, so that each index has one color."""
    partners = dict(colored.pairing.pairs)
    shared = [(mask, partners[image]) for image, mask in indexed.pairing.pairs if image in partners]
    cells: Counter[tuple[float, float]] = Counter()
    for both in evenly_spaced(shared, _PROBES):
        if len(probes := prober.probe(both, 2)) == 2:
            cells.update(zip(*(probe.sketch.ravel().tolist() for probe in probes), strict=True))
    likeliest: dict[float, int] = {}
    for (index, _), count in cells.most_common():
        likeliest.setdefault(index, count)
    # The background would hide that a small object has two colors.
    background = max(likeliest, key=likeliest.__getitem__, default=0)
    rest = sum(count for (index, _), count in cells.items() if index != background)
    return sum(likeliest.values()) - likeliest.get(background, 0) >= _SAME_SHARE * rest


def _drawback(series: Series, probes: list[Probe]) -> tuple[int, str | None]:
    if not probes or sum(probe.mask_like for probe in probes) < len(probes) / 2:
        return 4, "looks like pictures, not labels"
    if "derived" in series.hints:
        return 3, "is named like predictions or previews"
    if "instance" in series.hints or any(not probe.colored and 1000 <= probe.sketch.max() < 65535 for probe in probes):
        return 2, "looks like instance ids"
    if series.words & {"brainmask", "bodymask", "headmask"}:
        return 1, "is named like a field of view"
    if len(probes) > 1 and _are_one_region(probes):
        return 1, STAYS_IN_PLACE
    return 0, None


def _are_one_region(probes: list[Probe]) -> bool:
    regions = np.array([probe.sketch > 0 for probe in probes])
    is_binary = all(len(distinct(probe.sketch)) == 2 and not probe.sketch.all() for probe in probes)
    return bool(is_binary and regions.all(axis=0).sum() > 0.85 * regions.any(axis=0).sum())
