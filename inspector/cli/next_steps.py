"""After each command, this module suggests the one that most likely comes next."""

from __future__ import annotations

from typing import TYPE_CHECKING

from inspector.basics.shell import shell
from inspector.cli.options import Request
from inspector.cli.output import command, say

if TYPE_CHECKING:
    from inspector.batches.simulation import Simulation
    from inspector.exporting.result import Export
    from inspector.findings.checking import Report


def suggest(*words: str) -> None:
    say(f"Next: {command(*words)}")


def after_check(request: Request, report: Report) -> None:
    if any(finding.remedies and finding.remedies[0].safe for finding in report):
        suggest("fix", *request.words, "-o", request.path if report.context.dataset.project else "fixed.inspector")
    elif report.ok:
        suggest("simulate", *request.words, "--transforms", "Resize((224, 224)), ToTensor()")
    else:
        suggest(*request.words)


def after_simulation(request: Request, simulation: Simulation) -> None:
    """Suggests exporting at one size if mixed sizes fail. Other findings have printed their own fixes."""
    if len({shape.image[1:] for shape in simulation.shapes}) > 1 and not simulation.ok:
        suggest("export", *request.words, "exported", "--size", "auto")
    elif simulation.ok and not simulation.device:
        say("Next: add --run to run these batches with torch, or --code loader.py to get them as a script.")


def after_export(export: Export) -> None:
    if export.dry_run:
        say("Next: the same command without --dry-run.")
    elif export.verdict:
        say(f"Next: python {shell(str(export.out / 'dataset.py'))}")
