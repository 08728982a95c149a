"""This module finds and marks samples for the API, which names classes and samples as people do."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from inspector.basics.errors import InspectorError
from inspector.basics.wording import parse_size
from inspector.dataset import Dataset
from inspector.inspection import Inspection
from inspector.inspection.fixing import require_codes
from inspector.inspection.querying import Query, Search
from inspector.project.model import Project
from inspector.work import Work

T = TypeVar("T")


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
    splits, codes = several(filters.get("split")), several(filters.get("finding"))
    for split in splits:
        dataset.require_split(split)
    require_codes(codes)
    most, least = filters.get("most"), filters.get("least")
    if most is not None and least is not None:
        raise InspectorError("The samples can have only one order. Sort by the most or by the least.")
    return Query(
        has=tuple(map(search.index_of, several(filters.get("has")))),
        lacks=tuple(map(search.index_of, several(filters.get("lacks")))),
        splits=splits,
        sizes=_sizes(filters.get("size")),
        findings=codes,
        tags=several(filters.get("tag")),
        without_tags=several(filters.get("without_tag")),
        reviewed=filters.get("reviewed"),
        excluded=filters.get("excluded"),
        text=filters.get("text") or "",
        most=None if most is None else search.index_of(most),
        least=None if least is None else search.index_of(least),
    )


def _sizes(given: Any) -> tuple[tuple[int, int], ...]:
    sizes = several(given)
    if sizes and isinstance(sizes[0], int):
        sizes = (sizes,)
    return tuple(parse_size(size if isinstance(size, str) else "x".join(map(str, size))) for size in sizes)


def several(given: T | Sequence[T] | None) -> tuple[T, ...]:
    """Returns an option that takes one value or a list as a tuple."""
    if given is None:
        return ()
    return tuple(given) if isinstance(given, list | tuple) else (given,)  # type: ignore[return-value]


@dataclass(frozen=True)
class Marking:
    """This says what to do with some samples. None leaves a matter as it is."""

    add_tags: tuple[str, ...] = ()
    remove_tags: tuple[str, ...] = ()
    note: str | None = None
    reviewed: bool | None = None
    excluded: bool | None = None
    move_to: str | None = None
    """This is a split, or `own` for the split that each sample has on disk."""

    def applied(self, project: Project, dataset: Dataset, files: Iterable[str]) -> Project:
        files, marks, corrections = list(files), project.marks, project.corrections
        for tag in self.remove_tags:
            marks = marks.with_tag(dataset, files, tag, is_on=False)
        for tag in self.add_tags:
            marks = marks.with_tag(dataset, files, tag)
        if self.note is not None:
            marks = marks.with_note(dataset, files, self.note)
        if self.reviewed is not None:
            marks = marks.with_review(dataset, files, self.reviewed)
        if self.excluded is not None:
            corrections = corrections.with_exclusion(dataset, files, self.excluded)
        if self.move_to is not None:
            corrections = corrections.with_move(dataset, files, None if self.move_to == "own" else self.move_to)
        return replace(project, marks=marks, corrections=corrections)
