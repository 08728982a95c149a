"""This package checks a scan and its palette for faults, and reports them as findings."""

from inspector.findings.model import RULES, Finding, Remedy, Rule, Severity, by_severity, found, has_errors

__all__ = ["RULES", "Finding", "Remedy", "Rule", "Severity", "by_severity", "found", "has_errors"]
