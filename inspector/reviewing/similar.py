"""This module ranks the samples by how much they look like one of them."""

from dataclasses import dataclass, replace

import numpy as np

from inspector.basics.errors import InspectorError, UnreadableFile
from inspector.basics.values import Array
from inspector.labeling.context import Context
from inspector.reviewing.features import Embedding, FeatureSource
from inspector.reviewing.models import NO_MODEL, folder_of
from inspector.reviewing.subjects import subjects_of
from inspector.scanning.cache import open_cache
from inspector.scanning.facts import PixelFacts
from inspector.scanning.scanner import with_decoded_images
from inspector.work import Work
from inspector.work.torch_process import TorchProcess

_MOST_TO_ENCODE = 300
"""A search should not take much longer than a minute. A review encodes the images of larger datasets."""


@dataclass(frozen=True)
class Similar:
    images: tuple[str, ...]
    """These are the other readable samples in use, the nearest first."""
    scores: tuple[float, ...]
    """A score is a cosine, and 1 for the same picture."""
    by_model: bool
    """Otherwise small gray copies were compared, which finds the same view but not the same kind of thing."""


def similar_to(image: str, context: Context, model: str, work: Work, torch: TorchProcess) -> Similar:
    """Uses the model if it is on this machine. It downloads nothing."""
    everything = Context(context.as_scanned, context.choice, replace(context.corrections, excluded=()))
    embeddings = _embeddings(everything, model, work, torch)
    vectors = embeddings or _signatures(everything, work)
    if image not in vectors:
        raise InspectorError(f"{image} cannot be read, so nothing can be compared with it. Choose another sample.")
    own = _unit(vectors[image])
    others = [sample.image for sample in context.dataset.samples if sample.image in vectors and sample.image != image]
    scores = {other: float(_unit(vectors[other]) @ own) for other in others}
    others.sort(key=lambda other: -scores[other])
    return Similar(tuple(others), tuple(scores[other] for other in others), bool(embeddings))


def _embeddings(context: Context, model: str, work: Work, torch: TorchProcess) -> dict[str, Array]:
    folder = None if model == NO_MODEL else folder_of(model)
    if folder is None:
        return {}
    subjects = subjects_of(context)
    with open_cache(work.cache) as cache:
        source = FeatureSource(model, folder, context.dataset, cache, torch)
        if source.uncached(subjects, Embedding, work) > _MOST_TO_ENCODE:
            return {}
        found = source.of(subjects, Embedding, "Looking for similar images", work)
        return {own.sample.image: features.codes for own, features in found if not isinstance(features, UnreadableFile)}


def _signatures(context: Context, work: Work) -> dict[str, Array]:
    scan = with_decoded_images(context.scan, work)
    return {own.image: facts.signature for own, facts, _ in scan if isinstance(facts, PixelFacts) and not facts.error}


def _unit(vector: Array) -> Array:
    centered = vector.ravel().astype(np.float32)
    centered -= centered.mean()
    return centered / (np.linalg.norm(centered) or 1)
