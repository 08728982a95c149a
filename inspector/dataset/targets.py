"""Opens pairs whose targets are not masks, among them pictures, as in super-resolution and denoising."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress

from inspector.dataset.decoding import read_header
from inspector.dataset.layout.files import File, by_place, files_below, markers, spread
from inspector.dataset.layout.pairing import Pairing, pair
from inspector.dataset.layout.patterns import matching
from inspector.dataset.layout.words import tokens
from inspector.dataset.model import Dataset, Sample, Source, sample_names
from inspector.dataset.walk import Listing, walk
from inspector.errors import InspectorError, UnreadableFile

_TARGET_WORDS = {
    "hr",
    "hq",
    "high",
    "highres",
    "gt",
    "target",
    "targets",
    "label",
    "labels",
    "sharp",
    "clean",
    "y",
    "b",
}
_MOST_GROUPS = 6


def open_picture_pairs(source: Source, listing: Listing) -> Dataset:
    files = files_below(source.path, listing.pictures)
    if source.masks or source.mask_pattern:
        targets = files_below(source.masks, walk(source.masks).pictures) if source.masks else files
        targets = matching(targets, source.mask_pattern) if source.mask_pattern else targets
        taken = {file.path for file in targets}
        images = [file for file in files if file.path not in taken]
        candidates = [(matching(images, source.image_pattern) if source.image_pattern else images, targets)]
    else:
        groups = sorted(_groups(files), key=_likeness_to_targets, reverse=True)
        candidates = [(images, targets) for at, targets in enumerate(groups) for images in groups[at + 1 :]]
    pairings = [(pair(images, targets), images, targets) for images, targets in candidates if images and targets]
    pairing, images, targets = max(pairings, key=lambda found: len(found[0].pairs), default=(Pairing(), [], []))
    if not pairing.pairs:
        raise InspectorError(
            f"No pictures in {source.path} pair up. Give the inputs' folder as PATH, and the targets' with --masks."
        )
    first = (os.path.relpath(file.path, source.path) for file in pairing.pairs[0])
    note = "Targets are pictures, as {1} is for {0}. To choose others, use --masks.".format(*first)
    return paired_dataset(source, listing, images, targets, pairing, "image", *[note] * (not source.masks))


def paired_dataset(
    source: Source,
    listing: Listing,
    images: Sequence[File],
    targets: Sequence[File],
    pairing: Pairing,
    kind: str,
    *notes: str,
) -> Dataset:
    pairs = sorted(pairing.pairs, key=lambda both: both[0].path)
    names, taken = sample_names([image.path for image, _ in pairs]), pairing.files(0) | pairing.files(1)
    folders = {os.path.dirname(target.path) for _, target in pairs}
    return Dataset(
        source,
        tuple(
            Sample(n, i.path, split=i.split or t.split, target=t.path) for n, (i, t) in zip(names, pairs, strict=True)
        ),
        unpaired_images=tuple(sorted(file.path for file in images if file not in taken)),
        unpaired_masks=tuple(sorted(f.path for f in targets if f not in taken and os.path.dirname(f.path) in folders)),
        ambiguous=tuple(tuple(file.path for side in bucket for file in side) for bucket in pairing.ambiguous),
        strays=tuple(listing.strays),
        notes=notes,
        target_kind=kind,
    )


def _groups(files: list[File]) -> list[list[File]]:
    """By folder or, where all lie together, by the words that recur in their names."""
    groups: dict[tuple[str, ...], list[File]] = by_place(files)
    if len(groups) < 2:
        words, groups = markers(files), defaultdict(list)
        for file in files:
            groups[tuple(token for token in file.tokens if token in words)].append(file)
    return sorted(groups.values(), key=len, reverse=True)[:_MOST_GROUPS]


def _likeness_to_targets(files: list[File]) -> tuple[int, bool]:
    """The larger pictures are the targets. At equal sizes, the names tell."""
    areas: Counter[int] = Counter()
    for file in spread(files, 5):
        with suppress(UnreadableFile):
            areas[read_header(file.path).pixel_count] += 1
    words = {*tokens(" ".join(files[0].folders)), *files[0].tokens}
    mean = sum(areas.elements()) / max(1, areas.total())
    return (round(mean).bit_length(), not _TARGET_WORDS.isdisjoint(words))
