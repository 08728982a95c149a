"""This module chooses the images that the heads learn from, and has the heads trained unless the cache has them."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from inspector.basics.errors import InspectorError, UnreadableFile
from inspector.reviewing.features import Features, FeatureSource
from inspector.reviewing.heads import FOLDS, Heads, Lesson
from inspector.reviewing.judges import Belief, Judge
from inspector.reviewing.opinions import Reliability
from inspector.reviewing.remembering import digest, packed_arrays, unpacked_arrays
from inspector.reviewing.subjects import Subject
from inspector.scanning.cache import Cache, Key
from inspector.work import Work
from inspector.work.torch_process import TorchProcess

_LESSONS_PER_CLASS, _FEWEST_PER_CLASS = 10, 3


@dataclass(frozen=True, eq=False)
class Syllabus:
    subjects: list[Subject]
    folds: dict[str, int]
    untaught: frozenset[int]
    """There was no room for enough images of these classes, so the heads must not judge them."""


@dataclass(frozen=True, eq=False)
class Trained:
    heads: Heads
    stamp: str | None
    reliability: Reliability
    syllabus: Syllabus
    at_hand: dict[str, Features]
    """The features of the lessons are kept, since the cache may be off or full."""

    def belief(self, subject: Subject, features: Features) -> Belief:
        fold = self.syllabus.folds.get(subject.sample.image, 0)  # Any head may judge an image that was no lesson.
        return Belief(self.heads.probabilities(features, fold), self.reliability, self.syllabus.untaught)


def syllabus_of(subjects: Sequence[Subject], judge: Judge) -> Syllabus:
    """Draws by a hash of the name, so that the choice hardly changes with the dataset. The classes take turns."""
    shuffled = sorted(subjects, key=lambda subject: digest(subject.sample.name))
    ranks = {subject.sample.image: rank for rank, subject in enumerate(shuffled)}
    holders = {index: {ranks[own] for own in images if own in ranks} for index, images in judge.holders().items()}
    candidates = [heapq.nsmallest(_LESSONS_PER_CLASS, own) for own in sorted(holders.values(), key=len)]
    folds: dict[int, int] = {}
    for turn in range(_LESSONS_PER_CLASS):
        for place, own in enumerate(candidates):
            if turn < len(own):
                folds.setdefault(own[turn], (place + turn) % FOLDS)  # This spreads each class over all folds.
    for rank in range(len(shuffled)):
        folds.setdefault(rank, rank % FOLDS)
    chosen = dict(islice(folds.items(), judge.most_lessons))
    untaught = (index for index, own in holders.items() if len(own & chosen.keys()) < min(len(own), _FEWEST_PER_CLASS))
    by_image = {shuffled[rank].sample.image: fold for rank, fold in chosen.items()}
    return Syllabus([shuffled[rank] for rank in chosen], by_image, frozenset(untaught))


def train(
    syllabus: Syllabus, judge: Judge, source: FeatureSource, cache: Cache, work: Work, torch: TorchProcess
) -> Trained:
    subjects, folds = syllabus.subjects, syllabus.folds
    stamps = [subject.key(Heads, source.stamp, judge.label_stamp(subject)).stamp for subject in subjects]
    inputs = (folds, stamps, judge.classes, sorted(syllabus.untaught))
    key = Key(Heads, judge.context.dataset.source.path, digest(*inputs) if all(stamps) else None)
    lessons: dict[str, Lesson] = {}
    if content := cache.contents([key])[0]:
        heads = unpacked_arrays(Heads, content)
    else:
        for subject, features in source.of(subjects, judge.feature_kind, "Learning what the classes look like", work):
            if not isinstance(features, UnreadableFile):
                image = subject.sample.image
                lessons[image] = Lesson(features, judge.targets(subject, features), folds[image])
        if len(lessons) < FOLDS or len({lesson.fold for lesson in lessons.values()}) < 2:
            raise InspectorError(f"Only {len(lessons)} of the images can be decoded. Run a check to see why.")
        # The cache gives its features first, and must not decide their order.
        request = (
            [lessons[own] for own in folds if own in lessons],
            len(judge.classes),
            work.threads,
        )
        heads = torch.call("inspector.reviewing.run.training:train", request, work.reporting("Training the heads"))
        cache.put(key, packed_arrays(heads))
    reliability = Reliability.of(judge.classes, heads.confusion, len(subjects))
    return Trained(heads, key.stamp, reliability, syllabus, {image: own.features for image, own in lessons.items()})
