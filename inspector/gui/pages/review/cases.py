"""A case is one suspect, read for judging: its pictures, the mask that the review saw, and the snapped proposal."""

from dataclasses import dataclass, replace

from inspector.basics.errors import InspectorError
from inspector.correcting.draft import Draft
from inspector.correcting.edits import MoveMask
from inspector.correcting.paints import Paints
from inspector.dataset import Sample
from inspector.dataset.patches.runs import Runs
from inspector.labeling.context import Context
from inspector.reviewing.pictures import SuspectView, view_draft
from inspector.reviewing.proposals import Proposal, labels_of
from inspector.reviewing.suspects import Suspect
from inspector.segmenting import Segmenter
from inspector.segmenting.snapping import snapped
from inspector.viewing.sample import view_sample
from inspector.work import Work


@dataclass(frozen=True, eq=False)
class Case:
    view: SuspectView
    suspect: Suspect | None = None
    reviewed: Draft | None = None
    proposal: Proposal | None = None
    border: str = ""
    """This says how the proposal got its border."""
    awaits_model: bool = False
    """The click model is on this machine, and may draw a better border."""

    @property
    def nbytes(self) -> int:
        return self.view.nbytes


def read_case(context: Context, sample: Sample, suspect: Suspect | None, segmenter: Segmenter) -> Case:
    """Snaps the proposal without the model, which takes seconds."""
    sample = context.corrections.corrected(context.as_scanned.dataset, sample)
    view = view_sample(sample, orientation=context.corrections.orientation)
    if view.picture is None or view.slots is None:
        return Case(SuspectView(view.picture, error=next(iter(view.errors), None)))
    reviewed = Draft.of(sample, Paints.of(context), view.stored)
    case = _with_proposal(Case(SuspectView(view.picture), suspect, reviewed), None, Work())
    return replace(case, awaits_model=case.awaits_model and _has_model(segmenter))


def refined(case: Case, segmenter: Segmenter, work: Work, ahead: bool) -> Case:
    return replace(_with_proposal(case, segmenter, work, ahead), awaits_model=False)


def _with_proposal(case: Case, segmenter: Segmenter | None, work: Work, ahead: bool = False) -> Case:
    suspect, reviewed, picture = case.suspect, case.reviewed, case.view.picture
    assert reviewed
    assert picture is not None
    if suspect and suspect.move:
        case = replace(case, proposal=Proposal(reviewed, MoveMask(suspect.move, suspect.box[2:])))
    elif suspect and (found := snapped(suspect, labels_of(reviewed), picture, segmenter, work, ahead=ahead)):
        proposal, is_inexact = Proposal(reviewed, Runs.of(found.labels)), found.way in ("edges", "rough")
        case = replace(case, proposal=proposal, border=found.sentence, awaits_model=is_inexact)
    proposed = case.proposal.applied(reviewed) if case.proposal else None
    return replace(case, view=view_draft(picture, reviewed, proposed, suspect))


def _has_model(segmenter: Segmenter) -> bool:
    try:
        return segmenter.pending_download() is None
    except InspectorError:
        return False
