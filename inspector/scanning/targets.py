"""Compares boxes and target pictures with their images. Samples are given by their position."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from inspector.basics.wording import spelled_size
from inspector.dataset.boxes.table import BoxTable
from inspector.dataset.decoding import Header
from inspector.scanning.facts import ImageFacts

PicturePairs = Mapping[int, tuple[Header, Header]]


def box_faults(images: Sequence[ImageFacts], tables: Mapping[int, BoxTable]) -> dict[int, list[str]]:
    """Returns for each sample with bad boxes what is wrong on which line."""
    return {
        at: [f"line {table.lines[row]} {fault}" for row, fault in faults.items()]
        for at, table in tables.items()
        if (image := images[at].header) and (faults := table.faults(image.size))
    }


def box_texts(tables: Iterable[BoxTable]) -> dict[int, dict[str, int]]:
    """Numbers the texts of each column that holds any."""
    texts: dict[int, set[str]] = {}
    for table in tables:
        for place, own in table.texts.items():
            texts.setdefault(place, set()).update(own)
    return {place: {text: code for code, text in enumerate(sorted(own))} for place, own in sorted(texts.items())}


def usual_scale(pairs: PicturePairs) -> float:
    """Returns how many times larger most target pictures are than their images."""
    ratios = (target.width / image.width for image, target in pairs.values())
    scales = Counter(round(2 * ratio) / 2 or ratio for ratio in ratios)
    return scales.most_common(1)[0][0] if scales else 1


def odd_scales(pairs: PicturePairs, scale: float) -> dict[int, str]:
    """Returns for each target picture that is not at this scale how it differs."""
    return {
        at: f"is {spelled_size(target.size)}, which is not {scale:g} times {spelled_size(image.size)}"
        for at, (image, target) in pairs.items()
        if target.size != (round(image.height * scale), round(image.width * scale))
    }
