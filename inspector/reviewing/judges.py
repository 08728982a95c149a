"""A judge knows a dataset's kind of labels: what the heads should learn from them, and which of them to doubt."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from inspector.basics.values import Array
from inspector.comparing import NO_CLASS, Predictions
from inspector.dataset.masks.mask import resized
from inspector.labeling.context import Context
from inspector.reviewing.features import Embedding, Features
from inspector.reviewing.opinions import Opinion, Reliability
from inspector.reviewing.regions import LEAST_LOG_ODDS, REGION_PIXELS, region_suspects
from inspector.reviewing.remembering import digest
from inspector.reviewing.subjects import Subject
from inspector.reviewing.suspects import Suspect

_MOST_CLASSES = 255
_CELLS, _POINTS = 2, 3
"""A patch has so many cells along each side, and a cell learns from so many points along each side."""
_LEAST_ODDS_FOR_A_LABEL = 5


@dataclass(frozen=True, eq=False)
class Belief:
    """This is what a head makes of one image."""

    probabilities: Array
    reliability: Reliability
    untaught: frozenset[int]


@dataclass(frozen=True, eq=False)
class Judge(ABC):
    context: Context

    feature_kind: ClassVar[type[Features]]
    most_lessons: ClassVar[int]
    """The heads learn from no more images than this, so that their time and memory have a limit."""

    @property
    @abstractmethod
    def class_names(self) -> dict[int, str]: ...

    @property
    @abstractmethod
    def classes(self) -> list[int]:
        """Returns the indices that the heads tell apart, in order."""

    @abstractmethod
    def holders(self) -> dict[int, Collection[str]]:
        """Returns the images that have each class."""

    @abstractmethod
    def label_stamp(self, subject: Subject) -> object:
        """Returns something that changes whenever the sample's label could."""

    def suspects_stamp(self, subject: Subject) -> object:
        """Returns something that changes whenever its suspects could, under the same heads."""
        return self.label_stamp(subject)

    @abstractmethod
    def targets(self, subject: Subject, features: Features) -> Array: ...

    @abstractmethod
    def suspects(self, subject: Subject, belief: Belief | None) -> list[Suspect]:
        """Returns the doubts about one sample, the strongest first. Their scores are log odds."""


@dataclass(frozen=True, eq=False)
class MaskJudge(Judge):
    predictions: Predictions | None = None
    their_reliability: Reliability | None = None

    feature_kind = Features
    most_lessons = 300

    @cached_property
    def class_names(self) -> dict[int, str]:
        return {own.index: own.name for own in self.context.choice.palette.classes}

    @cached_property
    def classes(self) -> list[int]:
        tallies = self.context.coverage.by_index
        used = sorted(tallies.keys() & self.class_names.keys(), key=lambda index: -tallies[index].pixels)
        return sorted(used[:_MOST_CLASSES])

    def holders(self) -> dict[int, Collection[str]]:
        samples, coverage = self.context.dataset.samples, self.context.coverage
        return {index: [samples[at].image for at in coverage.holders([index])] for index in self.classes}

    def label_stamp(self, subject: Subject) -> object:
        return self.context.labeler.key(subject.sample)

    def suspects_stamp(self, subject: Subject) -> object:
        prediction = self.predictions and self.predictions.of(subject.sample)
        return self.label_stamp(subject), prediction and (prediction.labeler.key(prediction.sample), self._trust)

    @cached_property
    def _trust(self) -> str:
        return digest(self.their_reliability)

    def targets(self, subject: Subject, features: Features) -> Array:
        rows, columns = features.codes.shape[:2]
        labels = self.context.labeler.labels(subject.sample).indices
        points = resized(labels, (rows * _CELLS * _POINTS, columns * _CELLS * _POINTS))
        positions = np.where(np.isin(points, self.classes), np.searchsorted(self.classes, points), -1).astype(np.int16)
        cells = positions.reshape(rows, _CELLS, _POINTS, columns, _CELLS, _POINTS).transpose(0, 3, 1, 4, 2, 5)
        return cells.reshape(rows * columns, _CELLS**2, _POINTS**2)

    def suspects(self, subject: Subject, belief: Belief | None) -> list[Suspect]:
        full = self.context.labeler.labels(subject.sample).indices
        scale = min(1, math.sqrt(REGION_PIXELS / full.size))
        labels = resized(full, tuple(max(1, round(side * scale)) for side in full.shape)).astype(np.int32)
        labels[~np.isin(labels, self.classes)] = NO_CLASS
        if (labels == NO_CLASS).all():
            return []
        opinions = []
        if belief:
            opinion = Opinion.of_head(np.array(self.classes), belief.probabilities, labels, belief.reliability)
            opinions.append(replace(opinion, untaught=belief.untaught))
        if self.predictions and self.their_reliability and (prediction := self.predictions.of(subject.sample)):
            opinions.append(Opinion.of_prediction(prediction.labels(labels.shape), labels, self.their_reliability))
        return region_suspects(labels, opinions, full.shape)


@dataclass(frozen=True, eq=False)
class ClassJudge(Judge):
    feature_kind = Embedding
    most_lessons = 20_000

    @cached_property
    def class_names(self) -> dict[int, str]:
        return {index: name for name, index in self.context.dataset.classes.items()}

    @cached_property
    def classes(self) -> list[int]:
        return sorted(self.class_names)

    def holders(self) -> dict[int, Collection[str]]:
        images: dict[int, list[str]] = defaultdict(list)
        for sample in self.context.dataset.samples:
            if sample.label is not None:
                images[self.context.dataset.classes[sample.label]].append(sample.image)
        return dict(images)

    def label_stamp(self, subject: Subject) -> int:
        return self.context.dataset.classes[subject.sample.label or ""]

    def targets(self, subject: Subject, features: Features) -> Array:
        return np.full((1, 1, 1), self.classes.index(self.label_stamp(subject)), np.int32)

    def suspects(self, subject: Subject, belief: Belief | None) -> list[Suspect]:
        if belief is None or self.label_stamp(subject) in belief.untaught:
            return []
        given, logarithms = self.label_stamp(subject), np.log(belief.probabilities.ravel() + 1e-6)
        is_given = np.equal(self.classes, given)
        best = int(np.where(is_given, -np.inf, logarithms).argmax())
        margin = float(logarithms[best] - logarithms[is_given].item()) - math.log(_LEAST_ODDS_FOR_A_LABEL)
        return [Suspect("wrong-label", LEAST_LOG_ODDS + margin, (0, 0, *subject.size), given, self.classes[best])]
