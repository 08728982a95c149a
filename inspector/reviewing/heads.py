"""A head is a small network that tells classes from features. Each judges only images that it was not trained on."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from inspector.basics.values import Array
from inspector.reviewing.features import Embedding, Features

FOLDS = 5
_NEIGHBOR_DIMENSIONS = 32


@dataclass(frozen=True, eq=False)
class Lesson:
    """This is one training image."""

    features: Features
    targets: Array
    """The array is `[patches, cells, points]`: positions in the list of classes, or -1 where pixels are ignored."""
    fold: int


@dataclass(frozen=True, eq=False)
class Heads:
    """The weights and biases have one entry for each fold."""

    mean: Array
    whitening: Array
    hidden_weights: Array
    hidden_biases: Array
    output_weights: Array
    output_biases: Array
    confusion: Array
    """This counts the training points by class and by what the head of their fold took them for."""

    def probabilities(self, features: Features, fold: int) -> Array:
        """Returns `[classes, rows, columns]`. Each patch is divided into square cells, for finer borders."""
        inputs = inputs_of(features, self.mean, self.whitening)
        hidden = np.maximum(inputs @ self.hidden_weights[fold].T + self.hidden_biases[fold], 0)
        logits = hidden @ self.output_weights[fold].T + self.output_biases[fold]
        (rows, columns), classes = features.codes.shape[:2], len(self.confusion)
        side = round((logits.shape[1] // classes) ** 0.5)
        cells = softmax(logits.reshape(rows, columns, side, side, classes), axis=-1)
        return cells.transpose(4, 0, 2, 1, 3).reshape(classes, rows * side, columns * side)


def inputs_of(features: Features, mean: Array, whitening: Array) -> Array:
    """Returns a row for each patch: its whitened features, and the leading ones of its four neighbors."""
    rows, columns, dimensions = features.codes.shape
    own = (features.patches.reshape(-1, dimensions) - mean) @ whitening
    if isinstance(features, Embedding):
        return own
    padded = np.pad(own.reshape(rows, columns, -1)[..., :_NEIGHBOR_DIMENSIONS], ((1, 1), (1, 1), (0, 0)), "edge")
    neighbors = np.concatenate([padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]], axis=2)
    return np.concatenate([own, neighbors.reshape(len(own), -1)], axis=1)
