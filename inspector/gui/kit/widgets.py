"""Pages are built from these small widgets. All text that passes through them is plain text, never HTML."""

import html
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QSpinBox,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

Box = TypeVar("Box", bound=QBoxLayout)
STRETCH = None
"""In a row or a column, this takes up the spare room."""
Margin = int | tuple[int, int, int, int]
"""A margin is one width for all sides, or the widths on the left, top, right and bottom."""


class Growing(NamedTuple):
    """In a row or a column, this part gets the spare room. Several get equal shares."""

    part: QWidget | QLayout


Child = QWidget | QLayout | Growing | None


def tip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def literal(text: str) -> str:
    """Escapes text for buttons and menus, where & marks a mnemonic."""
    return text.replace("&", "&&")


def label(text: str = "", role: str | None = None, wrap: bool = False) -> QLabel:
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setProperty("role", role)
    if wrap:
        widget.setWordWrap(True)
        widget.setMinimumWidth(1)  # Or a long path would widen the window.
        widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


class ElidedLabel(QLabel):
    """Shows one line, and leaves out a part of it when room is short."""

    def __init__(self, role: str | None = None, cut: Qt.TextElideMode = Qt.TextElideMode.ElideMiddle) -> None:
        super().__init__()
        self._cut = cut
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def minimumSizeHint(self) -> QSize:
        return QSize(min(40, self.sizeHint().width()), self.sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), self._cut, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, text)


def button(
    text: str, on_click: Callable[[], object] | None = None, role: str | None = None, hint: str = ""
) -> QPushButton:
    widget = QPushButton(literal(text))
    widget.setProperty("role", role)
    widget.setAutoDefault(False)
    widget.setToolTip(tip(hint) if hint else "")
    widget.setAccessibleName(text if len(text) > 1 else hint)
    if on_click:
        widget.clicked.connect(lambda: on_click())
    return widget


def action_button(action: QAction) -> QToolButton:
    widget = QToolButton()
    widget.setDefaultAction(action)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget


def menu_button(text: str, menu: QMenu) -> QToolButton:
    widget = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    widget.setText(f"{text} ▾")
    widget.setAccessibleName(text)
    widget.setMenu(menu)
    return widget


def spin_box(name: str, lowest: int, highest: int, on_change: Callable[[int], object]) -> QSpinBox:
    widget = QSpinBox()
    widget.setAccessibleName(name)
    widget.setRange(lowest, highest)
    widget.valueChanged.connect(on_change)
    return widget


def slider(name: str, highest: int, value: int) -> QSlider:
    widget = QSlider(Qt.Orientation.Horizontal)
    widget.setAccessibleName(name)
    widget.setRange(0, highest)
    widget.setValue(value)
    widget.setFixedWidth(110)
    return widget


class Choice(QComboBox):
    """Offers Python values in a drop-down, and only reports what the user picks."""

    def __init__(self, name: str, options: Mapping[Any, str], on_pick: Callable[[Any], object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self._values: list[Any] = []
        self.set_options(options)
        self.activated.connect(lambda row: on_pick(self._values[row]))

    def set_options(self, options: Mapping[Any, str]) -> None:
        if list(options) != self._values or list(options.values()) != [self.itemText(r) for r in range(self.count())]:
            self._values = list(options)
            self.clear()
            self.addItems(list(options.values()))

    def show_value(self, value: Any) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Ends a long text with an ellipsis, where Qt would just cut it off."""
        option, control = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        room = self.style().subControlRect(control, option, QStyle.SubControl.SC_ComboBoxEditField, self).width()
        option.currentText = self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideRight, room)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(control, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)


def show_number(box: QSpinBox, number: int) -> None:
    """Sets the number without a signal, and without disturbing the user's typing."""
    if box.value() != number:
        with QSignalBlocker(box):
            box.setValue(number)


def row(*parts: Child, margin: Margin = 0, spacing: int = 6) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Child, margin: Margin = 0, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def _filled(box: Box, parts: tuple[Child, ...], margin: Margin, spacing: int) -> Box:
    box.setContentsMargins(*(margin if isinstance(margin, tuple) else (margin,) * 4))
    box.setSpacing(spacing)
    for child in parts:
        part, stretch = (child.part, 1) if isinstance(child, Growing) else (child, 0)
        if part is None:
            box.addStretch()
        elif isinstance(part, QLayout):
            box.addLayout(part, stretch)
        else:
            box.addWidget(part, stretch)
    return box


def form(fields: Mapping[str, QWidget | QLayout]) -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setVerticalSpacing(6)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, field in fields.items():
        add_row(layout, name, field)
    return layout


def add_row(layout: QFormLayout, name: str, field: QWidget | QLayout) -> None:
    caption = label(name, "dim")
    caption.setMinimumWidth(90)
    layout.addRow(caption, field)


def framed(layout: QLayout, name: str = "") -> QFrame:
    frame = QFrame()
    frame.setObjectName(name)
    frame.setLayout(layout)
    return frame


def card(layout: QLayout, kind: str = "plain") -> QFrame:
    frame = framed(layout)
    frame.setProperty("card", kind)
    return frame


def scrolling(layout: QLayout, name: str = "") -> QScrollArea:
    area = QScrollArea()
    content = framed(layout, name)
    content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    # A bar that comes and goes changes the width, and so the pictures' height. Qt then resizes until it crashes.
    area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
    bar = area.verticalScrollBar()
    bar.setEnabled(False)
    bar.rangeChanged.connect(lambda _, highest: bar.setEnabled(highest > 0))
    area.setWidget(content)
    return area


class _ArrowKeeper(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_offered = event.type() == QEvent.Type.ShortcutOverride
        if is_offered and isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            event.accept()
            return True
        return False


def keep_arrow_keys(widget: QWidget) -> None:
    """Lets Left and Right move within the widget while it has the focus. Elsewhere they step through the samples."""
    widget.installEventFilter(_ArrowKeeper(widget))


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Sets a property that the style sheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def show_text(widget: QLabel, text: str) -> None:
    """Sets the text, and hides the label if there is none."""
    widget.setText(text)
    widget.setVisible(bool(text))


def refill(box: QBoxLayout, *parts: Child) -> None:
    _clear(box)
    _filled(box, parts, box.contentsMargins().left(), box.spacing())


def _clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            _clear(inner)
            inner.deleteLater()
