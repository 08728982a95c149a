"""This module finds samples for the API, which names classes and sizes as people do."""

import os
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from inspector.basics.errors import InspectorError
from inspector.basics.values import as_tuple
from inspector.basics.wording import parse_size
from inspector.dataset import Dataset
from inspector.inspection import Inspection
from inspector.inspection.fixing import images_named, require_codes
from inspector.inspection.querying import Query, Search
from inspector.work import Work
from inspector.work.torch_process import TorchProcess


@dataclass(frozen=True)
class FoundSample:
    name: str
    image: str
    mask: str | None
    split: str | None
    tags: tuple[str, ...]
    note: str
    reviewed: bool
    excluded: bool
    corrected: bool
    similarity: float | None = None
    """With `similar_to`, this is higher for an image that is more alike."""
    similar_by: str | None = None
    """This is "model" or, without the model's features, "sketch"."""

    def __fspath__(self) -> str:
        return self.image

    def to_json(self) -> dict[str, Any]:
        fields = vars(self) | {"tags": list(self.tags)}
        return {name: value for name, value in fields.items() if self.similar_by or not name.startswith("similar")}


def find(inspection: Inspection, filters: Mapping[str, Any], work: Work) -> list[FoundSample]:
    dataset, project = inspection.context.whole.dataset, inspection.project
    search = Search(inspection, inspection.report(work) if filters.get("finding") else ())
    tags, notes = project.marks.tags_by_image(dataset), project.marks.notes_by_image(dataset)
    reviewed, excluded = project.marks.reviewed_images(dataset), project.corrections.excluded_files(dataset)
    corrected = project.corrections.corrected_images(dataset)
    found = [
        FoundSample(
            name=sample.name,
            image=sample.image,
            mask=sample.mask,
            split=sample.split,
            tags=tuple(tags.get(sample.image, ())),
            note=notes.get(sample.image, ""),
            reviewed=sample.image in reviewed,
            excluded=sample.image in excluded,
            corrected=sample.image in corrected,
        )
        for sample in (dataset.samples[at] for at in search.positions(_query(filters, search, dataset)))
    ]
    example = filters.get("similar_to")
    return found if example is None else _nearest_first(found, os.fspath(example), inspection, work)


def _nearest_first(found: list[FoundSample], name: str, inspection: Inspection, work: Work) -> list[FoundSample]:
    images = images_named(inspection.context.whole.dataset, [name])
    if len(images) > 1:
        raise InspectorError(f"{name} stands for {len(images):,} samples. Name one of them, such as {images[0]}.")
    with closing(TorchProcess()) as torch:
        similar = inspection.similar(images[0], work, torch)
    by_image, method = {sample.image: sample for sample in found}, "model" if similar.by_model else "sketch"
    return [
        replace(by_image[image], similarity=round(float(score), 4), similar_by=method)
        for image, score in zip(similar.images, similar.scores, strict=True)
        if image in by_image
    ]


def _query(filters: Mapping[str, Any], search: Search, dataset: Dataset) -> Query:
    splits, codes = as_tuple(filters.get("split")), as_tuple(filters.get("finding"))
    for split in splits:
        dataset.require_split(split)
    require_codes(codes)
    most, least = filters.get("most"), filters.get("least")
    if sum(order is not None for order in (most, least, filters.get("similar_to"))) > 1:
        raise InspectorError("The samples can have only one order. Sort by the most, the least or similarity.")
    return Query(
        has=tuple(map(search.pixels_of, as_tuple(filters.get("has")))),
        lacks=tuple(map(search.pixels_of, as_tuple(filters.get("lacks")))),
        splits=splits,
        sizes=_sizes(filters.get("size")),
        findings=codes,
        tags=as_tuple(filters.get("tag")),
        without_tags=as_tuple(filters.get("without_tag")),
        reviewed=filters.get("reviewed"),
        excluded=filters.get("excluded"),
        corrected=filters.get("corrected"),
        text=filters.get("text") or "",
        most=None if most is None else search.pixels_of(most),
        least=None if least is None else search.pixels_of(least),
    )


def _sizes(given: Any) -> tuple[tuple[int, int], ...]:
    sizes = as_tuple(given)
    if sizes and isinstance(sizes[0], int):
        sizes = (sizes,)
    return tuple(parse_size(size if isinstance(size, str) else "x".join(map(str, size))) for size in sizes)
