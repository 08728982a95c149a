"""These checks report where the simulated steps are not the user's own code."""

from collections.abc import Iterator

from inspector.basics.wording import listed
from inspector.batches.diagnosis.evidence import Evidence
from inspector.batches.steps.unknown import assumed_effect
from inspector.findings import Finding, found


def unknown_steps(evidence: Evidence) -> Iterator[Finding]:
    steps = evidence.setup.unknown_steps
    if effects := list(dict.fromkeys(f"{step.title} {assumed_effect(step.arguments)}" for step in steps)):
        yield found("unknown-step", f"Your own code is not run, so it is assumed that {listed(effects, 4, '; ')}.")


def noted_steps(evidence: Evidence) -> Iterator[Finding]:
    for code, texts in {"assumed-value": evidence.setup.guesses, "old-transform": evidence.setup.notes("old")}.items():
        if texts:
            yield found(code, " ".join(texts))


CHECKS = (unknown_steps, noted_steps)
