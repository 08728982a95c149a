"""These checks report where the simulated steps are not the user's own code."""

from collections.abc import Iterator

from inspector.basics.advice import Advice, joined
from inspector.basics.wording import listed
from inspector.batches.diagnosis.evidence import Evidence
from inspector.batches.guesses import guesses_of, mask_guess_of
from inspector.batches.parsing.reading import setting_of
from inspector.batches.steps.unknown import assumed_effect
from inspector.findings import Finding, found

_MOST_NAMES = 4


def unknown_steps(evidence: Evidence) -> Iterator[Finding]:
    steps = evidence.setup.unknown_steps
    if effects := list(dict.fromkeys(f"{step.title} {assumed_effect(step.arguments)}" for step in steps)):
        yield found("unknown-step", f"Your own code is not run, so it is assumed that {listed(effects, 4, '; ')}.")


def guesses(evidence: Evidence) -> Iterator[Finding]:
    setup = evidence.setup
    choices = [choice for choice in setup.choices if not choice.sure]
    on_steps, on_mask = guesses_of(setup), mask_guess_of(setup)
    settings = {**setup.pipeline.settings, **(setup.mask_pipeline or setup.pipeline).settings}
    advice = [joined("Choose the pipeline", Advice(f" ({choice.option} NAME|LINE)"), ".") for choice in choices]
    if names := list(dict.fromkeys(settings[text] for text in on_steps if text in settings)):
        options = Advice(f" (--set {' --set '.join(map(setting_of, names[:_MOST_NAMES]))})")
        advice.append(joined(f"Give the real {listed(names, _MOST_NAMES)}", options, "."))
    if on_mask:
        options = Advice(" (--mask-transforms STEPS, or --mask-pipeline none if it moves with the image)")
        advice.append(joined("Say what happens to the mask", options, "."))
    if any(text not in settings for text in on_steps):
        advice.append(joined("To be sure, run your own Dataset", Advice(" (--source train.py:make_dataset)"), "."))
    if texts := [text for text in (*(choice.summary for choice in choices), *on_steps, on_mask) if text]:
        yield found("assumed-value", " ".join(texts), fix=joined(*advice, separator=" "))


def old_steps(evidence: Evidence) -> Iterator[Finding]:
    if texts := evidence.setup.notes("old"):
        yield found("old-transform", " ".join(texts))


def unused_values(evidence: Evidence) -> Iterator[Finding]:
    if text := evidence.setup.pipeline.unused_values:
        yield found("unused-value", text)


CHECKS = (unknown_steps, guesses, old_steps, unused_values)
