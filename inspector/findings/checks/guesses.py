"""These checks report unconfirmed guesses, and pictures that no sample uses."""

import os
from collections.abc import Iterator

from inspector.basics.advice import Advice, joined
from inspector.basics.decisions import Decision
from inspector.basics.shell import shell
from inspector.basics.wording import counted, listed
from inspector.dataset.listing import UNREAD_PICTURES, extension_of
from inspector.dataset.opening import NO_PARTNER, UNREAD_FORMAT
from inspector.findings.checks.contradictions import contradictions
from inspector.findings.model import Finding, Severity, found
from inspector.labeling.context import Context
from inspector.storage import relative

_FEWEST_NOTABLE = 3
_NOTABLE_SHARE = 0.1


def unsure_decisions(context: Context) -> Iterator[Finding]:
    return map(warning_for, context.account.unsure)


def warning_for(decision: Decision) -> Finding:
    confirm, *others = (shell(decision.option, answer) for answer in decision.answers)
    fix = f"Confirm it with {confirm}" + (f", or choose {' or '.join(others)}." if others else ".")
    return found("unsure-decision", decision.summary, decision.files, fix=joined(Advice(fix, "Answer the question.")))


def doubts_about(context: Context) -> tuple[Finding, ...]:
    """Returns the contradictions and open questions, which every command that uses the labels repeats."""
    return (*contradictions(context), *unsure_decisions(context))


def unused_pictures(context: Context) -> Iterator[Finding]:
    """Reports unused pictures, except those that are reported elsewhere, such as an image without a mask."""
    dataset = context.whole.dataset
    sample_folders = {os.path.dirname(path) for sample in dataset.samples for path in sample.files}
    groups = dict(dataset.unused)
    unread = [path for path in groups.get(UNREAD_FORMAT, ()) if extension_of(path) in UNREAD_PICTURES]
    for reason, files in ((NO_PARTNER, groups.get(NO_PARTNER)), (UNREAD_FORMAT, unread)):
        if not files:
            continue
        are_many = len(files) >= max(_FEWEST_NOTABLE, _NOTABLE_SHARE * len(dataset))
        are_among_samples = dataset.in_class_folders and not sample_folders.isdisjoint(map(os.path.dirname, files))
        severity: Severity = "warning" if are_many or are_among_samples else "note"
        examples = listed((relative(path, dataset.source.path) for path in files), 3)
        message = f"No sample uses {counted(len(files), 'picture')} {reason}: {examples}."
        yield found("unused-picture", message, files, severity=severity)


CHECKS = (unsure_decisions, unused_pictures)
