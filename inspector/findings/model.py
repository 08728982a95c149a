"""A finding: one cause, with every file that shows it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from inspector.findings.rules import RULES, SEVERITIES, Severity


@dataclass(frozen=True, repr=False)
class Finding:
    code: str
    severity: Severity
    message: str
    fix: str
    files: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Finding {self.code} ({self.severity}), {len(self.files)} files: {self.message}>"

    def to_json(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "severity": self.severity,
            "message": self.message,
            "fix": self.fix,
            "files": list(self.files),
        }


def found(code: str, message: str, fix: str, files: Iterable[str] = (), severity: Severity | None = None) -> Finding:
    """A finding of a code in the table, by default with the table's severity."""
    rule = RULES[code]
    return Finding(rule.code, severity or rule.severity, message, fix, tuple(dict.fromkeys(files)))


def by_severity(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)))


def has_errors(findings: Iterable[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)
