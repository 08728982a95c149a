"""These checks look at how the masks store their labels. A given palette solves most of these faults."""

from collections.abc import Iterator

import numpy as np

from inspector.basics import values
from inspector.basics.values import Array
from inspector.basics.wording import counted, listed
from inspector.dataset.masks.reading import drifting_indices, has_moving_colors, is_drifting
from inspector.findings.model import REPAIR, Finding, Remedy, found, using_palette
from inspector.labeling.context import Context
from inspector.palette import LabelClass, Palette, edits
from inspector.palette.presets import adapted
from inspector.palette.reserved import carried_over

_TWO_CLASSES = Palette.of(
    [
        LabelClass(0, "background", values.distinct_color(0), (0,)),
        LabelClass(1, "foreground", values.distinct_color(1), (255,)),
    ]
)


def preset_remedies(context: Context) -> list[Remedy]:
    if not (preset := context.choice.suggestion):
        return []
    palette = with_paint(adapted(preset.palette(), context.whole.clean_census), context)
    return [using_palette(f"Use the {preset.name} preset", palette, safe=False)]


def with_paint(palette: Palette, context: Context) -> Palette:
    """Gives the painted pixels their classes in a palette that is to replace the present one."""
    return carried_over(context.choice.palette, palette, context.as_scanned.clean_census)[0]


def _through_palette(context: Context) -> list[Remedy]:
    return [using_palette("Use the palette as shown", context.choice.palette), *preset_remedies(context)]


def _holders(context: Context, chosen_entries: Array) -> list[str]:
    return context.scan.mask_files(context.scan.occurrences.holders(chosen_entries))


def color_masks(context: Context) -> Iterator[Finding]:
    headers = {path: header for path, header in context.masks() if header.channels > 1}
    if context.choice.given or not headers:
        return
    if one_hot := [path for path, header in headers.items() if header.mode == "one-hot"]:
        message = f"There is a channel per class in {counted(len(one_hot), 'one-hot mask')}, and no class index."
    elif context.scan.census.reading.gray:
        message = f"The values are gray, but stored in several channels in {counted(len(headers), 'mask')}."
    else:
        message = f"There are colors instead of class indices in {counted(len(headers), 'mask')}."
    yield found("color-mask", message, headers, *_through_palette(context))


def _file_values(context: Context) -> list[values.Value]:
    return [value for value in context.scan.clean_census.pixels_by_value if not values.is_reserved(value)]


def is_binary_255(context: Context) -> bool:
    present = _file_values(context)
    if context.dataset.categories:
        return False
    return 255 in present and [value for value in present if value not in context.whole.shapes.strays] == [0, 255]


def binary_255(context: Context) -> Iterator[Finding]:
    if not is_binary_255(context):
        return
    census, palette = context.scan.census, context.choice.palette
    is_white = census.reading.values(census.entries) == values.encode(255)
    is_class = np.isin(context.coverage.match.indices[is_white], list(palette.by_index)).all()
    if not (context.choice.given and is_class and palette.ignore_index == 255):
        strays = [value for value in _file_values(context) if value not in (0, 255)]
        remedy = using_palette("Map 255 to 1", with_paint(edits.split(_TWO_CLASSES, strays), context))
        message = "The masks hold only 0 and 255."
        if strays or census.noise.any():
            message = "The masks have two classes, 0 and 255. Their other values are noise or stray pixels."
        yield found("binary-255", message, _holders(context, is_white), remedy)


def binary_in_part(context: Context) -> Iterator[Finding]:
    """Warns of a foreground that is 1 in some masks and 255 in others, where a plain loader would ignore it."""
    for decision in context.choice.decisions:
        if (decision.code, decision.chosen) == ("value-255", "merge") and not context.choice.given:
            remedy = using_palette("Map 255 to 1", context.choice.palette)
            yield found("binary-255", decision.reason, decision.files, remedy, severity="warning")


def noisy_masks(context: Context) -> Iterator[Finding]:
    if context.repairs:
        return
    scan, coverage = context.scan, context.coverage
    lossy = dict.fromkeys(path for path, header in context.masks() if header.lossy)
    classes = counted(sum(index in coverage.by_index for index in coverage.palette.by_index), "class")
    noise_values = counted(coverage.noise_values, "noise value")
    summary = f" They hold {classes}, and {noise_values}." if coverage.noise_values else ""
    if lossy:
        message = f"JPEG or lossy WebP was used to save {counted(len(lossy), 'mask')}.{summary}"
        yield found("lossy-mask", message, lossy, REPAIR)
    # A value that a given palette names is a class, even if it looks like noise.
    noise = coverage.noise if context.choice.given else scan.census.noise
    if blended := [path for path in _holders(context, noise) if path not in lossy]:
        message = f"The borders between classes hold in-between values in {counted(len(blended), 'mask')}."
        yield found("blended-edges", message if lossy else message + summary, blended, REPAIR)


def seam_classes(context: Context) -> Iterator[Finding]:
    palette, pixels = context.choice.palette, context.whole.shapes.pixels
    seams = [number for number in context.whole.shapes.seams if palette.mapping.get(number) in palette.by_index]
    # A seam that was merged into another class is no class of its own.
    if seams := [number for number in seams if len(palette.by_index[palette.mapping[number]].values) == 1]:
        names = listed(f"{number} ({counted(pixels[number], 'pixel')})" for number in seams)
        message = (
            f"These values are never more than two pixels thick, and lie between a lower and a higher one: {names}."
        )
        remedy = using_palette("Ignore them", edits.ignore(palette, values=seams), safe=False)
        yield found("seam-class", message, context.scan.mask_files(context.coverage.holders(stored=seams)), remedy)


def palette_drift(context: Context) -> Iterator[Finding]:
    census, match = context.scan.census, context.coverage.match
    entries = match.reading.plain(census.entries)
    drifting = is_drifting(entries)
    if not drifting.any() or context.dataset.source.read_by == "index":
        return
    by_index = bool(census.matches_drifting_indices(match)[drifting].all())
    if by_index and context.choice.is_label_map and has_moving_colors(entries):
        return  # That is a contradiction, and reported as one.
    if not context.choice.given or (by_index and census.reading.has_colors):
        message = (
            f"These indices change their color from file to file: {listed(drifting_indices(entries).tolist(), 8)}."
        )
        remedies = [] if context.choice.given else _through_palette(context)
        yield found("palette-drift", message, _holders(context, drifting), *remedies)


def alpha_masks(context: Context) -> Iterator[Finding]:
    census = context.scan.clean_census
    if context.choice.given or not census.reading.alpha:
        return
    looks = np.unique(values.colors_of(census.entries), axis=0)
    if (colors := len(np.unique(looks[:, :3], axis=0))) < len(looks):
        message = f"Without alpha, {counted(len(looks), 'value')} shrink to {counted(colors, 'color')}."
        files = [path for path, header in context.masks() if header.channels in (2, 4) or header.mode == "palette"]
        yield found("alpha-mask", message, files, *_through_palette(context))


CHECKS = (color_masks, binary_255, binary_in_part, noisy_masks, seam_classes, palette_drift, alpha_masks)
