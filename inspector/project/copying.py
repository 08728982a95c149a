"""This module copies the work on samples from one mask set's project to another's."""

from collections.abc import Collection
from dataclasses import replace

from inspector.dataset import Dataset
from inspector.dataset.marks import images_of, with_keys
from inspector.project.model import Project


def with_sample_work(project: Project, other: Project, dataset: Dataset) -> Project:
    """Adds the other project's tags, notes, moves and exclusions, for the samples that this dataset has too.

    Nothing of the project's own is lost: its moves stand, and its notes come first. Reviews are left out, since they
    vouch for other masks.
    """

    def shared(keys: Collection[str]) -> list[str]:
        return [key for key, image in images_of(dataset, keys).items() if dataset.positions([image])]

    def joined(own: dict[str, tuple[str, ...]], added: dict[str, list[str]]) -> dict[str, tuple[str, ...]]:
        return own | {name: with_keys(own.get(name, ()), keys, is_on=True) for name, keys in added.items() if keys}

    marks, corrections = project.marks, project.corrections
    tags = joined(marks.tags, {tag: shared(keys) for tag, keys in other.marks.tags.items()})
    notes = dict(marks.notes)
    for key in shared(other.marks.notes):
        own, added = notes.get(key, ""), other.marks.notes[key]
        notes[key] = added if own in added else own if added in own else f"{own} {added}"
    settled = {key for keys in corrections.moved.values() for key in keys}
    moves = {split: shared(set(keys) - settled) for split, keys in other.corrections.moved.items()}
    excluded = with_keys(corrections.excluded, shared(other.corrections.excluded), is_on=True)
    return replace(
        project,
        marks=replace(marks, tags=dict(sorted(tags.items())), notes=notes),
        corrections=replace(corrections, moved=joined(corrections.moved, moves), excluded=excluded),
    )
