"""This package offers remedies for a simulation's findings. It predicts each, and keeps those that work."""

from typing import Any

from inspector.basics.wording import counted
from inspector.batches.diagnosis import Evidence, diagnose
from inspector.batches.fixes.proposals import PROPOSALS
from inspector.batches.predicting.mask_effects import MaskEffects
from inspector.batches.predicting.predictor import predict
from inspector.batches.setup import Setup
from inspector.findings import Finding, Remedy


def fixes_for(evidence: Evidence, findings: tuple[Finding, ...]) -> list[tuple[str, Remedy]]:
    """Returns each remedy with the code of the finding that it removes. Those that leave no error come first."""
    before, fixes = _errors(findings), []
    for code in dict.fromkeys(finding.code for finding in findings if finding.code in PROPOSALS):
        for title, setup in PROPOSALS[code](evidence):
            # The effects on the masks still hold if the transforms are the same.
            effects = evidence.effects if setup.pipeline == evidence.setup.pipeline else MaskEffects()
            outcome = predict(setup)
            after = diagnose(Evidence(setup, outcome, effects, evidence.spans))
            # A fix may uncover a later fault, but must not raise in the transforms or empty the epoch.
            harms = not setup.epoch or "transform-fails" in _errors(after) - before
            if not harms and all(finding.code != code for finding in after):
                effect = f"Lets {len(setup.epoch) - len(outcome.stops):,} of {counted(len(setup.epoch), 'batch')} pass."
                passes = not _errors(after) and not outcome.stops
                fixes.append((code, Remedy(title, change_between(evidence.setup, setup), safe=passes, effect=effect)))
    return sorted(fixes, key=lambda fix: not fix[1].safe)


def change_between(before: Setup, after: Setup) -> dict[str, Any]:
    """Returns the change to a project that turns one setup into the other."""
    change = {
        f"loader.{name}": value for name, value in vars(after.loader).items() if value != getattr(before.loader, name)
    }
    for name in ("pipeline", "mask_pipeline"):
        if getattr(after, name) != getattr(before, name):
            change[name] = getattr(after, name)
    masks = before.mask_pipeline
    if "mask_pipeline" in change and masks and masks.mask_guess:
        change["pipeline"] = after.pipeline  # The script would bring its guess about the mask back.
    if "pipeline" in change:  # As an option, the steps replace the script, and all else that it said.
        if after.pipeline.loading.image_mode:
            change["loader.image_mode"] = after.training.image_mode
        if after.mask_pipeline and after.mask_pipeline.mask_guess:
            change["mask_pipeline"] = after.mask_pipeline
    if after.choice.given and not before.choice.given:
        change |= {"palette": after.choice.palette, "loader.as_stored": False}
    return change


def keywords_of(remedy: Remedy) -> dict[str, Any]:
    """Returns the keywords of `simulate` that make this change."""
    change = remedy.change
    keywords = {name.removeprefix("loader."): value for name, value in change.items() if name.startswith("loader.")}
    if "pipeline" in change:
        keywords |= {"transforms": str(change["pipeline"]), "dialect": change["pipeline"].dialect}
    if "mask_pipeline" in change:
        keywords["mask_transforms"] = change["mask_pipeline"] and str(change["mask_pipeline"])
    return keywords


def _errors(findings: tuple[Finding, ...]) -> set[str]:
    return {finding.code for finding in findings if finding.severity == "error"}
