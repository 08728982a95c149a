"""This module picks a few of a finding's files, and draws them small."""

import os
from dataclasses import dataclass, replace
from itertools import islice

from inspector.basics.values import Array, Codes
from inspector.dataset import Dataset, Sample
from inspector.dataset.decoding import EXTENSIONS
from inspector.dataset.sources import EncodedImage
from inspector.findings.differences import Drawing, with_mask
from inspector.findings.model import Finding
from inspector.labeling.context import Context
from inspector.storage.blobs import blob_at
from inspector.viewing.boxes import BoxOverlay
from inspector.viewing.crops import components_of, crop_of
from inspector.viewing.sample import thumbnail, view_sample

_SIDE = 320
_MOST_SEARCHED = 200


@dataclass(frozen=True)
class Example:
    sample: Sample
    with_labels: bool = False
    group: int | None = None
    """The sample stands for the finding's group of this number."""


def examples_of(finding: Finding, dataset: Dataset, most: int) -> list[Example]:
    """Returns the first samples of a finding, or else its pictures that are in no sample. It reads no file."""
    if finding.groups:
        with_labels = finding.code == "conflicting-labels"
        each = max(2, most // len(finding.groups))
        copies = ((number, image) for number, group in enumerate(finding.groups) for image in group[:each])
        return [
            Example(dataset.samples[position], with_labels, number)
            for number, image in islice(copies, most)
            for position in dataset.positions([image])
        ]
    examples: dict[str, Example] = {}
    for file in finding.files[:_MOST_SEARCHED]:
        if len(examples) == most:
            break
        if positions := dataset.positions([file]):
            sample = dataset.samples[positions[0]]
            examples.setdefault(sample.image, Example(sample, with_labels=file != sample.image))
        elif os.path.splitext(file)[1].lower() in EXTENSIONS and finding.code != "stray-file":
            examples[file] = Example(Sample(os.path.basename(file), EncodedImage(blob_at(file))))
    return list(examples.values())


def draw_example(example: Example, context: Context, entries: Codes | None = None) -> Drawing:
    """Draws the whole sample or, if some of a mask's entries are at issue, the largest region of those."""
    # The mask's size may decide how the image is turned.
    sample = example.sample if example.with_labels or example.sample.mask else replace(example.sample, annotation=None)
    view = view_sample(sample, orientation=context.corrections.orientation)
    if view.picture is None:
        return Drawing(text="unreadable")
    if entries is not None and (regions := components_of(view, entries, most=1)):
        return Drawing(crop_of(view, regions[0], _SIDE // 2))
    if example.with_labels and view.errors:
        return Drawing(text="unreadable")
    if example.with_labels and view.target_picture is not None:
        view = replace(view, picture=view.target_picture)
    boxes = BoxOverlay.of(view.boxes, view.size).in_shares_of(view.size) if view.boxes else None
    picture: Array | None = thumbnail(view, _SIDE).picture
    if example.with_labels and picture is not None and view.slots is not None:
        picture = with_mask(picture, view, context)
    return Drawing(picture, boxes)
