"""Finds and fixes the faults in an image and mask dataset before training does.

The names in `__all__` are the public API. Each is imported on first use, and none loads Qt or torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from inspector.version import __version__ as __version__

if TYPE_CHECKING:
    from inspector.api import (
        check,
        compare,
        explain,
        export,
        find,
        fix,
        mark,
        open,
        paint,
        review,
        scan,
        simulate,
        simulate_source,
    )
    from inspector.basics.errors import DataError, InspectorError
    from inspector.batches.simulation import Simulation
    from inspector.comparing import Comparison
    from inspector.dataset import Dataset
    from inspector.explaining import Explanation
    from inspector.exporting.result import Export
    from inspector.findings import Finding
    from inspector.findings.checking import Report
    from inspector.inspection.scan_report import ScanReport as Scan
    from inspector.installation import Checkup, doctor
    from inspector.palette import LabelClass
    from inspector.palette.public import Palette
    from inspector.reviewing.result import Review


__all__ = [
    "Checkup",
    "Comparison",
    "DataError",
    "Dataset",
    "Explanation",
    "Export",
    "Finding",
    "InspectorError",
    "LabelClass",
    "Palette",
    "Report",
    "Review",
    "Scan",
    "Simulation",
    "check",
    "compare",
    "doctor",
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

# `installation` precedes all that import NumPy, so that `doctor` works without it.
_HOMES = (
    "basics.errors",
    "installation",
    "dataset",
    "palette.public",
    "palette",
    "api",
    "findings",
    "findings.checking",
    "batches.simulation",
    "exporting.result",
    "explaining",
    "comparing",
    "reviewing.result",
)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (import_module(f"{__name__}.{home}") for home in _HOMES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
