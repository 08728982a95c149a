"""Takes in masks that were edited in another program, once the user has seen what they change."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from inspector.basics.errors import InspectorError
from inspector.correcting.applying import corrections_folder
from inspector.gui.dialogs.base import ask
from inspector.gui.kit.messages import for_window
from inspector.gui.state.workspace import Workspace
from inspector.importing.meanings import WAYS, UnclearValues
from inspector.importing.taking import Imported, import_masks
from inspector.work import Work

_TITLE = "Take in edited masks"


def choose_edited_masks(parent: QWidget, workspace: Workspace) -> None:
    if not workspace.scan_complete:
        workspace.problem.emit(workspace.reason_to_wait("Masks can be taken in when the scan ends."))
    elif folder := QFileDialog.getExistingDirectory(parent, _TITLE, str(Path(workspace.dataset.source.path).parent)):
        _read(parent, workspace, folder, None)


def _read(parent: QWidget, workspace: Workspace, folder: str, way: str | None) -> None:
    assert workspace.document
    context, project_file = workspace.inspection.context, workspace.document.path

    def read(work: Work) -> Imported:
        return import_masks(context, folder, way, corrections_folder(project_file, context.as_scanned.dataset), work)

    def refuse(error: InspectorError) -> None:
        if isinstance(error, UnclearValues):
            answers = {WAYS[own].capitalize(): partial(_read, parent, workspace, folder, own) for own in error.ways}
            ask(parent, _TITLE, for_window(error), answers)
        else:
            workspace.problem.emit(error)

    workspace.jobs.start("take masks", read, partial(_confirm, parent, workspace), refuse, "Reading the edited masks")


def _confirm(parent: QWidget, workspace: Workspace, imported: Imported) -> None:
    if not imported.edited.masks:
        workspace.news.emit(" ".join(imported.sentences))
        return

    def take() -> None:
        if workspace.take_edited(_TITLE, imported.edited):
            workspace.hint.emit(f"{_TITLE}: {imported.edited.effect}")

    summary = [*imported.sentences, "It is one step to undo. The dataset's files stay as they are."]
    ask(parent, _TITLE, "\n\n".join(summary), {"Take them in": take})
