"""This is the window's one click model. Nothing is started or downloaded until a tool needs it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from inspector.basics.errors import InspectorError
from inspector.gui.dialogs.download import ask_to_download, choose_model_folder
from inspector.gui.state.jobs import Jobs
from inspector.gui.state.workspace import Workspace
from inspector.reviewing.models import Download
from inspector.segmenting import Segmenter
from inspector.work import Work

_LOOK_UP, _DOWNLOAD = "find the click model", "download the click model"


class ClickModel(QObject):
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace
        self.segmenter = Segmenter()
        self.jobs = Jobs(self, Work(), threads=4)
        self.is_provided = False
        self._waiting: tuple[Callable[[], object], Callable[[], object]] | None = None
        workspace.closing.connect(self.jobs.drop_all)

    @property
    def is_downloading(self) -> bool:
        return _DOWNLOAD in self._workspace.jobs.active

    def provide(self, then: Callable[[], object], otherwise: Callable[[], object]) -> None:
        """Calls `then` once the model is on this machine, and asks before it downloads it."""
        is_awaited, self._waiting = self._waiting is not None, (then, otherwise)
        if self.is_provided:
            self._end(True)
        elif not (is_awaited or self.is_downloading):
            self._look_up()

    def withdraw(self) -> None:
        """Nobody waits for the model any more. A download goes on."""
        self._waiting = None
        self.jobs.drop(_LOOK_UP)

    def _look_up(self) -> None:
        segmenter = self.segmenter
        self.jobs.start(_LOOK_UP, lambda work: segmenter.pending_download(), self._ask, self._fail, lasting=True)

    def _ask(self, download: Download | None) -> None:
        if download is None:
            self._end(True)
            return
        answers = {"Download": self._download, "Use a folder…": self._use_folder}
        without = "All other tools work without it."
        ask_to_download(self._window, "Click to segment", download, without, answers, partial(self._end, False))

    def _download(self) -> None:
        done, stopped = lambda _: self._end(True), partial(self._end, False)
        title = "Downloading the model"
        self._workspace.jobs.start(_DOWNLOAD, self.segmenter.download, done, self._fail, title, stopped, lasting=True)

    def _use_folder(self) -> None:
        if folder := choose_model_folder(self._window):
            self._use(Segmenter(folder))
            self._look_up()
        else:
            self._end(False)

    def _fail(self, error: InspectorError) -> None:
        self._workspace.problem.emit(error)
        self.forget_folder()
        self._end(False)

    def forget_folder(self) -> None:
        """Goes back to the default model, so that a folder which did not work can be chosen anew."""
        self._use(Segmenter())

    def _use(self, segmenter: Segmenter) -> None:
        self.jobs.drop_all()
        self.segmenter.close()
        self.segmenter, self.is_provided = segmenter, False

    def _end(self, is_provided: bool) -> None:
        waiting, self._waiting, self.is_provided = self._waiting, None, is_provided
        if waiting:
            waiting[0 if is_provided else 1]()
