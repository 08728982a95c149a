"""This module cuts names into words, and knows which roles and splits the usual words suggest."""

import re
from collections.abc import Iterable, Set
from functools import lru_cache

from inspector.storage import folded

Tokens = tuple[str, ...]

_MASK = re.compile(
    r"mask|label|annot|segm|semantic|truth|manual|trimap|instance|panoptic"
    r"|^(gts?|gtfine|gtcoarse|anns?|segs?|sem|lbls?|msks?|targets?)$"
)
_IMAGE = re.compile(r"image|img|photo|picture|^(rgb|raw|frames?|jpe?gs?|inputs?|pics?|scans?|orig|originals?)$")
_INSTANCE = re.compile(r"instance|panoptic|object|^inst$")
_DERIVED = re.compile(
    r"predict|overlay|visuali|preview|thumb|backup|dispar|^(preds?|vis|viz|outputs?|results?|depth|edges?|old|debug)$"
)
_VARIANT = re.compile(r"^colou?r(s|ed|ized)?$")
_SPLITS = {
    "train": re.compile(r"train(ing)?(set|data)?"),
    "val": re.compile(r"val(id|idation|idate)?(set|data)?"),
    "test": re.compile(r"test(ing)?(set|data)?"),
}
_HELD_OUT = {
    re.compile(r"dev(el)?(set)?"): 0,
    re.compile(r"eval(uation)?(set)?"): 0,
    re.compile(r"h[oe]ldout(set)?"): -1,
}
_TOKEN = re.compile(r"[^\W\d_]+|\d+|[^\w\s.,()\[\]-]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ROLE = r"masks?|labels?|images?|imgs?|annot(?:ations?)?"
_GLUED = re.compile(rf"(?:({_ROLE})(.+)|(.+?)({_ROLE}))")


def tokens(text: str) -> Tokens:
    """Returns the runs of letters and of digits, without case or leading zeros. `Cat_007mask` gives cat, 7, mask."""
    parts: list[str] = []
    for token in _TOKEN.findall(folded(text)):
        parts += (token.lstrip("0") or "0",) if token.isdigit() else _parts(token)
    return tuple(parts)


folder_tokens = lru_cache(maxsize=1 << 17)(tokens)
"""This is `tokens` with a cache, since the same folder names come up again and again."""


@lru_cache(maxsize=4096)
def _parts(token: str) -> Tokens:
    glued = None if re.fullmatch(_ROLE, token) else _GLUED.fullmatch(token)
    return tuple(filter(None, glued.groups())) if glued else (token,)


def words(text: str) -> list[str]:
    """Returns the words between separators, as they are written."""
    return re.findall(r"[^\W_]+", text)


@lru_cache(maxsize=4096)
def hints(text: str) -> frozenset[str]:
    """Returns which of `mask`, `image`, `instance`, `derived` (as a prediction is) and `variant` a name suggests."""
    kinds = {"mask": _MASK, "image": _IMAGE, "instance": _INSTANCE, "derived": _DERIVED, "variant": _VARIANT}
    parts = {*_TOKEN.findall(folded(text)), *tokens(_CAMEL_HUMP.sub(" ", text))}
    return frozenset(kind for kind, pattern in kinds.items() if any(map(pattern.search, parts)))


@lru_cache(maxsize=4096)
def split_in(text: str) -> str | None:
    """Returns `train`, `val` or `test` for names such as training, val2017, test_masks, trainannot or imagesTr."""
    if short := re.fullmatch(r"(?i:images|labels|masks)(Tr|Ts|Vl)", text):
        return {"Tr": "train", "Ts": "test", "Vl": "val"}[short[1]]
    parts = tokens(_CAMEL_HUMP.sub(" ", text))
    found = [split for split, pattern in _SPLITS.items() if any(map(pattern.fullmatch, parts))]
    return found[0] if len(found) == 1 and "ids" not in parts[1:] else None


def held_out_splits(names: Iterable[str], taken: Set[str]) -> dict[str, str]:
    """Maps `dev` and `eval` to the first free one of val and test, and `holdout` to the last, if train exists."""
    free = [split for split in ("val", "test") if split not in taken] if "train" in taken else []
    unnamed = [name for name in names if not split_in(name)] if free else []
    splits: dict[str, str] = {}
    for pattern, place in _HELD_OUT.items():
        group = [name for name in unnamed if any(map(pattern.fullmatch, tokens(name)))]
        if group and free:
            splits |= dict.fromkeys(group, free.pop(place))
    return splits


@lru_cache(maxsize=4096)
def without_split(folder: str) -> str:
    """Returns `masks` for train_masks, and nothing for training."""

    def names_split(word: str) -> bool:
        return bool(split_in(word)) or any(pattern.fullmatch(part) for pattern in _HELD_OUT for part in tokens(word))

    spaced = words(_CAMEL_HUMP.sub(" ", folder))
    parts = [part for word in spaced for part in (tokens(word) if names_split(word) else [word])]
    return "_".join(part for part in parts if not names_split(part) and part not in ("Tr", "Ts", "Vl"))
