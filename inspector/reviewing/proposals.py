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

    def applied(self, draft: Draft) -> Draft:
        if (draft.overlay.placements, draft.size) != (self.reviewed.overlay.placements, self.reviewed.size):
            return draft
        if isinstance(self.change, MoveMask):
            return draft if self._is_mended(draft, self.change) else self.change.applied(draft)

        def wanted(proposed: Codes, then: Codes, now: Codes) -> Array:
            return np.where((then >= 0) & (then == now) & (proposed != then), proposed, KEEP)

        return draft.relabelled(combined(wanted, self.change, self.reviewed.classes, draft.classes))

    def _is_mended(self, draft: Draft, move: MoveMask) -> bool:
        """Tells whether paint, or a mask from another program, has done most of what the move would do."""

        def distance(other: Draft) -> int:
            return combined(np.not_equal, draft.classes, other.classes).area

        if draft is self.reviewed:
            return False
        moved = move.applied(self.reviewed)
        return moved.size == draft.size and distance(moved) < distance(self.reviewed)


def labels_of(draft: Draft) -> Array:
    """Returns the class indices as a review takes them, with the ignore index for values without a class."""
    palette = draft.paints.palette
    runs = draft.classes
    labels = np.where(runs.numbers < 0, palette.ignore_index, runs.numbers).astype(palette.dtype)
    return np.repeat(labels, runs.lengths).reshape(runs.size)
