"""How long work runs: in parallel, in order, within a memory budget, with progress and a way to stop."""

from inspector.work.memory import MEMORY
from inspector.work.scheduling import Progress, Work, available_cores

__all__ = ["MEMORY", "Progress", "Work", "available_cores"]
