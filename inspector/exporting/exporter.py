"""Writes a plan into its stage, describes and simulates the result, and publishes it."""

import errno
import shlex
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from inspector.errors import DataError, reason
from inspector.exporting.contents import Contents
from inspector.exporting.frameworks import extras_for
from inspector.exporting.journal import Stamps, count_notes, finish, open_journal
from inspector.exporting.notes import ALL_TILES_EMPTY, loss_findings, lost_classes, notes_on
from inspector.exporting.plan import Plan
from inspector.exporting.records import MAPPING, records_of
from inspector.exporting.result import Export
from inspector.exporting.stage import Stage, check_destination, staging
from inspector.exporting.writing import Written
from inspector.palette import PaletteChoice
from inspector.wording import counted
from inspector.work import Work

_WORTH_RESUMING = 100
"""A refusal leaves nothing behind unless so many samples are finished, by this attempt or earlier ones."""


def export_plan(plan: Plan, out: Path, work: Work, overwrite: bool = False, scanned: Stamps | None = None) -> Export:
    """`scanned` has the masks' stamps from before the scan. With it, those that the scan kept are not read again."""
    try:
        check_destination(out, plan.dataset, overwrite)
        with staging(out, overwrite) as stage:
            contents, resumed = _write_samples(plan, out, stage, work, scanned or {})
            export = _write_the_rest(contents, stage, work)
            stage.publish(overwrite)
    except OSError as error:
        step = "Free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else "Put that right"
        raise DataError(
            f"Cannot write {out}: {reason(error)}. {step} and export again, which goes on where this stopped; "
            "or choose another folder."
        ) from error
    notes = export.notes
    if plan.dataset.has_masks and plan.choice.renumbered:
        option = f"--palette {shlex.quote(str(out / MAPPING))}"
        notes += (f"These indices depend on the values present. To number other folders alike, use {option}",)
    if resumed:
        notes += (f"An earlier attempt had finished {counted(resumed, 'sample')}.",)
    return replace(export, notes=notes, resumed=resumed)


def _write_samples(plan: Plan, out: Path, stage: Stage, work: Work, scanned: Stamps) -> tuple[Contents, int]:
    recipe, resumed = plan.recipe, 0
    results: list[Written] = []
    write = partial(finish, recipe=recipe, folder=stage.pieces if recipe.layout.in_arrays else stage.data)
    shared = [*plan.dataset.witnesses, str(stage.lock)]
    try:
        with open_journal(stage.journal, recipe) as journal:
            tasks = [journal.task(item, scanned) for item in plan.items]
            with closing(work.map("Exporting", write, tasks, shared)) as finished:
                for task, (written, was_there) in zip(tasks, finished, strict=True):
                    results.append(written)
                    resumed += was_there
                    if not was_there:
                        journal.add(task, written)
        if not any(written.pieces for written in results):
            fault = next((written.fault for written in results if written.fault), None)
            raise DataError(f"No sample could be read. {fault}" if fault else ALL_TILES_EMPTY)
    except DataError:
        if count_notes(stage.journal) < _WORTH_RESUMING:
            stage.remove()
        raise
    return Contents(out, plan, tuple(results)), resumed


def _write_the_rest(contents: Contents, stage: Stage, work: Work) -> Export:
    arrays = []
    if contents.recipe.layout.in_arrays:
        from inspector.exporting.arrays import write_arrays

        stage.keep_only(set())
        arrays = write_arrays(contents, stage.pieces, stage.data, work)
    else:
        stage.keep_only({path for _, piece in contents.pieces for path in piece.files})
    extras = extras_for(contents)
    export = _simulated(_summary(contents, extras.notes), contents)
    for name, text in (extras.files | records_of(contents, export, [*arrays, *extras.files])).items():
        (stage.data / name).parent.mkdir(parents=True, exist_ok=True)
        (stage.data / name).write_bytes(text.encode(errors="backslashreplace"))
    return export


def _summary(contents: Contents, layout_notes: tuple[str, ...]) -> Export:
    plan, written, pieces = contents.plan, contents.written, [piece for _, piece in contents.pieces]
    repaired = {item.sample.mask or "": w.repaired for item, w in zip(plan.items, written, strict=True) if w.repaired}
    changes = f"{counted(sum(repaired.values()), 'pixel')} in {counted(len(repaired), 'mask')}"
    label_notes = (f"Repair changed {changes}. manifest.csv has the number for each.",) * bool(repaired)
    if (cut := sum(piece.cut_boxes for piece in pieces)) and not plan.recipe.settings.tiles:
        label_notes += (f"Cropping cut away {counted(cut, 'box')}.",)
    lost = lost_classes(plan.items, [result.lost for result in written])
    size = sum(piece.bytes for piece in pieces)
    if plan.recipe.layout.in_arrays and (image := contents.image):
        label_bytes = contents.has_masks * plan.recipe.palette.dtype().itemsize
        size = len(pieces) * (image.decoded_bytes + image.pixel_count * label_bytes)
    return Export(
        contents.out,
        len(pieces),
        contents.scan.dataset.splits,
        plan.recipe.settings.size,
        size,
        sum(piece.padding for piece in pieces) / sum(piece.size[0] * piece.size[1] for piece in pieces),
        lost,
        sum(result.dropped for result in written),
        plan.skipped | {result.fault.path: result.fault.cause for result in written if result.fault},
        (*plan.findings, *loss_findings(plan.recipe, lost)),
        (*label_notes, *notes_on(plan), *layout_notes),
        repaired,
    )


def _simulated(export: Export, contents: Contents) -> Export:
    """With a plain DataLoader and no transforms. Shuffling must not matter either."""
    if contents.recipe.settings.masks_only:
        return export
    from inspector.batches import Setup, Simulation, predict

    setup = Setup(contents.scan, PaletteChoice(contents.recipe.exported_palette, "the export's"))
    simulation = Simulation(setup, predict(setup))
    if simulation.ok and len(simulation.shapes) == 1:
        shape = [setup.loader.batch_size, *simulation.shapes[0].image]
        boxes = " dataset.py pads their boxes." * bool(contents.recipe.box_reading)
        return replace(export, batches=True, verdict=f"It batches: images stack to {shape}, in any order.{boxes}")
    if len({shape.image[1:] for shape in simulation.shapes}) > 1:
        cause = "its samples differ in size. Give them one with --size, or resize or pad them as they load."
    elif len(simulation.shapes) > 1:
        cause = "its images differ in channels. Give them one kind with --channels."
    else:
        cause = " ".join(finding.message for finding in simulation.findings if finding.severity == "error")
    return replace(export, batches=False, verdict=f"It does not batch as it is: {cause}")
