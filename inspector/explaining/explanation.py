"""An explanation combines a recognized error with what the dataset shows."""

from dataclasses import dataclass, field, replace
from typing import Any

from inspector.basics.wording import counted
from inspector.batches.fixes import change_between
from inspector.batches.predicting.predictor import predict
from inspector.batches.setup import Setup
from inspector.batches.simulation import Simulation
from inspector.explaining.causes import CAUSES, Cause
from inspector.explaining.recognizing import Recognition
from inspector.explaining.searches import SEARCHES, Suspects
from inspector.findings import Remedy
from inspector.findings.checks import images, labels, masks
from inspector.findings.effects import effect_of
from inspector.findings.model import excluding
from inspector.labeling.context import Context

_MOST_EXCLUDED = 0.25
"""Excluding is not offered for more than this fraction of the samples, since so many are no accident."""


@dataclass(frozen=True, repr=False)
class Explanation:
    cause: str | None
    """This is the cause's stable name, or None for an unknown error."""
    message: str
    fix: str
    files: tuple[str, ...] = ()
    error: str | None = None
    """This is the line of the text that was explained."""
    remedies: tuple[Remedy, ...] = field(default=(), compare=False)
    """These remedies change the data: the palette, the conversions or the exclusions."""
    changes: tuple[Remedy, ...] = field(default=(), compare=False)
    """These remedies change the transforms or the loader. Each was simulated."""
    title: str = field(default="This error is not known", compare=False)
    is_about_files: bool = field(default=False, compare=False)

    def __repr__(self) -> str:
        return f"<Explanation {self.cause or 'unknown'}, {counted(len(self.files), 'file')}: {self.message}>"

    def to_json(self) -> dict[str, Any]:
        return {
            "cause": self.cause,
            "message": self.message,
            "fix": self.fix,
            "files": list(self.files),
            "error": self.error,
        }


def explain(recognition: Recognition, setup: Setup | None = None) -> Explanation:
    """Explains the error. The scan in `setup` must have decoded the images if the recognition `needs_pixels`."""
    cause = recognition.cause
    if cause is None:
        return Explanation(
            None,
            "This is not an error that Dataset Inspector knows.",
            "Give the whole traceback, if this is a part. `check` finds faults in the files, `simulate --source` "
            "those in your Dataset, and `doctor` those in the installation.",
            error=recognition.error,
        )
    if setup is None:
        return _explanation(recognition, cause, Suspects(""))
    # The error came from the files as they are stored, whatever the project would fix on export.
    setup = replace(setup, context=Context(setup.context.as_scanned, setup.choice))
    suspects = SEARCHES[cause.search](setup, recognition) if cause.search else Suspects("")
    if suspects.cause and suspects.cause != cause.name:
        cause = replace(CAUSES[suspects.cause], guess=cause.guess)
    explanation = _explanation(recognition, cause, suspects)
    return replace(explanation, remedies=_remedies(cause, suspects, setup), changes=_changes(cause, suspects, setup))


def _explanation(recognition: Recognition, cause: Cause, suspects: Suspects) -> Explanation:
    doubt = f"This cause is a guess: the same message also comes from {cause.guess}." if cause.guess else ""
    return Explanation(
        cause=cause.name,
        message=" ".join(filter(None, (cause.describe(recognition.clues), suspects.note, doubt))),
        fix=suspects.fix or cause.fix,
        files=suspects.files,
        error=recognition.error,
        title=f"Possible cause: {cause.title}" if cause.guess else cause.title,
        is_about_files=bool(cause.search),
    )


def _remedies(cause: Cause, suspects: Suspects, setup: Setup) -> tuple[Remedy, ...]:
    context, files = setup.context, set(suspects.files)
    checks = (*masks.CHECKS, *images.CHECKS, *labels.CHECKS) if cause.findings and files else ()
    remedies = [
        remedy
        for check in checks
        for finding in check(context)
        if finding.code in cause.findings and not (finding.files and files.isdisjoint(finding.files))
        for remedy in finding.remedies
        if not remedy.exclude
    ]
    excludable = set(suspects.excludable)
    count = sum(not excludable.isdisjoint(sample.ids) for sample in setup.scan.dataset.samples)
    if 0 < count <= max(1, _MOST_EXCLUDED * len(setup.scan.dataset)):
        remedies.append(excluding(suspects.excludable, f"Exclude {counted(count, 'sample')}", safe=False))
    return tuple({remedy.title: replace(remedy, effect=effect_of(remedy, context)) for remedy in remedies}.values())


def _changes(cause: Cause, suspects: Suspects, given: Setup) -> tuple[Remedy, ...]:
    """Returns changes only where a simulation meets the same fault in the same files."""
    files, setup = set(suspects.files), suspects.setup or given
    if not cause.findings or (cause.search and not files):
        return ()
    simulation = Simulation(setup, predict(setup))
    met = {f.code for f in simulation.findings if f.code in cause.findings and (not files or files & set(f.files))}
    fixes = {fix.title: fix for code, fix in simulation.fixes if code in met} if met else {}
    return tuple(replace(fix, change={**change_between(given, setup), **fix.change}) for fix in fixes.values())
