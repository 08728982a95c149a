"""A query picks and orders samples. The grid's filters, `find` and `mark` all ask one."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from inspector.basics.errors import InspectorError
from inspector.basics.values import Array, Value
from inspector.basics.wording import choose_from
from inspector.dataset import Dataset
from inspector.findings import Finding
from inspector.inspection import Inspection
from inspector.labeling.coverage import Coverage
from inspector.viewing.coloring import matching

Pixels = int | frozenset[Value]
"""Pixels are named by their class's index, or by their stored values. Labels of whole images have indices too."""


@dataclass(frozen=True)
class Query:
    """A query is a set of conditions, all of which a sample must meet, and an order."""

    has: tuple[Pixels, ...] = ()
    lacks: tuple[Pixels, ...] = ()
    splits: tuple[str, ...] = ()
    """Any of these will do, as will any of the sizes and any of the findings."""
    without_splits: tuple[str, ...] = ()
    sizes: tuple[tuple[int, int], ...] = ()
    without_sizes: tuple[tuple[int, int], ...] = ()
    findings: tuple[str, ...] = ()
    without_findings: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    without_tags: tuple[str, ...] = ()
    reviewed: bool | None = None
    excluded: bool | None = None
    noted: bool | None = None
    corrected: bool | None = None
    text: str = ""
    """This is a part of the sample's name or of its note."""
    among: Sequence[int] | None = None
    """Only the samples at these positions are looked at."""
    most: Pixels | None = None
    """The samples that these pixels cover most come first."""
    least: Pixels | None = None
    """The samples that these pixels cover least come first, and those without any last."""

    @property
    def needs_scan(self) -> bool:
        """Returns whether the answer depends on what the files hold."""
        is_sorted = self.most is not None or self.least is not None
        return bool(self.has or self.lacks or self.sizes or self.without_sizes or is_sorted)


class Search:
    """A search answers queries on all of an inspection's samples, the excluded ones too.

    While the scan has only the first samples, `dataset` gives all of them. The others then neither have nor lack a
    class or a size.
    """

    def __init__(
        self,
        inspection: Inspection,
        findings: Iterable[Finding] = (),
        coverage: Coverage | None = None,
        dataset: Dataset | None = None,
    ) -> None:
        self._scan, self._project = inspection.scan, inspection.project
        self._inspection = inspection
        self._dataset = dataset or self._scan.dataset
        self._findings = tuple(findings)
        self._coverage = coverage or Coverage(inspection.context.whole, inspection.context.choice.palette)

    def positions(self, query: Query) -> list[int]:
        found = self._unsorted(query)
        if query.most is not None:
            found = found[np.argsort(-self.shares(query.most)[found], kind="stable")]
        elif query.least is not None:
            shares = self.shares(query.least)[found]
            found = found[np.argsort(np.where(shares > 0, shares, np.inf), kind="stable")]
        return found.tolist()

    def count(self, query: Query) -> int:
        return len(self._unsorted(query))

    @property
    def tag_counts(self) -> dict[str, int]:
        return {tag: self.count(Query(tags=(tag,))) for tag in self._project.marks.tags}

    @property
    def finding_counts(self) -> dict[str, int]:
        """Counts the samples of each finding that has any, by its code."""
        counts = {finding.code: self.count(Query(findings=(finding.code,))) for finding in self._findings}
        return {code: count for code, count in counts.items() if count}

    @property
    def size_counts(self) -> dict[tuple[int, int], int]:
        return self._scan.sizes

    @property
    def moved_dataset(self) -> Dataset:
        """Returns the dataset with the user's moves between splits."""
        if self._dataset is self._scan.dataset:
            return self._inspection.context.moved.dataset
        moved = self._project.corrections.moved_images(self._dataset)
        return self._dataset.with_splits(moved) if moved else self._dataset

    @property
    def classes(self) -> dict[int, str]:
        """Returns the classes' names by index."""
        if self._dataset.has_masks:
            return {label.index: label.name for label in self._coverage.palette.classes}
        return {index: name for name, index in self._dataset.classes.items()}

    def pixels_of(self, wanted: str | int) -> Pixels:
        """Returns the class with this name or, failing that, with this number, or else a group's member so named."""
        classes = self.classes
        named = [index for index, name in classes.items() if name == wanted]
        if len(named) > 1:
            raise InspectorError(f"The classes {named[0]} and {named[1]} are both named {wanted!r}. Give the index.")
        numbered = [index for index in classes if str(index) == str(wanted)]
        if named or numbered:
            return (named or numbered)[0]
        members = self._coverage.palette.member_names
        if values := frozenset(value for value, name in members.items() if name == wanted):
            return values
        names = dict.fromkeys([*classes.values(), *members.values()])
        next_step = choose_from(str(wanted), names) if names else "This dataset has no classes."
        raise InspectorError(f"There is no class {wanted!r}. {next_step}")

    def shares(self, pixels: Pixels) -> Array:
        """Returns for each sample the share of it that these pixels cover. A label covers its whole image."""
        if not self._dataset.has_masks:
            classes = self._dataset.classes
            return np.array([classes.get(sample.label or "") == pixels for sample in self._dataset.samples], float)
        if isinstance(pixels, int):
            return self._padded(self._coverage.shares(pixels))
        rows, is_wanted = self._coverage.scan.occurrences, matching(self._coverage.match, stored=pixels)
        own = np.bincount(rows.samples, rows.pixels * is_wanted[rows.entries])
        return self._padded(own / np.bincount(rows.samples, rows.pixels).clip(1))

    def _unsorted(self, query: Query) -> Array:
        is_wanted = np.ones(len(self._dataset), bool)
        for meets in (*self._by_content(query), *self._by_marks(query)):
            is_wanted &= meets
        if query.among is None:
            return np.flatnonzero(is_wanted)
        among = np.array(query.among, np.intp)
        return among[is_wanted[among]]

    def _by_content(self, query: Query) -> Iterator[Array]:
        """Yields for each condition on the files which samples meet it."""
        yield from (self.shares(pixels) > 0 for pixels in query.has)
        yield from ((self.shares(pixels) == 0) & self._has_known_classes() for pixels in query.lacks)
        if query.sizes:
            yield self._sized(query.sizes)
        if query.without_sizes:
            yield self._sized(self._scan.sizes.keys() - query.without_sizes)
        if query.findings:
            yield self._found_by(query.findings)
        if query.without_findings:
            yield ~self._found_by(query.without_findings)

    def _by_marks(self, query: Query) -> Iterator[Array]:
        """Yields for each condition on the user's work, or on names, which samples meet it."""
        dataset, marks = self._dataset, self._project.marks
        yield from (self._owning(marks.tagged(dataset, tag)) for tag in query.tags)
        yield from (~self._owning(marks.tagged(dataset, tag)) for tag in query.without_tags)
        if query.splits:
            yield self._in_splits(query.splits)
        if query.without_splits:
            yield ~self._in_splits(query.without_splits)
        if query.reviewed is not None:
            yield self._owning(marks.reviewed_images(dataset)) == query.reviewed
        if query.excluded is not None:
            yield self._owning(self._project.corrections.excluded_files(dataset)) == query.excluded
        if query.corrected is not None:
            yield self._owning(self._project.corrections.corrected_images(dataset)) == query.corrected
        if query.noted is not None:
            yield self._owning(marks.notes_by_image(dataset)) == query.noted
        if text := query.text.casefold():
            noted = (image for image, note in marks.notes_by_image(dataset).items() if text in note.casefold())
            yield np.array([text in sample.name.casefold() for sample in dataset.samples], bool) | self._owning(noted)

    def _owning(self, files: Iterable[str]) -> Array:
        owns = np.zeros(len(self._dataset), bool)
        owns[self._dataset.positions(files)] = True
        return owns

    def _in_splits(self, splits: Collection[str]) -> Array:
        return np.array([sample.split in splits for sample in self.moved_dataset.samples], bool)

    def _found_by(self, codes: Collection[str]) -> Array:
        return self._owning(path for finding in self._findings if finding.code in codes for path in finding.files)

    def _sized(self, sizes: Collection[tuple[int, int]]) -> Array:
        return self._padded(
            np.array([bool(own.header and own.header.size in sizes) for own in self._scan.images], bool)
        )

    def _has_known_classes(self) -> Array:
        """An unreadable mask is not known to lack a class."""
        if not self._dataset.has_masks:
            return np.ones(len(self._dataset), bool)
        return self._padded(np.array([not (own and own.error) for own in self._coverage.scan.annotations], bool))

    def _padded(self, scanned: Array) -> Array:
        """Adds zeros for the samples that the scan has not reached."""
        return np.pad(scanned, (0, len(self._dataset) - len(scanned)))
