"""This module finds the glob patterns that list a dataset's samples, so that a script need not name each file."""

import glob
import os
import posixpath
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = tuple[str, str | int | None]
"""A row is an image's path below the root, with its target's path or its class."""


@dataclass(frozen=True)
class Pattern:
    glob: str
    target: str
    """This Python expression gives the target of the image at `path`."""


def patterns_for(rows: list[Row], root: str) -> dict[str, Any]:
    """Returns the template's variables. There are no patterns where a plain list is as short, or no rule is found."""
    groups = defaultdict(list)
    for image, target in rows:
        kind = posixpath.splitext(target)[1] if isinstance(target, str) else (target, posixpath.dirname(image))
        groups[posixpath.splitext(image)[1], kind].append((image, target))
    patterns, left_out, wanted = [], set[str](), {image for image, _ in rows}
    for own in groups.values():
        if not (pattern := _pattern(own)):
            return {"patterns": None}
        listed = {path.relative_to(root).as_posix() for path in Path(root).glob(pattern.glob)}
        if listed & wanted != {image for image, _ in own}:
            return {"patterns": None}
        patterns.append(pattern)
        left_out |= listed - wanted
    is_shorter = len(patterns) + len(left_out) <= len(rows)
    return {"patterns": patterns if is_shorter else None, "left_out": sorted(left_out)}


def _pattern(rows: list[Row]) -> Pattern | None:
    images, targets = [image for image, _ in rows], [str(target) for _, target in rows]
    if any(map(os.path.isabs, images)):
        return None
    if not isinstance(rows[0][1], str):
        return Pattern(_glob(images, *_ends(images)), repr(rows[0][1]))
    (start, end), (target_start, target_end) = _ends(images), _ends(targets)
    for image, target in zip(images, targets, strict=True):
        if target != target_start + image.removeprefix(start).removesuffix(end) + target_end:
            return None
    middle = f"path.removeprefix({start!r}).removesuffix({end!r})"
    return Pattern(_glob(images, start, end), f"{target_start!r} + {middle} + {target_end!r}")


def _ends(paths: list[str]) -> tuple[str, str]:
    """Returns how all paths start and end. Digits belong to the part between, so that later files match too."""
    if len(paths) == 1:
        return (paths[0].removesuffix(posixpath.basename(paths[0])), posixpath.splitext(paths[0])[1])
    start = os.path.commonprefix(paths).rstrip("0123456789")  # noqa: RUF071 - parts of names count too
    end = os.path.commonprefix([path.removeprefix(start)[::-1] for path in paths])[::-1]  # noqa: RUF071
    return (start, end.lstrip("0123456789"))


def _glob(images: list[str], start: str, end: str) -> str:
    depths = {image.removeprefix(start).removesuffix(end).count("/") for image in images}
    if len(depths) == 1:
        return glob.escape(start) + "/".join("*" * (depths.pop() + 1)) + glob.escape(end)
    return posixpath.join(glob.escape(posixpath.dirname(start)), "**", "*" + glob.escape(posixpath.basename(end)))
