"""This module decides whether whole images take their labels from their folders or from a table."""

from collections import defaultdict

from inspector.basics.advice import Advice, joined
from inspector.basics.decisions import NONE, decided
from inspector.basics.errors import InspectorError
from inspector.basics.wording import counted, listed
from inspector.dataset.formats.label_table import find_label_table
from inspector.dataset.model import Dataset
from inspector.dataset.structure.origins import pattern_of
from inspector.dataset.structure.words import tokens
from inspector.storage import relative


def with_labels(unlabelled: Dataset, by_folders: Dataset | None) -> Dataset:
    wanted = unlabelled.source.labels_from
    if wanted == NONE:
        return unlabelled.with_decision(decided("label-source", NONE, (), True, "No labels are used."), noted=False)
    try:
        by_table = find_label_table(unlabelled)
    except InspectorError as error:
        if wanted == "table":
            raise
        decision = decided("label-source", "folders" if by_folders else NONE, (), False, str(error))
        return (by_folders or unlabelled).with_decision(decision)
    if wanted and not (by_table if wanted == "table" else by_folders):
        missing = "table of labels" if wanted == "table" else "class folders"
        advice = Advice(" Leave out --labels-from, or give --labels.")
        raise InspectorError(joined(f"{unlabelled.source.path} has no {missing}.", advice))
    if not (by_table and by_folders):
        return by_folders or by_table or unlabelled
    tables = listed(relative(path, unlabelled.source.path) for path in by_table.tables)
    disputed = _disputed(by_folders, by_table)
    reason = f"{tables} groups the images as their folders do."
    if disputed:
        reason = f"{tables} groups {counted(len(disputed), 'image')} otherwise than their folders do."
    # Folders such as `part1` and `part2` more often divide a download than name classes.
    are_numbered = len({pattern_of(tokens(name)) for name in by_folders.classes}) == 1
    chosen = wanted or ("table" if disputed and are_numbered else "folders")
    decision = decided("label-source", chosen, ("folders", "table"), not disputed, reason, disputed)
    return (by_table if chosen == "table" else by_folders).with_decision(decision)


def _disputed(by_folders: Dataset, by_table: Dataset) -> list[str]:
    """Matches each folder with its most common label in the table, and returns the images that do not fit."""
    folder_of = {sample.image: sample.label for sample in by_folders.samples}
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for sample in by_table.samples:
        if sample.label and (folder := folder_of.get(sample.image)):
            groups[folder, sample.label].append(sample.image)
    matched: dict[str, str] = {}
    disputed = []
    for (folder, label), images in sorted(groups.items(), key=lambda group: -len(group[1])):
        names_another_folder = label != folder and label in by_folders.classes
        if folder in matched or label in matched.values() or names_another_folder:
            disputed += images
        else:
            matched[folder] = label
    return disputed
