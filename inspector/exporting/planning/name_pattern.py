"""This module reads a sample's group from its file name, with a pattern such as `{*}_#`."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from inspector.basics.errors import InspectorError
from inspector.basics.wording import counted, listed
from inspector.dataset import Sample

SYNTAX = "Put braces around the part that names the group. * is any text, ? one character, and # a number."
USUAL_PATTERN = "{*}_*"
_CANDIDATES = ("{*}_#", "{*}-#", USUAL_PATTERN, "{*_*}_*", "{*}-*", "{*}.rf.*", "{*}#")
_MOST_TRIED = 500
_SIGNS = {"*": "[^/]*?", "?": "[^/]", "#": r"\d+", "{": "(", "}": ")"}
_BRACES = re.compile(r"[^{}]*(\{[^{}]+\}[^{}]*)+")


@dataclass(frozen=True)
class PatternPreview:
    example: tuple[str, str] | None
    """This is the first name that matches, with its group."""
    sizes: dict[str, int]
    missed: list[str]

    @classmethod
    def of(cls, pattern: str, samples: Sequence[Sample]) -> "PatternPreview":
        groups, depth = groups_by_pattern(pattern, samples), pattern.count("/")
        pairs = list(zip(samples, groups, strict=True))
        example = next(((_names(sample, depth)[0], group) for sample, group in pairs if group), None)
        return cls(example, group_sizes(groups), [_names(sample, depth)[0] for sample, group in pairs if not group])

    @property
    def joins_none(self) -> bool:
        return set(self.sizes.values()) == {1}

    def lines(self) -> list[str]:
        lines = [" → ".join(self.example), spelled_groups(self.sizes)] if self.example else []
        if self.joins_none:
            lines[1] = "Each sample is a group of its own."
        if self.missed:
            lines.append(f"No match for {counted(len(self.missed), 'name')}: {listed(self.missed, 2)}")
        return lines


def groups_by_pattern(pattern: str, samples: Sequence[Sample]) -> list[str | None]:
    """Returns each sample's group, or None where its name does not match. Raises if no name does."""
    groups = _groups(pattern, samples)
    if samples and not any(groups):
        examples = listed((_names(sample, pattern.count("/"))[0] for sample in samples[:3]), 3)
        suggestion = suggested_pattern(samples)
        next_step = f"Try {suggestion}" if suggestion else SYNTAX
        raise InspectorError(f"The pattern {pattern} matches no name. The names are like {examples}. {next_step}")
    return groups


def check_pattern(pattern: str) -> None:
    if not _BRACES.fullmatch(pattern):
        raise InspectorError(f"The pattern {pattern!r} needs braces in pairs, as in {USUAL_PATTERN}. {SYNTAX}")


def suggested_pattern(samples: Sequence[Sample]) -> str | None:
    """Returns a common pattern that matches every name, and gives neither one group nor one for each sample."""
    tried = [*samples[:_MOST_TRIED], *samples[_MOST_TRIED:][-_MOST_TRIED:]]
    for pattern in _CANDIDATES:
        groups = _groups(pattern, tried)
        if all(groups) and 1 < len(set(groups)) < len(groups):
            return pattern
    return None


def group_sizes(groups: Iterable[str | None]) -> dict[str, int]:
    """Counts the samples of each group, the largest first."""
    return dict(Counter(filter(None, groups)).most_common())


def spelled_groups(sizes: dict[str, int]) -> str:
    examples = listed(sizes, 3, word=lambda name: f"{name} ({sizes[name]:,})")
    return f"{counted(len(sizes), 'group')}: {examples}"


def _groups(pattern: str, samples: Sequence[Sample]) -> list[str | None]:
    check_pattern(pattern)
    expression = re.compile(re.sub(r"\*+|#+|.", _translated, pattern))

    def group_of(sample: Sample) -> str | None:
        for name in _names(sample, pattern.count("/")):
            if match := expression.fullmatch(name):
                return " ".join(filter(None, match.groups())) or None
        return None

    return list(map(group_of, samples))


def _translated(signs: re.Match[str]) -> str:
    """Returns the regular expression for one character, or for a run: `**` is `*`, and `####` is four digits."""
    if signs[0].startswith("##"):
        return rf"\d{{{len(signs[0])}}}"
    return _SIGNS.get(signs[0][0]) or re.escape(signs[0])


def _names(sample: Sample, depth: int) -> tuple[str, str]:
    """Returns the image's name without and with its extension, after as many of its folders as the pattern has."""
    *folders, file = sample.image.split(os.sep)[-depth - 1 :]
    return "/".join([*folders, sample.image_source.stem]), "/".join([*folders, file])
