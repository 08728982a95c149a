"""The hints below the palette say where it came from, and what to do about it next."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from inspector.basics.wording import counted
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import Growing, button, column, label, restyle, row, show_text
from inspector.gui.state.focus import Selection
from inspector.gui.state.workspace import Workspace
from inspector.palette import Palette, edits


class _Offer(QFrame):
    def __init__(self, action: QPushButton) -> None:
        super().__init__()
        self._text, self._button = label(wrap=True), action
        self.setLayout(row(Growing(self._text), action, margin=(8, 4, 4, 4)))

    def say(self, text: str, kind: str) -> None:
        """Shows the text, or hides if there is none. A card of the kind `good` has no button."""
        self._text.setText(text)
        self._button.setVisible(kind != "good")
        restyle(self, "card", kind)
        self.setVisible(bool(text))


class GapsOffer(_Offer):
    """This card offers to number the classes from 0, and only shows while their indices have gaps."""

    def __init__(self, workspace: Workspace) -> None:
        self.button = button("Close the gaps", self._close_gaps, hint="Number the classes from 0, in their order")
        super().__init__(self.button)
        self._workspace = workspace

    def refresh(self, is_wanted: bool) -> None:
        palette = self._workspace.palette
        has_gaps = palette.class_count > len(palette.classes) and self._workspace.scan_complete
        self.say(_cost_of_gaps(palette) if has_gaps and is_wanted else "", "note")

    def _close_gaps(self) -> None:
        self._workspace.focus.select(Selection())
        self._workspace.edit_palette("Renumber without gaps", edits.renumber)


def _cost_of_gaps(palette: Palette) -> str:
    return f"A model would need {palette.class_count:,} outputs for {counted(len(palette.classes), 'class')}."


class Hints(QWidget):
    def __init__(self, workspace: Workspace, use_preset: Callable[[str], None]) -> None:
        super().__init__()
        self._workspace, self._use_preset = workspace, use_preset
        self._origin, self._warning = label(role="small", wrap=True), label(role="warning", wrap=True)
        self._preset = _Offer(button("Use it", self._use_suggestion, "primary"))
        self._noise = _Offer(button("Repair…", self._offer_repair))
        self._gaps = GapsOffer(workspace)
        self.setLayout(column(self._origin, self._warning, self._preset, self._noise, self._gaps, spacing=6))

    def refresh(self) -> None:
        workspace, choice, palette = self._workspace, self._workspace.choice, self._workspace.palette
        show_text(self._origin, "" if choice.given or not palette.classes else f"Default: {choice.origin}.")
        show_text(self._warning, for_window(" ".join(choice.warnings), workspace.dataset))
        self._preset.say(f"Recognized: {choice.suggestion.title}." if choice.suggestion else "", "note")
        self._gaps.refresh(is_wanted=not choice.suggestion)
        if not workspace.coverage.is_draft:
            self._show_noise()

    def _show_noise(self) -> None:
        coverage, repairs = self._workspace.coverage, self._workspace.project.export.unmapped == "repair"
        if not coverage.noise_values:
            self._noise.hide()
            return
        noun = "noise color" if coverage.match.reading.has_colors else "noise value"
        noise = f"{counted(coverage.noise_values, noun)} in {counted(coverage.noise_tally.files, 'file')}"
        text = f"{counted(len(coverage.palette.classes), 'class')}, and {noise}."
        self._noise.say(f"{text} Repaired on export." if repairs else text, "good" if repairs else "warning")

    def _offer_repair(self) -> None:
        from inspector.findings.model import REPAIR
        from inspector.gui.dialogs.remedies import offer_remedy

        offer_remedy(self, self._workspace, REPAIR)

    def _use_suggestion(self) -> None:
        if suggestion := self._workspace.choice.suggestion:
            self._use_preset(suggestion.name)
