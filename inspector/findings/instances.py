"""Whether the masks number objects, and not classes."""

from collections.abc import Iterator

from inspector import values
from inspector.dataset.layout.words import hints
from inspector.findings.case import Case
from inspector.findings.model import Finding, found
from inspector.wording import listed


def instance_evidence(case: Case) -> str | None:
    dataset = case.dataset
    if case.choice.given or not dataset.has_masks:
        return None
    if case.choice.label_map and case.choice.label_map.fits and not _is_named_so(case):
        return None
    numbers = [value for value in case.scan.clean_census.pixels_by_value if isinstance(value, int) and value != 65535]
    high = [number for number in numbers if number > 255]
    if _count_within_blocks(set(numbers)) and high[-1] > 10 * len(numbers):
        examples = listed(high[-4:])
        return f"The values count up within blocks, as class and instance packed into one number do: {examples}."
    if _is_named_so(case):
        return f"The mask set is called {dataset.mask_sets[0]}."
    return "Every mask numbers its regions from 1 up to a count of its own." if numbers and _count_up(case) else None


def _count_within_blocks(numbers: set[int]) -> bool:
    """Packed ids count on from a multiple of 256 or of 1000. Large class indices lie anywhere."""
    starts = (n for n in numbers if n > 255 and n + 1 in numbers and n - 1 not in numbers)
    return any(start % 256 <= 1 or start % 1000 <= 1 for start in starts)


def _is_named_so(case: Case) -> bool:
    return "instance" in hints(case.dataset.mask_sets[0])


def _count_up(case: Case) -> bool:
    counts = set()
    for mask in case.scan.masks:
        if mask and not mask.error:
            numbers = [number for number in values.numbers_of(mask.entries).tolist() if number not in (0, 255)]
            if numbers != list(range(1, len(numbers) + 1)):
                return False
            counts.add(len(numbers))
    return len(counts) >= 4 and max(counts) >= 6


def instance_masks(case: Case) -> Iterator[Finding]:
    if evidence := instance_evidence(case):
        yield found("instance-mask", evidence, (path for path, _ in case.masks()))


CHECKS = (instance_masks,)
