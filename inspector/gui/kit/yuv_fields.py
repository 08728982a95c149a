"""These fields say how raw YUV files are read: their format, size and planes."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from inspector.dataset import Source
from inspector.dataset.decoding.yuv import Yuv
from inspector.gui.kit.widgets import Choice, row, tip

_FORMATS = [str(Yuv(chroma, bits)) for bits in (8, 10, 12, 16) for chroma in ("420", "422", "444", "400")]
_PLANES = {None: "Y plane", "yuv": "Y, U and V", "rgb": "as RGB"}


class YuvFields(QWidget):
    edited = Signal()
    """The user has typed a key or picked an option."""
    settled = Signal()
    """The user has picked an option or finished typing the size."""

    def __init__(self) -> None:
        super().__init__()
        self._picked: dict[str, str | None] = {}
        self.format = Choice("YUV format", {}, lambda text: self._pick(yuv=text))
        self.planes = Choice("YUV planes", _PLANES, lambda text: self._pick(yuv_planes=text))
        self.frame_size = QLineEdit()
        self.frame_size.setAccessibleName("YUV frame size")
        self.format.setToolTip(tip("Chroma subsampling and bits. A raw file does not say, so they are inferred."))
        self.frame_size.setToolTip(tip("Height x width, as in 360x640. File names give width x height."))
        self.frame_size.textEdited.connect(self.edited)
        self.frame_size.editingFinished.connect(self.settled)
        layout = row(self.format, self.frame_size, self.planes)
        for place, stretch in enumerate((4, 5, 3)):
            layout.setStretch(place, stretch)
        self.setLayout(layout)

    @property
    def options(self) -> dict[str, str | None]:
        """Returns the choices as fields of `Source`."""
        return self._picked | {"yuv_size": self.frame_size.text().strip() or None}

    def show_source(self, source: Source) -> None:
        self._picked = {"yuv": source.yuv, "yuv_planes": source.yuv_planes}
        self.frame_size.setText(source.yuv_size or "")
        self.planes.show_value(source.yuv_planes if source.yuv_planes in _PLANES else None)
        self.show_assumed(None)

    def show_assumed(self, yuv: Yuv | None) -> None:
        """Shows what was assumed in the fields that the user left empty."""
        given = self._picked["yuv"]
        inferred = f"{yuv}, assumed" if yuv and not given else "infer the format"
        self.format.set_options({None: inferred} | {text: text for text in (*_FORMATS, given) if text})
        self.format.show_value(given)
        size = yuv.size if yuv else None
        self.frame_size.setPlaceholderText("{}x{} (H x W), assumed".format(*size) if size else "height x width")

    def _pick(self, **options: str | None) -> None:
        self._picked |= options
        self.edited.emit()
        self.settled.emit()
