"""A review takes three passes: it tests all borders, trains heads on some of the images, and judges every sample."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import msgspec

from inspector.alignment.fit import Fit
from inspector.basics.advice import Advice, joined
from inspector.basics.errors import InspectorError, UnreadableFile
from inspector.basics.wording import listed
from inspector.comparing import Predictions, compare_predictions
from inspector.dataset import Dataset, Kind
from inspector.labeling.context import Context
from inspector.reviewing.borders import measure_fit
from inspector.reviewing.evidence import Evidence
from inspector.reviewing.features import Features, FeatureSource, download, load_ahead
from inspector.reviewing.heads import FOLDS
from inspector.reviewing.judges import ClassJudge, Judge, MaskJudge
from inspector.reviewing.lessons import Trained, syllabus_of, train
from inspector.reviewing.models import NO_MODEL, folder_of, is_folder
from inspector.reviewing.opinions import Reliability
from inspector.reviewing.remembering import recalled
from inspector.reviewing.result import Review
from inspector.reviewing.subjects import Subject, subjects_of
from inspector.reviewing.suspects import Suspect
from inspector.scanning.cache import Cache, Key, open_cache
from inspector.work import Work
from inspector.work.torch_process import TorchProcess
from inspector.work.updates import Updates

_FEW_LESSONS = 50
_JUDGED_AT_ONCE = 16
_JUDGING = "Looking for wrong labels"

Seen = tuple[Subject, Features | UnreadableFile | None]


def require_labels(dataset: Dataset) -> None:
    if not dataset.has_masks and not (dataset.kind is Kind.CLASSES and dataset.classes):
        advice = Advice(" If there are masks, name their folder with --masks.", option="masks")
        raise InspectorError(joined(f"A review needs masks or classes, and {dataset.source.path} has neither.", advice))


def review(
    context: Context,
    model: str,
    predictions: Predictions | None,
    work: Work,
    torch: TorchProcess,
    on_update: Callable[[Review], None] | None = None,
) -> Review:
    """Ranks the samples in use. `on_update` gets the ranking so far."""
    require_labels(context.dataset)
    folder = None if model == NO_MODEL else folder_of(model)
    judge = _judge(context, predictions, work)
    with open_cache(work.cache) as cache:
        reviewer = _Reviewer(judge, cache, work, torch, on_update)
        if context.dataset.has_masks:
            reviewer.test_borders(model if folder and not work.scheduler else None)
        reviewer.learn(model, folder)
        if reviewer.evidence.model or predictions:
            reviewer.judge_samples()
    evidence = reviewer.evidence
    if not evidence.model:
        predicted = {own.image for own in context.dataset.samples if predictions and predictions.of(own)}
        untested = (image for image, fit in evidence.fits.items() if fit is None and image not in predicted)
        evidence.skipped |= dict.fromkeys(untested, "It is too small or too plain for the test of its borders.")
    if predictions:
        evidence.notes.append(f"The predictions in {predictions.scanned.place} count as evidence.")
        evidence.notes += [problem.summary for problem in predictions.problems]
        evidence.account = replace(context.account, decisions=(*context.account.decisions, *predictions.decisions))
    return evidence.review(is_complete=True)


def _judge(context: Context, predictions: Predictions | None, work: Work) -> Judge:
    if not context.dataset.has_masks:
        return ClassJudge(context)
    if predictions is None:
        return MaskJudge(context)
    comparison = compare_predictions(predictions, work)
    classes = [own.index for own in comparison.classes]
    return MaskJudge(context, predictions, Reliability.of(classes, comparison.confusion, len(comparison.samples)))


class _Reviewer:
    def __init__(
        self, judge: Judge, cache: Cache, work: Work, torch: TorchProcess, on_update: Callable[[Review], None] | None
    ) -> None:
        self._judge, self._cache, self._work, self._torch = judge, cache, work, torch
        self._context, self._updates = judge.context, Updates(on_update)
        self._subjects = subjects_of(judge.context)
        self._learned: tuple[Trained, FeatureSource] | None = None
        sizes = {subject.sample.image: subject.size for subject in self._subjects}
        images = [sample.image for sample in self._context.dataset.samples]
        self.evidence = Evidence(images, judge.class_names, self._context.account, sizes, _unusable(self._context))

    def test_borders(self, model_to_load: str | None) -> None:
        """Loads the model meanwhile if most samples are new, since that takes one core several seconds."""

        def key(subject: Subject) -> Key:
            return subject.key(Fit, self._judge.label_stamp(subject))

        missing: list[Subject] = []
        for subject, content in recalled(self._cache, self._usable(), key, missing, self._work):
            self.evidence.fits[subject.sample.image] = msgspec.msgpack.decode(content, type=Fit | None)
        if model_to_load and len(missing) > len(self.evidence.fits):
            load_ahead(model_to_load, self._torch)
        keys, measure = list(map(key, missing)), partial(measure_fit, self._context.labeler)
        fits = self._work.map("Testing the borders", measure, missing, self._context.dataset.probe_files)
        for own_key, fit in zip(keys, fits, strict=True):
            if isinstance(fit, UnreadableFile):
                self.evidence.skipped[own_key.id] = str(fit)
            else:
                self.evidence.fits[own_key.id] = fit
                self._cache.put(own_key, msgspec.msgpack.encode(fit))
            self._updates.offer(self._so_far)
        self.evidence.has_all_fits = True
        self._updates.send(self._so_far)

    def learn(self, model: str, folder: str | None) -> None:
        """Trains the heads, or else notes why not."""
        misplaced = {image for image, misfit in self.evidence.misfits().items() if misfit.score >= 1 and misfit.move}
        subjects = [subject for subject in self._usable() if subject.sample.image not in misplaced]
        if model == NO_MODEL:
            return self._do_without("No model was chosen.")
        if len(subjects) < FOLDS or len(self._judge.classes) < 2:
            return self._do_without(f"The model needs two classes, and {FOLDS} samples whose labels are in place.")
        try:
            folder = folder or self._download(model)
            source = FeatureSource(model, folder, self._context.dataset, self._cache, self._torch)
            syllabus = syllabus_of(subjects, self._judge)
            self._learned = train(syllabus, self._judge, source, self._cache, self._work, self._torch), source
        except InspectorError as error:
            if is_folder(model):
                raise
            return self._do_without(joined(error))
        self.evidence.model = model
        if len(subjects) < _FEW_LESSONS:
            self.evidence.notes.append(f"With only {len(subjects)} samples to learn from, expect false alarms.")
        if names := [self._judge.class_names[index] for index in sorted(syllabus.untaught)]:
            self.evidence.notes.append(f"There are too many classes to learn. These were not judged: {listed(names)}.")
        return None

    def _download(self, model: str) -> str:
        try:
            return download(model, self._work, self._torch)
        except InspectorError as error:
            advice = Advice(" Offline, give a copy of it with --model FOLDER.", " Offline, choose a folder with it.")
            raise InspectorError(joined(error, advice)) from error

    def judge_samples(self) -> None:
        subjects, missing = self._usable(), list[Subject]()
        keys = {subject.sample.image: self._suspects_key(subject) for subject in subjects}
        known = recalled(self._cache, subjects, lambda subject: keys[subject.sample.image], missing, self._work)
        for subject, content in known:
            self.evidence.doubts[subject.sample.image] = msgspec.msgpack.decode(content, type=list[Suspect])
        done, seen = len(subjects) - len(missing), self._seen(missing, len(subjects))
        while chunk := list(islice(seen, _JUDGED_AT_ONCE)):
            results = self._work.reporting(_JUDGING, done, len(subjects)).map("", self._suspects, chunk)
            for (subject, _), suspects in zip(chunk, results, strict=True):
                image = subject.sample.image
                if isinstance(suspects, UnreadableFile):
                    self.evidence.skipped[image] = str(suspects)
                else:
                    self.evidence.doubts[image] = suspects
                    self._cache.put(keys[image], msgspec.msgpack.encode(suspects))
            done += len(chunk)
            self._updates.offer(self._so_far)

    def _seen(self, subjects: Sequence[Subject], total: int) -> Iterator[Seen]:
        """Yields each subject with its features, or with None if only predictions judge it."""
        if self._learned is None:
            yield from ((subject, None) for subject in subjects)
            return
        trained, source = self._learned
        others = [subject for subject in subjects if subject.sample.image not in trained.at_hand]
        for subject in subjects:
            if features := trained.at_hand.pop(subject.sample.image, None):
                yield subject, features
        yield from source.of(others, self._judge.feature_kind, _JUDGING, self._work, total - len(others))

    def _suspects(self, seen: Seen) -> list[Suspect] | UnreadableFile:
        subject, features = seen
        if isinstance(features, UnreadableFile):
            return features
        belief = self._learned[0].belief(subject, features) if self._learned and features else None
        try:
            return self._judge.suspects(subject, belief)
        except UnreadableFile as error:
            return error

    def _suspects_key(self, subject: Subject) -> Key:
        trained = self._learned[0] if self._learned else None
        if trained and trained.stamp is None:
            return Key(Suspect, subject.sample.image, None)
        return subject.key(Suspect, trained and trained.stamp, self._judge.suspects_stamp(subject))

    def _do_without(self, cause: str) -> None:
        if isinstance(self._judge, MaskJudge):
            used = "the borders and the predictions" if self._judge.predictions else "the borders"
            self.evidence.notes.append(joined(f"Only {used} were used. ", cause))
        else:
            self.evidence.notes.append(joined("No label was tested. ", cause))
            self.evidence.skipped = dict.fromkeys(self.evidence.images, "It needs a model.") | self.evidence.skipped

    def _usable(self) -> list[Subject]:
        return [subject for subject in self._subjects if subject.sample.image not in self.evidence.skipped]

    def _so_far(self) -> Review:
        return self.evidence.review(is_complete=False)


def _unusable(context: Context) -> dict[str, str]:
    """Returns the reason for each sample that the scan rules out."""
    reasons = {}
    for sample, image, mask in context.scan:
        if image.error:
            reasons[sample.image] = str(UnreadableFile(sample.image, image.error))
        elif mask and mask.error:
            reasons[sample.image] = str(UnreadableFile(sample.annotation_id, mask.error))
        elif mask is None if context.dataset.has_masks else sample.label is None:
            reasons[sample.image] = f"It has no {context.dataset.kind.value}."
    return reasons
