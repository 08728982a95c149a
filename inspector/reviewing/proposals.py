"""A proposal is the edit that would mend a suspect. It knows the mask that was reviewed, and fits no other."""

from dataclasses import dataclass

import numpy as np

from inspector.basics.values import Array, Codes
from inspector.correcting.draft import KEEP, Draft
from inspector.correcting.edits import MaskEdit, MoveMask
from inspector.dataset.patches.runs import Runs, combined


@dataclass(frozen=True, eq=False)
class Proposal(MaskEdit):
    """Applying it again changes nothing, and neither does it change a pixel that was corrected since the review."""

    reviewed: Draft
    change: MoveMask | Runs
    """The runs hold the proposed labels."""

    def fits(self, draft: Draft) -> bool:
        return draft.overlay.placements == self.reviewed.overlay.placements and draft.size == self.reviewed.size

    def applied(self, draft: Draft) -> Draft:
        if not self.fits(draft):
            return draft
        if isinstance(self.change, MoveMask):
            return self.change.applied(draft)

        def wanted(proposed: Codes, then: Codes, now: Codes) -> Array:
            return np.where((then >= 0) & (then == now) & (proposed != then), proposed, KEEP)

        return draft.relabelled(combined(wanted, self.change, self.reviewed.classes, draft.classes))


def labels_of(draft: Draft) -> Array:
    """Returns the class indices as a review takes them, with the ignore index for values without a class."""
    palette = draft.paints.palette
    runs = draft.classes
    labels = np.where(runs.numbers < 0, palette.ignore_index, runs.numbers).astype(palette.dtype)
    return np.repeat(labels, runs.lengths).reshape(runs.size)
