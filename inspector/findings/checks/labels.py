"""These checks look at how the palette matches the masks, and at the classes."""

from collections.abc import Iterator

import numpy as np

from inspector.basics.values import decode, spelled
from inspector.basics.wording import counted, listed
from inspector.dataset.masks.mask import SEVERAL_CHANNELS
from inspector.findings.checks.instances import instance_evidence
from inspector.findings.checks.masks import is_binary_255, preset_remedies, with_paint
from inspector.findings.model import Finding, excluding, found, using_palette
from inspector.labeling.account import MOST_DOUBTFUL_NOISE
from inspector.labeling.context import Context
from inspector.labeling.coverage import Coverage
from inspector.palette import UNMAPPED, PaletteChoice, edits
from inspector.palette.categories import class_of_value

_RARE_SHARE = 0.0001


def unmapped_values(coverage: Coverage, with_noise: bool = True) -> Iterator[Finding]:
    unmapped = coverage.unmapped
    noise = coverage.noise_values if with_noise else 0
    if not unmapped and not noise:
        return
    name_of = coverage.scan.census.title
    names = [f"{name_of(c.value)} ({counted(c.pixels, 'pixel')} in {counted(c.files, 'file')})" for c in unmapped]
    subjects = [f"{counted(len(unmapped), 'value')}: {listed(names, separator='; ')}"] if unmapped else []
    if noise:
        few = np.unique(coverage.match.values[coverage.noise]).tolist() if noise <= MOST_DOUBTFUL_NOISE else []
        examples = f" ({'; '.join(spelled(decode(code)) for code in few)})" if few else ""
        subjects.append(f"{counted(noise, 'noise value')}{examples} from lossy saving or blended borders")
    message = f"The palette has no class for {', nor for '.join(subjects)}."
    stored = [count.value for count in unmapped]
    named = class_of_value(coverage.scan.census.categories)
    if SEVERAL_CHANNELS in stored and coverage.scan.has_one_hot_masks:
        message += f" {SEVERAL_CHANNELS} stands for pixels where one-hot channels overlap."
    files = coverage.scan.mask_files(coverage.holders([UNMAPPED] if with_noise else [], stored))
    remedies = (
        using_palette("Ignore them", edits.ignore(coverage.palette, values=stored), safe=False),
        using_palette("Make them classes", edits.split(coverage.palette, stored, named), safe=False),
    )
    yield found("unmapped-value", message, files, *(remedies if 0 < len(stored) < 1000 else ()))


def values_without_class(context: Context) -> Iterator[Finding]:
    return unmapped_values(context.coverage, with_noise=False)


def empty_masks(context: Context) -> Iterator[Finding]:
    scan, rows = context.scan, context.scan.occurrences
    count = len(scan.masks)
    labelled = rows.samples[context.coverage.match.indices[rows.entries] != context.choice.palette.ignore_index]
    kinds = np.bincount(rows.samples[~scan.census.noise[rows.entries]], minlength=count)
    all_ignored = (kinds > 0) & (np.bincount(labelled, minlength=count) == 0)
    if files := scan.mask_files(np.flatnonzero(all_ignored).tolist()):
        message = f"Every pixel is ignored in {counted(len(files), 'mask')}."
        yield found("empty-mask", message, files, excluding(files), severity="warning")
    is_plain = np.bincount(rows.samples, minlength=count) == 1
    if files := scan.mask_files(np.flatnonzero(is_plain & ~all_ignored).tolist()):
        message = f"Every pixel has the same value in {counted(len(files), 'mask')}."
        yield found("empty-mask", message, files, excluding(files, safe=False))


def index_gaps(context: Context) -> Iterator[Finding]:
    choice, palette = context.choice, context.choice.palette
    if choice.given:
        indices = list(palette.by_index)
    elif context.dataset.categories or is_binary_255(context) or instance_evidence(context):
        return
    else:
        stored = context.scan.clean_census.pixels_by_value
        indices = [value for value in stored if isinstance(value, int) and value >= 0 and value not in palette.ignore]
    if indices == list(range(len(indices))):
        return
    message = f"The indices are {listed(indices, 12)}, and not 0 to {len(indices) - 1}."
    misplaced = [index for index in indices if index >= len(indices)]
    holders = context.coverage.holders(misplaced) if choice.given else context.coverage.holders(stored=misplaced)
    files = context.scan.mask_files(holders)
    if explanation := _explanation(choice):
        message += f" They are explained by {explanation}."
        yield found("index-gap", message, files, *preset_remedies(context), severity="note")
    else:
        renumber = using_palette("Renumber without gaps", edits.renumber(palette), safe=False)
        yield found("index-gap", message, files, renumber)


def _explanation(choice: PaletteChoice) -> str | None:
    if choice.label_map and choice.label_map.fits:
        return choice.label_map.path
    return choice.suggestion.title if choice.suggestion else None


def thin_classes(context: Context) -> Iterator[Finding]:
    coverage, palette = context.coverage, context.choice.palette
    if not coverage.total_pixels or instance_evidence(context):
        return
    pixels = {index: tally.pixels for index, tally in coverage.by_index.items() if index in palette.by_index}
    if unused := [label for label in palette.classes if label.index not in pixels]:
        rest = edits.remove(palette, [label.index for label in unused])
        remove = using_palette("Remove and renumber", edits.renumber(rest), safe=False)
        names = listed((label.name for label in unused), 8)
        several = f"{counted(len(unused), 'class')} are in no mask: {names}."
        message = f"The class {names} is in no mask." if len(unused) == 1 else several
        yield found("unused-class", message, (), remove)
    least = _RARE_SHARE * sum(pixels.values())
    if rare := [index for index, count in pixels.items() if count < least]:
        names = listed(f"{palette.by_index[index].name} ({counted(pixels[index], 'pixel')})" for index in rare)
        ignore = using_palette("Ignore and renumber", edits.renumber(edits.ignore(palette, rare)), safe=False)
        yield found(
            "rare-class",
            f"These classes are very rare: {names}.",
            context.scan.mask_files(coverage.holders(rare)),
            ignore,
        )


def label_map_faults(context: Context) -> Iterator[Finding]:
    label_map = context.choice.label_map
    if label_map and label_map.warning:
        swapped = label_map.swapped and with_paint(label_map.swapped, context)
        remedies = [using_palette("Use it with red and blue swapped", swapped)] if swapped else []
        yield found("label-map-mismatch", label_map.warning, [label_map.path], *remedies)
    if shared := context.choice.palette.shared_colors:
        message = listed((f"{s.keeper} and {s.loser} share {spelled(s.color)}" for s in shared), 3, "; ")
        holders = context.coverage.holders(stored=[one.color for one in shared])
        files = [label_map.path] if label_map else context.scan.mask_files(holders)
        yield found("shared-color", f"In the label map, {message}. The first keeps the color.", files)


def classes_missing_in_splits(context: Context) -> Iterator[Finding]:
    dataset, statistics = context.dataset, context.statistics
    by_split = {split: counts.files for split, counts in statistics.by_split.items() if split and counts.files.any()}
    if len(by_split) < 2 or instance_evidence(context):
        return
    anywhere = sum(by_split.values())
    for split, files in by_split.items():
        if missing := [statistics.classes[at] for at in np.flatnonzero((files == 0) & (anywhere > 0))]:
            names = [name for _, name, _ in missing]
            message = f"The {split} split lacks {counted(len(names), 'class')}: {listed(names)}."
            own = dataset.class_indices.get(split, {}) if dataset.in_class_folders else {}
            shifted = [
                f"{name} is {index} there and {dataset.classes[name]} elsewhere"
                for name, index in own.items()
                if index != dataset.classes[name]
            ]
            holders = [sample.image for sample in dataset.samples if sample.label in names]
            holders += context.scan.mask_files(context.coverage.holders([index for index, _, _ in missing]))
            if shifted:
                fix = "Give every split the same class folders, or reuse the training split's class_to_idx."
                message += f" So {listed(shifted, 3)}."
                yield found("class-missing-in-split", message, holders, severity="error", fix=fix)
            else:
                yield found("class-missing-in-split", message, holders)


CHECKS = (values_without_class, empty_masks, index_gaps, thin_classes, label_map_faults, classes_missing_in_splits)
