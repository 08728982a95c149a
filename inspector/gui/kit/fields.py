"""Builds a form whose rows are the fields of a settings object."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from inspector.gui.kit.widgets import Choice, add_row, form, show_number, spin_box, tip


class Fields(QWidget):
    def __init__(self, on_change: Callable[[str, Any], object]) -> None:
        super().__init__()
        self.choices: dict[str, Choice] = {}
        self.numbers: dict[str, QSpinBox] = {}
        self.switches: dict[str, QCheckBox] = {}
        self._on_change = on_change
        self._rows: dict[str, QWidget] = {}
        self._form = form({})
        self.setLayout(self._form)

    def add(self, name: str, title: str, widget: QWidget, hint: str = "") -> None:
        self._rows[name] = widget
        widget.setToolTip(tip(hint) if hint else "")
        add_row(self._form, title, widget)

    def choice(self, name: str, title: str, options: Mapping[Any, str] | None = None, hint: str = "") -> None:
        self.choices[name] = Choice(title.replace("\n", " "), options or {}, partial(self._on_change, name))
        self.add(name, title, self.choices[name], hint)

    def number(self, name: str, title: str, lowest: int, highest: int, hint: str = "") -> None:
        """Adds a number. If the box has a special text for its lowest value, that value stands for None."""

        def report(number: int) -> None:
            self._on_change(name, None if number == lowest and self.numbers[name].specialValueText() else number)

        self.numbers[name] = spin_box(title, lowest, highest, report)
        self.add(name, title, self.numbers[name], hint)

    def switch(self, name: str, text: str, hint: str = "") -> None:
        self.switches[name] = QCheckBox(text)
        self.switches[name].clicked.connect(lambda checked: self._on_change(name, checked))
        self.add(name, "", self.switches[name], hint)

    def show_values(
        self,
        values: Mapping[str, Any],
        options: Mapping[str, Mapping[Any, str]] | None = None,
        shown: Mapping[str, object] | None = None,
    ) -> None:
        """Shows the values. `options` replaces the options of some choices, and `shown` can hide rows."""
        for name, choice in self.choices.items():
            if options and name in options:
                choice.set_options(options[name])
            choice.show_value(values[name])
        for name, box in self.numbers.items():
            show_number(box, box.minimum() if values[name] is None else values[name])
        for name, switch in self.switches.items():
            switch.setChecked(values[name])
        for name, widget in self._rows.items():
            self._form.setRowVisible(widget, bool((shown or {}).get(name, True)))
