"""The evidence is all that a review has found so far. It puts the borders and the regions on one scale."""

import math
from dataclasses import dataclass, field, replace
from statistics import median

from inspector.alignment.fit import Fit
from inspector.alignment.misfits import Misfit, UsualFit, shared_move
from inspector.basics.wording import counted
from inspector.labeling.account import Account
from inspector.reviewing.regions import LEAST_LOG_ODDS
from inspector.reviewing.result import RankedSample, Review
from inspector.reviewing.suspects import Suspect

_ABOVE_MEDIAN, _HIGHEST_BAR = 1.5, 0.0
_LOG_ODDS_PER_FACTOR_E = 3


@dataclass
class Evidence:
    """The dictionaries go by image."""

    images: list[str]
    class_names: dict[int, str]
    account: Account
    sizes: dict[str, tuple[int, int]]
    skipped: dict[str, str] = field(default_factory=dict)
    fits: dict[str, Fit | None] = field(default_factory=dict)
    has_all_fits: bool = False
    """Until then, the usual fit is not known well enough to call a mask foreign."""
    doubts: dict[str, list[Suspect]] = field(default_factory=dict)
    model: str | None = None
    notes: list[str] = field(default_factory=list)

    def misfits(self) -> dict[str, Misfit]:
        fits = {image: fit for image, fit in self.fits.items() if fit}
        usual = UsualFit.of(fits.values())
        misfits = {image: usual.misfit(fit) for image, fit in fits.items()}
        return {image: misfit for image, misfit in misfits.items() if misfit.move or self.has_all_fits}

    def review(self, is_complete: bool) -> Review:
        misfits, bar = self.misfits(), self._bar()
        seen = (own for own in self.images if is_complete or own in self.fits or own in self.doubts)
        samples = [self._ranked(image, misfits.get(image, Misfit(0)), bar) for image in seen]
        samples.sort(key=lambda sample: (sample.skipped is not None, -sample.score))
        notes = (*self.notes, *self._border_notes(misfits)) if is_complete else tuple(self.notes)
        return Review(tuple(samples), self.class_names, self.account, self.model, notes, is_complete=is_complete)

    def _bar(self) -> float:
        """Returns the log odds from which a region is suspect. Where the heads doubt every mask, it takes more."""
        strongest = [doubts[0].score if doubts else -math.inf for doubts in self.doubts.values()]
        return min(max(median(strongest or [0]) + _ABOVE_MEDIAN, LEAST_LOG_ODDS), _HIGHEST_BAR)

    def _ranked(self, image: str, misfit: Misfit, bar: float) -> RankedSample:
        if image in self.skipped:
            return RankedSample(image, 0, skipped=self.skipped[image])
        doubts = self.doubts.get(image, [])
        scores = [math.exp((doubt.score - bar) / _LOG_ODDS_PER_FACTOR_E) for doubt in doubts]
        suspects = [replace(doubt, score=score) for doubt, score in zip(doubts, scores, strict=True) if score >= 1]
        if misfit.score < 1:
            return RankedSample(image, max([misfit.score, *scores]), tuple(suspects))
        # Wrong regions confirm a misfit. A move explains them, but a mask that merely fits nowhere may not.
        score = misfit.score + max(scores, default=0)
        whole = Suspect(misfit.kind, score, (0, 0, *self.sizes[image]), move=misfit.move)
        return RankedSample(image, score, (whole,) if misfit.move else (whole, *suspects))

    def _border_notes(self, misfits: dict[str, Misfit]) -> list[str]:
        if not self.fits:
            return []
        if not misfits:
            return ["No borders were tested: the masks have hardly any, or the images are too small or plain."]
        if not UsualFit.of(filter(None, self.fits.values())).is_telling:
            return [
                "Most masks' borders follow no edges in their images, so shifted and foreign masks cannot be told. "
                "Either the outlines are rough or faint, or all masks are paired with the wrong images."
            ]
        moves = [misfit.move for misfit in misfits.values() if misfit.move and misfit.score >= 1]
        if move := shared_move(moves, len(misfits)):
            return [f"Most of the {counted(len(misfits), 'mask')} seem {move.fault}. They fit better if you {move}."]
        return []
