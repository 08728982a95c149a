"""This module writes the findings as one self-contained HTML page."""

import math
import os
from dataclasses import dataclass
from functools import partial

from inspector.dataset import Sample, Source
from inspector.dataset.guard import check_file
from inspector.findings import RULES, Finding
from inspector.findings.checking import Report
from inspector.storage import PathLike, common_folder, write_atomically
from inspector.storage.templates import render
from inspector.viewing.coloring import class_colors, heat
from inspector.viewing.inline import inline_picture
from inspector.viewing.sample import thumbnail, view_sample
from inspector.work import Work

_EXAMPLES = 3
_MOST_CLASSES = 60
_MOST_SIZES = 500


@dataclass(frozen=True)
class _Example:
    name: str
    pictures: list[str]


def write_report(report: Report, path: PathLike, work: Work) -> None:
    """Writes the page. Its paths are relative to the dataset, since it is meant to be sent to others."""
    dataset, statistics = report.context.whole.dataset, report.statistics
    check_file(path, dataset)
    owner = {file: sample for sample in dataset.samples for file in sample.ids}
    shown = {finding: _first_samples(finding, owner) for finding in report}
    samples = list(dict.fromkeys(sample for group in shown.values() for sample in group))
    examples = dict(zip(samples, work.map("Drawing", lambda sample: _example(sample, report), samples), strict=True))

    def examples_of(finding: Finding) -> list[_Example]:
        return [examples[sample] for sample in shown[finding] if examples[sample].pictures]

    classes = statistics.classes[:_MOST_CLASSES]
    page = render(
        "report.html.jinja",
        report=report,
        dataset=dataset,
        rules=RULES,
        relative=partial(without_roots, dataset.source),
        examples_of=examples_of,
        classes=classes,
        by_split=statistics.by_split,
        most_pixels=max([1, *(counts.pixels.max(initial=0) for counts in statistics.by_split.values())]),
        locations=[
            inline_picture(heat(statistics.location(index), color), "PNG")
            for index, _, color in classes
            if dataset.has_masks
        ],
        sizes=[
            (*size, count, 3 + math.log2(count))
            for size, count in list(report.context.scan.sizes.items())[:_MOST_SIZES]
        ],
    )
    write_atomically(path, page)


def _roots(source: Source) -> list[str]:
    """Returns the folder that holds all the data or, if the data is on several drives, each of its folders."""
    folders = [folder for folder in (source.path, source.masks, source.boxes) if folder]
    common = common_folder(*folders)
    return [common] if common else sorted(folders, reverse=True)


def without_roots(source: Source, text: str) -> str:
    for root in _roots(source):
        text = text.replace(root + os.sep, "")
    return text


def _first_samples(finding: Finding, owner: dict[str, Sample]) -> list[Sample]:
    """Returns a few samples or, of a leak, the two sides of its first groups."""
    if finding.relation and finding.groups:
        return [owner[image] for group in finding.groups[:_EXAMPLES] for image in group[:2]]
    return list(dict.fromkeys(owner[file] for file in finding.files if file in owner))[:_EXAMPLES]


def _example(sample: Sample, report: Report) -> _Example:
    view, coverage = thumbnail(view_sample(sample), 320), report.context.coverage
    pictures = [] if view.picture is None else [inline_picture(view.picture, "JPEG")]
    if view.slots is not None:
        colors = class_colors(coverage.match_entries(view.entries), coverage.palette)
        pictures.append(inline_picture(colors[view.slots, :3], "PNG"))
    return _Example(sample.name, pictures)
