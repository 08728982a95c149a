"""These checks find files that contradict each other, so that any export would have wrong labels."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath

import numpy as np

from inspector.basics import values
from inspector.basics.advice import Advice, joined
from inspector.basics.wording import counted, listed
from inspector.dataset.masks.reading import has_moving_colors
from inspector.dataset.masks.reading_choice import indices_among_colors
from inspector.findings.model import Finding, excluding, found
from inspector.labeling.context import Context
from inspector.palette import Census, Palette
from inspector.palette.adapting import adapt_label_map, foreground
from inspector.palette.discovery import label_maps_by_folder
from inspector.storage import relative


def contradictions(context: Context) -> Iterator[Finding]:
    if context.dataset.has_masks and not context.dataset.categories:
        for check in (_indices_among_colors, _numbers_for_moving_colors, _conflicting_label_lists):
            yield from check(context)


def _indices_among_colors(context: Context) -> Iterator[Finding]:
    """Reports index masks among color masks, unless a palette or a label map says what the indices mean."""
    scan, census = context.scan, context.scan.census
    is_index = indices_among_colors(census.entries, census.reading) & ~census.noise
    if is_index.any() and not (context.choice.given or context.choice.is_label_map):
        files = scan.mask_files(scan.occurrences.holders(is_index))
        numbers = listed(values.distinct(values.numbers_of(census.entries[is_index])).tolist())
        message = f"The indices {numbers} occur in {counted(len(files), 'gray mask')}, while the others hold colors."
        yield found("index-among-colors", message, files, excluding(files, safe=False))


def _numbers_for_moving_colors(context: Context) -> Iterator[Finding]:
    scan, census = context.scan, context.scan.census
    if not context.choice.is_label_map or context.dataset.source.read_by:
        return
    is_wrong = census.matches_drifting_indices(context.coverage.match)
    if is_wrong.any() and has_moving_colors(census.reading.plain(census.entries)):
        message = "The label map names classes by index, but the masks give one color different indices."
        fix = joined("Read the masks by color", Advice(" (--read-by color)"), ", and name the classes in the palette.")
        yield found("palette-drift", message, scan.mask_files(scan.occurrences.holders(is_wrong)), fix=fix)


def _conflicting_label_lists(context: Context) -> Iterator[Finding]:
    dataset, scan, census = context.dataset, context.scan, context.scan.census
    lists = {} if dataset.source.label_map else label_maps_by_folder(dataset.texts)
    if len({palette for _, palette in lists.values()}) < 2:
        return
    masks_by_list: dict[Palette, list[int]] = defaultdict(list)
    paths: dict[Palette, str] = {}
    for position, folder in enumerate(_nearest(scan.mask_files(range(len(dataset))), list(lists))):
        if folder is not None:
            path, palette = lists[folder]
            masks_by_list[palette].append(position)
            paths.setdefault(palette, relative(path, dataset.source.path))
    names = {palette: _names(palette, census) for palette in masks_by_list}
    is_foreground = foreground(census) & ~census.noise
    usual = max(masks_by_list, key=lambda palette: (len(palette.classes), len(masks_by_list[palette])), default=None)
    rows, wrong, examples = scan.occurrences, list[int](), []
    for palette, positions in masks_by_list.items():
        assert usual is not None
        own, other = names[palette], names[usual]
        # A given palette settles what a number is called, but a class with two numbers is still a conflict.
        is_renamed = (other != "") & (not context.choice.given)
        differs = is_foreground & (own != other) & (own != "") & (is_renamed | np.isin(own, other))
        chosen = differs[rows.entries] & np.isin(rows.samples, positions)
        wrong += values.distinct(rows.samples[chosen]).tolist()
        for at in rows.entries[chosen][:1].tolist():
            value = values.spelled(values.decode(census.reading.values(census.entries[[at]])[0]))
            examples.append(
                f"{value} is {own[at]} in {paths[palette]}, and {other[at] or 'no class'} in {paths[usual]}"
            )
    if wrong:
        files = scan.mask_files(sorted(wrong))
        message = f"The label lists disagree about {counted(len(files), 'mask')}: {listed(examples, 2, '; ')}."
        yield found("label-list-conflict", message, files, excluding(files, safe=False))


def _names(palette: Palette, census: Census) -> values.Array:
    """Returns the normalized name of each entry's class, or an empty string."""
    adapted = adapt_label_map(palette, census)
    names = {label.index: _normalized(label.name) for label in adapted.classes}
    return np.array([names.get(index, "") for index in census.match(adapted).indices.tolist()], str)


def _normalized(name: str) -> str:
    return re.sub(r"(?<=[^s])s$", "", " ".join(re.split(r"[\s_-]+", name.casefold().strip())))


def _nearest(files: Sequence[str], folders: Sequence[str]) -> Iterator[str | None]:
    """Yields for each file the folder whose label list applies: the only one under the file's nearest ancestor."""
    below: dict[str, set[str]] = defaultdict(set)
    for folder in folders:
        for ancestor in _ancestors(folder):
            below[ancestor].add(folder)
    for file in files:
        closest = next((ancestor for ancestor in _ancestors(os.path.dirname(file)) if ancestor in below), "")
        owners = {closest} if closest in below[closest] else below[closest]
        yield next(iter(owners)) if len(owners) == 1 else None


def _ancestors(folder: str) -> list[str]:
    return [folder, *map(str, PurePath(folder).parents)]


CHECKS = (contradictions,)
