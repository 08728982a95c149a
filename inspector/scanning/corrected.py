"""This module brings a scan up to date with the corrected masks, and reads only those that are new to it."""

import threading
from dataclasses import dataclass, field, replace
from typing import cast

from inspector.dataset import Sample
from inspector.dataset.corrections import Corrections
from inspector.dataset.sources import CorrectedMask
from inspector.dataset.sources.corrected import MaskCorrection
from inspector.palette import Palette, PaletteChoice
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
        known = scan.corrected
        if known.latest is None or known.masks != corrections.masks:
            known.latest, known.masks = _corrected(scan, corrections, work), corrections.masks
        return known.latest


def _corrected(scan: Scan, corrections: Corrections, work: Work) -> Scan:
    dataset, known = scan.dataset, scan.corrected.facts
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
    return CorrectedScan(dataset, tuple(images), tuple(masks), scan.census, stored=scan)


def _correction(sample: Sample) -> MaskCorrection:
    assert isinstance(sample.annotation, CorrectedMask)
    return sample.annotation.correction
