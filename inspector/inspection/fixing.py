"""Applies the remedies of findings to a project."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from inspector.basics.errors import InspectorError
from inspector.basics.values import Codes
from inspector.basics.wording import choose_from, counted
from inspector.dataset import Dataset
from inspector.findings import RULES, Finding, Remedy
from inspector.inspection import Inspection
from inspector.labeling.coverage import Coverage
from inspector.palette import PaletteChoice
from inspector.project.model import Project
from inspector.scanning import Scan
from inspector.storage import absolute
from inspector.viewing.coloring import matching
from inspector.work import Work


class AppliedFix(str):
    """This is the title of an applied fix. It is text, since programs compare it, and has its effect in numbers."""

    effect: str

    def __new__(cls, title: str, effect: str = "") -> "AppliedFix":
        step = super().__new__(cls, title)
        step.effect = effect
        return step


def with_remedy(project: Project, dataset: Dataset, remedy: Remedy) -> Project:
    project = project.changed(remedy.change)
    corrections = project.corrections
    if remedy.reverted:
        corrections = corrections.with_masks(dict.fromkeys(remedy.reverted))
    if remedy.exclude:
        corrections = corrections.with_exclusion(dataset, remedy.exclude)
    return replace(project, corrections=corrections)


def with_guess_noted(project: Project, before: PaletteChoice) -> Project:
    """Notes in a project that has just got its first palette whether 255 was a guess in the default."""
    is_guess = any(one.code == "value-255" and not one.sure for one in before.decisions)
    if before.given or project.palette is None or project.source.value_255 or not is_guess:
        return project
    return replace(project, corrections=replace(project.corrections, guessed_255=True))


def entries_at_issue(finding: Finding, coverage: Coverage) -> Codes | None:
    """Returns the entries that the finding's first remedy would repair or ignore, or None if there are none."""
    census = coverage.scan.census
    for remedy in finding.remedies[:1]:
        if remedy.repair:
            return census.entries[census.noise]
        if remedy.palette and (ignored := set(remedy.palette.ignore) - set(coverage.palette.ignore)):
            return census.entries[matching(coverage.match, stored=ignored)]
    return None


def with_dismissal(project: Project, findings: Iterable[Finding], dismissed: bool = True) -> Project:
    keys, before = {finding.dismissal_key for finding in findings}, set(project.corrections.dismissed)
    after = tuple(sorted(before | keys if dismissed else before - keys))
    return replace(project, corrections=replace(project.corrections, dismissed=after))


def fix(
    scan: Scan,
    project: Project,
    codes: Collection[str],
    exclude: Collection[str],
    dismiss: Collection[str],
    folder: str,
    work: Work,
) -> tuple[Project, list[AppliedFix]]:
    """Applies remedies, exclusions and dismissals. Returns the new project, and what was done.

    The patches of corrected masks are written into `folder`.
    """
    require_codes([*codes, *dismiss])
    if "unsure-decision" in (*codes, *dismiss):
        raise InspectorError("A question can only be answered. Give the option that its warning names.")
    files = images_named(scan.dataset, exclude)
    project = with_remedy(project, scan.dataset, Remedy("Exclude", exclude=tuple(files)))
    done: list[AppliedFix] = []
    if codes or not (exclude or dismiss):
        project, done = _remedied(scan, project, codes, folder, work)
    report = Inspection.of(scan, project, work).report() if dismiss else ()
    dismissed = [finding for finding in report if finding.code in dismiss]
    done += [AppliedFix(f"Exclude {file}", "Excludes 1 sample.") for file in files]
    done += [AppliedFix(f"{finding.code}: Dismiss", "Changes no file or label.") for finding in dismissed]
    return with_dismissal(project, dismissed), done


def take_in(
    scan: Scan, project: Project, edited: str, way: str | None, folder: str, work: Work
) -> tuple[Project, list[AppliedFix]]:
    """Corrects the masks from those in the folder `edited`. The patches are written into `folder`."""
    from inspector.importing.taking import import_masks

    inspection = Inspection.of(scan, project)
    imported = import_masks(inspection.context, edited, way, folder, work)
    title = f"Take in {counted(imported.files, 'edited mask')} from {edited}"
    return inspection.with_edited(imported.edited).project, [AppliedFix(title, " ".join(imported.sentences))]


def images_named(dataset: Dataset, names: Iterable[str]) -> list[str]:
    """Returns the image of each sample, which goes by its name or by one of its files. A volume gives its slices."""
    known = defaultdict(list)
    for sample in dataset.samples:
        volumes = sample.files if dataset.slice_axis is not None else ()
        for own in {sample.name, *sample.ids, *volumes}:
            known[own].append(sample.image)
    images = []
    for name in names:
        if not (named := known.get(name) or known.get(absolute(name))):
            raise InspectorError(f"{name} is no sample of {dataset.source.path}. Give the path of an image or a mask.")
        images += named
    return images


def _remedied(
    scan: Scan, project: Project, codes: Collection[str], folder: str, work: Work
) -> tuple[Project, list[AppliedFix]]:
    """Applies the first remedy of each finding with one of these codes or, given none, each that is safe.

    One at a time, since each remedy changes what the next has to work on.
    """
    done: dict[str, AppliedFix] = {}
    edited: set[str] = set()
    while True:
        inspection = Inspection.of(scan, project, work)
        wanted = (f for f in inspection.report() if f.remedies and (f.code in codes if codes else f.remedies[0].safe))
        # A mask that still seems wrong after its correction must not be turned back and forth.
        new = (one for one in wanted if one.message not in done and edited.isdisjoint(one.remedies[0].edits))
        if (finding := next(new, None)) is None:
            return project, list(done.values())
        remedy = finding.remedies[0]
        if remedy.edits:
            project = inspection.with_edited(inspection.edit_masks(remedy.edits, folder, work)).project
            edited.update(remedy.edits)
        project = with_guess_noted(with_remedy(project, scan.dataset, remedy), inspection.context.choice)
        done[finding.message] = AppliedFix(f"{finding.code}: {remedy.title}", remedy.effect)


def require_codes(codes: Iterable[str]) -> None:
    for code in codes:
        if code not in RULES:
            raise InspectorError(f"There is no finding {code!r}. {choose_from(code, RULES)}")
