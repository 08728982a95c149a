"""What the scan learns of a target that is a table of boxes or a picture."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from inspector.basics.errors import UnreadableFile
from inspector.basics.wording import spelled_size
from inspector.dataset import Sample
from inspector.dataset.boxes.csv_files import read_boxes
from inspector.dataset.boxes.table import BoxReading, BoxTable
from inspector.dataset.decoding import Header
from inspector.dataset.decoding.placeholders import placeholder_cause
from inspector.scanning.facts import ImageFacts, PixelFacts, image_facts, pixel_facts


@dataclass(frozen=True, slots=True, eq=False)
class TargetFacts:
    header: Header | None = None
    table: BoxTable | None = None
    error: str | None = None
    pixels: PixelFacts | None = None
    """Of a picture that was decoded."""

    @property
    def count(self) -> int:
        """Of boxes."""
        return self.table.count if self.table else 0


def target_facts(sample: Sample, reading: BoxReading | None, decode: bool) -> TargetFacts:
    assert sample.target
    if reading:
        try:
            return TargetFacts(table=read_boxes(sample.target, reading))
        except UnreadableFile as error:
            return TargetFacts(error=placeholder_cause(sample.target) or error.cause)
    facts = (pixel_facts if decode else image_facts)(sample.target, sample.yuv)
    if facts.error:
        return TargetFacts(error=facts.error)
    return TargetFacts(facts.header, pixels=facts if isinstance(facts, PixelFacts) else None)


def box_faults(images: Sequence[ImageFacts], targets: Sequence[TargetFacts]) -> dict[int, list[str]]:
    """For each sample with bad boxes, what is wrong on which line."""
    return {
        at: [f"line {target.table.lines[row]} {fault}" for row, fault in faults.items()]
        for at, (image, target) in enumerate(zip(images, targets, strict=False))
        if image.header and target.table and (faults := target.table.faults(image.header.size))
    }


def box_texts(targets: Sequence[TargetFacts]) -> dict[int, dict[str, int]]:
    """For each column of the tables that holds text, a number for each text."""
    texts: dict[int, set[str]] = {}
    for table in (target.table for target in targets if target.table):
        for place, own in table.texts.items():
            texts.setdefault(place, set()).update(own)
    return {place: {text: code for code, text in enumerate(sorted(own))} for place, own in sorted(texts.items())}


def usual_scale(images: Sequence[ImageFacts], targets: Sequence[TargetFacts]) -> float:
    """How many times larger most picture targets are than their images."""
    ratios = (target.width / image.width for _, image, target in _picture_pairs(images, targets))
    scales = Counter(round(2 * ratio) / 2 or ratio for ratio in ratios)
    return scales.most_common(1)[0][0] if scales else 1


def odd_scales(images: Sequence[ImageFacts], targets: Sequence[TargetFacts], scale: float) -> dict[int, str]:
    """For each picture target that is not at this scale, how it differs."""
    return {
        at: f"is {spelled_size(target.size)}, which is not {scale:g} times {spelled_size(image.size)}"
        for at, image, target in _picture_pairs(images, targets)
        if target.size != (round(image.height * scale), round(image.width * scale))
    }


def _picture_pairs(
    images: Sequence[ImageFacts], targets: Sequence[TargetFacts]
) -> Iterator[tuple[int, Header, Header]]:
    for at, (image, target) in enumerate(zip(images, targets, strict=False)):
        if image.header and target.header:
            yield at, image.header, target.header
