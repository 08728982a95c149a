"""This module applies the edits of a tool at once, on the one mask that is being worked on."""

from pathlib import Path

from PySide6.QtCore import QObject

from inspector.basics.errors import InspectorError
from inspector.correcting.applying import Edited, corrections_folder, stored_edit
from inspector.correcting.draft import Draft
from inspector.correcting.edits import MaskEdit
from inspector.correcting.paints import Paints
from inspector.dataset import Sample
from inspector.dataset.masks.mask import Mask
from inspector.gui.state.workspace import Workspace
from inspector.palette import Palette
from inspector.palette.reserved import without_reserved


class Drafts(QObject):
    """The latest draft is kept, so that a stroke neither reads nor repairs the mask again."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._draft: Draft | None = None
        self._paints: Paints | None = None
        self._paints_key: tuple[object, ...] = ()
        self._folders: dict[Path, str] = {}
        workspace.closing.connect(self._forget)

    def of(self, sample: Sample, stored: Mask | None = None) -> Draft:
        """Returns the sample's mask as it is corrected now. It reads the stored mask unless that is given."""
        workspace, draft = self._workspace, self._draft
        if reason := workspace.reason_not_to_correct:
            raise InspectorError(reason)
        sample, paints = workspace.corrected(sample), self._current_paints()
        if draft is None or draft.sample != sample or draft.paints is not paints:
            stored = stored or (draft.overlay.stored if draft and draft.sample.image == sample.image else None)
            draft = self._draft = Draft.of(sample, paints, stored)
        return draft

    def kept(self, sample: Sample) -> Draft | None:
        """Returns the draft of a sample, which is given with its correction, if that takes no work."""
        return self._draft if self._draft and self._draft.sample == sample else None

    def edit(self, label: str, sample: Sample, edit: MaskEdit, stored: Mask | None = None) -> int | None:
        """Applies and saves an edit, as one undo step. Returns the changed pixels' number, or None after a problem."""
        workspace = self._workspace
        seen = self._grounds(sample)
        workspace.catch_up()
        try:
            if self._grounds(sample) != seen:
                raise InspectorError("Another program has just changed this mask or the classes. Look, and try again.")
            before = self.of(sample, stored)
            after = edit.applied(before)
            own = stored_edit(before, after, self._current_folder())
        except InspectorError as error:
            workspace.problem.emit(error)
            return None
        # The pages ask for the new draft while the edit is being taken.
        self._draft = after.stored_as(own.after)
        edited = Edited(before.paints, {workspace.dataset.keys_of([sample.image])[0]: own})
        return own.pixels if workspace.take_edited(label, edited) else None

    def _grounds(self, sample: Sample) -> tuple[Palette, Sample]:
        """Returns what the user goes by in choosing a class and a place."""
        return without_reserved(self._workspace.palette), self._workspace.corrected(sample)

    def _current_paints(self) -> Paints:
        context = self._workspace.inspection.context
        key = (context.choice.palette, context.corrections.reserved, context.ignore_doubtful)
        if self._paints is None or key != self._paints_key:
            self._paints, self._paints_key = Paints.of(context), key
        return self._paints

    def _current_folder(self) -> str:
        """Checks the folder only once, since that visits every sample."""
        assert self._workspace.document
        path = self._workspace.document.path
        if path not in self._folders:
            self._folders[path] = corrections_folder(path, self._workspace.dataset)
        return self._folders[path]

    def _forget(self) -> None:
        self._draft, self._paints, self._folders = None, None, {}
