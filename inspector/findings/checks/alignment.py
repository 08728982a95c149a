"""These checks find masks that do not lie on their images. They are the quick form of what a review does."""

import os
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from inspector.alignment.fit import Fit
from inspector.alignment.inversion import inverted_masks
from inspector.alignment.misfits import FOREIGN, Misfit, UsualFit, shared_move
from inspector.basics.wording import counted
from inspector.correcting.edits import MoveMask, Swap
from inspector.dataset.masks.moves import Move
from inspector.findings.model import Finding, Remedy, excluding, found
from inspector.labeling.context import Context
from inspector.scanning.facts import PixelFacts

# A warning asks for more than a review's suspect does, and these fits are rougher.
_LEAST_SCORE, _LEAST_FOREIGN_SCORE = 1.3, 2.0
_TURNING = {"mirrored": "Mirror these masks", "turned": "Turn these masks", "transposed": "Transpose these masks"}


def misplaced_masks(context: Context) -> Iterator[Finding]:
    fits = {
        sample.annotation_id: Fit(*image.fit.tolist())
        for sample, image, _ in context.scan
        if isinstance(image, PixelFacts) and len(image.fit)
    }
    usual = UsualFit.of(fits.values())
    by_kind: dict[str, dict[str, Misfit]] = defaultdict(dict)
    for mask, fit in fits.items():
        misfit = usual.misfit(fit)
        if misfit.score >= (_LEAST_SCORE if misfit.move else _LEAST_FOREIGN_SCORE):
            by_kind[misfit.kind][mask] = misfit
    for kind, misfits in by_kind.items():
        masks = sorted(misfits, key=lambda mask: -misfits[mask].score)
        example, count = os.path.basename(masks[0]), counted(len(masks), "mask")
        if kind == FOREIGN:
            message = f"The borders of {count}, such as {example}, follow none of the image's edges."
            yield found("foreign-mask", message, masks, excluding(masks, safe=False))
        elif move := shared_move([own.move for own in misfits.values() if own.move], len(fits)):
            message = f"Most masks seem {kind}: {len(masks):,} of {len(fits):,}. They fit better if you {move}."
            yield found("misplaced-mask", message, masks, *_turning(kind, misfits))
        else:
            message = f"{count} may be {kind}. {example} fits its image better if you {misfits[masks[0]].move}."
            yield found("misplaced-mask", message, masks, *_turning(kind, misfits), excluding(masks, safe=False))


def _turning(kind: str, misfits: dict[str, Misfit]) -> Iterator[Remedy]:
    """Offers the flips and turns. A shift is too rough here, and is left to the review, which shows it first."""
    if kind in _TURNING:
        edits = {mask: MoveMask(Move(own.move.orientation)) for mask, own in misfits.items() if own.move}
        yield Remedy(_TURNING[kind], safe=False, edits=edits)


def inverted(context: Context) -> Iterator[Finding]:
    if not context.dataset.has_masks or not context.scan.is_decoded:
        return
    coverage = context.coverage
    classes = sorted(coverage.by_index.keys() & coverage.palette.by_index.keys())
    if len(classes) != 2:
        return
    is_object, entries = coverage.indices == classes[1], context.scan.census.entries
    masks, sketches, brightness = [], [], []
    for sample, image, mask in context.scan:
        if mask and not mask.error and isinstance(image, PixelFacts) and not image.error:
            sketch = is_object[entries.searchsorted(mask.entries)][mask.sketch.ravel()]
            if 0 < np.count_nonzero(sketch) < len(sketch):
                masks.append(sample.annotation_id)
                sketches.append(sketch)
                brightness.append(image.signature.ravel())
    if files := [masks[at] for at in inverted_masks(np.array(sketches), np.array(brightness))]:
        first, second = (coverage.palette.by_index[index].name for index in classes)
        message = f"In {counted(len(files), 'mask')}, {first} and {second} lie opposite to where the others have them."
        inverting = Remedy("Invert these masks", safe=False, edits=dict.fromkeys(files, Swap(*classes)))
        yield found("inverted-mask", message, files, inverting, excluding(files, safe=False))


CHECKS = (misplaced_masks, inverted)
