"""This module writes a plan into a staging folder, adds the files that describe it, and publishes it."""

import errno
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from inspector.basics.advice import Advice, joined
from inspector.basics.errors import DataError, reason
from inspector.basics.shell import shell
from inspector.basics.wording import counted
from inspector.dataset import Dataset
from inspector.exporting.describing.frameworks import extras_for, json_text
from inspector.exporting.describing.readme import readme_of
from inspector.exporting.describing.script import script_for
from inspector.exporting.output.contents import Contents
from inspector.exporting.output.journal import Journal, count_notes, finish
from inspector.exporting.output.pieces import Written
from inspector.exporting.output.record import MAPPING, file_checksum, recorded
from inspector.exporting.output.staging import StagingFolder, check_destination, locked_staging
from inspector.exporting.planning.obstacles import refuse_warnings
from inspector.exporting.planning.plan import Plan
from inspector.exporting.result import ALL_TILES_EMPTY, Export, summary_of
from inspector.palette.formats import native
from inspector.palette.reserved import without_reserved
from inspector.scanning.scanner import work_for
from inspector.work import Work

_WORTH_RESUMING = 100
"""A failed export keeps its staging folder only if this many samples are finished, in any attempt."""


def export_plan(plan: Plan, out: Path, work: Work, overwrite: bool = False, strict: bool = False) -> Export:
    if strict:
        refuse_warnings(plan.findings)
    with staged(out, plan.dataset, overwrite) as staging:
        contents, resumed = _write_samples(plan, out, staging, work)
        export, sizes = _write_the_rest(contents, staging, work)
        if strict and export.warnings:
            staging.remove()
            refuse_warnings(export.findings)
        staging.publish(overwrite, sizes)
    notes = export.notes
    if plan.dataset.has_masks and plan.choice.renumbered:
        advice = Advice(f"use {shell('--palette', str(out / MAPPING))}", f"load {out / MAPPING} as their palette.")
        notes += (joined("These indices depend on the values present. To number other folders alike, ", advice),)
    if resumed:
        notes += (f"An earlier attempt had finished {counted(resumed, 'sample')}.",)
    return replace(export, notes=notes, resumed=resumed)


@contextmanager
def staged(out: Path, dataset: Dataset, overwrite: bool) -> Iterator[StagingFolder]:
    """Checks the destination and locks its staging folder. A failure of the disk gets a next step."""
    try:
        check_destination(out, dataset, overwrite)
        with locked_staging(out, overwrite) as staging:
            yield staging
    except OSError as error:
        raise DataError(
            f"Cannot write {out}: {reason(error)}. "
            f"{_next_step(error)} and export again, which goes on where this stopped; or choose another folder."
        ) from error


def _next_step(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "Free some space"
    if isinstance(error, PermissionError) and sys.platform == "win32":
        return "Close the programs that have files open there"
    return "Put that right"


def _write_samples(plan: Plan, out: Path, staging: StagingFolder, work: Work) -> tuple[Contents, int]:
    recipe, resumed = plan.recipe, 0
    results: list[Written] = []
    write = partial(finish, recipe=recipe, folder=staging.pieces if recipe.layout.in_arrays else staging.data)
    shared = [*plan.dataset.probe_files, str(staging.lock)]
    try:
        with staging.journal.open("a+b", buffering=0) as file:
            journal = Journal(file, recipe)
            tasks = [journal.task(item) for item in plan.items]
            with closing(work_for(plan.dataset, work).map("Exporting", write, tasks, shared)) as finished:
                for task, (written, was_there) in zip(tasks, finished, strict=True):
                    results.append(written)
                    resumed += was_there
                    if not was_there:
                        journal.add(task, written)
        if not any(written.pieces for written in results):
            fault = next((written.fault for written in results if written.fault), None)
            raise DataError(joined("No sample could be read. ", fault) if fault else ALL_TILES_EMPTY)
    except DataError:
        if not staging.journal.exists() or count_notes(staging.journal) < _WORTH_RESUMING:
            staging.remove()
        raise
    return Contents(out, plan, tuple(results)), resumed


def _write_the_rest(
    contents: Contents, staging: StagingFolder, work: Work
) -> tuple[Export, dict[tuple[str, ...], int]]:
    """Writes the arrays and the text files. Returns the result, and the size of each sample or file to publish."""
    arrays, sizes = {}, {piece.files: piece.bytes for _, piece in contents.pieces}
    if contents.recipe.layout.in_arrays:
        from inspector.exporting.output.arrays import write_arrays

        staging.keep_only(set())
        staging.require_whole(staging.pieces, sizes)
        paths = write_arrays(contents, staging.pieces, staging.data, work)
        arrays = {path: file_checksum(staging.data / path) for path in paths}
        sizes = {(path,): (staging.data / path).stat().st_size for path in paths}
    else:
        staging.keep_only({path for _, piece in contents.pieces for path in piece.files})
    export, texts = _described(replace(contents))  # What the copy caches is freed before the manifest is built.
    for path, content in recorded(texts, contents, export.account, arrays).items():
        (staging.data / path).parent.mkdir(parents=True, exist_ok=True)
        (staging.data / path).write_bytes(content)
        sizes[path,] = len(content)
    return export, sizes


def _described(contents: Contents) -> tuple[Export, dict[str, str]]:
    recipe, extras = contents.recipe, extras_for(contents)
    export = summary_of(contents, extras.notes)
    texts = {"README.md": readme_of(contents, export), "statistics.json": json_text(contents.statistics.to_json())}
    if contents.has_masks:
        texts[MAPPING] = native.write(without_reserved(recipe.palette))
        texts["palette.json"] = native.write(recipe.exported_palette)
    if not recipe.settings.masks_only:
        texts["dataset.py"] = script_for(contents)
    return export, extras.files | texts
