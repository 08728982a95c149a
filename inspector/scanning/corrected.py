"""This module brings a scan up to date with the corrected masks, and reads only those that are new to it."""

import threading
from dataclasses import dataclass, field, replace
from typing import cast

from inspector.basics.values import Codes
from inspector.dataset import Sample
from inspector.dataset.corrections import Corrections
from inspector.dataset.sources import CorrectedMask
from inspector.dataset.sources.corrected import CONTRADICTED, STALE, MaskCorrection
from inspector.palette import Palette, PaletteChoice
from inspector.palette.reserved import is_contradicted
from inspector.palette.white import White
from inspector.scanning.duplicates import Duplicates
from inspector.scanning.facts import ImageFacts, MaskFacts, sources_of
from inspector.scanning.related import Relatives
from inspector.scanning.result import Scan
from inspector.scanning.scanner import read_facts, work_for
from inspector.work import Work

_ONE_AT_A_TIME = threading.Lock()  # After a stroke several jobs ask at once, and only the first should read.


@dataclass(frozen=True, eq=False, repr=False)
class CorrectedScan(Scan):
    """What the values mean is still decided by the stored masks, so painting one mask never relabels another."""

    stored: Scan = field(kw_only=True)
    stand_ins: dict[int, Codes] = field(kw_only=True)
    """These are listed by the positions of the masks that seem to have been copied back."""

    def choose_palette(self, given: Palette | None = None) -> PaletteChoice:
        return self.stored.choose_palette(given)

    @property
    def default_choice(self) -> PaletteChoice:
        return self.stored.default_choice

    @property
    def white(self) -> White | None:
        return self.stored.white

    @property
    def duplicates(self) -> Duplicates:
        return self.stored.duplicates

    @property
    def relatives(self) -> Relatives:
        return self.stored.relatives


def with_corrected_masks(scan: Scan, corrections: Corrections, work: Work) -> Scan:
    if not (corrections.masks and scan.dataset.has_masks):
        return scan
    with _ONE_AT_A_TIME:
        known = scan.corrected_facts
        if known.latest is None or known.masks != corrections.masks:
            known.latest, known.masks = _corrected(scan, corrections, work), corrections.masks
        return known.latest


def _corrected(scan: Scan, corrections: Corrections, work: Work) -> Scan:
    dataset, known = scan.dataset, scan.corrected_facts.facts
    samples, images, masks = list(dataset.samples), list(scan.images), list(scan.annotations)
    positions = dataset.positions(corrections.corrected_images(dataset))
    for at in positions:
        samples[at] = corrections.corrected(dataset, samples[at])
    unread = [at for at in positions if (at, _correction(samples[at])) not in known]
    # Whether the mask fits its image is a fact of the decoded image, so that is then read again too.
    sources = [sources_of(samples[at], scan.is_decoded)[0 if scan.is_decoded else 1 :] for at in unread]
    results = read_facts(dataset, sources, work_for(dataset, work), scan.is_decoded, variant=" corrected")
    for at, (*image, mask) in zip(unread, results, strict=True):
        drawn = cast(MaskFacts, masks[at]).drawn
        of_image = cast(ImageFacts, image[0]) if image else images[at]
        known[at, _correction(samples[at])] = of_image, replace(cast(MaskFacts, mask), drawn=drawn)
    for at in positions:
        images[at], masks[at] = known[at, _correction(samples[at])]
    dataset = replace(dataset, samples=tuple(samples))
    stand_ins = {at: own for at in positions if (own := cast(MaskFacts, masks[at]).stand_ins) is not None}
    return CorrectedScan(dataset, tuple(images), tuple(masks), scan.census, stored=scan, stand_ins=stand_ins)


def with_stand_ins_checked(scan: Scan, palette: Palette) -> Scan:
    """Refuses each mask that holds another class under its reserved paint. That is a change, and no copy."""
    if not (isinstance(scan, CorrectedScan) and scan.stand_ins):
        return scan
    reading, masks = scan.census.match(palette).reading, list(scan.annotations)
    for at, pairs in scan.stand_ins.items():
        if is_contradicted(pairs, reading, palette):
            masks[at] = MaskFacts(scan.headers(at)[1], CONTRADICTED, error_code=STALE)
    return replace(scan, annotations=tuple(masks))


def _correction(sample: Sample) -> MaskCorrection:
    assert isinstance(sample.annotation, CorrectedMask)
    return sample.annotation.correction
