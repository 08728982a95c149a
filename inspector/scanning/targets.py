"""What the scan learns of a target that is a table of boxes or a picture."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from inspector.dataset import Sample
from inspector.dataset.boxes import BoxReading, BoxTable, read_boxes
from inspector.dataset.decoding import Header, read_header, read_raster
from inspector.errors import UnreadableFile
from inspector.wording import spelled_size


@dataclass(frozen=True, slots=True, eq=False)
class TargetFacts:
    header: Header | None = None
    table: BoxTable | None = None
    error: str | None = None

    @property
    def count(self) -> int:
        """Of boxes."""
        return self.table.count if self.table else 0


def target_facts(sample: Sample, reading: BoxReading | None, decode: bool) -> TargetFacts:
    assert sample.target
    try:
        if reading:
            return TargetFacts(table=read_boxes(sample.target, reading))
        return TargetFacts(
            read_raster(sample.target, sample.yuv).header if decode else read_header(sample.target, sample.yuv)
        )
    except UnreadableFile as error:
        return TargetFacts(error=error.cause)


def usual_scale(pairs: Sequence[tuple[Header, Header]]) -> float:
    """How many times larger most targets are than their images."""
    scales = Counter(round(2 * target.width / image.width) / 2 or target.width / image.width for image, target in pairs)
    return scales.most_common(1)[0][0] if scales else 1


def scale_fault(image: Header, target: Header, scale: float) -> str | None:
    if target.size == (round(image.height * scale), round(image.width * scale)):
        return None
    return f"is {spelled_size(target.size)}, which is not {scale:g} times {spelled_size(image.size)}"
