"""All the ways to open and save work: the File menu, dropped folders, and the start."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from inspector.basics.errors import InspectorError
from inspector.basics.wording import spelled_bytes
from inspector.dataset import Source, open_dataset
from inspector.dataset.model import ANSWER_FIELDS
from inspector.demo import demo_path, ensure_demo
from inspector.gui.dialogs.opening import OpenDialog
from inspector.gui.kit.actions import Actions
from inspector.gui.shell.recent import list_recent
from inspector.gui.state.workspace import Workspace
from inspector.palette import Palette
from inspector.project.autosave import Document, recent_files
from inspector.project.file import SUFFIX
from inspector.scanning.cache import clear_cache
from inspector.storage import absolute

_PROJECT_FILES = f"Projects (*{SUFFIX})"
_WORK_IS_KEPT = "Your work on this dataset is kept. If the dataset has moved, give its new place here."


@dataclass(frozen=True)
class Start:
    """What the command line asked the window to open."""

    path: str | None = None
    options: Mapping[str, str | None] = field(default_factory=dict)
    """Fields of `Source`."""
    palette: Palette | None = None


class Opener:
    def __init__(self, window: QWidget, workspace: Workspace, actions: Actions) -> None:
        self._window = window
        self._workspace = workspace
        self._project_files: dict[tuple[Source, str], str] = {}
        """The project files that were left for another mask set."""
        workspace.open_failed.connect(self._ask_where)
        recent = QMenu(window)
        recent.aboutToShow.connect(partial(list_recent, recent, lambda path: self.start(Start(path))))
        actions["recent"].setMenu(recent)
        actions.on(
            open=self._choose_folder,
            open_pairs=self._choose_pairs,
            open_project=self._choose_project,
            open_demo=partial(workspace.open, _demo),
            rescan=workspace.rescan,
            clear_cache=self._clear_cache,
            save_project=self._save_project,
        )

    def start(self, start: Start) -> None:
        find = partial(_document_at, start.path, start.options) if start.path else _last_work
        self._workspace.open(find, start.palette)

    def switch_mask_set(self, name: str) -> None:
        """Each set has its own work, since its values differ."""
        dataset, document = self._workspace.dataset, self._workspace.document
        if document is None or name == dataset.mask_sets[0]:
            return
        root = replace(dataset.source, mask_set=None)
        if not document.is_autosave:
            self._project_files[root, dataset.mask_sets[0]] = str(document.path)
        path = self._project_files.pop((root, name), None)
        self._workspace.open(partial(Document.for_file, path) if path else partial(_document_for_set, root, name))

    def answer_mask_set(self, name: str) -> None:
        """Unlike a look at another set, this holds when the folder is opened again."""
        dataset, document = self._workspace.dataset, self._workspace.document
        if document and document.is_autosave:
            self._workspace.open(partial(_document_for_set, replace(dataset.source, mask_set=None), name, True))
        else:
            self._workspace.read_anew(mask_set=name)

    def _folder(self) -> str:
        path = self._workspace.dataset.source.path
        return os.path.expanduser("~") if path in ("", str(demo_path())) else os.path.dirname(path)

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Open a dataset", self._folder()):
            self.start(Start(absolute(folder)))

    def _choose_project(self) -> None:
        if path := QFileDialog.getOpenFileName(self._window, "Open a project", self._folder(), _PROJECT_FILES)[0]:
            self.start(Start(absolute(path)))

    def _choose_pairs(self) -> None:
        source = self._workspace.dataset.source
        OpenDialog(
            self._window, self._workspace.jobs, Source("") if source.path == str(demo_path()) else source, self._open
        )

    def _open(self, source: Source) -> None:
        self._workspace.open(lambda: _answered_set(Document.for_source(source)))

    def _ask_where(self, document: Document, error: str) -> None:
        """Work whose dataset has moved goes along to the new place."""
        has_work = document.has_work or not document.is_autosave

        def reopen(source: Source) -> None:
            if not has_work:
                self._open(source)
            else:
                answers = {name: getattr(document.project.source, name) for name in ("mask_set", *ANSWER_FIELDS)}
                source = replace(source, **answers)
                self._workspace.open(partial(document.moved_to, source))

        self._workspace.problem.emit(error)
        OpenDialog(self._window, self._workspace.jobs, document.project.source, reopen, _WORK_IS_KEPT * has_work)

    def _clear_cache(self) -> None:
        def tell(freed: int) -> None:
            self._workspace.news.emit(f"Cleared the cache, which held {spelled_bytes(freed)}. Your work stays.")

        self._workspace.jobs.start("clear cache", lambda work: clear_cache(), tell)

    def _save_project(self) -> None:
        suggestion = os.path.join(self._folder(), self._workspace.dataset.name + SUFFIX)
        if path := QFileDialog.getSaveFileName(self._window, "Save the project", suggestion, _PROJECT_FILES)[0]:
            self._workspace.save_as(absolute(path))


def _document_at(path: str, options: Mapping[str, str | None]) -> Document:
    if not os.path.isfile(path):
        return _answered_set(Document.for_source(Source(path).with_options(**options)))
    document = Document.for_file(path)
    return document.moved_to(document.project.source.with_options(**options)) if any(options.values()) else document


def _answered_set(own: Document) -> Document:
    """Goes on from a folder's autosave to that of the mask set which the user chose, if that set is still there."""
    if name := own.project.other_mask_set:
        with suppress(InspectorError):
            return Document.for_source(open_dataset(replace(own.project.source, mask_set=name)).source)
    return own


def _document_for_set(root: Source, name: str, is_answer: bool = False) -> Document:
    """The folder's own autosave holds the work on the inferred set. Each other set has one of its own."""
    own = Document.for_source(root)
    is_own = open_dataset(own.project.source).mask_sets[:1] == (name,)
    other = None if is_own else name
    if is_answer and own.project.other_mask_set != other:
        own = replace(own, project=replace(own.project, other_mask_set=other)).save()
    if not is_own:
        return Document.for_source(replace(root, mask_set=name))
    return (
        replace(own, project=replace(own.project, source=replace(own.project.source, mask_set=name)))
        if is_answer
        else own
    )


def _last_work() -> Document:
    for path in recent_files()[:1]:
        with suppress(InspectorError):
            document = Document.for_file(path)
            if document.project.source.path != str(demo_path()):
                return document
    return _demo()


def _demo() -> Document:
    return Document.for_source(Source(str(ensure_demo())))
