"""These controls set contrast, bands, orientation and the YUV format. Each only shows for images that need it."""

from dataclasses import replace

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from inspector.dataset.decoding.yuv import Yuv
from inspector.dataset.image import mask_tells
from inspector.gui.kit.widgets import STRETCH, Choice, Growing, framed, label, row, show_number, slider, spin_box
from inspector.gui.kit.yuv_fields import YuvFields
from inspector.gui.state.workspace import Workspace
from inspector.viewing.display import Tone
from inspector.viewing.sample import SampleView

_STEPS_PER_PERCENT = 4
_USUAL_STEPS = 2


class ImageControls(QWidget):
    tone_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.tone = Tone()
        self._settled = QTimer(self, singleShot=True, interval=60)
        self._settled.timeout.connect(self.tone_changed)
        self.contrast = slider("Contrast", 20 * _STEPS_PER_PERCENT, _USUAL_STEPS)
        self.contrast.setToolTip("Stretches the values for display. The far left shows their whole range.")
        self.contrast.valueChanged.connect(self._set_contrast)
        self.bands = [spin_box(f"Band shown as {color}", 1, 1, self._set_bands) for color in ("red", "green", "blue")]
        self.orientation = Choice("Orientation", {"stored": "as stored", "exif": "turned by EXIF"}, self._orient)
        self.orientation.setMinimumWidth(140)
        self._contrast_part = framed(row(label("Contrast", "dim"), self.contrast))
        self._bands_part = framed(row(label("Bands as R, G, B", "dim"), *self.bands))
        self._orientation_part = framed(row(label("Orientation", "dim"), self.orientation))
        self._contrast_part.setMaximumWidth(self._contrast_part.sizeHint().width())
        self.setLayout(
            row(self._contrast_part, self._bands_part, self._orientation_part, STRETCH, margin=(8, 0, 8, 8), spacing=16)
        )
        self.hide()

    def reset(self) -> None:
        self.contrast.setValue(_USUAL_STEPS)
        self._settled.stop()
        self.tone = Tone()
        self.hide()

    def show_for(self, view: SampleView) -> None:
        if (header := view.image_header) is None:
            return
        is_deep = header.dtype != "uint8" or header.mode == "bands"
        is_open = header.orientation > 1 and not mask_tells(header, view.mask_header)
        self._contrast_part.setVisible(is_deep)
        self._bands_part.setVisible(is_deep and header.channels > 1)
        self._orientation_part.setVisible(is_open)
        self.setVisible(is_deep or is_open)
        self.orientation.show_value(self._workspace.project.corrections.orientation or "stored")
        for box, band in zip(
            self.bands, self.tone.bands or ((0, 1, 2) if header.channels > 2 else (0, 0, 0)), strict=True
        ):
            box.setMaximum(max(box.value(), header.channels))
            show_number(box, band + 1)

    def _set_contrast(self, steps: int) -> None:
        self.tone = replace(self.tone, clip=steps / _STEPS_PER_PERCENT)
        self._settled.start()

    def _set_bands(self, _: int) -> None:
        self.tone = replace(self.tone, bands=tuple(box.value() - 1 for box in self.bands))
        self._settled.start()

    def _orient(self, orientation: str) -> None:
        self._workspace.set("Choose orientation", {"corrections.orientation": orientation})


class YuvBar(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.fields = YuvFields()
        self.fields.setMaximumWidth(560)
        self.setLayout(row(label("YUV", "dim"), Growing(self.fields), STRETCH, margin=(8, 0, 8, 8)))
        self.fields.settled.connect(self._reopen)
        self.reset()

    def reset(self) -> None:
        dataset = self._workspace.dataset
        self.fields.show_source(dataset.source)
        self.show_assumed(None)
        self.setVisible(dataset.yuv is not None)

    def show_assumed(self, yuv: Yuv | None) -> None:
        self._assumed = yuv
        self.fields.show_assumed(yuv)

    def take_back(self) -> None:
        """Shows the earlier format again, after the files failed to open with a new one."""
        self.fields.show_source(self._workspace.dataset.source)
        self.fields.show_assumed(self._assumed)

    def _reopen(self) -> None:
        self._workspace.read_anew(**self.fields.options)
