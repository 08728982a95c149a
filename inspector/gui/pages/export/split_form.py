"""The split form sets how the export is split, with a preview of the groups that a pattern gives."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QLabel, QLineEdit

from inspector.basics.errors import InspectorError
from inspector.dataset.model import SPLITS
from inspector.exporting.planning.name_pattern import SYNTAX, USUAL_PATTERN, PatternPreview, suggested_pattern
from inspector.exporting.planning.subset import left_out_by_tags
from inspector.exporting.settings import ExportSettings, checked_shares, spelled_shares, usual_shares_of_train
from inspector.gui.kit.fields import Fields
from inspector.gui.kit.widgets import column, framed, label, restyle
from inspector.gui.state.derived import Derived
from inspector.gui.state.workspace import Workspace
from inspector.inspection import Inspection
from inspector.work import Work

_SHARES = ((80.0, 10.0, 10.0), (70.0, 15.0, 15.0), (80.0, 20.0), (90.0, 10.0))
_FROM_TRAIN = "from train"
_GROUPS = {"folders": "by folder or source", "pattern": "by name pattern", "none": "only copies"}
_LEGEND = "{ } marks the group · * any text\n? one character · # a number"
_GROUPS_HINT = "A patient or video should stay in one split. Sources are guessed from names and content"


class SplitForm(Fields):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(self._set)
        self._workspace = workspace
        self.shares, self.pattern = _line("Shares of train, val and test"), _line("Group pattern")
        self._shares_help, self._groups = label(role="small", wrap=True), label(role="small", wrap=True)
        self.choice("make_splits", "Splits", hint="New splits give each class about the same shares")
        self.add("shares", "Shares", framed(column(self.shares, self._shares_help, spacing=3)), "Type any percentages")
        self.choice("groups", "Keep\ntogether", _GROUPS, _GROUPS_HINT)
        pattern = column(self.pattern, self._groups, label(_LEGEND, "small", wrap=True), spacing=3)
        self.add("pattern", "Pattern", framed(pattern), SYNTAX)
        self.number("seed", "Seed", 0, 2**31 - 1, "Another seed gives other splits with the same shares")
        self.shares.textEdited.connect(self._type_shares)
        self.shares.editingFinished.connect(self._show_shares)
        self.pattern.textEdited.connect(lambda text: self._set("group_pattern", text))
        self._preview = Derived(workspace, "preview groups", _preview_inputs, _preview)
        self._preview.changed.connect(self._show_groups)
        workspace.closing.connect(self._groups.clear)

    @property
    def _settings(self) -> ExportSettings:
        return self._workspace.project.export

    def refresh(self) -> None:
        settings = self._settings
        shown = dict.fromkeys(("shares", "groups", "seed"), bool(settings.make_splits))
        shown["pattern"] = bool(settings.make_splits) and settings.groups == "pattern"
        way = _FROM_TRAIN if settings.make_splits and settings.from_train else settings.make_splits
        self.show_values(vars(settings) | {"make_splits": way}, {"make_splits": self._ways(way)}, shown)
        if not self.shares.isModified():
            self._show_shares()
        if self.pattern.text() != settings.group_pattern:
            self.pattern.setText(settings.group_pattern)
        if shown["pattern"]:
            self._preview.get()
            self._show_groups()

    def _ways(self, chosen: Any) -> Mapping[Any, str]:
        dataset = self._workspace.inspection.context.moved.dataset
        ways: dict[Any, str] = {None: "the dataset's own" if dataset.splits else "none"}
        ways |= {shares: f"make {spelled_shares(shares)}" for shares in (*_SHARES, chosen) if isinstance(shares, tuple)}
        held_out = [split for split in SPLITS[1:] if split in dataset.splits]
        if held_out or chosen == _FROM_TRAIN:
            shares = self._settings.make_splits if chosen == _FROM_TRAIN else usual_shares_of_train(dataset.splits)
            cut = [split for split, share in zip(SPLITS[1:], (shares or ())[1:], strict=False) if share]
            kept = " and ".join(split for split in held_out if split not in cut)
            keep = f"keep {kept}, " if kept else ""
            ways[_FROM_TRAIN] = f"{keep}cut {' and '.join(cut) or 'nothing'} from train"
        return ways

    def _set(self, name: str, value: Any) -> None:
        change = {name: value}
        if name == "make_splits":
            from_train = value == _FROM_TRAIN
            splits = self._workspace.inspection.context.moved.dataset.splits
            change = {name: usual_shares_of_train(splits) if from_train else value, "from_train": from_train}
        elif (name, value) == ("groups", "pattern") and not self._settings.group_pattern:
            change["group_pattern"] = suggested_pattern(self._workspace.dataset.samples) or USUAL_PATTERN
        title = "Set the splits" if name == "make_splits" else f"Set the {name.replace('_', ' ')}"
        self._workspace.set(title, {f"export.{own}": new for own, new in change.items()}, typing=True)

    def _type_shares(self, text: str) -> None:
        """Stores the shares as soon as they add up. Until then, the last ones that did stay in force."""
        try:
            shares = checked_shares(text)
        except InspectorError:
            _say(self._shares_help, "These must add up to 100.", self.shares, is_wrong=True)
            return
        self._workspace.set("Set the shares", {"export.make_splits": shares}, typing=True)
        self._show_shares()

    def _show_shares(self) -> None:
        settings = self._settings
        if not self._is_typed(settings.make_splits):
            self.shares.setText(spelled_shares(settings.make_splits or ()))
        self.shares.setModified(False)
        splits = "/".join(SPLITS[: len(settings.make_splits or ())])
        whole = "train" if settings.from_train else "the exported samples"
        _say(self._shares_help, f"{splits}, in % of {whole}", self.shares)

    def _is_typed(self, shares: tuple[float, ...] | None) -> bool:
        try:
            return checked_shares(self.shares.text()) == shares
        except InspectorError:
            return False

    def _show_groups(self) -> None:
        if error := self._preview.error:
            _say(self._groups, str(error).removesuffix(SYNTAX).strip(), self.pattern, is_wrong=True)
        elif preview := self._preview.value:
            _say(
                self._groups,
                "\n".join(preview.lines()),
                self.pattern,
                is_wrong=bool(preview.missed) or preview.joins_none,
            )


def _line(name: str) -> QLineEdit:
    field = QLineEdit()
    field.setAccessibleName(name)
    return field


def _say(caption: QLabel, text: str, field: QLineEdit, is_wrong: bool = False) -> None:
    caption.setText(text)
    restyle(caption, "role", "caution" if is_wrong else "small")
    restyle(field, "invalid", is_wrong)


def _preview_inputs(inspection: Inspection) -> object:
    project, settings = inspection.project, inspection.project.export
    return (
        project.corrections.excluded,
        project.marks.tags,
        settings.tags,
        settings.without_tags,
        settings.group_pattern,
    )


def _preview(inspection: Inspection, work: Work) -> PatternPreview:
    dataset, project = inspection.context.dataset, inspection.project
    left_out = left_out_by_tags(dataset, project.marks, project.export)
    samples = [sample for sample in dataset.samples if sample.image not in left_out]
    return PatternPreview.of(project.export.group_pattern, samples)
