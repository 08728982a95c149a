"""This module finds the samples that belong together, such as those of one patient, so that one split gets them all."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inspector.basics.advice import Advice, joined
from inspector.basics.values import Array
from inspector.basics.wording import counted, listed
from inspector.exporting.planning.name_pattern import group_sizes, groups_by_pattern, spelled_groups
from inspector.exporting.settings import ExportSettings
from inspector.findings import Finding
from inspector.findings.checks.leaks import Names, positions_by_name
from inspector.findings.model import found
from inspector.scanning import Scan
from inspector.scanning.duplicates import connected
from inspector.scanning.related import Link
from inspector.scanning.related.names import origins_of


@dataclass(frozen=True, eq=False)
class Pool:
    """A pool holds the samples that are to be split. They go by their positions in the scan."""

    scan: Scan
    is_member: Array
    samples: Array
    classes: Array
    """The member `samples[n]` holds the class `classes[n]`."""

    @cached_property
    def positions(self) -> list[int]:
        return np.flatnonzero(self.is_member).tolist()

    @cached_property
    def copies(self) -> list[list[int]]:
        return [group for group in self._members_of(self.scan.duplicates.same) if group[1:]]

    @cached_property
    def near_copies(self) -> list[list[int]]:
        return self._linked(link for link in self.scan.relatives.links if link.is_sure and link.relation != "augmented")

    @cached_property
    def augmented(self) -> list[list[int]]:
        return self._linked(link for link in self.scan.relatives.links if link.is_sure and link.relation == "augmented")

    @property
    def duplicates(self) -> list[list[int]]:
        return [*self.copies, *self.near_copies, *self.augmented]

    def guesses(self) -> list[list[int]]:
        """Returns the members that seem to come from one recording, patient or source image, unless copies say so."""
        groups = [*self._members_of(self.scan.relatives.guesses), *self.duplicates]
        known = {at: group[0] for group in self._joined(self.duplicates) for at in group}
        return [group for group in self._joined(groups) if len({known[at] for at in group}) > 1]

    def named(self, names: Names) -> list[list[int]]:
        """Returns the members that have each name."""
        return self._members_of(positions_by_name(names).values())

    def groups(self, names: Names, guesses: Iterable[list[int]] = ()) -> list[list[int]]:
        """Joins the members that share a name, a volume, a picture or one of these groups."""
        volumes = self.named([sample.group for sample in self.scan.dataset.samples])
        return self._joined([*self.duplicates, *volumes, *self.named(names), *guesses])

    def _joined(self, groups: list[list[int]]) -> list[list[int]]:
        pairs = [(own[0], other) for own in groups for other in own[1:]]
        return [group for group in connected(len(self.is_member), pairs) if self.is_member[group[0]]]

    def _linked(self, links: Iterable[Link]) -> list[list[int]]:
        return [pair for pair in self._members_of(link[:2] for link in links) if pair[1:]]

    def _members_of(self, groups: Iterable[Sequence[int]]) -> list[list[int]]:
        members = ([position for position in group if self.is_member[position]] for group in groups)
        return list(filter(None, members))


@dataclass(frozen=True)
class Grouping:
    names: Names = ()
    notes: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    guesses: Sequence[list[int]] = ()
    """These members are kept together on a guess."""


def grouping_of(pool: Pool, settings: ExportSettings) -> Grouping:
    if settings.groups == "pattern":
        return _by_pattern(pool, settings.group_pattern)
    splits = len(settings.shares)
    return _with_guesses(pool, _by_folder(pool, splits), splits) if settings.groups == "folders" else Grouping()


def _with_guesses(pool: Pool, grouping: Grouping, splits: int) -> Grouping:
    """Also keeps together what seems to have one source, as long as the splits can still be filled."""
    group_of = {at: group[0] for group in pool.groups(grouping.names) for at in group}
    guesses = [sorted(own) for own in pool.guesses() if len({group_of[at] for at in own}) > 1]
    if not guesses:
        return grouping
    samples, by_size = pool.scan.dataset.samples, sorted(guesses, key=len, reverse=True)
    examples = listed(by_size, 3, word=lambda own: f"that of {samples[own[0]].name} ({len(own):,} samples)")
    guess = (
        f"By their names or content, {sum(map(len, guesses)):,} samples seem to come from "
        f"{counted(len(guesses), 'source')}, such as a recording, a patient or one image: {examples}."
    )
    if len(pool.groups(grouping.names, guesses)) < splits:
        message = f"{guess} That is too few to fill {splits} splits, so they are divided."
        files = (samples[at].image for own in guesses for at in own)
        fix = "Hold out another recording, since these scores will look better than they are."
        leak = replace(
            found("split-leak", message, files, severity="warning", fix=fix), relation="source", is_guess=True
        )
        return replace(grouping, findings=(leak,))
    note = joined(f"{guess} Each stays in one split.", Advice(" To split inside them, use --groups none."))
    return replace(grouping, notes=(*grouping.notes, note), guesses=guesses)


def _by_pattern(pool: Pool, pattern: str) -> Grouping:
    samples = pool.scan.dataset.samples
    names = groups_by_pattern(pattern, samples)
    sizes = group_sizes(names[position] for position in pool.positions)
    notes = [f"The pattern {pattern} gives {spelled_groups(sizes)}. Each stays in one split."] if sizes else []
    if set(sizes.values()) == {1}:
        notes = [f"The pattern {pattern} gives each sample a group of its own, so it keeps none together."]
    findings = []
    if missed := [samples[position] for position in pool.positions if names[position] is None]:
        examples = listed((sample.name for sample in missed), 3)
        message = f"{pattern} does not match {len(missed):,} of {counted(len(pool.positions), 'name')}: {examples}."
        findings.append(found("ungrouped-samples", message, (sample.image for sample in missed)))
    return Grouping(names, tuple(notes), tuple(findings))


def _by_folder(pool: Pool, splits: int) -> Grouping:
    """Groups samples by the outermost folders that can fill the splits, so that a patient's visits stay together."""
    origins = origins_of(pool.scan.dataset)
    notes: tuple[str, ...] = ()
    for depth in range(1, max(map(len, origins), default=0) + 1):
        names = ["/".join(origin[:depth]) or None for origin in origins]
        folders = pool.named(names)
        if _are_classes(folders, pool.samples, pool.classes):
            notes = ("Each subfolder holds a class of its own, so every split gets samples from each.",)
        elif len(pool.groups(names)) >= splits:
            if all(len(folder) == 1 for folder in folders):
                return Grouping(notes=notes)
            sizes = group_sizes(names[position] for position in pool.positions)
            advice = Advice(" To split inside them, use --groups none.")
            note = joined(f"Each subfolder stays in one split. They make {spelled_groups(sizes)}.", advice)
            return Grouping(names, (*notes, note))
        elif len(folders) > 1 and not notes:
            notes = (
                f"{len(folders)} subfolders are too few or too alike to fill {splits} splits, so a subfolder may be "
                "in several. If each is one patient or video, scores will look better than they are.",
            )
    return Grouping(notes=notes)


def _are_classes(folders: list[list[int]], samples: Array, classes: Array) -> bool:
    """Tells whether each folder has a class that no other has. One may lack it, as a folder of healthy cases does."""
    folder_of = {sample: number for number, folder in enumerate(folders) for sample in folder}
    holders = defaultdict(set)
    for sample, kind in zip(samples.tolist(), classes.tolist(), strict=True):
        holders[kind].add(folder_of.get(sample))
    owners = {number for numbers in holders.values() if len(numbers) == 1 for number in numbers} - {None}
    return len(owners) >= max(2, len(folders) - 1)
