"""Announcements say in the banner what the user should know about a dataset that has just been opened."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from inspector.basics.errors import InspectorError
from inspector.basics.wording import counted
from inspector.dataset import Dataset, Source
from inspector.dataset.structure.files import files_below
from inspector.dataset.structure.pairing import pair
from inspector.demo import demo_path
from inspector.gui.kit.actions import Actions
from inspector.gui.kit.messages import for_window
from inspector.gui.shell.banner import Banner
from inspector.gui.shell.opener import Opener
from inspector.gui.state.loading import Loading
from inspector.gui.state.questions import Questions
from inspector.gui.state.workspace import Workspace
from inspector.project.copying import with_sample_work
from inspector.project.model import Project
from inspector.project.reopening import Request, autosave_of, title_of
from inspector.scanning.scanner import PhotosAsMasks

_Offers = dict[str, Callable[[], object]]

_AS_PAIRS = "Open as picture pairs"
_LEAST_PAIRED = 0.8
_MOST_OFFERED = 8


class Announcements(QObject):
    def __init__(
        self,
        workspace: Workspace,
        loading: Loading,
        questions: Questions,
        opener: Opener,
        actions: Actions,
        banner: Banner,
    ) -> None:
        super().__init__(workspace)
        self._workspace, self._questions, self._opener = workspace, questions, opener
        self._actions, self._banner = actions, banner
        self._about_work: tuple[str, _Offers] = ("", {})
        """This opens every announcement, so that none of them hides it."""
        self._asked: str | None = None
        self._left: tuple[Source, tuple[str, ...], Project] | None = None
        """The dataset that was open before had this source, these mask sets and this project."""
        workspace.closing.connect(self._leave)
        loading.arrived.connect(self._announce_dataset)
        loading.scan_refused.connect(self._offer_after_refusal)

    def announce_questions(self) -> None:
        assert self._questions.account
        first, *others = self._questions.account.unsure
        text = f"{first.question.text} Our guess: {first.title(first.chosen)}."
        if others:
            text += f" There {'is' if len(others) == 1 else 'are'} {counted(len(others), 'more question')}."
        self._say(text, {"Answer…": self._show_questions})
        self._asked = self._banner.message.text()

    def withdraw_questions(self) -> None:
        """Hides the banner if it only leads to the questions, which are in sight now."""
        if self._banner.message.text() == self._asked:
            self._banner.hide()

    def _leave(self) -> None:
        dataset = self._workspace.dataset
        self._left = (dataset.source, tuple(dataset.mask_sets), self._workspace.project)
        self._banner.hide()

    def _work_left_behind(self) -> tuple[str, _Offers]:
        """Returns what to say and offer if a change of the mask set has put work on these samples out of sight."""
        assert self._left
        (source, sets, left), dataset, project = self._left, self._workspace.dataset, self._workspace.project
        is_other_set = source.path == dataset.source.path and sets and sets[0] in dataset.mask_sets[1:]
        if not is_other_set or with_sample_work(project, left, dataset) == project:
            return "", {}
        text = f"Each mask set has its own tags, notes, moves and exclusions. Yours stayed with {sets[0]}."
        return text, {"Copy them here": partial(self._copy_work, sets[0], left)}

    def _copy_work(self, name: str, left: Project) -> None:
        workspace = self._workspace
        self._about_work = ("", {})
        self._banner.inform(f"Copied the tags, notes, moves and exclusions of {name}.")
        workspace.edit("Copy work on samples", lambda project: with_sample_work(project, left, workspace.dataset))

    def _announce_dataset(self, request: Request) -> None:
        dataset, others = self._workspace.dataset, request.others[:_MOST_OFFERED]
        more = " There is other work on this folder." if any(other.has_work for other in others) else ""
        offers: _Offers = {
            f"Open {title_of(one)}": partial(self._opener.open, partial(Request.of, one)) for one in others
        }
        left_behind, copy = self._work_left_behind()
        self._about_work = (f"{request.note}{more} {left_behind}".strip(), offers | copy)
        # An open question gets a banner of its own, and an answered one is no news.
        answered = {one.reason for one in dataset.decisions if getattr(dataset.source, one.question.keyword)}
        notes = [] if dataset.uncertain else [note for note in dataset.notes if note not in answered]
        if request.warning:
            self._banner.warn(request.warning)
        elif dataset.source.path == str(demo_path()):
            text = "This is a generated demo. Open your own dataset, or drop its folder on this window."
            self._say(text, {"Open folder": self._actions["open"].trigger}, passing=True)
        elif self._banner.isHidden():
            lacks_labels = notes and not (dataset.has_annotations or dataset.classes)
            self._say(self._worded(*notes), {"Find them…": self._actions["open_pairs"].trigger} if lacks_labels else {})
        if dataset.in_class_folders and len(dataset.classes) == 2:
            self._workspace.jobs.start("picture pairs", lambda work: _classes_pair_up(dataset), self._offer_for_classes)

    def _worded(self, *notes: str) -> str:
        return " ".join(for_window(note, self._workspace.dataset) for note in notes)

    def _say(self, text: str, offers: _Offers, passing: bool = False) -> None:
        if text := f"{self._about_work[0]} {text}".strip():
            self._banner.inform(text, self._about_work[1] | offers, passing=passing)

    def _show_questions(self) -> None:
        self._workspace.page_wanted.emit("Overview")

    def _offer_for_classes(self, pair_up: bool) -> None:
        dataset = self._workspace.dataset
        if pair_up:
            text = "{} and {} were opened as two classes, but their files pair up by name.".format(*dataset.classes)
            self._say(self._worded(*dataset.notes, text), {_AS_PAIRS: self._open_as_pairs})

    def _offer_after_refusal(self, error: InspectorError) -> None:
        if isinstance(error, PhotosAsMasks):
            self._banner.inform(error, {_AS_PAIRS: self._open_as_pairs}, problem=True)

    def _open_as_pairs(self) -> None:
        dataset = self._workspace.dataset
        self._opener.open(lambda: autosave_of(_as_pairs(dataset)))


def _classes_pair_up(dataset: Dataset) -> bool:
    sides = ([sample.image for sample in dataset.samples if sample.label == name] for name in dataset.classes)
    first, second = (files_below(dataset.source.path, paths) for paths in sides)
    return bool(first and second) and 2 * len(pair(first, second).pairs) >= _LEAST_PAIRED * len(dataset)


def _as_pairs(dataset: Dataset) -> Source:
    """Returns a source of picture pairs. What was taken for masks stays the targets, if it has a folder of its own."""
    source = replace(dataset.source, target_format="image", mask_set=None)
    folders = {os.path.dirname(sample.mask) for sample in dataset.samples if sample.mask}
    if source.masks or not folders:
        return source
    folder = os.path.commonpath(list(folders))
    holds_images = any(sample.image.startswith(os.path.join(folder, "")) for sample in dataset.samples)
    return source if holds_images else replace(source, masks=folder)
