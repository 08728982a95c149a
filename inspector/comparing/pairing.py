"""This module pairs the files of a folder of predictions with the samples, by the images' or the masks' names."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from inspector.basics.decisions import Decision, PredictionAnswers, decided
from inspector.basics.errors import InspectorError, UnreadableFile
from inspector.basics.values import Array
from inspector.basics.wording import choose_from, counted, listed
from inspector.comparing.problems import DOUBTFUL_PAIRING, Problem, problem_with
from inspector.comparing.source import PredictionFile
from inspector.dataset import Dataset
from inspector.dataset.sources import MaskSource
from inspector.dataset.structure.files import File, evenly_spaced, files_below
from inspector.dataset.structure.mask_sets import MaskSet, mask_sets_for
from inspector.dataset.structure.pairing import Pairing, pair
from inspector.dataset.structure.probing import Prober
from inspector.dataset.structure.words import split_in
from inspector.scanning import Scan
from inspector.scanning.facts import SKETCH_SIDE
from inspector.storage import relative
from inspector.storage.blobs import blob_at

_LIKELIEST_SPLITS = ("val", "test", "train")
_PROBED_PAIRS = 12
_TELLING_LIKENESS = 2
_NOT_PREDICTIONS = frozenset(
    "gt gts truth groundtruth true target targets overlay overlays blend vis viz diff error errors input inputs "  # noqa: SIM905
    "image images img conf confidence entropy uncertainty".split()
)


@dataclass(frozen=True)
class Paired:
    sources: dict[str, MaskSource]
    """This maps the id of each image that has a prediction to it."""
    decisions: tuple[Decision, ...] = ()
    problems: list[Problem] = field(default_factory=list)


def pair_files(scan: Scan, folder: str, paths: Sequence[str], answers: PredictionAnswers) -> Paired:
    """Pairs the pictures at `paths`, which lie below `folder`."""
    dataset, files = scan.dataset, files_below(folder, paths)
    names, sets = _best_sets(dataset, files)
    if not sets:
        images = listed((sample.image_source.stem for sample in dataset.samples), 2)
        raise InspectorError(
            f"No file in {folder} pairs with a sample. Predictions: {listed(map(os.path.basename, paths), 2)}. "
            f"Images: {images}. Name each prediction after its image or its mask."
        )
    chosen, decisions = _choose_set(sets, folder, answers.prediction_set)
    pairing = chosen.pairing
    if by_split := _by_split(names, chosen):
        decisions.append(_choose_split(scan, folder, by_split, answers.prediction_split))
        pairing = by_split[decisions[-1].chosen]
    labelled = {sample.image for sample in dataset.samples}
    pairs = [(image, file) for image, file in pairing.sorted_pairs() if image.path in labelled]
    in_other_sets = {file.path for other in sets if other is not chosen for file in other.files}
    left_over = set(paths) - in_other_sets - {file.path for _, file in pairs}
    problems = [*_doubts(pairing, pairs, folder), *_left_over(left_over, pairing)]
    sources = {image.path: PredictionFile(blob_at(file.path)) for image, file in pairs}
    return Paired(dict(sources), tuple(decisions), problems)


def _namings(dataset: Dataset) -> Iterator[list[File]]:
    """Yields the samples under their images' names, and then under their masks'. A `path` is always the image's id."""
    root, samples = dataset.source.path, dataset.samples
    # An image without labels takes part, so that its prediction is not given to a namesake in another split.
    unlabelled = files_below(root, dataset.unpaired_images)
    unlabelled = [replace(file, split=dataset.unpaired_splits.get(file.path)) for file in unlabelled]
    files = zip(files_below(root, (sample.image for sample in samples)), samples, strict=True)
    images = [replace(file.named(sample.image_source.stem), split=sample.split) for file, sample in files]
    yield images + unlabelled
    if all(sample.annotation and sample.annotation.id in sample.annotation.paths for sample in samples):
        # The folders stay the images'. Those of the masks would set a sample apart from its unlabelled namesake.
        masks = files_below(dataset.source.masks or root, (sample.annotation_id for sample in samples))
        yield [image.named(mask.stem) for image, mask in zip(images, masks, strict=True)] + unlabelled


def _best_sets(dataset: Dataset, files: list[File]) -> tuple[list[File], list[MaskSet]]:
    """Returns the samples under the names that pair the most files, and the sets of predictions that they pair with."""
    best: tuple[list[File], list[MaskSet]] = ([], [])
    most, prober, namings = (0, 0), Prober(), list(_namings(dataset))
    for variant, names in product(_with_other_splits(files), namings):
        sets = mask_sets_for(names, variant, prober)
        counts = sum(len(one.pairing.files(1)) for one in sets), sum(len(one.pairing.pairs) for one in sets)
        if counts > most:
            best, most = (names, sets), counts
        if most[1] == len(files):
            break
    return best


def _with_other_splits(files: list[File]) -> Iterator[list[File]]:
    """Yields the files with the splits of their folders, and then with others, in case that pairs more of them."""
    yield files
    if any(file.split for file in files):  # Predictions for `val` are often saved under `test`.
        yield [replace(file, split=None) for file in files]
    elif any(split_in(file.stem) for file in files):
        yield [replace(file, split=split_in(file.stem)) for file in files]


def _choose_set(sets: list[MaskSet], folder: str, answer: str | None) -> tuple[MaskSet, list[Decision]]:
    """Chooses among series such as `7_pred.png`, `7_gt.png` and `7_overlay.png`."""
    if len(sets) == 1:
        return sets[0], []
    by_name, prober = {one.name: one for one in sets}, Prober()
    if answer and answer not in by_name:
        raise InspectorError(f"{folder} has no set of predictions {answer!r}. {choose_from(answer, by_name)}")

    def flaws(one: MaskSet) -> tuple[bool, ...]:
        is_named_so = any(word.startswith("pred") for word in one.series.words)
        return (bool(one.series.words & _NOT_PREDICTIONS), prober.mask_share(one.files, 3) < 0.5, not is_named_so)

    best, *others = sorted(sets, key=lambda one: (flaws(one), one.colored))
    is_sure = all(any(flaws(other)[:2]) or other.is_picture_of is best for other in others) and not any(flaws(best)[:2])
    counts = listed(f"{one.name} ({len(one.files):,})" for one in (best, *others))
    chosen = by_name[answer] if answer else best
    reason = f"These sets of files pair with the samples: {counts}."
    return chosen, [decided("prediction-set", chosen.name, by_name, is_sure, reason)]


def _by_split(names: list[File], chosen: MaskSet) -> dict[str, Pairing]:
    """Pairs the files with each split in turn, if their names occur in several."""
    buckets = (images for images, files in chosen.pairing.ambiguous if not any(file.split for file in files))
    if not any(len({image.split for image in images}) > 1 for images in buckets):
        return {}
    pairings = {}
    for split in _LIKELIEST_SPLITS:
        images = [file for file in names if file.split == split]
        if images and (pairing := pair(images, chosen.files)).pairs:
            pairings[split] = pairing
    return pairings


def _choose_split(scan: Scan, folder: str, pairings: dict[str, Pairing], answer: str | None) -> Decision:
    if answer and answer not in pairings:
        raise InspectorError(f"No prediction pairs with a sample of {answer!r}. {choose_from(answer, pairings)}")
    sizes = scan.dataset.splits
    alike = [split for split, pairing in pairings.items() if _likeness(scan, pairing) >= _TELLING_LIKENESS]
    named = next(filter(None, map(split_in, folder.split(os.sep)[:-3:-1])), None)

    def rank(split: str) -> tuple[float, ...]:
        pairs = len(pairings[split].pairs)
        return (split in alike, split == named, pairs, pairs / sizes[split] if split in sizes else 0)

    best = max(pairings, key=rank)
    reason = f"The files' names occur in several splits: {listed(pairings)}."
    if named:
        reason += f" The folder is named after {named}."
    if alike:
        reason += f" The predictions resemble the labels of {' and '.join(alike)}."
    is_sure = alike == [best] or (not alike and best == named)
    return decided("prediction-split", answer or best, pairings, is_sure, reason)


def _likeness(scan: Scan, pairing: Pairing) -> float:
    """Returns how many times better a few predictions fit their own labels than those of other samples."""
    labels, predictions = [], []
    for image, file in evenly_spaced(pairing.sorted_pairs(), _PROBED_PAIRS):
        for position in scan.dataset.positions([image.path]):
            if (facts := scan.masks[position]) and not facts.error:
                with suppress(UnreadableFile):
                    mask = PredictionFile(blob_at(file.path)).read()
                    predictions.append(mask.entries[mask.sketch(SKETCH_SIDE)])
                    labels.append(facts.entries[facts.sketch])
    own, others = np.array(labels), np.array(labels[1:] + labels[:1])
    return (_misfits(others, np.array(predictions)) + 1) / (_misfits(own, np.array(predictions)) + 1)


def _misfits(labels: Array, predictions: Array) -> int:
    """Counts the points that are wrong even if each predicted value means the label that it covers most."""
    pairs = Counter(zip(predictions.ravel().tolist(), labels.ravel().tolist(), strict=True))
    most = {value: count for (value, _), count in reversed(pairs.most_common())}
    return labels.size - sum(most.values())


def _doubts(pairing: Pairing, pairs: list[tuple[File, File]], folder: str) -> Iterator[Problem]:
    splits = {file.path: file.split for file in files_below(folder, (file.path for _, file in pairs))}
    moved = [(image, file) for image, file in pairs if image.split and splits[file.path] not in (None, image.split)]
    named_apart = [(image, file) for image, file in pairs if not set(file.letters) <= set(image.letters)]
    doubts = (
        (pairs, pairing.doubt),
        (named_apart if "number" in pairing.rule else [], "Only the numbers in their names are the same."),
        (moved, "The sample is in another split than the folder names."),
    )
    for doubted, doubt in doubts:
        if doubted and doubt:
            image, file = doubted[0]
            example = f"{relative(file.path, folder)} is taken for the prediction of {os.path.basename(image.path)}."
            yield Problem(DOUBTFUL_PAIRING, f"{example} {doubt}", tuple(file.path for _, file in doubted))


def _left_over(paths: set[str], pairing: Pairing) -> list[Problem]:
    ambiguous = paths.intersection(file.path for _, rivals in pairing.ambiguous for file in rivals)
    message = (
        f"Left out {counted(len(ambiguous), 'file')} whose name fits several samples, or the same sample as another "
        "file's. Keep one file for each sample, in folders like the dataset's."
    )
    return problem_with(sorted(ambiguous), "ambiguous-prediction", message) + unpaired_problem(paths - ambiguous)


def unpaired_problem(paths: set[str]) -> list[Problem]:
    message = f"No labelled sample pairs with {counted(len(paths), 'file')}."
    return problem_with(sorted(paths), "unpaired-prediction", message)
