"""This module loads the rule for every finding code from `resources/findings.toml`."""

import tomllib
from dataclasses import dataclass
from typing import Any, Literal

from inspector.basics.advice import Advice, joined
from inspector.storage import resource

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


@dataclass(frozen=True)
class Rule:
    code: str
    commands: list[str]
    severity: Severity
    title: str
    explanation: str
    """This says what is wrong, and what it does to training."""
    fix: str


def _rule(code: str, row: dict[str, Any]) -> Rule:
    for key in ("explanation", "fix"):
        if isinstance(row[key], list):
            row[key] = joined(*(Advice(**part) if isinstance(part, dict) else part for part in row[key]))
    return Rule(code, **row)


RULES = {code: _rule(code, row) for code, row in tomllib.loads(resource("findings.toml").read_text("utf-8")).items()}
