"""This package finds the cause of a pasted error, and the files behind it."""

from inspector.explaining.explanation import Explanation, explain
from inspector.explaining.recognizing import Recognition, recognize

__all__ = ["Explanation", "Recognition", "explain", "recognize"]
