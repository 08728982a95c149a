"""A query picks and orders samples. The grid's filters, `find` and `mark` all ask one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from inspector.basics.errors import InspectorError
from inspector.basics.values import Array
from inspector.basics.wording import choose_from
from inspector.findings import Finding
from inspector.inspection import Inspection
from inspector.labeling.coverage import Coverage


@dataclass(frozen=True)
class Query:
    """A sample must meet all conditions. Classes go by their indices, also those of whole images."""

    has: tuple[int, ...] = ()
    lacks: tuple[int, ...] = ()
    splits: tuple[str, ...] = ()
    """Any of these will do, as will any of the sizes and any of the findings."""
    sizes: tuple[tuple[int, int], ...] = ()
    findings: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    without_tags: tuple[str, ...] = ()
    reviewed: bool | None = None
    excluded: bool | None = None
    text: str = ""
    """This is a part of the sample's name or of its note."""
    most: int | None = None
    """The samples that this class covers most come first."""
    least: int | None = None
    """The samples that this class covers least come first, and those without it last."""


class Search:
    """Answers queries on all of an inspection's samples, the excluded ones too."""

    def __init__(self, inspection: Inspection, findings: Iterable[Finding] = (), coverage: Coverage | None = None):
        self._scan, self._project = inspection.context.whole, inspection.project
        self._dataset = self._scan.dataset
        self._findings = tuple(findings)
        self._coverage = coverage or Coverage(self._scan, inspection.context.choice.palette)

    def positions(self, query: Query) -> list[int]:
        is_wanted = np.ones(len(self._dataset), bool)
        for meets in self._conditions(query):
            is_wanted &= meets
        found = np.flatnonzero(is_wanted)
        if query.most is not None:
            found = found[np.argsort(-self._shares(query.most)[found], kind="stable")]
        elif query.least is not None:
            shares = self._shares(query.least)[found]
            found = found[np.argsort(np.where(shares > 0, shares, np.inf), kind="stable")]
        return found.tolist()

    @property
    def classes(self) -> dict[int, str]:
        """Returns the classes' names by index."""
        if self._dataset.has_masks:
            return {label.index: label.name for label in self._coverage.palette.classes}
        return {index: name for name, index in self._dataset.classes.items()}

    def index_of(self, wanted: str | int) -> int:
        """Returns the index of the class with this name or, failing that, with this number."""
        classes = self.classes
        named = [index for index, name in classes.items() if name == wanted]
        if len(named) > 1:
            raise InspectorError(f"The classes {named[0]} and {named[1]} are both named {wanted!r}. Give the index.")
        numbered = [index for index in classes if str(index) == str(wanted)]
        if not named and not numbered:
            next_step = choose_from(str(wanted), classes.values()) if classes else "This dataset has no classes."
            raise InspectorError(f"There is no class {wanted!r}. {next_step}")
        return (named or numbered)[0]

    def _conditions(self, query: Query) -> Iterator[Array]:
        """Yields for each condition which samples meet it."""
        dataset, marks = self._dataset, self._project.marks
        yield from (self._shares(index) > 0 for index in query.has)
        yield from ((self._shares(index) == 0) & self._has_known_classes() for index in query.lacks)
        yield from (self._owning(marks.tagged(dataset, tag)) for tag in query.tags)
        yield from (~self._owning(marks.tagged(dataset, tag)) for tag in query.without_tags)
        if query.splits:
            yield np.array([sample.split in query.splits for sample in dataset.samples], bool)
        if query.sizes:
            yield np.array([bool(own.header and own.header.size in query.sizes) for own in self._scan.images], bool)
        if query.findings:
            yield self._owning(path for one in self._findings if one.code in query.findings for path in one.files)
        if query.reviewed is not None:
            yield self._owning(marks.reviewed_images(dataset)) == query.reviewed
        if query.excluded is not None:
            yield self._owning(self._project.corrections.excluded_files(dataset)) == query.excluded
        if text := query.text.casefold():
            noted = (image for image, note in marks.notes_by_image(dataset).items() if text in note.casefold())
            yield np.array([text in sample.name.casefold() for sample in dataset.samples], bool) | self._owning(noted)

    def _owning(self, files: Iterable[str]) -> Array:
        owns = np.zeros(len(self._dataset), bool)
        owns[self._dataset.positions(files)] = True
        return owns

    def _shares(self, index: int) -> Array:
        if self._dataset.has_masks:
            return self._coverage.shares(index)
        classes = self._dataset.classes
        return np.array([classes.get(sample.label or "") == index for sample in self._dataset.samples], float)

    def _has_known_classes(self) -> Array:
        """An unreadable mask is not known to lack a class."""
        return np.array([not (own and own.error) for own in self._scan.annotations], bool)
