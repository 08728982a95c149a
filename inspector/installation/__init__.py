"""This package checks a Python environment by using it. Nothing here imports NumPy, which may be what is broken."""

from inspector.installation.model import Check, Checkup
from inspector.storage import PathLike
from inspector.work import Progress, Work

__all__ = ["Check", "Checkup", "doctor"]


def doctor(python: PathLike | None = None, *, progress: Progress | None = None) -> Checkup:
    """Checks NumPy, torch, torchvision, the GPU and, in our own environment, Qt.

    `python` is another interpreter, or its environment's folder. Nothing of ours needs to be installed there.
    """
    from inspector.installation.examination import examine

    return examine(python, Work(progress=progress))
