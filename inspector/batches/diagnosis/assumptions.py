"""These checks report where the simulated steps are not the user's own code."""

from collections.abc import Iterator

from inspector.basics.wording import listed
from inspector.batches.diagnosis.evidence import Evidence
from inspector.findings import Finding, found


def unknown_steps(evidence: Evidence) -> Iterator[Finding]:
    if titles := list(dict.fromkeys(step.title for step in evidence.setup.unknown_steps)):
        verbs = "are not simulated, and are" if titles[1:] else "is not simulated, and is"
        yield found("unknown-step", f"{listed(titles, 4, '; ')} {verbs} assumed to keep the shape.")


def noted_steps(evidence: Evidence) -> Iterator[Finding]:
    for kind, code in (("guess", "assumed-value"), ("old", "old-transform")):
        if texts := evidence.setup.notes(kind):
            yield found(code, " ".join(texts))


CHECKS = (unknown_steps, noted_steps)
