"""This module holds and checks the settings of an export."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from inspector.basics.errors import InspectorError
from inspector.basics.values import is_whole
from inspector.basics.wording import require_choice
from inspector.dataset.model import SPLITS
from inspector.exporting.layouts import LAYOUTS

LONGEST_SIDE = 32768
CHOICES = {
    "fit": ("pad", "stretch", "crop", "tile"),
    "mask_sampling": ("nearest", "majority"),
    "unmapped": ("error", "ignore", "repair"),
    "layout": tuple(LAYOUTS),
    "groups": ("folders", "pattern", "none"),
    "objects": ("auto", "ids", "regions"),
}
_SHARE_SEPARATOR = re.compile(r"\s*[/,:]\s*|\s+")
_VERSION_2_FIELDS = ("tags", "without_tags", "from_train", "group_pattern", "corrected_only")


@dataclass(frozen=True)
class ExportSettings:
    masks_only: bool = False
    size: tuple[int, int] | None = None
    """The size is a height and a width. With None, each sample keeps its own."""
    fit: str = "pad"
    overlap: int = 0
    """Neighboring tiles share this many pixels."""
    drop_empty: bool = False
    """Leaves out tiles with nothing but background and ignored pixels."""
    mask_sampling: str = "nearest"
    mask_fill: int | None = None
    """Masks are padded with this label, or by default with the ignore index."""
    unmapped: str = "error"
    ignore_doubtful: bool = False
    """In a repair, pixels that could belong to several classes get the ignore index."""
    skip_broken: bool = False
    layout: str = "folders"
    make_splits: tuple[float, ...] | None = None
    """New splits get these percentages for train, val and perhaps test. None keeps the dataset's own splits."""
    seed: int = 0
    groups: str = "folders"
    """Says what new splits keep together, besides duplicates and the tiles of one image."""
    objects: str = "auto"
    """Says what one object is, for the layouts that hold objects."""
    tags: tuple[str, ...] = ()
    """Only samples with all of these tags are exported."""
    without_tags: tuple[str, ...] = ()
    """Samples with any of these tags are left out."""
    from_train: bool = False
    """New splits are made from train alone, and all other samples keep their splits."""
    group_pattern: str = ""
    """This finds the group in a sample's name, where `groups` is `pattern`."""
    corrected_only: bool = False
    """Only the corrected masks are written, in the dataset's own form. Just the tags and `skip_broken` apply."""

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            require_choice(getattr(self, name), choices, name.replace("_", " "))
        if not is_whole(self.overlap) or self.overlap < 0:
            raise InspectorError(f"The overlap must be 0 or more pixels, not {self.overlap}.")
        if self.size is not None:
            object.__setattr__(self, "size", _checked_size(self.size))
        if self.make_splits is not None:
            object.__setattr__(self, "make_splits", checked_shares(self.make_splits))

    def to_json(self) -> dict[str, Any]:
        """Returns the settings to store. New fields are left out while unused, since older programs refuse them."""
        return {name: value for name, value in vars(self).items() if value or name not in _VERSION_2_FIELDS}

    @property
    def needs_version_2(self) -> bool:
        """Tells whether a reader of version 1 of the project file would not know one of these settings."""
        return self.groups == "pattern" or any(getattr(self, name) for name in _VERSION_2_FIELDS)

    def with_tag(self, tag: str, is_wanted: bool | None) -> "ExportSettings":
        """Asks for a tag, leaves it out or, with None, does neither. What is asked of other tags stays."""
        wanted, unwanted = ([own for own in tags if own != tag] for tags in (self.tags, self.without_tags))
        if is_wanted is not None:
            (wanted if is_wanted else unwanted).append(tag)
        return replace(self, tags=tuple(wanted), without_tags=tuple(unwanted))

    def per_sample(self) -> "ExportSettings":
        """Returns the settings without those that only choose the samples and their splits."""
        unsplit = replace(self, make_splits=None, seed=0, groups="folders", from_train=False, group_pattern="")
        return replace(unsplit, tags=(), without_tags=())

    def unsized(self) -> "ExportSettings":
        """Returns the settings for a plan that only serves to choose a size."""
        return replace(self, size=None, layout="folders", make_splits=None, corrected_only=False)

    @property
    def shares(self) -> dict[str, float]:
        """Returns the fraction that each new split is to get. Empty splits are left out."""
        return {split: share / 100 for split, share in zip(SPLITS, self.make_splits or (), strict=False) if share}

    @property
    def tiles(self) -> bool:
        return self.fit == "tile" and self.size is not None


def usual_shares_of_train(splits: Collection[str]) -> tuple[float, ...]:
    """Returns the usual shares for cutting a split from train: val, unless only test is missing."""
    return (90.0, 0.0, 10.0) if "val" in splits and "test" not in splits else (90.0, 10.0)


def spelled_shares(shares: tuple[float, ...]) -> str:
    return "/".join(f"{share:g}" for share in shares)


def _checked_size(size: object) -> tuple[int, int]:
    sides = tuple(size) if isinstance(size, tuple | list) else ()
    if len(sides) != 2 or not all(is_whole(side) and 0 < side <= LONGEST_SIDE for side in sides):
        raise InspectorError(f"The size must be a height and a width from 1 to {LONGEST_SIDE}, not {size}.")
    return (int(sides[0]), int(sides[1]))


def checked_shares(given: str | tuple[float, ...]) -> tuple[float, ...]:
    try:
        shares = tuple(
            map(float, _SHARE_SEPARATOR.split(given.replace("%", "").strip()) if isinstance(given, str) else given)
        )
    except (TypeError, ValueError):
        shares = ()
    total = round(sum(shares), 3)
    if len(shares) not in (2, 3) or shares[0] <= 0 or min(shares) < 0 or total not in (1, 100):
        raise InspectorError(
            f"{given!r} does not split a dataset. Give percentages for train/val or train/val/test that add up to "
            "100, as in 80/10/10."
        )
    return tuple(round(share * 100 / total, 3) for share in shares)
