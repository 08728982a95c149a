"""This module chooses the series of images that the masks belong to."""

import os
from dataclasses import dataclass

from inspector.dataset.structure.files import File
from inspector.dataset.structure.probing import Prober
from inspector.dataset.structure.series import Series

_CHANCE_SHARE = 0.05
"""A series that pairs with fewer masks does so by chance, as a figure `Dataset 1` does with the mask `001`."""


@dataclass(frozen=True)
class ImageChoice:
    series: list[Series]
    """These are the best series and those that add samples to it."""
    sets: dict[str, list[File]]
    """This holds the best series and all that pair with the same masks, by name."""
    has_rivals: bool
    """True means that another series is as plausible as the best."""


def choose_images(reach: dict[Series, set[File]], prober: Prober, wanted: str | None) -> ImageChoice:
    """Chooses the images. `reach` maps each series to the masks that it pairs with. `wanted` is the user's answer."""
    paired = [series for series in reach if reach[series]]
    names = _names(paired)
    most = max(map(len, reach.values()))

    def flaws(series: Series) -> tuple[bool, ...]:
        is_drawn = len(paired) > 1 and prober.mask_share(series.files, 2) > 0.5
        is_partial = len(reach[series]) < most / 2
        return (bool(series.hints & {"derived", "mask"}), is_drawn, is_partial, "image" not in series.hints)

    best, *others = sorted(paired, key=lambda s: (names[s] != wanted, flaws(s), -len(reach[s]), len(s.words)))
    chosen, passed_over, taken = [best], [], set(reach[best])
    for series in others:
        if taken.isdisjoint(reach[series]) and flaws(series)[:2] == flaws(best)[:2]:
            chosen.append(series)
            taken |= reach[series]
        elif len(reach[series]) >= _CHANCE_SHARE * most:
            passed_over.append(series)
    unpaired = (series for series in reach if not reach[series] and series.hints <= best.hints | {"image"})
    return ImageChoice(
        chosen + [series for series in unpaired if series.folders[:1] == best.folders[:1]],
        {names[series]: series.files for series in (best, *passed_over)},
        any(flaws(series) == flaws(best) for series in passed_over),
    )


def _names(all_series: list[Series]) -> dict[Series, str]:
    """Names each series by its folder or, where several share one, by the words in its file names too."""
    titles = [series.title for series in all_series]
    names = {}
    for series in all_series:
        name = series.title or os.path.basename(os.path.dirname(series.files[0].path))
        names[series] = "/".join([name, *series.marks]) if titles.count(series.title) > 1 else name
    return names
