"""One-click changes for a simulation's findings. Each is predicted, and only offered if it removes its finding."""

from dataclasses import dataclass
from typing import Any

from inspector.batches.diagnosis import Evidence, diagnose
from inspector.batches.fixes import batching, targets
from inspector.batches.predicting.mask_effects import MaskEffects
from inspector.batches.predicting.predictor import predict
from inspector.batches.setup import Setup
from inspector.findings import Finding

_PROPOSALS = batching.PROPOSALS | targets.PROPOSALS


@dataclass(frozen=True, eq=False)
class Fix:
    code: str
    title: str
    setup: Setup
    passes: bool
    """No batch fails with it, and no error is left."""

    def options(self, before: Setup) -> dict[str, Any]:
        """The keywords of `simulate` that differ."""
        after = self.setup
        changed = {name: value for name, value in vars(after.loader).items() if value != getattr(before.loader, name)}
        changed.pop("as_stored", None)
        if after.pipeline != before.pipeline:
            changed |= {"transforms": str(after.pipeline), "dialect": after.pipeline.dialect}
        if after.mask_pipeline != before.mask_pipeline:
            changed["mask_transforms"] = after.mask_pipeline and str(after.mask_pipeline)
        return changed

    def to_json(self, before: Setup) -> dict[str, Any]:
        return {"code": self.code, "title": self.title, "passes": self.passes, "options": self.options(before)}


def fixes_for(evidence: Evidence, findings: tuple[Finding, ...]) -> list[Fix]:
    """Those that leave nothing wrong come first."""
    before, fixes = _errors(findings), []
    for code in dict.fromkeys(finding.code for finding in findings if finding.code in _PROPOSALS):
        for title, setup in _PROPOSALS[code](evidence):
            # Changes that leave the geometry alone leave its effects on the masks too.
            effects = evidence.effects if setup.pipeline == evidence.setup.pipeline else MaskEffects()
            after = diagnose(Evidence(setup, outcome := predict(setup), effects))
            # A fix may uncover a later fault, but must not raise in the transforms or empty the epoch.
            harms = not setup.epoch or "transform-fails" in _errors(after) - before
            if not harms and all(finding.code != code for finding in after):
                fixes.append(Fix(code, title, setup, passes=not _errors(after) and not outcome.stops))
    return sorted(fixes, key=lambda fix: not fix.passes)


def _errors(findings: tuple[Finding, ...]) -> set[str]:
    return {finding.code for finding in findings if finding.severity == "error"}
