"""This package turns clicks into an object's pixels, and snaps a review's proposal to the object."""

from inspector.segmenting.prompts import Candidate, Point, Prompt
from inspector.segmenting.segmenter import Segmenter
from inspector.segmenting.snapping import Snapped, snapped

__all__ = ["Candidate", "Point", "Prompt", "Segmenter", "Snapped", "snapped"]
