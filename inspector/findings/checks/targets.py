"""These checks cover targets that are boxes or pictures."""

import os
from collections import Counter
from collections.abc import Iterator

from inspector.basics.wording import counted, differing_axes, listed
from inspector.findings.model import Finding, excluding, found
from inspector.labeling.context import Context
from inspector.scanning import Scan


def bad_boxes(scan: Scan) -> Iterator[Finding]:
    faults = {scan.dataset.samples[position].annotation_id: rows for position, rows in scan.box_faults.items()}
    if faults:
        examples = (f"{os.path.basename(path)}, {fault}" for path, rows in faults.items() for fault in rows)
        count = sum(map(len, faults.values()))
        message = (
            f"{counted(count, 'box')} in {counted(len(faults), 'table')} cannot be right: {listed(examples, 3, '; ')}."
        )
        yield found("bad-box", message, faults, excluding(faults, safe=False))


def skipped_rows(context: Context) -> Iterator[Finding]:
    samples = context.dataset.samples
    remarks = {samples[at].annotation_id: table.remarks for at, table in context.scan.tables.items()}
    if lines := [f"{os.path.basename(path)}, line {line}" for path, own in remarks.items() for line in own]:
        message = f"These rows were taken for comments or totals: {listed(lines, 3, '; ')}."
        yield found("skipped-row", message, (path for path, own in remarks.items() if own))


def odd_scales(scan: Scan) -> Iterator[Finding]:
    if odd := scan.odd_scales:
        position = next(iter(odd))
        files = [scan.dataset.samples[at].annotation_id for at in odd]
        message = f"{counted(len(odd), 'target')} cannot fit the image: {os.path.basename(files[0])} {odd[position]}."
        yield found("size-mismatch", message, files, excluding(files), fix="Give every pair the same scale.")


def odd_channels(scan: Scan) -> Iterator[Finding]:
    samples = scan.dataset.samples
    headers = {samples[at].annotation_id: facts.header for at, facts in scan.pictures.items() if facts.header}
    if len(counts := Counter(header.channels for header in headers.values())) > 1:
        usual = next(header for header in headers.values() if header.channels == counts.most_common(1)[0][0])
        files = [path for path, header in headers.items() if header.channels != usual.channels]
        axes = differing_axes(files[0], headers[files[0]].shape, usual.shape)
        message, fix = f"The targets differ in their channels. {axes}", "Correct or exclude the odd targets."
        yield found("mixed-channels", message, files, excluding(files, safe=False), fix=fix)


def _of_scan(context: Context) -> Iterator[Finding]:
    yield from bad_boxes(context.scan)
    yield from odd_scales(context.scan)
    yield from odd_channels(context.scan)


CHECKS = (skipped_rows, _of_scan)
