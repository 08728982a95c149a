"""This package runs long work in parallel and in order, within a memory budget, and lets it be stopped."""

from inspector.work.memory import MEMORY
from inspector.work.scheduling import Progress, Work, available_cores

__all__ = ["MEMORY", "Progress", "Work", "available_cores"]
