"""A run is one review in the background. It outlasts the edits of the project, and knows when they outdate it."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from inspector.basics.errors import InspectorError
from inspector.basics.wording import counted
from inspector.gui.state.jobs import Job
from inspector.gui.state.workspace import Workspace
from inspector.inspection import Inspection
from inspector.palette import Palette
from inspector.reviewing.models import Download, pending_download
from inspector.reviewing.result import RankedSample, Review
from inspector.work import Work
from inspector.work.torch_process import TorchProcess

_JOB = "find suspects"


@dataclass(frozen=True, eq=False)
class Ranking:
    """A ranking is a review sorted for the queue. It is made in the background, since it visits every sample."""

    review: Review
    suspects: Sequence[RankedSample]
    others: Sequence[RankedSample]
    skipped: Sequence[RankedSample]
    by_image: Mapping[str, RankedSample]
    summary: str

    @classmethod
    def of(cls, review: Review) -> "Ranking":
        others = [sample for sample in review if not sample.suspects and not sample.skipped]
        skipped = [sample for sample in review if sample.skipped]
        by_image = {sample.image: sample for sample in review}
        suspects = review.suspect_samples
        summary = review.summary if review.is_complete else f"{counted(len(suspects), 'suspect')} so far"
        return cls(review, suspects, others, skipped, by_image, summary)


class Run(QObject):
    changed = Signal()
    ranked = Signal(object)
    """This ranking has arrived. None means that the earlier ones no longer count."""
    download_needed = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.inspection: Inspection | None = None
        """The review is of this inspection."""
        self.ranking: Ranking | None = None
        self.error: InspectorError | None = None
        workspace.closing.connect(self._forget)

    @property
    def job(self) -> Job | None:
        return self._workspace.jobs.active.get(_JOB)

    @property
    def is_complete(self) -> bool:
        return self.ranking is not None and self.ranking.review.is_complete

    @property
    def has_old_labels(self) -> bool:
        now = self._workspace.inspection
        return self.inspection is not None and self.inspection.sample_labeling != now.sample_labeling

    @property
    def has_old_settings(self) -> bool:
        return self.inspection is not None and self.inspection.project.review != self._workspace.project.review

    @property
    def palette(self) -> Palette:
        """Returns the palette that the review's indices belong to, with the latest names and colors if possible."""
        if self.inspection and self.has_old_labels:
            return self.inspection.context.choice.palette
        return self._workspace.palette

    def class_name(self, index: int) -> str:
        if self._workspace.dataset.has_masks and index in self.palette.by_index:
            return self.palette.by_index[index].name
        return self.ranking.review.class_names.get(index, "ignored") if self.ranking else ""

    def start(self) -> None:
        """Starts the review, unless its model has to be downloaded first."""
        model = self._workspace.project.review.chosen_model

        def go_on(download: Download | None) -> None:
            if model != self._workspace.project.review.chosen_model:
                self.start()
            elif download:
                self.changed.emit()
                self.download_needed.emit(download)
            else:
                self.start_with_download()

        self.error = None
        self._workspace.jobs.start(_JOB, lambda work: pending_download(model), go_on, self._fail)
        self.changed.emit()

    def start_with_download(self) -> None:
        if not self._workspace.scan_complete:
            return
        if self.has_old_labels or self.has_old_settings or self.is_complete:
            self._forget()
        self.inspection = inspection = self._workspace.inspection
        jobs = self._workspace.jobs

        def review(work: Work) -> Ranking:
            def update(so_far: Review) -> None:
                jobs.post(partial(take_if_running, Ranking.of(so_far)))

            with closing(TorchProcess()) as torch:  # Closing ends a download, and frees the model's memory.
                return Ranking.of(inspection.review(work, torch, update))

        def take_if_running(ranking: Ranking) -> None:
            if self.job is job:
                self._take(ranking)

        jobs.start(_JOB, review, self._take, self._fail, "Looking for wrong labels", on_cancel=self.changed.emit)
        job = self.job
        self.changed.emit()

    def stop(self) -> None:
        self._workspace.jobs.cancel(_JOB)
        self.changed.emit()

    def _take(self, ranking: Ranking | None) -> None:
        self.ranking = ranking
        self.ranked.emit(ranking)
        self.changed.emit()

    def _fail(self, error: InspectorError) -> None:
        self.error = error
        self.changed.emit()

    def _forget(self) -> None:
        self._workspace.jobs.drop(_JOB)
        self.inspection = self.error = None
        self._take(None)
