"""This module finds samples for the API, which names classes and sizes as people do."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from inspector.basics.errors import InspectorError
from inspector.basics.values import as_tuple
from inspector.basics.wording import parse_size
from inspector.dataset import Dataset
from inspector.inspection import Inspection
from inspector.inspection.fixing import require_codes
from inspector.inspection.querying import Query, Search
from inspector.work import Work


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

    def __fspath__(self) -> str:
        return self.image

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"tags": list(self.tags)}


def find(inspection: Inspection, filters: Mapping[str, Any], work: Work) -> list[FoundSample]:
    dataset, project = inspection.context.whole.dataset, inspection.project
    search = Search(inspection, inspection.report(work) if filters.get("finding") else ())
    tags, notes = project.marks.tags_by_image(dataset), project.marks.notes_by_image(dataset)
    reviewed, excluded = project.marks.reviewed_images(dataset), project.corrections.excluded_files(dataset)
    return [
        FoundSample(
            name=sample.name,
            image=sample.image,
            mask=sample.mask,
            split=sample.split,
            tags=tuple(tags.get(sample.image, ())),
            note=notes.get(sample.image, ""),
            reviewed=sample.image in reviewed,
            excluded=sample.image in excluded,
        )
        for sample in (dataset.samples[at] for at in search.positions(_query(filters, search, dataset)))
    ]


def _query(filters: Mapping[str, Any], search: Search, dataset: Dataset) -> Query:
    splits, codes = as_tuple(filters.get("split")), as_tuple(filters.get("finding"))
    for split in splits:
        dataset.require_split(split)
    require_codes(codes)
    most, least = filters.get("most"), filters.get("least")
    if most is not None and least is not None:
        raise InspectorError("The samples can have only one order. Sort by the most or by the least.")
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
        text=filters.get("text") or "",
        most=None if most is None else search.pixels_of(most),
        least=None if least is None else search.pixels_of(least),
    )


def _sizes(given: Any) -> tuple[tuple[int, int], ...]:
    sizes = as_tuple(given)
    if sizes and isinstance(sizes[0], int):
        sizes = (sizes,)
    return tuple(parse_size(size if isinstance(size, str) else "x".join(map(str, size))) for size in sizes)
