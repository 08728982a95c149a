"""This module finds and scans the predictions. Nothing here depends on the palette, so an edit keeps the result."""

import os
from dataclasses import dataclass, replace

from inspector.basics.advice import Advice, joined
from inspector.basics.decisions import Decision, PredictionAnswers
from inspector.basics.errors import InspectorError
from inspector.basics.wording import choose_from, listed
from inspector.comparing.pairing import Paired, pair_files, unpaired_problem
from inspector.comparing.problems import Problem
from inspector.dataset import Dataset, Kind, Sample, Source, open_dataset
from inspector.dataset.decoding.volumes import is_nifti
from inspector.dataset.listing import walk
from inspector.dataset.sources import MaskSource
from inspector.scanning import Scan, scan_dataset
from inspector.scanning.scanner import PhotosAsMasks
from inspector.storage import PathLike, absolute
from inspector.storage.blobs import blob_at, is_archive
from inspector.work import Work


@dataclass(frozen=True, eq=False)
class ScannedPredictions:
    place: str
    """This is the folder's path, or the mask set's name."""
    scan: Scan
    """Its samples are those that have a prediction, which takes the place of their mask."""
    decisions: tuple[Decision, ...]
    problems: tuple[Problem, ...]

    def with_kept_mask(self, sample: Sample) -> Sample:
        """Spares the sample a second decode, if the scan has kept its prediction."""
        facts = self.scan.masks[self.scan.dataset.positions([sample.image])[0]]
        return replace(sample, annotation=facts.kept) if facts and facts.kept else sample


def require_masks(dataset: Dataset) -> None:
    if not dataset.has_masks:
        raise InspectorError(
            f"{dataset.source.path} has no masks ({dataset.summary}), and predictions are compared with masks, pixel "
            "by pixel. Open a segmentation dataset."
        )


def place_of(dataset: Dataset, given: PathLike) -> str:
    """Returns the name of a mask set as it is, and a folder as an absolute path."""
    text = os.fspath(given)
    return text if text in dataset.mask_sets and not os.path.exists(text) else absolute(text)


def scan_predictions(labels: Scan, place: str, work: Work, answers: PredictionAnswers) -> ScannedPredictions:
    """Pairs and scans the folder or the mask set that `place_of` gave."""
    dataset = labels.dataset
    require_masks(dataset)
    if os.path.isabs(place):
        paired = paired_in_folder(labels, place, work, answers)
    else:
        paired = _reopened(dataset, replace(dataset.source, mask_set=place), work)
    samples = tuple(
        replace(s, annotation=paired.sources[s.image]) for s in dataset.samples if s.image in paired.sources
    )
    if not samples:
        causes = (problem.summary for problem in paired.problems)
        raise InspectorError(joined(f"No sample has a prediction in {place}.", *causes, separator=" "))
    predicted = Dataset(Source(place), samples, Kind.MASKS, slice_axis=dataset.slice_axis)
    try:
        scan = scan_dataset(predicted, work, keep_masks=True)
    except PhotosAsMasks as error:
        raise InspectorError(
            f"{place} holds photos or overlays, such as {samples[0].mask}. Save each prediction as a plain mask."
        ) from error
    return ScannedPredictions(place, scan, paired.decisions, (*_against_itself(dataset, paired), *paired.problems))


def paired_in_folder(labels: Scan, folder: str, work: Work, answers: PredictionAnswers) -> Paired:
    dataset = labels.dataset
    if not (os.path.isdir(folder) or is_archive(blob_at(os.path.join(folder, "")).container)):
        others = dataset.mask_sets[1:]
        sets = f" Or name a mask set. {choose_from(os.path.basename(folder), others)}" if others else ""
        raise InspectorError(f"{folder} is no folder. Give the folder that holds the predicted masks.{sets}")
    listing = walk(folder, work)
    has_volumes = any(
        is_nifti(path) or path.lower().endswith((".tif", ".tiff")) for path in listing.unread + listing.pictures
    )
    if dataset.slice_axis is not None and has_volumes:
        return _reopened(dataset, replace(dataset.source, masks=folder, mask_set=None, mask_pattern=None), work)
    images = {sample.image for sample in dataset.samples}.union(dataset.unpaired_images)
    masks = {sample.mask for sample in dataset.samples}.union(dataset.unpaired_masks)
    paths = [path for path in listing.pictures if path not in images]
    paths = [path for path in paths if path not in masks] or paths
    if not paths:
        unread = f" These cannot be read: {listed(map(os.path.basename, listing.unread + listing.others), 2)}."
        raise InspectorError(
            f"{folder} holds no predictions.{unread if listing.unread or listing.others else ''} "
            "Save a PNG or .npy file for each sample there."
        )
    return pair_files(labels, folder, paths, answers)


def _reopened(dataset: Dataset, source: Source, work: Work) -> Paired:
    """Opens the dataset again with other masks, and takes those as the predictions."""
    axis = source.slice_axis if dataset.slice_axis is None else str(dataset.slice_axis)
    other = open_dataset(replace(source, slice_axis=axis), work)
    sources = {s.image: s.annotation for s in other.samples if isinstance(s.annotation, MaskSource)}
    known = {sample.image for sample in dataset.samples}
    unpaired = {*other.unpaired_masks, *(own.paths[0] for image, own in sources.items() if image not in known)}
    return Paired(sources, problems=unpaired_problem(unpaired))


def _against_itself(dataset: Dataset, paired: Paired) -> list[Problem]:
    masks = {sample.mask for sample in dataset.samples}
    same = tuple(source.id for source in paired.sources.values() if source.id in masks)
    if not same:
        return []
    message = "These files are the labels too, so they are compared with themselves."
    if others := dataset.mask_sets[1:]:
        message = joined(
            message, f" Open {listed(others)} as the labels", Advice(" with --mask-set", option="mask_set"), "."
        )
    return [Problem("same-as-labels", message, same)]
