"""Offers to open as inputs and target pictures what was taken for masks or for two classes."""

import os
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from inspector.dataset import Dataset, Source
from inspector.dataset.structure.files import files_below
from inspector.dataset.structure.pairing import pair
from inspector.gui.shell.status import Banner
from inspector.gui.state.workspace import Workspace
from inspector.project.autosave import Document

_OFFER = "Open as picture pairs"
_ADVICE = "--target-format image"
_JOB = "picture pairs"
_LEAST_PAIRED = 0.8


class PairsOffer(QObject):
    """Must be connected after the window's own messages, which it adds to."""

    def __init__(self, workspace: Workspace, banner: Banner) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._banner = banner
        workspace.opened.connect(self._examine)
        workspace.scan_refused.connect(self._offer_after_refusal)

    def _examine(self) -> None:
        dataset, jobs = self._workspace.dataset, self._workspace.jobs
        jobs.drop(_JOB)
        if dataset.in_class_folders and len(dataset.classes) == 2:
            jobs.start(_JOB, lambda work: _classes_pair_up(dataset), self._offer_for_classes)

    def _offer_for_classes(self, pair_up: bool) -> None:
        dataset = self._workspace.dataset
        if pair_up:
            text = "{} and {} were opened as two classes, but their files pair up by name.".format(*dataset.classes)
            self._banner.inform(" ".join([*dataset.notes, text]), {_OFFER: self._open})

    def _offer_after_refusal(self, reason: str) -> None:
        if _ADVICE in reason:
            self._banner.inform(reason, {_OFFER: self._open}, problem=True)

    def _open(self) -> None:
        self._workspace.open(partial(Document.for_source, _as_pairs(self._workspace.dataset)))


def _classes_pair_up(dataset: Dataset) -> bool:
    sides = ([sample.image for sample in dataset.samples if sample.label == name] for name in dataset.classes)
    first, second = (files_below(dataset.source.path, paths) for paths in sides)
    return bool(first and second) and 2 * len(pair(first, second).pairs) >= _LEAST_PAIRED * len(dataset)


def _as_pairs(dataset: Dataset) -> Source:
    """What was taken for masks stays the targets, where it has a folder of its own."""
    source = replace(dataset.source, target_format="image", mask_set=None)
    folders = {os.path.dirname(sample.mask) for sample in dataset.samples if sample.mask}
    if source.masks or not folders:
        return source
    folder = os.path.commonpath(list(folders))
    holds_images = any(sample.image.startswith(os.path.join(folder, "")) for sample in dataset.samples)
    return source if holds_images else replace(source, masks=folder)
