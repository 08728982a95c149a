"""This package turns the outcome of an epoch into findings."""

from inspector.batches.diagnosis import assumptions, failures, forms, ranges, targets
from inspector.batches.diagnosis.evidence import Evidence
from inspector.findings import Finding, by_severity

__all__ = ["Evidence", "diagnose"]

_CHECKS = (*failures.CHECKS, *targets.CHECKS, *forms.CHECKS, *ranges.CHECKS, *assumptions.CHECKS)


def diagnose(evidence: Evidence) -> tuple[Finding, ...]:
    """Returns the findings by severity. Within one severity, the fault that stops training first comes first."""
    findings = [finding for check in _CHECKS for finding in check(evidence)]
    first = next((stop.code for stop in evidence.outcome.stops.values()), None)
    findings.sort(key=lambda finding: finding.code != first)
    return by_severity([*evidence.loader_findings(), *findings])
