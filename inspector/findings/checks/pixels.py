"""These checks find blank images and no-data pixels."""

import os
from collections.abc import Iterator

from inspector.basics.wording import counted, listed, percent
from inspector.findings.model import Finding, excluding, found
from inspector.labeling.context import Context
from inspector.scanning.blankness import Blankness
from inspector.scanning.facts import PixelFacts, blank_images


def blank(context: Context) -> Iterator[Finding]:
    scan, excluded = context.whole, context.corrections.excluded_files(context.dataset)
    kinds = {scan.dataset.samples[at].image: kind for at, kind in blank_images(scan.images).items()}
    if files := [path for path in kinds if path not in excluded]:
        nearly = " or nearly so" if any(kinds[path] == Blankness.NEARLY for path in files) else ""
        names = listed(map(os.path.basename, files), 3)
        message = f"There is one value only{nearly} in {counted(len(files), 'image')}: {names}."
        yield found("blank-image", message, files, excluding(files, safe=False))


def no_data(context: Context) -> Iterator[Finding]:
    numbers, shares = set(), {}
    for path, facts in context.scan.by_id():
        header = None if facts.error else facts.header
        if isinstance(facts, PixelFacts) and header and header.no_data is not None:
            numbers.add(header.no_data)
            shares[path] = 1 - facts.moments[0].min() / header.pixel_count
    if shares:
        worst = max(shares, key=shares.__getitem__)
        spelled = listed(f"{number:.10g}" for number in sorted(numbers))
        message = (
            f"No-data ({spelled}) is in {counted(len(shares), 'image')}, "
            f"and fills {percent(shares[worst])} of {os.path.basename(worst)}. The mean and deviation leave it out."
        )
        yield found("no-data", message, shares, excluding(shares, safe=False))


CHECKS = (blank, no_data)
