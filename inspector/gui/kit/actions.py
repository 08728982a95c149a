"""All actions stand in one table. Menus, buttons, shortcuts and the list of keys come from it."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from inspector.gui.kit.widgets import tip

_PAGE_KEYS = {"Inspect": "Ctrl+1", "Overview": "Ctrl+2", "Review": "Ctrl+5", "Batches": "Ctrl+3", "Export": "Ctrl+4"}
PAGES = tuple(_PAGE_KEYS)


@dataclass(frozen=True)
class Spec:
    name: str
    text: str
    keys: str = ""
    hint: str = ""
    short: str = ""
    """Its button shows this text."""
    group: str | None = None
    """Actions of one group exclude each other. An action alone in a group of its own name is a switch."""


_SEPARATOR = None
_TOOLS = (
    Spec("eraser", "Eraser", "E; 1", "Eraser: bring back the stored label", group="tool"),
    Spec("brush", "Brush", "P; 2", group="tool"),
    Spec("polygon", "Polygon", "3", group="tool"),
    Spec("fill", "Fill", "F; 4", "Fill: give a region the class", group="tool"),
    Spec("pick", "Pick a class", "L; 5", group="tool"),
    Spec("pan", "Pan", "Z; 6", group="tool"),
    Spec("segment", "Click to segment", "S; 7", "Click to segment: a model finds the object's border", group="tool"),
)
_TOOL_SETTINGS = (
    Spec("choose_class", "Choose the class…", "Q"),
    Spec("only_over", "Only over this class", "B", "Paint only over the class under the pointer, or over any again"),
    Spec("smaller", "Smaller brush", "["),
    Spec("larger", "Larger brush", "]"),
    Spec("finish", "Finish the shape", "Return; N; Enter", "Paint the polygon or the object", "Finish"),
    Spec("take_back", "Take a point back", "Backspace"),
    Spec("cancel", "Cancel the shape", "Esc", short="Cancel"),
    Spec("next_mask", "The model's next mask", "M"),
    Spec("hold_to_pan", "Pan, while held", "Space", group="hold_to_pan"),
)
_WHOLE_MASK = (
    Spec("shift", "Shift…"),
    Spec("mirror", "Mirror left to right"),
    Spec("flip", "Mirror top to bottom"),
    Spec("transpose", "Transpose"),
    Spec("invert", "Invert"),
    Spec("swap", "Swap two classes…"),
    Spec("specks", "Remove specks…"),
    Spec("revert", "Revert to the stored mask", hint="Drop the selected samples' corrections", short="Revert"),
)
TOOLS, WHOLE_MASK_ACTIONS = (tuple(spec.name for spec in specs) for specs in (_TOOLS, _WHOLE_MASK))
CORRECTING_ACTIONS = (*TOOLS, *(spec.name for spec in _TOOL_SETTINGS))
"""These have napari's and CVAT's keys, which they take from other actions while masks are being corrected."""

MENUS: dict[str, tuple[Spec | None, ...]] = {
    "&File": (
        Spec("open", "Open folder…", "Ctrl+O", "Open a dataset's folder", "Open…"),
        Spec("open_file", "Open an archive or annotations…", hint="Open a zip, a tar, a parquet or an annotation file"),
        Spec("open_pairs", "Open images and masks…", "Ctrl+Shift+O", "Name the image and the mask folder"),
        Spec("open_project", "Open project…"),
        Spec("recent", "Open recent"),
        Spec("open_demo", "Open the demo"),
        Spec("rescan", "Scan again", "F5", "Look for changed, added and removed files"),
        Spec("clear_cache", "Clear the cache", hint="Forget all scans. Your work stays."),
        _SEPARATOR,
        Spec("save_project", "Save project as…", "Ctrl+S", "Keep this work in a file of your own"),
        Spec("load_palette", "Load palette…", "Ctrl+L", "Load a palette, or another tool's label map", "Load"),
        Spec(
            "paste_palette", "Paste label map", "Ctrl+Shift+V", "Import a label map, or a Python dict or list of colors"
        ),
        Spec(
            "save_palette",
            "Save palette as…",
            "Ctrl+Shift+S",
            "Write the palette as JSON, CSV, Python or a label map",
            "Save",
        ),
        Spec("take_masks", "Take in edited masks…", hint="Correct masks from a folder of edited ones"),
        Spec("save_report", "Save report as…", "Ctrl+R", "Write the findings as one HTML page", "Save report…"),
        Spec("save_view", "Save the view as a picture…", "Ctrl+P"),
        _SEPARATOR,
        Spec("quit", "Quit", "Ctrl+Q"),
    ),
    "&Edit": (
        Spec("undo", "Undo", "Ctrl+Z"),
        Spec("redo", "Redo", "Ctrl+Shift+Z; Ctrl+Y"),
        _SEPARATOR,
        Spec("select_all", "Select all shown samples", "Ctrl+A", "Select all that the filters leave", "Select all"),
        Spec("tag", "Add or remove a tag…", "T", "Tag the selected samples, or take a tag off", "Tag…"),
        Spec("note", "Write a note…", "W", "Write a note on the selected samples", "Note…"),
        Spec("reviewed", "Reviewed", "V", "Mark the selected samples as reviewed", group="reviewed"),
        Spec("move_to_split", "Move to a split", hint="Move the selected samples to another split", short="Move ▾"),
        Spec("exclude", "Exclude", "X", "Leave the selected samples out of checks and exports", group="exclude"),
        Spec("copies", "Compare with its copies…", "D", "Show this sample beside its duplicates"),
        Spec("similar", "Find similar", "Shift+D", "List the samples by how much they look like this one"),
        _SEPARATOR,
        Spec("copy_image_path", "Copy the path of the image", "Ctrl+Shift+C"),
        Spec("copy_target_path", "Copy the path of the mask"),
        Spec("reveal", "Show in folder"),
    ),
    "&Palette": (
        Spec("focus_palette", "Go to the palette", "P", "Put the keyboard's cursor in the palette"),
        _SEPARATOR,
        Spec("new", "New class", "N", "Add a class, with the selected values if there are any", "New"),
        Spec("add_value", "Add a value…", "Shift+N", "Type in a value that is in no mask yet"),
        Spec("rename", "Rename", "F2"),
        Spec("set_index", "Set index", "Shift+F2"),
        Spec("recolor", "Set display color…"),
        Spec("merge", "Merge", "M", "Merge the selection into the class that was selected first"),
        Spec("group", "Move to a group…", "G", "Move the selection into a named group, new or existing", "Group…"),
        Spec("split", "Split", "Shift+M", "Give each selected value a class of its own"),
        Spec("ignore", "Ignore", "I", "Give the selection the ignore index"),
        Spec("remove", "Remove", "Del", "Leave the selection without a class"),
        Spec("move_up", "Move up", "Alt+Up"),
        Spec("move_down", "Move down", "Alt+Down"),
        _SEPARATOR,
        Spec("fold", "Collapse or expand all groups", "E"),
        Spec("renumber", "Renumber without gaps", "R", "Number the classes from 0, in the order shown"),
        Spec("ignore_zero", "Ignore 0, shift the rest down"),
        _SEPARATOR,
        Spec("solo", "Solo", "S", "Show only the selected classes in the mask", group="solo"),
        Spec("holders", "Show samples that hold it", "F", "List only the samples with the selection", "Samples"),
    ),
    "&Mask": (
        Spec("correct", "Correct masks", "K", "Show the tools that correct this mask", "Correct", "correct"),
        Spec("before", "Stored mask, while held", "H", "Show the mask without its correction", "Before", "before"),
        _SEPARATOR,
        *_TOOLS,
        _SEPARATOR,
        *_WHOLE_MASK,
    ),
    "&View": (
        *(Spec(page, page, keys) for page, keys in _PAGE_KEYS.items()),
        _SEPARATOR,
        Spec("side", "Side by side", "1; Alt+1", group="panes"),
        Spec("stacked", "Stacked", "2; Alt+2", "Image above mask, for wide images", group="panes"),
        Spec("overlay", "Overlay", "3; Alt+3", "The mask over the image", group="panes"),
        Spec("outline", "Outline", "4; Alt+4", "Class borders over the image", group="panes"),
        Spec("grid", "Grid", "5; Alt+5", "All samples at once", group="panes"),
        Spec("regions", "Regions of a class", "6; Alt+6", "Show one class's regions as crops", "Regions", "panes"),
        _SEPARATOR,
        Spec("classes", "Classes", "C", "Color the mask by class", group="colors"),
        Spec("stored", "As stored", "Shift+C", "Show the mask's own colors", group="colors"),
        Spec("objects", "Object borders", "O", "Outline each annotated object", "Objects", "objects"),
        Spec("readers", "How libraries read this mask…", "L", "Compare Pillow, convert('L') and OpenCV", "Readers…"),
        _SEPARATOR,
        Spec("fit", "Fit", "0", "Show the whole image"),
        Spec("actual", "Actual size", "Shift+0; )", "One screen pixel per image pixel", "1:1"),
        Spec("zoom_in", "Zoom in", "+; ="),
        Spec("zoom_out", "Zoom out", "-"),
        _SEPARATOR,
        Spec("previous", "Previous sample", "Left"),
        Spec("next", "Next sample", "Right"),
        Spec("find", "Filter samples", "Ctrl+F"),
        Spec("clear_filters", "Remove all filters", "Ctrl+Shift+F"),
    ),
    "&Review": (
        Spec("label_is_right", "The label is right", "V", "Mark the sample as reviewed, and go on", "Label is right"),
        Spec("accept", "Accept the proposal", "A", "Correct the mask as the Proposal pane shows it", "Accept"),
        Spec("accept_and_go_on", "Accept, and go on", "Shift+A"),
        Spec("exclude_suspect", "Exclude", "X", "Leave the sample out of checks and exports, and go on"),
        Spec("tag_suspect", "Tag", "T", "Tag the sample, and go on"),
        Spec(
            "choose_tag",
            "Use another tag…",
            "Shift+T",
            "Give another tag, to this sample and from now on",
            "Other tag…",
        ),
        _SEPARATOR,
        Spec("other_suspect", "The sample's next suspect", "Shift+Down"),
        Spec("whole_image", "Region or whole image", "Z", short="Whole image", group="whole_image"),
        Spec("brighten", "Brighten", "B", "Lift the shadows, where many suspects lie", group="brighten"),
    ),
    "&Help": (
        Spec("explain", "Explain an error…", "Ctrl+E", "Find the cause of a traceback, and the files behind it"),
        Spec("keys", "Keyboard shortcuts", "?"),
        Spec("doctor", "Check the installation…"),
        Spec("about", "About"),
    ),
}
REVIEW_ACTIONS = tuple(spec.name for spec in MENUS["&Review"] if spec)


class Actions(dict[str, QAction]):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__()
        self._diverted: dict[str, Callable[[], object]] = {}
        groups: dict[str, QActionGroup] = {}
        menus = {title: window.menuBar().addMenu(title) for title in MENUS}
        settings = QMenu("While correcting", window)
        for menu, specs in zip((*menus.values(), settings), (*MENUS.values(), _TOOL_SETTINGS), strict=True):
            for spec in specs:
                if spec is None:
                    menu.addSeparator()
                    continue
                action = self[spec.name] = _action(spec, window)
                action.triggered.connect(lambda _=False, name=spec.name: self._run_diverted(name))
                menu.addAction(action)
                if spec.group and spec.group != spec.name:
                    action.setChecked(spec.group not in groups)
                    groups[spec.group] = groups.get(spec.group) or QActionGroup(window)
                    groups[spec.group].addAction(action)
        menus["&Mask"].insertMenu(self[TOOLS[0]], settings)
        self.keys_of = {name: action.shortcuts() for name, action in self.items()}

    def give_keys_to_tools(self, is_correcting: bool) -> None:
        """Qt ignores a key that two enabled actions have, so the others lose theirs for the time."""
        taken = [key for name in CORRECTING_ACTIONS for key in self.keys_of[name]] if is_correcting else []
        for name, keys in self.keys_of.items():
            left = [key for key in keys if key not in taken]
            if name not in CORRECTING_ACTIONS and left != self[name].shortcuts():
                self[name].setShortcuts(left)
                _explain(self[name])

    def on(self, **handlers: Callable[[], object]) -> None:
        for name, handler in handlers.items():
            self[name].triggered.connect(lambda _=False, name=name, handler=handler: self._run(name, handler))

    def divert(self, **handlers: Callable[[], object]) -> None:
        """Sends these actions to other handlers than their usual ones, until the next call."""
        self._diverted = handlers

    def checked(self, *names: str) -> str:
        """Returns the one of these actions that is checked, or else the first."""
        return next((name for name in names if self[name].isChecked()), names[0])

    def _run(self, name: str, handler: Callable[[], object]) -> None:
        if name not in self._diverted:
            handler()

    def _run_diverted(self, name: str) -> None:
        if name in self._diverted:
            self._diverted[name]()


def _action(spec: Spec, window: QMainWindow) -> QAction:
    action = QAction(spec.text, window)
    action.setIconText(spec.short or spec.text)
    action.setCheckable(spec.group is not None)
    action.setShortcuts(QKeySequence.listFromString(spec.keys) if spec.keys else [])
    action.setData(spec.hint or spec.text)
    _explain(action)
    return action


def _explain(action: QAction) -> None:
    keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip(tip(action.data() + (f"  ({keys})" if keys else "")))
