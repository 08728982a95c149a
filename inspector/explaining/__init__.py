"""From a pasted error to its cause, and to the files behind it."""

from inspector.explaining.explanation import Explanation, explain
from inspector.explaining.recognizing import Recognition, recognize

__all__ = ["Explanation", "Recognition", "explain", "recognize"]
