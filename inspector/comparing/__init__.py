"""This package holds a model's predictions, or a second set of masks, against the labels."""

from inspector.comparing.comparison import Comparison, compare_predictions
from inspector.comparing.predictions import NO_CLASS, Prediction, Predictions, pair_predictions
from inspector.comparing.reading import place_of, require_masks

__all__ = [
    "NO_CLASS",
    "Comparison",
    "Prediction",
    "Predictions",
    "compare_predictions",
    "pair_predictions",
    "place_of",
    "require_masks",
]
