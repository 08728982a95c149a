"""This module chooses the images that the heads learn from, and has the heads trained unless the cache has them."""

from collections.abc import Sequence
from dataclasses import dataclass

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

_LESSONS_PER_CLASS = 10


@dataclass(frozen=True, eq=False)
class Trained:
    heads: Heads
    stamp: str | None
    reliability: Reliability
    folds: dict[str, int]
    """Any head may judge an image that is not listed here."""
    at_hand: dict[str, Features]
    """The features of the lessons are kept, since the cache may be off or full."""

    def belief(self, subject: Subject, features: Features) -> Belief:
        return Belief(self.heads.probabilities(features, self.folds.get(subject.sample.image, 0)), self.reliability)


def chosen_for_lessons(subjects: Sequence[Subject], judge: Judge) -> list[Subject]:
    """Draws by a hash of the name, so that the choice hardly changes with the dataset. Rare classes go first."""
    shuffled = sorted(subjects, key=lambda subject: digest(subject.sample.name))
    ranks = {subject.sample.image: rank for rank, subject in enumerate(shuffled)}
    chosen: dict[int, None] = {}
    for images in sorted(judge.holders().values(), key=len):
        chosen |= dict.fromkeys(sorted(ranks[image] for image in images if image in ranks)[:_LESSONS_PER_CLASS])
    # Folds are dealt out in this order, which spreads each class over all of them.
    order = list(chosen | dict.fromkeys(range(len(shuffled))))
    return [shuffled[rank] for rank in order[: judge.most_lessons]]


def train(
    subjects: Sequence[Subject], judge: Judge, source: FeatureSource, cache: Cache, work: Work, torch: TorchProcess
) -> Trained:
    folds = {subject.sample.image: number % FOLDS for number, subject in enumerate(subjects)}
    stamps = [subject.key(Heads, source.stamp, judge.label_stamp(subject)).stamp for subject in subjects]
    key = Key(Heads, judge.context.dataset.source.path, digest(stamps, judge.classes) if all(stamps) else None)
    lessons: dict[str, Lesson] = {}
    if content := cache.contents([key])[0]:
        heads = unpacked_arrays(Heads, content)
    else:
        for subject, features in source.of(subjects, judge.feature_kind, "Learning what the classes look like", work):
            if not isinstance(features, UnreadableFile):
                image = subject.sample.image
                lessons[image] = Lesson(features, judge.targets(subject, features), folds[image])
        if len(lessons) < FOLDS:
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
    return Trained(heads, key.stamp, reliability, folds, {image: own.features for image, own in lessons.items()})
