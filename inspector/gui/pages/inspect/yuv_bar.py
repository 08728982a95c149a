"""Says how the frame in sight is read, and lets the user settle it."""

from PySide6.QtWidgets import QWidget

from inspector.dataset.decoding.yuv import Yuv
from inspector.gui.kit.widgets import STRETCH, Growing, label, row
from inspector.gui.kit.yuv_fields import YuvFields
from inspector.gui.state.workspace import Workspace


class YuvBar(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.fields = YuvFields()
        self.fields.setMaximumWidth(560)
        self.setLayout(row(label("YUV", "dim"), Growing(self.fields), STRETCH, margin=8))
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
