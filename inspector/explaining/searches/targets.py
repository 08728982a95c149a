"""These searches find the targets that a loss refuses."""

from inspector.basics import values
from inspector.basics.wording import counted, listed, spelled_size
from inspector.batches.mask2former import brightness
from inspector.batches.setup import Setup
from inspector.explaining.recognizing import Recognition
from inspector.explaining.searches.suspects import Suspects, mask_headers
from inspector.scanning.facts import PixelFacts

VOID = frozenset({255, 65535})
"""Training code often ignores these labels, and an error message does not say whether it does."""
_Labels = dict[str, frozenset[int]]


def multichannel_masks(setup: Setup, recognition: Recognition) -> Suspects:
    masks, target = mask_headers(setup.scan), recognition.clues.shapes.get("target", ())
    counts = (*target[1::2], recognition.clues.channels)
    multichannel = {path: header for path, header in masks.items() if header.channels > 1}
    matching = [path for path, header in multichannel.items() if header.channels in counts]
    files = tuple(matching or multichannel)
    if not files:
        return Suspects("No mask has several channels, so the axis comes from your code: ToTensor or convert('RGB').")
    kinds = listed(dict.fromkeys(multichannel[path].kind for path in files))
    return Suspects(f"Stored with channels ({kinds}): {len(files):,} of {counted(len(masks), 'mask')}.", files, files)


def unequal_pairs(setup: Setup, recognition: Recognition) -> Suspects:
    if odd := setup.scan.odd_scales:
        files = tuple(setup.scan.dataset.samples[position].annotation_id for position in odd)
        return Suspects(f"Unlike the other pairs in scale or channels: {counted(len(files), 'target')}.", files, files)
    masks = mask_headers(setup.scan)
    sizes = {
        sample.mask: (masks[sample.mask].size, image.header.size)
        for sample, image, _ in setup.scan
        if sample.mask in masks and sample.mask and image.header and masks[sample.mask].size != image.header.size
    }
    if not sizes:
        return Suspects("No mask differs in size from its image, so the difference arises in your code or model.")
    named = recognition.clues.shapes.get("target", ())[-2:]
    files = tuple(path for path, (mask, _) in sizes.items() if mask == named) or tuple(sizes)
    mask, image = map(spelled_size, sizes[files[0]])
    note = f"As stored, the size is not the image's for {counted(len(sizes), 'mask')}, such as {mask} for {image}."
    return Suspects(note, files, tuple(sizes))


def labels_out_of_range(setup: Setup, recognition: Recognition) -> Suspects:
    label = recognition.clues.numbers.get("label")
    if (classes := recognition.clues.numbers.get("classes", 0)) > 0 and not setup.loader.classes:
        setup = setup.with_loader(classes=classes)
    stored = setup.with_loader(as_stored=True)
    for tried in (setup, stored) if setup.training.palette else (stored,):
        labels = labels_by_file(tried)
        invalid = _invalid(tried, frozenset[int]().union(*labels.values()), label)
        if files := tuple(path for path, own in labels.items() if not invalid.isdisjoint(own)):
            return Suspects(_about(tried, invalid, files, label), files, files, tried)
    if label is None and not setup.training.palette and (colored := multichannel_masks(setup, recognition)).files:
        return Suspects(f"{colored.note} Their colors are no class indices.", colored.files)
    if label is None:
        return Suspects("The labels look in range. Give the model's number of classes to be sure.")
    return _colors_read_as(setup, label) or Suspects(
        f"No file holds {label}, so it arises in your code, as when a mask is resized smoothly or has 1 subtracted."
    )


def labels_not_binary(setup: Setup, recognition: Recognition) -> Suspects:
    stored = setup.with_loader(as_stored=True, loss="bce")
    beyond = {path: own - {0, 1} for path, own in labels_by_file(stored).items() if own - {0, 1}}
    if not beyond:
        colored = multichannel_masks(setup, recognition)
        return colored if colored.files else Suspects("The files hold only 0 and 1, so look at your transforms.")
    shown = listed(sorted(frozenset[int]().union(*beyond.values())), 8)
    return Suspects(f"The dataset has {shown} in {counted(len(beyond), 'file')}.", tuple(beyond), tuple(beyond), stored)


def labels_by_file(setup: Setup) -> _Labels:
    labels = {}
    for position, (sample, _, mask) in enumerate(setup.scan):
        if sample.mask and mask and mask.header and (setup.training.palette or mask.header.channels == 1):
            labels[sample.mask] = setup.stored_labels[position]
        elif (label := setup.label_of(position)) is not None:
            labels[sample.image] = frozenset([label])
    return labels


def _invalid(setup: Setup, present: frozenset[int], named: int | None) -> frozenset[int]:
    if named is not None and named not in present:
        return frozenset()
    if named is not None and not setup.loader.classes:
        return frozenset([named])
    # Without the number of classes, suspect what would not fit a model with an output for each label.
    classes = setup.loader.classes or len(present - VOID)
    beyond = frozenset(label for label in present if not 0 <= label < classes) - {setup.loader.ignore_index}
    return (beyond - VOID or beyond) if named is None else beyond - VOID | {named}


def _about(setup: Setup, invalid: frozenset[int], files: tuple[str, ...], named: int | None) -> str:
    note = f"The dataset has {listed(sorted(invalid), 8)} in {counted(len(files), 'file')}"
    note += " after the palette." if setup.training.palette else "."
    if named is None and not setup.loader.classes:
        note += " That is a guess from gaps in the numbering; give the model's number of classes to be sure."
    return note


def _colors_read_as(setup: Setup, label: int) -> Suspects | None:
    """Finds color masks that give this label as their brightness under convert("L"), or in one of their channels."""
    scan = setup.scan
    codes = scan.census.reading.values(scan.census.entries)
    colors = values.colors_of(scan.census.entries)[:, :3]
    is_color = values.kind_of(scan.census.entries) != values.INTEGER
    grays = brightness(scan.census.entries)
    for how, chosen in (("brightness", grays == label), ("channel value", (colors == label).any(axis=1))):
        if files := tuple(scan.mask_files(scan.occurrences.holders(chosen & is_color))):
            spelled = (values.spelled(values.decode(code)) for code in codes[chosen & is_color].tolist())
            shown = listed(dict.fromkeys(spelled), 3)
            note = f"{label} is the {how} of {shown}, in {counted(len(files), 'mask')}. Map the colors with a palette."
            return Suspects(note, files)
    return None


def nothing_to_learn(setup: Setup, recognition: Recognition) -> Suspects:
    non_finite = [s.image for s, image, _ in setup.scan if isinstance(image, PixelFacts) and image.has_non_finite]
    blank = [path for path, labels in labels_by_file(setup).items() if labels == {setup.training.ignore_index}]
    images, masks, files = counted(len(non_finite), "image"), counted(len(blank), "mask"), (*non_finite, *blank)
    return Suspects(f"NaN or infinity is in {images}, and all is ignored in {masks}.", files, files)
