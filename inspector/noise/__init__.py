"""Tells classes from the noise of lossy compression, anti-aliasing and smooth resizing."""

from inspector.noise.evidence import survey
from inspector.noise.verdict import find_noise

__all__ = ["find_noise", "survey"]
