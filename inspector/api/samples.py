"""These functions find samples, and write a project with fixes or marks."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Unpack

from inspector.api.opening import opened, project_in, project_of
from inspector.api.options import Data, Filters, PaletteOption
from inspector.basics.errors import InspectorError, PaletteWarning
from inspector.basics.values import as_tuple
from inspector.dataset import Dataset
from inspector.dataset.guard import check_file
from inspector.inspection import Inspection
from inspector.palette import PaletteChoice
from inspector.project.model import Project
from inspector.scanning import scan_dataset
from inspector.storage import PathLike, absolute
from inspector.work import Progress, Work

if TYPE_CHECKING:
    from inspector.inspection.finding_samples import FoundSample
    from inspector.inspection.fixing import AppliedFix


def fix(
    data: Data,
    project: PathLike,
    *,
    codes: Sequence[str] = (),
    exclude: Sequence[PathLike] = (),
    dismiss: Sequence[str] = (),
    corrected: PathLike | None = None,
    corrected_values: str | None = None,
    palette: PaletteOption = None,
    orientation: str | None = None,
    strict: bool | None = None,
    dry_run: bool = False,
    workers: int | None = None,
    cache: bool = True,
    progress: Progress | None = None,
) -> list[AppliedFix]:
    """Writes a project file with fixes, which then take effect when it is exported. Returns what was done.

    It applies the first fix of each finding in `codes`, excludes samples by file or name, and dismisses findings by
    code. `corrected` is a folder of masks that were edited elsewhere, and `corrected_values` says what they hold.
    Given none of these, it applies every fix that needs no judgment. Each text that it returns has the fix's `effect`
    in numbers, and with `dry_run` nothing is written.
    """
    from inspector.inspection import fixing

    if corrected_values is not None and corrected is None:
        raise InspectorError("--corrected-values is for edited masks. Name their folder with --corrected.")
    dataset = opened(data)
    _check_project_file(project, dataset, palette)
    before = project_in(dataset.project)
    start = project_of(dataset, palette, {"corrections.orientation": orientation, "strict": strict})
    work = Work(workers, cache, progress)
    facts = scan_dataset(dataset, work, decode_images=bool(codes or dismiss or not (exclude or corrected is not None)))
    choice = facts.choose_palette(start.palette)
    _warn_of_doubts(choice)
    start = replace(start, palette=start.palette and choice.palette)
    with TemporaryDirectory() as folder:  # Saving copies the patches, so a dry run leaves nothing behind.
        result, done = start, list[fixing.AppliedFix]()
        if corrected is not None:
            result, done = fixing.take_in(facts, result, absolute(corrected), corrected_values, folder, work)
        if codes or exclude or dismiss or corrected is None:
            excluded = [os.fspath(path) for path in exclude]
            result, more = fixing.fix(facts, result, codes, excluded, dismiss, folder, work)
            done += more
        if not dry_run:
            _save_fixed(result, project, before if absolute(project) == dataset.project else None)
    return done


def find(
    data: Data,
    *,
    palette: PaletteOption = None,
    workers: int | None = None,
    cache: bool = True,
    progress: Progress | None = None,
    **filters: Unpack[Filters],
) -> list[FoundSample]:
    """Returns the samples that meet all filters, each with its files, its split and its marks."""
    from inspector.inspection import finding_samples

    if strange := filters.keys() - Filters.__annotations__.keys():  # A misspelled filter would select everything.
        raise TypeError(f"find() got an unexpected keyword argument {min(strange)!r}")
    dataset, work = opened(data), Work(workers, cache, progress)
    facts = scan_dataset(dataset, work, decode_images=bool(filters.get("finding")))
    inspection = Inspection.of(facts, project_of(dataset, palette, {}), work)
    _warn_of_doubts(inspection.context.choice)
    return finding_samples.find(inspection, filters, work)


def mark(
    data: Data,
    project: PathLike,
    samples: PathLike | Iterable[PathLike],
    *,
    add_tag: str | Sequence[str] | None = None,
    remove_tag: str | Sequence[str] | None = None,
    note: str | None = None,
    review: bool | None = None,
    exclude: bool | None = None,
    move_to: str | None = None,
    palette: PaletteOption = None,
    workers: int | None = None,
    cache: bool = True,
    progress: Progress | None = None,
) -> int:
    """Writes a project in which these samples are tagged, noted, reviewed, excluded or moved. Returns their number.

    The samples are files, names, or the result of `find`. `move_to` is a split, or "own" to move them back. A
    project keeps its palette, and takes `palette` only if it has none.
    """
    from inspector.inspection.fixing import images_named
    from inspector.inspection.marking import Marking
    from inspector.project.file import save_project
    from inspector.project.locking import locked

    marking = Marking(as_tuple(add_tag), as_tuple(remove_tag), note, review, exclude, move_to)
    if marking == Marking():
        raise InspectorError("Nothing says how to mark the samples. Add a tag or a note, or exclude or move them.")
    dataset = opened(data)
    _check_project_file(project, dataset, palette)
    named = [samples] if isinstance(samples, str | os.PathLike) else samples
    images = set(images_named(dataset, (os.fspath(sample) for sample in named)))
    start = project_of(dataset, None, {})
    for tag in marking.remove_tags:
        start.marks.tagged(dataset, tag)  # This refuses a misspelled tag.
    given = None if start.palette else project_of(dataset, palette, {}).palette
    if given and (given.preset_name or given.open_to or given.replaces):  # Only these depend on what the masks hold.
        choice = scan_dataset(dataset, Work(workers, cache, progress)).choose_palette(given)
        _warn_of_doubts(choice)
        given = choice.palette
    with locked(project):
        now = project_of(dataset, None, {})  # The window may have changed it meanwhile.
        save_project(marking.applied(replace(now, palette=now.palette or given), dataset, images), project)
    return len(images)


def _save_fixed(fixed: Project, path: PathLike, before: Project | None) -> None:
    """Keeps what the window has changed since the file held `before`."""
    from inspector.project.file import load_project, save_project
    from inspector.project.locking import locked

    with locked(path):
        if before:
            now = load_project(path)
            if _paint_clashes(before, now, fixed):
                raise InspectorError(f"{path} was painted in meanwhile, so nothing was fixed. Run this again.")
            fixed = now.with_change(before, fixed)
        save_project(fixed, path)


def _paint_clashes(before: Project, theirs: Project, ours: Project) -> bool:
    """Tells whether both have corrected one mask, or one's palette would displace the other's reserved values."""
    if before.recorrected_in(theirs).keys() & before.recorrected_in(ours).keys():
        return True
    changes = [before.change_to(own).keys() for own in (theirs, ours)]
    have_new_palettes = all(own & {"palette", "painted_with"} for own in changes)
    return have_new_palettes and any("corrections.reserved" in own for own in changes)


def _warn_of_doubts(choice: PaletteChoice) -> None:
    for doubt in choice.warnings if choice.given else ():
        warnings.warn(doubt, PaletteWarning, stacklevel=3)


def _check_project_file(project: PathLike, dataset: Dataset, palette: PaletteOption) -> None:
    check_file(project, dataset, {"the palette": palette}, "project")
    if os.path.exists(project) and absolute(project) != dataset.project:
        raise InspectorError(f"{project} exists. To add to it, open it in place of the dataset; or choose a new name.")
