"""This module writes the corrected masks of a plan, or says what that would give."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from inspector.basics.advice import Advice, joined
from inspector.basics.wording import counted, listed
from inspector.exporting.converting.recipe import Item
from inspector.exporting.exporter import staged
from inspector.exporting.output.record import CORRECTED_RECORD, corrected_record
from inspector.exporting.planning.obstacles import refuse_warnings
from inspector.exporting.refusal import Refusal
from inspector.exporting.result import Export, spelled_corrections
from inspector.exporting.returning.files import CONVERTED, FileMaker, Returned, volume_of
from inspector.exporting.returning.plan import ALL_SAMPLES, NOT_COPYABLE, ReturnPlan
from inspector.findings import Finding, found
from inspector.storage.blobs import blob_at
from inspector.work import Work


def forecast_return(plan: ReturnPlan, out: Path, work: Work, strict: bool) -> Export:
    """Encodes every file, so the result is exact."""

    def key(items: list[Item]) -> str:
        return " ".join(f"{item.name} {plan.recipe.key(item)}" for item in items)

    files = work.map_once("Encoding", maker_for(plan), _jobs(plan), key, (plan.stand_ins, plan.as_indices))
    return _result(plan, out, list(chain.from_iterable(files)), strict, dry_run=True)


def export_return(plan: ReturnPlan, out: Path, work: Work, overwrite: bool, strict: bool) -> Export:
    """Writes all files anew, also after an interruption, since they are few."""
    with staged(out, plan.dataset, overwrite) as staging:
        shared = [*plan.dataset.probe_files, str(staging.lock)]
        try:
            files = list(chain.from_iterable(work.map("Exporting", maker_for(plan, staging.data), _jobs(plan), shared)))
            export = _result(plan, out, files, strict, dry_run=False)
        except BaseException:
            if not staging.journal.exists():
                staging.remove()
            raise
        staging.keep_only({file.path for file in files})
        masks = [
            {"file": file.path, "source_mask": mask, "corrected_pixels": pixels, "can_be_copied": not file.obstacle}
            for file in files
            for mask, pixels in file.corrected.items()
        ]
        record = corrected_record({file.path: file.checksum for file in files}, masks, plan.base, export.notes)
        (staging.data / CORRECTED_RECORD).write_bytes(record)
        staging.publish(overwrite, {(file.path,): file.bytes for file in files})
    return export


def maker_for(plan: ReturnPlan, folder: Path | None = None) -> FileMaker:
    return FileMaker(plan.recipe.labeler, plan.stand_ins, plan.base, plan.as_indices, folder)


def _jobs(plan: ReturnPlan) -> list[list[Item]]:
    by_file = defaultdict(list)
    for item in plan.items:
        by_file[volume_of(item) or item.sample.annotation_id].append(item)
    return list(by_file.values())


def _result(plan: ReturnPlan, out: Path, files: Sequence[Returned], strict: bool, dry_run: bool) -> Export:
    corrected = {mask: pixels for file in files for mask, pixels in file.corrected.items()}
    if not corrected:
        message = "The dataset has every corrected mask already, so there is nothing to copy back. Export all samples"
        raise Refusal(joined(message, Advice(" (--all-samples)"), "."), remedies=[ALL_SAMPLES])
    masks = (item.sample.annotation_id for item in plan.items)
    skipped = plan.skipped | {mask: "the dataset has it already" for mask in masks if mask not in corrected}
    findings = (*plan.findings, *_obstacles(plan, files))
    if strict:
        refuse_warnings(findings)
    notes = [f"These masks are corrected: {spelled_corrections(plan, corrected)}. {CORRECTED_RECORD} lists them all."]
    notes += [] if plan.as_indices else plan.notes
    if copyable := [file for file in files if not file.obstacle]:
        notes.append(
            f"To correct the dataset itself, copy {counted(len(copyable), 'file')} over those with the same paths in "
            f"{plan.base}. Keep the stored ones if you may want them back."
        )
    return Export(
        out=out,
        samples=len(corrected),
        splits={},
        size=None,
        bytes=sum(file.bytes for file in files),
        padding=0,
        lost_classes={},
        dropped_tiles=0,
        skipped=skipped,
        findings=findings,
        notes=tuple(notes),
        account=plan.account,
        dry_run=dry_run,
        corrected=corrected,
        corrected_files={mask: file.path for file in files for mask in file.corrected},
    )


def _obstacles(plan: ReturnPlan, files: Sequence[Returned]) -> Iterator[Finding]:
    by_obstacle: dict[str | None, list[str]] = defaultdict(list)
    for file in files:
        by_obstacle[file.obstacle] += file.corrected
    copyable = by_obstacle.pop(None, [])
    held = "class indices" if plan.as_indices else "the dataset's values"
    names = {item.sample.annotation_id: item.sample.name for item in plan.items}
    for obstacle, masks in by_obstacle.items():
        message = (
            f"{counted(len(masks), 'mask')} cannot simply be copied back, such as {names[masks[0]]}: "
            f"{obstacle}. The folder “{CONVERTED}” has lossless files of {held} instead."
        )
        yield found(NOT_COPYABLE, message, masks)
    sources = {item.sample.annotation_id: item.sample.paths[-1] for item in plan.items}
    archives = {mask: blob.container for mask in copyable if (blob := blob_at(sources[mask])).container != blob.path}
    if archives:
        message = f"The stored masks lie in an archive: {listed(sorted(set(archives.values())), 3)}."
        yield found(NOT_COPYABLE, message, archives, fix="Unpack it and copy the files over, or update it with them.")
