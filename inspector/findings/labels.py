"""Findings about how the palette fits the masks."""

from collections.abc import Iterator

from inspector.dataset.one_hot import SEVERAL_CHANNELS
from inspector.findings.model import Finding, found
from inspector.palette import UNMAPPED
from inspector.scanning import Coverage
from inspector.values import spelled
from inspector.wording import counted, listed


def unmapped_values(coverage: Coverage) -> Iterator[Finding]:
    if unmapped := coverage.unmapped:
        names = (f"{spelled(c.value)} ({counted(c.pixels, 'pixel')} in {counted(c.files, 'file')})" for c in unmapped)
        is_one_hot = any(mask and mask.header and mask.header.mode == "one-hot" for mask in coverage.scan.masks)
        overlaps = is_one_hot and any(count.value == SEVERAL_CHANNELS for count in unmapped)
        yield found(
            "unmapped-value",
            f"The palette has no class for {counted(len(unmapped), 'value')}: {listed(names, separator='; ')}."
            + f" {SEVERAL_CHANNELS} stands for pixels where one-hot channels overlap." * overlaps,
            "Give each value a class in the palette, or ignore it.",
            coverage.scan.mask_files(coverage.holders([UNMAPPED])),
        )
