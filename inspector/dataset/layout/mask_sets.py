"""From series of images and masks to the mask sets on offer, best first."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from inspector.dataset.layout.files import File, spread
from inspector.dataset.layout.pairing import Pairing, pair
from inspector.dataset.layout.probing import Probe, Prober
from inspector.dataset.layout.series import Series, series_of
from inspector.dataset.layout.words import words
from inspector.storage import folded
from inspector.values import distinct

_PROBES = 3


@dataclass(eq=False)
class MaskSet:
    series: Series
    files: list[File]
    pairing: Pairing
    name: str = ""
    drawback: str | None = None
    """Why it probably does not hold the class labels."""
    colored: bool = False


@dataclass
class Layout:
    images: list[File]
    mask_sets: list[MaskSet]
    notes: list[str] = field(default_factory=list)
    uncertain: bool = False
    """Other images would pair as well."""


def layout_of(images: Sequence[File], masks: Sequence[File], prober: Prober) -> Layout | None:
    if not images or not masks:
        return None
    image_series, mask_series = series_of(images, masks), series_of(masks, images)
    pairings = {(i, m): pair(i.files, m.files) for i in image_series for m in mask_series}
    reach = {i: set().union(*(pairings[i, m].files(1) for m in mask_series)) for i in image_series}
    if not any(reach.values()):
        return None
    chosen, rivals = _choose_images(reach, prober)
    sets = _merged([MaskSet(m, list(m.files), sum((pairings[i, m] for i in chosen), Pairing())) for m in mask_series])
    for mask_set in sets:
        mask_set.pairing = mask_set.pairing.without_guesses()
    sets = _without_second_masks(sets)
    _name(sets)
    layout = Layout([file for series in chosen for file in series.files], _ranked(sets, prober))
    if rivals:
        layout.uncertain = True
        layout.notes.append(
            f"The images are from {_title(chosen[0])}; {', '.join(map(_title, rivals))} would pair too."
        )
    return layout


def _choose_images(reach: dict[Series, set[File]], prober: Prober) -> tuple[list[Series], list[Series]]:
    """The best series and those that add to it, and then those that could as well stand in its place."""
    paired = [series for series in reach if reach[series]]
    most = max(map(len, reach.values()))

    def flaws(series: Series) -> tuple[bool, ...]:
        is_drawn = len(paired) > 1 and prober.mask_share([file.path for file in spread(series.files, 2)]) > 0.5
        is_partial = len(reach[series]) < most / 2
        return (bool(series.hints & {"derived", "mask"}), is_drawn, is_partial, "image" not in series.hints)

    best, *others = sorted(paired, key=lambda series: (flaws(series), -len(reach[series]), len(series.words)))
    chosen, rivals, taken = [best], [], set(reach[best])
    for series in others:
        if taken.isdisjoint(reach[series]) and flaws(series)[:2] == flaws(best)[:2]:
            chosen.append(series)
            taken |= reach[series]
        elif flaws(series) == flaws(best):
            rivals.append(series)
    unpaired = (series for series in reach if not reach[series] and series.hints <= best.hints | {"image"})
    return chosen + [series for series in unpaired if series.folders[:1] == best.folders[:1]], rivals


def _merged(sets: list[MaskSet]) -> list[MaskSet]:
    """Series that label different images are parts of one set. One that labels none joins the set it lies in."""
    merged: list[MaskSet] = []
    for part in sorted(sets, key=lambda part: -len(part.pairing)):
        images = part.pairing.files(0)
        for whole in merged:
            alike = whole.series.hints - {"mask", "image"} == part.series.hints - {"mask", "image"}
            is_beside = whole.series.folders[:1] == part.series.folders[:1]
            if alike and (whole.pairing.files(0).isdisjoint(images) if images else is_beside):
                whole.files += part.files
                whole.pairing += part.pairing
                if images and is_beside:
                    shared = tuple(name for name in whole.series.folders if name in part.series.folders)
                    whole.series = replace(whole.series, folders=shared)
                break
        else:
            if images:
                merged.append(part)
    return merged


def _without_second_masks(sets: list[MaskSet]) -> list[MaskSet]:
    """A few files such as `7_mask.png` beside `7.png` are no set of their own, but rivals for those images."""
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
        main.pairing = Pairing([both for both in pairs if both[0] not in rivals], main.pairing.ambiguous + doubled)
    return kept


def _title(series: Series) -> str:
    return "/".join(series.folders) or "_".join(series.marks)


def _name(sets: list[MaskSet]) -> None:
    """By its folder where that is enough, and else by the words in its file names."""
    for mask_set in sets:
        series = mask_set.series
        in_folders = {folded(word) for name in series.folders for word in words(name)}
        marks = "_".join(mark for mark in series.marks if folded(mark) not in in_folders)
        is_alone = [other.series.folders for other in sets].count(series.folders) == 1
        title = _title(series)
        names = (title if is_alone else marks, title, f"{title}/{marks}".strip("/"), "masks", f"masks{len(sets)}")
        mask_set.name = next(name for name in names if name and name not in (other.name for other in sets))


def _ranked(sets: list[MaskSet], prober: Prober) -> list[MaskSet]:
    if len(sets) == 1:
        return sets
    most = max(len(mask_set.pairing) for mask_set in sets)
    ranks = {}
    for mask_set in sets:
        probes = prober.probe([file.path for file in spread(mask_set.files, _PROBES)])
        severity, mask_set.drawback = _drawback(mask_set.series, probes)
        mask_set.colored = any(probe.colored for probe in probes)
        values = [distinct(probe.sketch[probe.sketch != 255]) for probe in probes]
        counts_up = all(np.array_equal(present, np.arange(len(present))) for present in values)
        ranks[mask_set] = (
            severity,
            len(mask_set.pairing) < most / 2,
            any(probe.lossy for probe in probes),
            mask_set.colored,
            "mask" not in mask_set.series.hints,
            -len(mask_set.pairing),
            # Instance ids are many and count up from 1 in every mask. Class ids need not.
            max(map(len, values), default=0),
            counts_up,
            mask_set.name,
        )
    return sorted(sets, key=ranks.__getitem__)


def _drawback(series: Series, probes: list[Probe]) -> tuple[int, str | None]:
    if not probes or sum(probe.mask_like for probe in probes) < len(probes) / 2:
        return 4, "looks like pictures, not labels"
    if "derived" in series.hints:
        return 3, "is named like predictions or previews"
    if "instance" in series.hints or any(not probe.colored and 1000 <= probe.sketch.max() < 65535 for probe in probes):
        return 2, "looks like instance ids"
    if len(probes) > 1 and _are_one_region(probes):
        return 1, "is nearly the same in every sample, like a field of view"
    return 0, None


def _are_one_region(probes: list[Probe]) -> bool:
    regions = np.array([probe.sketch > 0 for probe in probes])
    is_binary = all(len(distinct(probe.sketch)) == 2 and not probe.sketch.all() for probe in probes)
    return bool(is_binary and regions.all(axis=0).sum() > 0.85 * regions.any(axis=0).sum())
