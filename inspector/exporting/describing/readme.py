"""This module writes an export's README. It uses no template, so that exporting only masks needs no Jinja."""

import re
from collections.abc import Iterator, Sequence

from inspector.basics.wording import listed, spelled_size
from inspector.dataset import Dataset
from inspector.dataset.unused import Unused
from inspector.exporting.converting.recipe import Recipe
from inspector.exporting.output.contents import Contents
from inspector.exporting.result import Export
from inspector.exporting.settings import spelled_shares
from inspector.storage import relative
from inspector.version import __version__

_MOST_FILES = 20
_FITS = {
    "pad": "Scaled to fit {size}, then padded below and to the right.",
    "stretch": "Stretched to {size}.",
    "crop": "Scaled to cover {size}, then cut to the center.",
    "tile": "Cut into tiles of {size} that overlap by {overlap} pixels. Those at the edges are padded.",
}


def readme_of(contents: Contents, export: Export) -> str:
    dataset = contents.plan.dataset
    blocks = [
        f"# {_escaped(dataset.name)}, exported",
        f"Samples: {export.samples}. Layout: {contents.recipe.layout.title}. {'; '.join(export.figures)}.\n"
        f"Written by Dataset Inspector {__version__} from {_escaped(dataset.source.path)}.",
    ]
    if export.verdict:
        blocks.append(f"{_escaped(export.verdict)} `python dataset.py` trains a few steps on it.")
    blocks += ["## What was done", "\n".join(f"- {_escaped(line)}" for line in _what_was_done(contents, export))]
    if export.decisions:
        blocks += ["## Decisions", _table(("Decision", "Chosen", "Others", "Sure", "Evidence"), _decisions(export))]
    if export.account.unused:
        rows = [(_escaped(reason), _examples(files, dataset)) for reason, files in export.account.unused]
        blocks += ["## Unused files", "`export.json` lists them all.", _table(("Reason", "Files"), rows)]
    if classes := [(str(index), _escaped(name)) for index, name, _ in contents.statistics.classes]:
        blocks += ["## Classes", _table(("Index", "Name"), classes)]
    if (table := export.split_table).classes:
        lines = [["All samples", *table.totals()], *([_escaped(row.name), *table.cells(row)] for row in table.classes)]
        blocks += ["## Classes by split", table.legend, _table(["Class", *table.titles], lines)]
    blocks += ["## Files", _table(("File", "Holds"), list(_files(contents)))]
    return "\n\n".join(blocks) + "\n"


def _what_was_done(contents: Contents, export: Export) -> Iterator[str]:
    if contents.has_masks and not contents.recipe.objects:
        ignored = contents.recipe.palette.ignore_index
        yield f"Masks hold class indices, and {ignored} where pixels are ignored. Each was read back and compared."
    yield from _steps_taken(contents.recipe)
    reasons = {decision.reason for decision in export.decisions}
    yield from (note for note in export.notes if note not in reasons)
    yield from (f"Warning: {finding.message}" for finding in export.findings)
    yield from (f"Left out {listed(files, _MOST_FILES)}: {cause}." for cause, files in Unused(export.skipped))
    if not export.skipped:
        yield "No sample was left out."


def _steps_taken(recipe: Recipe) -> Iterator[str]:
    settings = recipe.settings
    if settings.size:
        yield _FITS[settings.fit].format(size=spelled_size(settings.size), overlap=settings.overlap)
    if settings.size and recipe.palette.classes and not recipe.objects:
        if not settings.tiles:
            yield f"Masks were resampled by {settings.mask_sampling}."
        if settings.fit in ("pad", "tile"):
            yield f"Padding has the label {recipe.mask_fill}."
    if settings.make_splits:
        what = "train " if settings.from_train else ""
        yield f"Split {what}{spelled_shares(settings.make_splits)} with seed {settings.seed}, stratified by class."


def _decisions(export: Export) -> list[tuple[str, ...]]:
    return [
        (
            f"{one.code} (`{one.option}`)",
            _escaped(one.chosen),
            _escaped(", ".join(one.others)),
            "yes" if one.sure else "**no**",
            _escaped(one.reason),
        )
        for one in export.decisions
    ]


def _examples(files: list[str], dataset: Dataset) -> str:
    return _escaped(listed(relative(path, dataset.source.path) for path in files))


def _files(contents: Contents) -> Iterator[tuple[str, str]]:
    figures = "Class weights, and the images' mean and standard deviation without padding"
    yield "`manifest.csv`", "Each sample with its split, its source, and any corrected pixels, tags, note and mark"
    yield "`statistics.json`", f"{figures}, from {contents.basis}"
    if contents.has_masks:
        yield "`mapping.json`", "The palette that was applied: source values to classes"
        yield "`palette.json`", "The classes of these masks"
    if not contents.recipe.settings.masks_only:
        yield "`dataset.py`", "A PyTorch Dataset for these files"
    yield "`checksums.sfv`", "The CRC-32 of each data file, by which your edits are told from the export's files"
    yield "`export.json`", "The settings, the decisions, the unused files and any corrected masks"


def _table(titles: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    head, *body = (f"| {' | '.join(cells)} |" for cells in (titles, *rows))
    return "\n".join([head, f"|{'---|' * len(titles)}", *body])


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<!\w)_|_(?!\w)", r"\\\g<0>", re.sub(r"\s", " ", text))
