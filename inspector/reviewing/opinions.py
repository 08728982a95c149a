"""An opinion says which class each pixel of one image has. It comes from a head or from the user's predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from inspector.basics.values import Array
from inspector.comparing import NO_CLASS

_PRIOR_IMAGES = 0.02
_ERROR_OF_PREDICTIONS = 0.02


@dataclass(frozen=True)
class Reliability:
    """This says for each class how often an opinion agrees with the labels, over the whole dataset."""

    recall: dict[int, float]
    precision: dict[int, float]

    @classmethod
    def of(cls, classes: Sequence[int], confusion: Array, images: int) -> "Reliability":
        """Counts a class with hardly a pixel as right half of the time. Rounded, it outlasts small edits."""
        prior = _PRIOR_IMAGES * confusion.sum() / max(1, images) or 1
        recall, precision = ((confusion.diagonal() + prior / 2) / (confusion.sum(axis) + prior) for axis in (1, 0))
        return cls(*(dict(zip(classes, own.round(2).tolist(), strict=True)) for own in (recall, precision)))


@dataclass(frozen=True, eq=False)
class Opinion:
    classes: Array
    """These are the classes that are labelled or predicted somewhere in the image, in order."""
    probabilities: Array
    """The array is `[classes, height, width]`."""
    reliability: Reliability
    untaught: frozenset[int] = frozenset()
    """The opinion does not know these classes, so it cannot doubt them."""

    @classmethod
    def of_head(cls, classes: Array, probabilities: Array, labels: Array, reliability: Reliability) -> "Opinion":
        """Enlarges the probabilities of all classes to the labels' size."""
        present = np.union1d(probabilities.argmax(axis=0), np.flatnonzero(np.isin(classes, labels)))
        planes = (Image.fromarray(plane) for plane in probabilities[present])
        enlarged = [np.asarray(plane.resize(labels.shape[::-1], Image.Resampling.BILINEAR)) for plane in planes]
        return cls(classes[present], np.stack(enlarged), reliability)

    @classmethod
    def of_prediction(cls, predicted: Array, labels: Array, reliability: Reliability) -> "Opinion":
        """Takes the label's side where nothing is predicted."""
        predicted = np.where(predicted == NO_CLASS, labels, predicted)
        classes = np.setdiff1d(np.union1d(predicted, labels), [NO_CLASS])
        is_predicted = predicted == classes[:, None, None]
        return cls(classes, np.where(is_predicted, 1 - _ERROR_OF_PREDICTIONS, _ERROR_OF_PREDICTIONS), reliability)

    @cached_property
    def predicted(self) -> Array:
        return self.classes[self.probabilities.argmax(axis=0)]

    @cached_property
    def logarithms(self) -> Array:
        return np.log(self.probabilities + 1e-4)
