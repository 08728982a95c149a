"""This module prints results as text for people."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

import click

from inspector.basics.shell import shell
from inspector.basics.values import display_color, encode
from inspector.basics.wording import counted, listed, percent, spelled_size
from inspector.cli.output import flag, say, swatch, table
from inspector.dataset import Kind
from inspector.dataset.unused import Unused
from inspector.labeling.account import Account
from inspector.labeling.context import Context
from inspector.labeling.coverage import Coverage
from inspector.palette import UNMAPPED, PaletteChoice
from inspector.scanning import Scan

if TYPE_CHECKING:
    from inspector.batches.own_dataset import OwnDatasetRun
    from inspector.batches.simulation import Simulation
    from inspector.exporting.result import Export
    from inspector.exporting.split_table import SplitTable
    from inspector.findings import Finding
    from inspector.findings.checking import Report

_SEVERITY_COLORS = {"error": "red", "warning": "yellow", "note": "blue"}
_MOST_VALUES = 100


def print_scan(context: Context) -> None:
    scan, choice, dataset = context.whole, context.choice, context.whole.dataset
    say(f"{dataset.source.path}: {dataset.summary}", bold=True)
    if dataset.splits:
        say(f"Splits: {', '.join(f'{split} {count:,}' for split, count in dataset.splits.items())}")
    if dataset.has_masks:
        others = f" (others: {', '.join(dataset.mask_sets[1:])})" if dataset.mask_sets[1:] else ""
        say(f"{'Annotations' if dataset.categories else 'Masks'}: {dataset.mask_sets[0]}{others}")
    _print_notes(dataset.notes, context.account)
    _print_edits(context)
    if dataset.mask_sets[1:]:
        say("Choose another with --mask-set NAME.")
    _print_left_out(scan, context.account)
    if dataset.kind is Kind.BOXES:
        boxes = [table.count for table in scan.tables.values()] or [0]
        say(f"{counted(sum(boxes), 'box')}, from {min(boxes)} to {max(boxes)} in an image")
    if dataset.classes:
        say(f"\n{counted(len(dataset.classes), 'class')}", bold=True)
        counts = dataset.label_counts
        _print_rows(
            [[str(i), name, counted(counts[name], "image")] for name, i in dataset.classes.items()], "classes", 50
        )
    say(f"\n{counted(len(scan.sizes), 'image size')}", bold=True)
    _print_rows([[spelled_size(size), counted(count, "image")] for size, count in scan.sizes.items()], "sizes")
    if scan.values:
        _print_values(scan, choice)
        print_palette_origin(choice)
    print_questions(context.account)


def print_questions(account: Account) -> None:
    if account.unsure:
        from inspector.findings.checks.guesses import warning_for

        print_findings(map(warning_for, account.unsure))


def print_palette_origin(choice: PaletteChoice) -> None:
    say(f"\nThe classes come from {choice.origin}.")
    for note in (*choice.notes, *(one.reason for one in choice.decisions if one.sure and one.code == "value-255")):
        say(note)
    for warning in choice.warnings:
        say(warning, fg="yellow")
    if choice.suggestion:
        say(f"These values match a preset ({choice.suggestion.title}). Use it with --palette {choice.suggestion.name}")


def _print_edits(context: Context) -> None:
    if moved := context.corrections.moved:
        splits = ", ".join(f"{split} {count:,}" for split, count in context.whole.dataset.splits.items())
        say(f"You moved {counted(sum(map(len, moved.values())), 'sample')}, which gives {splits}.")
    if corrected := context.corrections.corrected_images(context.whole.dataset):
        say(f"You corrected {counted(len(corrected), 'mask')}. What follows includes the corrections.")


def print_check(report: Report) -> None:
    say(f"{report.context.dataset.source.path}: {report.context.dataset.summary}", bold=True)
    _print_notes(report.context.whole.dataset.notes, report.context.account)
    _print_edits(report.context)
    _print_unused(report.context.account.unused)
    print_findings(report)
    for title, findings in (("Fixed or left out on export", report.fixed), ("Dismissed", report.dismissed)):
        if findings:
            say(f"\n{title}: {', '.join(finding.code for finding in findings)}")
    if report.context.dataset.has_masks:
        say("\n".join([f"\nThe classes come from {report.context.choice.origin}.", *report.context.choice.notes]))
        for warning in report.context.choice.warnings:
            say(warning, fg="yellow")
    say(f"\n{report.statistics.code()}", dim=True)
    say(f"{report.summary}.", bold=True, fg="green" if report.ok else "red")


def print_simulation(simulation: Simulation) -> None:
    from inspector.batches.fixes import keywords_of

    setup = simulation.setup
    how = f"run on {simulation.device}" if simulation.device else "predicted"
    say(str(setup.pipeline) or "No transforms", prefix=f"Batch size {setup.loader.batch_size}, {how}: ")
    for choice in setup.choices:
        say(f"{choice.summary} With {choice.option} NAME|LINE you can take {listed(choice.others, 6)}.")
    _print_epoch(simulation)
    for figure in simulation.figures:
        say(f"  {figure}")
    for finding in simulation.findings:
        print_findings([finding])
        for fix in (fix for code, fix in simulation.fixes if code == finding.code):
            outcome = "every batch passes" if fix.safe else "this finding goes"
            say(f"  {fix.title}, and {outcome}: {_as_options(keywords_of(fix))}", fg="green")
            say(f"    {fix.effect}", dim=True)
    if setup.scan.dataset.has_masks:
        print_palette_origin(setup.choice)
    say(simulation.assumptions)
    if simulation.as_stored:
        say("If your loader maps the masks to class indices, add --through-palette.")


def print_own_dataset_run(simulation: OwnDatasetRun) -> None:
    _print_epoch(simulation)
    for name, seen in simulation.fields.items():
        say(f"  {name}: {seen}")
    print_findings(simulation.findings)
    say(f"\n{simulation.assumptions}")


def _print_epoch(simulation: Simulation | OwnDatasetRun) -> None:
    say(simulation.verdict, bold=True, fg="green" if simulation.ok else "red")
    for failure in simulation.failures[:1]:
        say(f"  In {failure.stage}: {failure.exception}: {failure.error}")
        _print_files(failure.files)
    if others := simulation.failures[1:]:
        say(f"  Also failing: {listed((f'{f.split} {f.batch}' if f.split else f.batch for f in others), 20)}")
    say("\nShapes", bold=True)
    rows = [
        [f"image {list(s.image)}", "" if s.target is None else f"target {list(s.target)}", counted(s.samples, "sample")]
        for s in simulation.shapes
    ]
    _print_rows(rows, "shapes")


def _as_options(keywords: dict[str, object]) -> str:
    if keywords.pop("as_stored", None) is False:
        keywords["through_palette"] = True
    words = []
    for name, value in keywords.items():
        if value is None:
            words.append(f"without {flag(name)}")
        elif (name, value) != ("dialect", "v1"):
            words.append(flag(name) if value is True else shell(flag(name), str(value)))
    return " ".join(words)


def print_export(export: Export) -> None:
    what = counted(export.samples, export.noun) + (f" of {spelled_size(export.size)}" if export.size else "")
    heading = f"{'Would export' if export.dry_run else 'Exported'} {what} to {export.out}"
    if export.warnings:
        heading += f", with {counted(len(export.warnings), 'warning')}"
    say(heading, bold=True, fg="yellow" if export.warnings else "green")
    say(f"  {'; '.join(export.figures)}")
    if export.skipped:
        say(f"{'Leaves' if export.dry_run else 'Left'} out {counted(len(export.skipped), 'file')}:", fg="yellow")
        _print_files(f"{listed(files, 1)}: {cause}" for cause, files in Unused(export.skipped))
    causes = set(export.skipped.values())
    partners = (path for path, reason in export.account.unused.reasons.items() if reason in causes)
    _print_unused(export.account.unused.without([*export.skipped, *partners]))
    if export.dry_run:
        _print_split_table(export.split_table)
    print_findings(export.findings)
    say()
    _print_notes(export.notes, export.account)
    if export.suggested_sizes:
        auto, smallest = (f"{height}x{width}" for height, width in export.suggested_sizes.values())
        say(f"Suggested: --size {auto} needs little padding; --size {smallest} is the smallest that keeps every class.")
    if export.verdict:
        say(export.verdict, bold=True, fg="green" if export.batches and not export.warnings else "yellow")


def _print_split_table(splits: SplitTable) -> None:
    if not splits.classes:
        return
    rows = [[row.name, *splits.cells(row)] for row in splits.classes[:_MOST_VALUES]]
    titles = ["class", *splits.titles]
    head, *lines = table([titles, ["all samples", *splits.totals()], *rows], right=range(1, len(titles)))
    say(f"\n{splits.legend}", bold=True)
    say(f"  {head}", dim=True)
    for line in lines:
        say(f"  {line}")
    if len(splits.classes) > len(rows):
        say(f"  and {len(splits.classes) - len(rows):,} more classes; --json lists all")


def print_findings(findings: Iterable[Finding]) -> None:
    for finding in findings:
        label = click.style(f"\n{finding.severity} {finding.code}", fg=_SEVERITY_COLORS[finding.severity], bold=True)
        say(finding.message, prefix=f"{label}: ")
        _print_files(finding.files)
        say(f"  Fix: {finding.fix}")
        for remedy in (remedy for remedy in finding.remedies if remedy.effect):
            say(f"  {remedy.title}: {remedy.effect}", dim=True)


def _print_notes(notes: Iterable[str], account: Account) -> None:
    """Prints the notes, except those that the warning about an unsure decision repeats."""
    in_warnings = {decision.reason for decision in account.unsure}
    for note in notes:
        if note not in in_warnings:
            say(note)


def _print_unused(unused: Unused) -> None:
    for reason, files in unused:
        say(f"Unused, {counted(len(files), 'file')}: {reason}, such as {files[0]}", dim=True)


def _print_left_out(scan: Scan, account: Account) -> None:
    dataset = scan.dataset
    for title, files in (
        (f"Images without a {dataset.partner}", dataset.unpaired_images),
        (f"{dataset.partner.split()[0].capitalize()}s without an image", dataset.unpaired_masks),
        ("Ambiguous, so left out", [listed(group, separator=" | ") for group in dataset.ambiguous]),
        ("Unreadable", [f"{path}: {cause}" for path, cause in scan.errors.items()]),
    ):
        if files:
            say(f"{title}: {len(files):,}", fg="yellow")
            _print_files(files)
    listed_above = (*dataset.unpaired_images, *dataset.unpaired_masks, *chain.from_iterable(dataset.ambiguous))
    _print_unused(account.unused.without(listed_above))


def _print_values(scan: Scan, choice: PaletteChoice) -> None:
    palette = choice.palette
    coverage = Coverage(scan, palette)
    listed_codes = scan.census.reading.values(scan.census.entries)
    index_of = dict(zip(listed_codes.tolist(), coverage.match.indices.tolist(), strict=True))
    names = {index: f"{index} {label.name}" for index, label in palette.by_index.items()}
    names |= {palette.ignore_index: "ignored", UNMAPPED: "no class"}
    counts = [
        count
        for count in scan.values
        if count.value in scan.clean_census.pixels_by_value or index_of[encode(count.value)] != UNMAPPED
    ]
    if len(counts) > _MOST_VALUES:
        counts = sorted(counts, key=lambda count: -count.pixels)[:_MOST_VALUES]
    rows = [
        [scan.census.spelled(c.value), f"{c.pixels:,}", percent(c.pixels / coverage.total_pixels), f"{c.files:,}"]
        for c in counts
    ]
    rows = [[*row, names[index_of[encode(count.value)]]] for row, count in zip(rows, counts, strict=True)]
    say(f"\n{counted(len(scan.values), 'color' if scan.census.reading.has_colors else 'value')}", bold=True)
    head, *lines = table([["value", "pixels", "share", "files", "class"], *rows], right=(1, 2, 3))
    say(head, prefix="     " if swatch((0, 0, 0)) else "  ", dim=True)
    for count, line in zip(counts, lines, strict=True):
        say(line, prefix=f"  {swatch(display_color(count.value))}")
    if len(scan.values) > len(counts):
        rest = "noise" if coverage.noise_values else "rarer"
        say(f"  and {len(scan.values) - len(counts):,} {rest} values; --json lists all")


def _print_rows(rows: list[list[str]], noun: str, most: int = 10) -> None:
    for line in table(rows[:most]):
        say(f"  {line}")
    if len(rows) > most:
        say(f"  and {len(rows) - most:,} more {noun}")


def _print_files(files: Iterable[str]) -> None:
    if text := listed(files, separator="\n    "):
        say(f"    {text}", dim=True)
