"""Finds the earlier work on a dataset, however the dataset is opened this time."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from inspector.basics.advice import joined
from inspector.basics.errors import InspectorError
from inspector.dataset import Dataset, Source, open_dataset
from inspector.dataset.model import ANSWER_FIELDS
from inspector.project.autosave import autosave_path, is_autosave, saved_work, set_aside
from inspector.project.document import Document
from inspector.project.model import Project
from inspector.project.moving import bring_along, was_replaced
from inspector.work import Work

_READING_FIELDS = ("box_columns", "yuv", "yuv_size", "yuv_planes", *ANSWER_FIELDS)
"""These fields of a source say how its files are read. The others say which dataset it is."""


@dataclass(frozen=True)
class Request:
    """This is a document to open, with what the user should be told about it."""

    document: Document
    source: Source
    """The source may differ from the document's. It replaces that once the files have opened."""
    note: str = ""
    warning: str = ""
    others: tuple[Document, ...] = ()
    """These documents hold other work on the same folder."""

    @classmethod
    def of(cls, document: Document, **options: str | None) -> "Request":
        return cls(document, document.project.source.with_options(**options))

    def opened(self, work: Work) -> tuple["Request", Dataset]:
        """Opens the dataset. An answer that no longer fits the files is dropped, or the work could never be reached."""
        try:
            return self, open_dataset(self.source, work)
        except InspectorError as error:
            answers = list(ANSWER_FIELDS)
            if self.document.path == autosave_path(replace(self.source, mask_set=None)):
                answers.append("mask_set")
            for name in (name for name in answers if getattr(self.source, name)):
                with suppress(InspectorError):
                    source = replace(self.source, **{name: None})  # type: ignore[arg-type]
                    warning = joined("An earlier answer no longer fits the files, and is dropped. ", error)
                    return replace(self, source=source, warning=warning), open_dataset(source, work)
            raise


def work_on(source: Source) -> Request:
    """Returns the work that was last done on these files. A folder without options opens as it was last worked on."""
    origin = bring_along(source.path)
    own = autosave_of(source)
    nearby = [document for document in saved_work() if _overlap(document.project.source.path, source.path)]
    request = _latest(own, source, nearby) or _answered_set(own)
    others = [document for document in nearby if document.has_work and document.path != request.document.path]
    others = [document for document in others if _same_folder(document.project.source, request.source)]
    note = f"Your work came along from {origin}, where these files were." if origin else ""
    if request.document.has_work and was_replaced(request.document.project):
        note = "Your earlier work on this folder is in use, but was done on other files. Check that it still fits."
    if request.document.path != own.document.path and not own.document.project.other_mask_set:
        note = note or f"This is your latest work on these files: {title_of(request.document)}."
        if _same_folder(source, request.source) and not request.source.mask_set and not own.document.has_work:
            others.append(own.document)  # Or nothing would lead back to the folder as it is inferred.
    return replace(request, note=note, others=tuple(others))


def autosave_of(source: Source) -> Request:
    """Returns the autosave of exactly this source. Its stored answers hold unless the source has others."""
    path, warning = autosave_path(source), ""
    if path.exists():
        try:
            return Request.of(Document.load(path), **vars(source))
        except InspectorError as error:
            kept = set_aside(path, "unreadable")
            warning = joined(f"The autosave could not be opened and was kept as {kept}. ", error)
    return Request(Document(Project(source), path), source, warning=warning)


def work_on_mask_set(root: Source, name: str, is_answer: bool = False) -> Request:
    """Returns the work on one mask set. The inferred set's is in the folder's autosave, and so is the answer."""
    own = autosave_of(root)
    is_inferred = open_dataset(own.source).mask_sets[:1] == (name,)
    if is_answer:
        own.document.edit(None, lambda project: replace(project, other_mask_set=None if is_inferred else name))
    if not is_inferred:
        return replace(work_on(replace(root, mask_set=name)), note="", others=())
    return replace(own, source=replace(own.source, mask_set=name)) if is_answer else own


def moved_to(document: Document, source: Source) -> Request:
    """Returns this work on the dataset at a place that the user named, unless that has work of its own."""
    if not is_autosave(document):
        return Request(document, source)
    there = autosave_of(source)
    if not there.document.has_work:
        there.document.project = replace(document.project, source=source)
        there.document.history = document.history
    return there


def title_of(document: Document) -> str:
    """Returns a name that tells a document from the others on its folder."""
    source = document.project.source
    if not is_autosave(document):
        return document.path.name
    targets = source.mask_set or os.path.basename(source.masks or source.boxes or source.labels or "")
    name = os.path.basename(source.path)
    return f"{name} with {targets}" if targets else f"{name} as picture pairs" if source.target_format else name


def _latest(own: Request, source: Source, nearby: list[Document]) -> Request | None:
    """Returns newer work on the same files under another source, if there is any."""
    reading = {name: getattr(source, name) for name in _READING_FIELDS}
    is_bare = source == Source(source.path, **reading)
    identity = cache(_identity)
    for document in filter(is_autosave, nearby):
        project = document.project
        if document.path == own.document.path:
            if _has_choices(document) or project.other_mask_set or project.source.mask_set:
                return None
        elif _has_choices(document):
            request = Request.of(document, **reading)
            with suppress(InspectorError):
                samples = identity(request.source)
                if (is_bare and _same_folder(source, project.source)) or samples == identity(own.source):
                    return request
    return None


def _has_choices(document: Document) -> bool:
    return document.has_work or any(getattr(document.project.source, name) for name in _READING_FIELDS)


def _answered_set(own: Request) -> Request:
    """Goes on from a folder's autosave to that of the mask set which the user chose, if that set is still there."""
    if name := own.document.project.other_mask_set:
        with suppress(InspectorError):
            return autosave_of(open_dataset(replace(own.source, mask_set=name)).source)
    return own


def _identity(source: Source) -> tuple[object, ...]:
    dataset = open_dataset(source)
    return (dataset.kind, len(dataset), *map(os.path.realpath, dataset.probe_files))


def _same_folder(first: Source, second: Source) -> bool:
    return os.path.realpath(first.path) == os.path.realpath(second.path)


def _overlap(first: str, second: str) -> bool:
    one, other = Path(first).resolve(), Path(second).resolve()
    return one.is_relative_to(other) or other.is_relative_to(one)
