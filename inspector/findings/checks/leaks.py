"""These checks find samples that belong together, and lie in different splits."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence

from inspector.basics.wording import counted, listed
from inspector.dataset import Dataset
from inspector.findings.model import Finding, found
from inspector.labeling.context import Context

Names = Sequence[str | None]
"""These give each sample of a dataset the name of its group, if it has one."""


def positions_by_name(names: Names) -> dict[str, list[int]]:
    positions = defaultdict(list)
    for position, name in enumerate(names):
        if name is not None:
            positions[name].append(position)
    return dict(positions)


def is_divided(positions: Sequence[int], dataset: Dataset) -> bool:
    return len({dataset.samples[position].split for position in positions} - {None}) > 1


def divided_groups(dataset: Dataset, names: Names = ()) -> Iterator[Finding]:
    """Reports the volumes, and the groups of these names, that lie in several splits."""
    volumes = positions_by_name([sample.group for sample in dataset.samples])
    groups = [*((os.path.basename(path), own) for path, own in volumes.items()), *positions_by_name(names).items()]
    if divided := [(name, positions) for name, positions in groups if is_divided(positions, dataset)]:
        files = (dataset.samples[position].image for _, positions in divided for position in positions)
        examples = listed(name for name, _ in divided)
        message = f"More than one split has samples of {counted(len(divided), 'group')}: {examples}."
        yield found("divided-group", message, files)


def divided_volumes(context: Context) -> Iterator[Finding]:
    return divided_groups(context.dataset)


CHECKS = (divided_volumes,)
