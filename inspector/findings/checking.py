"""This module runs every check, and collects the findings in a report."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from inspector.basics.decisions import Decision
from inspector.basics.wording import counted
from inspector.dataset.corrections import Corrections
from inspector.findings.checks import (
    alignment,
    contradictions,
    corrections,
    duplicates,
    files,
    guesses,
    images,
    instances,
    labels,
    leaks,
    loaders,
    masks,
    objects,
    targets,
)
from inspector.findings.effects import with_effects
from inspector.findings.model import SEVERITIES, Finding, by_severity, has_errors
from inspector.labeling.context import Context
from inspector.labeling.statistics import Statistics
from inspector.work import Work

_CHECKS = [
    check
    for own in (
        guesses,
        contradictions,
        files,
        objects,
        corrections,
        loaders,
        masks,
        instances,
        images,
        labels,
        alignment,
        targets,
        duplicates,
        leaks,
    )
    for check in own.CHECKS
]
_PER_FILE = (
    files.unreadable_files,
    files.oversized_images,
    files.wrong_extensions,
    files.stray_files,
    files.missing_images,
    files.ambiguous_pairs,
    objects.unusable_labels,
    loaders.misread_files,
    loaders.unfinished_files,
    masks.color_masks,
    images.exif_rotation,
    images.size_mismatches,
)
"""What these checks find in some of the samples stays true, whatever the others hold."""


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """A report holds what `check` found. Iterating over it gives the open findings, errors first."""

    context: Context
    strict: bool = False
    """In strict mode a warning also makes `ok` false."""
    work: Work = field(default_factory=Work)

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)

    def __getitem__(self, position: int) -> Finding:
        return self.findings[position]

    def __repr__(self) -> str:
        return f"<Report: {self.summary}>"

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self._all if finding not in self.dismissed)

    @cached_property
    def dismissed(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self._all if finding.is_dismissed(self.context.corrections))

    @cached_property
    def fixed(self) -> tuple[Finding, ...]:
        """Returns the faults of the stored data that the palette and the project fix on export."""
        context = self.context
        if not (
            context.choice.given
            or context.repairs
            or replace(context.corrections, dismissed=(), guessed_255=False) != Corrections()
        ):
            return ()
        as_stored = Report(Context(context.moved, context.moved.default_choice, Corrections()), work=self.work)
        remaining = {"unsure-decision:warning", *(finding.dismissal_key for finding in self._all)}
        return tuple(
            finding for finding in as_stored if finding.dismissal_key not in remaining and finding.severity != "note"
        )

    @property
    def decisions(self) -> tuple[Decision, ...]:
        return self.context.account.decisions

    @property
    def statistics(self) -> Statistics:
        return self.context.statistics

    @property
    def ok(self) -> bool:
        return not has_errors(self.findings, self.strict)

    @property
    def summary(self) -> str:
        return summary_of(self.findings)

    def to_json(self) -> dict[str, Any]:
        groups = {"findings": self.findings, "fixed_on_export": self.fixed, "dismissed": self.dismissed}
        documents = {name: [finding.to_json() for finding in findings] for name, findings in groups.items()}
        statistics = self.statistics.to_json()
        return {
            "samples": len(self.context.dataset),
            **documents,
            "statistics": statistics,
            "palette_warnings": list(self.context.choice.warnings),
            **self.context.account.to_json(),
        }

    @cached_property
    def _all(self) -> tuple[Finding, ...]:
        findings: list[Finding] = []
        for done, check in enumerate(_CHECKS):
            self.work.report("Reviewing", done, len(_CHECKS))
            findings += (with_effects(finding, self.context) for finding in check(self.context))
        return by_severity(findings)


def findings_so_far(context: Context, has_all_labels: bool, work: Work) -> tuple[Finding, ...]:
    """Checks a scan that is still growing. The findings have no remedies, since those would cover only a part."""
    findings: list[Finding] = []
    # The search for relatives is too slow to repeat, and its guesses change as images arrive.
    for check in [one for one in _CHECKS if one is not leaks.leaked_relatives] if has_all_labels else _PER_FILE:
        work.report("", 0, 0)
        findings += (replace(one, remedies=()) for one in check(context) if not one.is_dismissed(context.corrections))
    return by_severity(findings)


def summary_of(findings: Iterable[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(counted(counts[severity], severity) for severity in SEVERITIES)
