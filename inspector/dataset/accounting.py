"""This module accounts for every picture and annotation file: it is either in use, or unused for a stated reason."""

import os
import re
from collections import Counter
from collections.abc import Set
from dataclasses import replace

from inspector.dataset.listing import Listing
from inspector.dataset.model import Dataset
from inspector.dataset.unused import Unused

HIDDEN = "hidden"
UNREAD_FORMAT = "in a format that is not read"
NO_PARTNER = "outside the folders and names of the samples"
UNREAD_TEXT = "a text or annotation file that is not used"
_PROSE = re.compile(r"readme|licen[sc]e|copying|citation|changelog|requirements", re.IGNORECASE)


def accounted(dataset: Dataset, listing: Listing, used: Set[str]) -> Dataset:
    """Completes `dataset.unused` with the reasons that the format did not give. `used` holds the samples' files."""
    uses = Counter(own for sample in dataset.samples for own in sample.ids)
    if doubled := [path for path, count in uses.items() if count > 1]:
        raise AssertionError(f"{doubled[0]} was put into several samples")
    partner = dataset.partner
    unused = (
        Unused()
        .plus("it has more than one possible partner", (path for group in dataset.ambiguous for path in group))
        .plus(f"it has no {partner}", dataset.unpaired_images)
        # A table of labels may name images that do not exist.
        .plus("it has no image", () if dataset.class_indices else dataset.unpaired_masks)
        .joined(dataset.unused)
        .plus(NO_PARTNER, listing.pictures)
        .plus(UNREAD_FORMAT, listing.unread)
        .plus(UNREAD_TEXT, (path for path in listing.texts if not _PROSE.match(os.path.basename(path))))
        .plus(HIDDEN, listing.hidden_data())
    )
    return replace(dataset, unused=unused.without([*used, *dataset.tables]), strays=tuple(listing.strays))
