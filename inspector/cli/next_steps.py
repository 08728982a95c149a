"""The command that most likely comes next."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from inspector.basics.shell import shell
from inspector.cli.options import Request
from inspector.cli.output import command, say
from inspector.palette import PaletteChoice

if TYPE_CHECKING:
    from inspector.batches.simulation import Simulation
    from inspector.exporting.result import Export
    from inspector.findings.checking import Report


def suggest(*words: str) -> None:
    say(f"Next: {command(*words)}")


def after_scan(request: Request, choice: PaletteChoice) -> None:
    palette = request.palette or (choice.suggestion.name if choice.suggestion else None)
    suggest("check", *replace(request, palette=palette).words)


def after_check(request: Request, report: Report) -> None:
    if any(finding.remedies and finding.remedies[0].safe for finding in report):
        suggest("fix", *request.words, "-o", request.path if report.context.dataset.project else "fixed.inspector")
    elif report.ok:
        suggest("simulate", *request.words, "--transforms", "Resize((224, 224)), ToTensor()")
    else:
        suggest(*request.words)


def after_simulation(request: Request, simulation: Simulation) -> None:
    """After a failure the findings have their own fixes, and a fixed size is the one that is always there."""
    if len({shape.image[1:] for shape in simulation.shapes}) > 1 and not simulation.ok:
        suggest("export", *request.words, "exported", "--size", "auto")
    elif simulation.ok and not simulation.device:
        say("Next: add --run to run these batches with torch, or --code loader.py to get them as a script.")


def after_export(export: Export) -> None:
    if export.dry_run:
        say("Next: the same command without --dry-run.")
    elif export.verdict:
        say(f"Next: python {shell(str(export.out / 'dataset.py'))}")
