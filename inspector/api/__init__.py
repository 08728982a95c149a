"""These are the public functions. The command line calls them, and they call what the window calls.

Each imports its own part of the program, since start-up is a good share of a short command.
"""

from inspector.api.checking import check, scan
from inspector.api.comparing import compare
from inspector.api.exporting import export
from inspector.api.opening import open
from inspector.api.painting import paint
from inspector.api.reviewing import review
from inspector.api.samples import find, fix, mark
from inspector.api.training import explain, simulate, simulate_source
from inspector.inspection.scan_report import ScanReport as Scan

__all__ = [
    "Scan",
    "check",
    "compare",
    "explain",
    "export",
    "find",
    "fix",
    "mark",
    "open",
    "paint",
    "review",
    "scan",
    "simulate",
    "simulate_source",
]
