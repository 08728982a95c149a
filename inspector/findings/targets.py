"""Findings about targets that are boxes or pictures."""

import os
from collections.abc import Iterator

from inspector.findings.case import Case
from inspector.findings.model import Finding, excluding, found
from inspector.scanning import Scan
from inspector.wording import counted, listed


def bad_boxes(scan: Scan) -> Iterator[Finding]:
    faults = {scan.dataset.samples[position].target or "": rows for position, rows in scan.box_faults.items()}
    if faults:
        examples = (f"{os.path.basename(path)}, {fault}" for path, rows in faults.items() for fault in rows)
        count = sum(map(len, faults.values()))
        message = f"{counted(count, 'box')} in {counted(len(faults), 'table')}: {listed(examples, 3, '; ')}."
        yield found("bad-box", message, faults, excluding(faults, safe=False))


def odd_scales(scan: Scan) -> Iterator[Finding]:
    if odd := scan.odd_scales:
        position = next(iter(odd))
        files = [scan.dataset.samples[at].target or "" for at in odd]
        message = f"{counted(len(odd), 'target')} cannot fit the image: {os.path.basename(files[0])} {odd[position]}."
        yield found("size-mismatch", message, files, excluding(files), fix="Give every pair the same scale.")


def _of_scan(case: Case) -> Iterator[Finding]:
    yield from bad_boxes(case.scan)
    yield from odd_scales(case.scan)


CHECKS = (_of_scan,)
