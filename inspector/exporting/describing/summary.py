"""Says what a finished export holds, and whether it batches."""

from collections import Counter
from dataclasses import replace

from inspector.basics.wording import counted, listed
from inspector.dataset import Kind
from inspector.exporting.describing.notes import cut_notes, loss_findings, lost_classes, notes_on
from inspector.exporting.output.contents import Contents
from inspector.exporting.output.writing import stored_bytes
from inspector.exporting.planning.split_checks import split_counts, split_findings
from inspector.exporting.result import Export
from inspector.labeling.context import Context
from inspector.palette import PaletteChoice


def summary_of(contents: Contents, layout_notes: tuple[str, ...]) -> Export:
    plan, recipe, written = contents.plan, contents.recipe, contents.written
    pieces = [piece for _, piece in contents.pieces]
    repaired = {item.sample.mask or "": w.repaired for item, w in zip(plan.items, written, strict=True) if w.repaired}
    lost = lost_classes(plan.items, [result.lost for result in written])
    cut_boxes = sum(piece.cut_boxes for piece in pieces)
    splits = split_counts(Counter(item.sample.split for item, _ in contents.pieces))
    skipped = plan.skipped | {result.fault.path: result.fault.cause for result in written if result.fault}
    export = Export(
        out=contents.out,
        samples=len(pieces),
        splits=splits,
        size=recipe.settings.size,
        bytes=stored_bytes(pieces, recipe),
        padding=sum(piece.padding for piece in pieces) / sum(piece.pixel_count for piece in pieces),
        lost_classes=lost,
        dropped_tiles=sum(result.dropped for result in written),
        skipped=skipped,
        account=plan.account_without(skipped),
        findings=(*plan.findings, *split_findings(splits, recipe), *loss_findings(recipe, lost)),
        notes=(
            *_repair_notes(repaired),
            *_no_data_notes(contents),
            *cut_notes(recipe, cut_boxes),
            *notes_on(plan),
            *layout_notes,
        ),
        repaired=repaired,
    )
    if recipe.settings.masks_only:
        return export
    batches, verdict = _simulate(contents)
    return replace(export, batches=batches, verdict=verdict)


def _repair_notes(repaired: dict[str, int]) -> tuple[str, ...]:
    changes = f"{counted(sum(repaired.values()), 'pixel')} in {counted(len(repaired), 'mask')}"
    return (f"Repair changed {changes}. manifest.csv has the number for each.",) if repaired else ()


def _no_data_notes(contents: Contents) -> tuple[str, ...]:
    normalization = None if contents.recipe.settings.masks_only else contents.statistics.normalization
    if not (normalization and normalization.no_data):
        return ()
    numbers = listed(f"{number:g}" for number in normalization.no_data)
    return (f"{numbers} is taken for no-data. The images keep it, and dataset.py puts the mean in its place.",)


def _simulate(contents: Contents) -> tuple[bool, str]:
    """Tells whether a plain DataLoader without transforms batches the export in any order, and says why."""
    from inspector.batches.predicting.predictor import predict
    from inspector.batches.setup import Setup
    from inspector.batches.simulation import Simulation

    setup = Setup(Context(contents.scan, PaletteChoice(contents.recipe.exported_palette, "the export's")))
    simulation = Simulation(setup, predict(setup))
    if simulation.ok and len(simulation.shapes) == 1:
        shape = [setup.loader.batch_size, *simulation.shapes[0].image]
        boxes = " dataset.py pads their boxes." if contents.plan.dataset.kind is Kind.BOXES else ""
        return True, f"It batches: images stack to {shape}, in any order.{boxes}"
    if len({shape.image[1:] for shape in simulation.shapes}) > 1:
        cause = "its samples differ in size. Give them one with --size, or resize or pad them as they load."
    elif len(simulation.shapes) > 1:
        cause = "its images differ in channels. Give them one kind with --channels."
    else:
        cause = " ".join(finding.message for finding in simulation.findings if finding.severity == "error")
    return False, f"It does not batch as it is: {cause}"
