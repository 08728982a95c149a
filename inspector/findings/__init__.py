"""This package checks a scan and its palette for faults, and reports them as findings."""

from inspector.findings.model import Finding, Remedy, by_severity, found, has_errors
from inspector.findings.rules import RULES, Rule, Severity

__all__ = ["RULES", "Finding", "Remedy", "Rule", "Severity", "by_severity", "found", "has_errors"]
