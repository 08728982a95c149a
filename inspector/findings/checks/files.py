"""These checks look at single files, and at how images and masks pair up."""

import os
from collections import defaultdict
from collections.abc import Iterator

from inspector.basics.advice import joined
from inspector.basics.wording import counted, listed, listed_causes
from inspector.dataset.decoding import EXTENSIONS, MAX_PIXELS, Header
from inspector.dataset.decoding.placeholders import placeholder_cause
from inspector.dataset.objects.painting import DRAWN
from inspector.findings.checks.objects import broken_labels
from inspector.findings.model import Finding, Remedy, Severity, excluding, found
from inspector.labeling.context import Context

_PILLOW_WARNS_ABOVE = 89_478_485
_ALWAYS_STRAY = ("__MACOSX", ".ipynb_checkpoints")


def _headers(context: Context) -> Iterator[tuple[str, Header]]:
    """Yields every header, also of the files whose pixels cannot be read."""
    return ((path, facts.header) for path, facts in context.scan.by_id() if facts.header)


def unreadable_files(context: Context) -> Iterator[Finding]:
    too_large = {path for path, header in _headers(context) if header.pixel_count > MAX_PIXELS}
    elsewhere = too_large | broken_labels(context).keys()
    if errors := {path: cause for path, cause in context.scan.errors.items() if path not in elsewhere}:
        message = joined(f"{counted(len(errors), 'file')} cannot be read. ", listed_causes(errors), ".")
        can_be_fetched = any(map(placeholder_cause, errors))
        yield found("unreadable-file", message, errors, excluding(errors, safe=not can_be_fetched))


def oversized_images(context: Context) -> Iterator[Finding]:
    sizes = {path: header.pixel_count for path, header in _headers(context) if header.pixel_count > _PILLOW_WARNS_ABOVE}
    if beyond := [path for path, pixels in sizes.items() if pixels > MAX_PIXELS]:
        message = f"{counted(len(beyond), 'file')} cannot be decoded, since the limit is one gigapixel."
        yield found("oversized-image", message, beyond, excluding(beyond), severity="error", fix="Cut them into tiles.")
    if large := {path: pixels for path, pixels in sizes.items() if pixels <= MAX_PIXELS}:
        message = f"Pillow warns about {counted(len(large), 'file')} of up to {max(large.values()):,} pixels."
        yield found("oversized-image", message, large)


def wrong_extensions(context: Context) -> Iterator[Finding]:
    files = [
        (path, header)
        for path, header in _headers(context)
        if path not in context.scan.errors and header.format != DRAWN
    ]
    named = ((path, header, EXTENSIONS.get(os.path.splitext(path)[1].lower())) for path, header in files)
    if wrong := {path: header.format for path, header, expected in named if expected not in (None, header.format)}:
        kinds = listed((f"{os.path.basename(path)} is {kind}" for path, kind in wrong.items()), 3)
        yield found("wrong-extension", f"The extension is wrong on {counted(len(wrong), 'file')}: {kinds}.", wrong)


def stray_files(context: Context) -> Iterator[Finding]:
    """Reports the hidden items that a plain loader would pick up. A `.git` folder beside the data is harmless."""
    dataset = context.dataset
    listed_folders = {os.path.dirname(path) for sample in dataset.samples for path in sample.files}
    class_roots = {os.path.dirname(folder) for folder in listed_folders} if dataset.in_class_folders else set()

    def is_picked_up(path: str) -> bool:
        folder, name = os.path.split(path)
        looks_like_data = name in _ALWAYS_STRAY or os.path.splitext(name)[1].lower() in EXTENSIONS
        return looks_like_data or folder in listed_folders or (folder in class_roots and os.path.isdir(path))

    if strays := list(filter(is_picked_up, dataset.strays)):
        names = listed(dict.fromkeys(map(os.path.basename, strays)), 3)
        message = f"A plain loader would pick up {counted(len(strays), 'hidden item')}: {names}."
        yield found("stray-file", message, strays)


def missing_masks(context: Context) -> Iterator[Finding]:
    dataset = context.whole.dataset
    by_split = defaultdict(list)
    for path in dataset.unpaired_images:
        split = dataset.unpaired_splits[path]
        by_split[None if split in dataset.splits else split].append(path)
    for split, images in by_split.items():
        if split:
            message = f"The {split} split has {counted(len(images), 'image')} and no masks."
            fix = "That is usual for a test split." if split == "test" else "Look for its labels."
            is_lost = split != "test" and dataset.categories
            yield found("missing-mask", message, images, severity="warning" if is_lost else "note", fix=fix)
        elif dataset.categories:
            message = f"No annotation names {counted(len(images), 'image')}. Such images are left out as unlabelled."
            fix = "Label them, or take them as empty if they show no object."
            yield found("missing-mask", message, images, *_as_empty(context), fix=fix)
        else:
            yield found("missing-mask", f"There is no {dataset.partner} for {counted(len(images), 'image')}.", images)


def _as_empty(context: Context) -> Iterator[Remedy]:
    for decision in context.whole.dataset.decisions:
        if decision.code == "unlisted" and decision.chosen != "empty":
            effect = f"Adds {counted(len(decision.files), 'sample')} with nothing but background."
            yield Remedy("Take them as empty", {"source.unlisted": "empty"}, safe=False, effect=effect)


def missing_labels(context: Context) -> Iterator[Finding]:
    unlabelled = [sample for sample in context.dataset.samples if sample.label is None]
    if context.dataset.class_indices and unlabelled:
        labelled_splits = {sample.split for sample in context.whole.dataset.samples if sample.label is not None}
        is_partial = any(sample.split in labelled_splits for sample in unlabelled)
        files = [sample.image for sample in unlabelled]
        message, fix = f"There is no label for {counted(len(files), 'image')}.", "Label them, or exclude them."
        severity: Severity = "warning" if is_partial else "note"
        yield found("missing-mask", message, files, excluding(files, safe=is_partial), severity=severity, fix=fix)


def missing_images(context: Context) -> Iterator[Finding]:
    if files := context.dataset.unpaired_masks:
        noun = context.dataset.partner.split()[0]
        yield found("missing-image", f"There is no image for {counted(len(files), noun)}.", files)


def ambiguous_pairs(context: Context) -> Iterator[Finding]:
    excluded = context.corrections.excluded_files(context.dataset)
    if groups := [group for group in context.dataset.ambiguous if excluded.isdisjoint(group)]:
        files = [path for group in groups for path in group]
        example = listed(map(os.path.basename, groups[0]))
        message = f"The pairing is unclear in {counted(len(groups), 'group')} of files, such as {example}."
        yield found("ambiguous-pair", message, files, excluding(files, "Export without them"))


def listing_order(context: Context) -> Iterator[Finding]:
    folders = defaultdict(list)
    for sample in context.dataset.samples:
        if sample.mask and all(source.file for source in sample.sources):
            folders[os.path.dirname(sample.image), os.path.dirname(sample.mask)].append((sample.image, sample.mask))
    mispaired = [
        (image, zipped)
        for (image_folder, mask_folder), pairs in folders.items()
        if image_folder != mask_folder
        for (image, mask), zipped in zip(sorted(pairs), sorted(mask for _, mask in pairs), strict=True)
        if mask != zipped
    ]
    if mispaired:
        image, mask = map(os.path.basename, mispaired[0])
        images = counted(len(mispaired), "image")
        message = f"Zipping the sorted listings gives {images} the wrong mask: {image} gets {mask}."
        yield found("listing-order", message, (image for image, _ in mispaired))


CHECKS = (
    unreadable_files,
    oversized_images,
    wrong_extensions,
    stray_files,
    missing_masks,
    missing_labels,
    missing_images,
    ambiguous_pairs,
    listing_order,
)
