"""Finds the label map that lies with a dataset."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from inspector.errors import InspectorError
from inspector.palette.census import Census
from inspector.palette.model import Palette


@dataclass(frozen=True)
class FoundLabelMap:
    path: str
    palette: Palette
    share: float
    """Of the masks' pixels that it covers."""

    @property
    def fits(self) -> bool:
        return self.share > 0.5


def find_label_map(census: Census, texts: Sequence[str]) -> FoundLabelMap | None:
    for path in texts:
        if os.path.basename(path) == "palette.json":
            try:
                palette = Palette.load(path)
            except InspectorError:
                continue
            return FoundLabelMap(path, palette, census.share_mapped(palette))
    return None
