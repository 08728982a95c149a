"""This command lists the samples by how much their images look like the current one."""

from contextlib import closing

from PySide6.QtCore import QObject

from inspector.gui.kit.actions import Actions
from inspector.gui.pages.grid.listing import Listing
from inspector.gui.state.focus import SampleFilter
from inspector.gui.state.workspace import Workspace
from inspector.work import Work
from inspector.work.torch_process import TorchProcess

_JOB = "find similar"
_BY_SKETCH = "Only small sketches of the images were compared. To compare their content, run a review with a model."


class FindSimilar(QObject):
    def __init__(self, parent: QObject, workspace: Workspace, actions: Actions, listing: Listing) -> None:
        super().__init__(parent)
        self._workspace, self._actions, self._listing = workspace, actions, listing
        self._is_active = False
        actions.on(similar=self._start)
        workspace.changed.connect(self._enable)

    def set_active(self, is_active: bool) -> None:
        self._is_active = is_active
        self._enable()

    def _enable(self) -> None:
        workspace = self._workspace
        self._actions["similar"].setEnabled(self._is_active and workspace.scan_complete and len(workspace.dataset) > 1)

    def _start(self) -> None:
        workspace = self._workspace
        inspection, dataset, position = workspace.inspection, workspace.dataset, workspace.focus.position
        sample = dataset.samples[position]

        def rank(work: Work) -> tuple[SampleFilter, bool]:
            with closing(TorchProcess()) as torch:
                similar = inspection.similar(sample.image, work, torch)
            places = {own.image: at for at, own in enumerate(dataset.samples)}
            positions = (position, *(places[image] for image in similar.images))
            order = "by similarity" if similar.by_model else "by similar sketch"
            return SampleFilter(f"like {sample.name}", positions, order=order), similar.by_model

        workspace.jobs.start(_JOB, rank, self._show, title="Finding similar images")

    def _show(self, found: tuple[SampleFilter, bool]) -> None:
        ranked, by_model = found
        self._workspace.focus.filter_samples(ranked)
        self._listing.sort(None)
        if self._is_active:
            self._actions["grid"].trigger()
        if not by_model:
            self._workspace.news.emit(_BY_SKETCH)
