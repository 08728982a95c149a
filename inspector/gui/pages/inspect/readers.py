"""Shows the current mask as Pillow, `convert("L")` and OpenCV would each read it."""

import numpy as np
from PySide6.QtWidgets import QWidget

from inspector.basics.values import Array, distinct_color
from inspector.basics.wording import counted, listed
from inspector.gui.canvas.lineup import Lineup
from inspector.gui.dialogs.base import Dialog
from inspector.gui.kit.widgets import STRETCH, Growing, button, column, label, row
from inspector.gui.state.workspace import Workspace
from inspector.viewing.display import stride_for
from inspector.viewing.readers import readers_of

_Seen = tuple[str, Array | None, str]
"""This is a library's call, with its result as a picture and in words."""


def show_readers(parent: QWidget, workspace: Workspace) -> None:
    if workspace.focus.sample and (path := workspace.focus.sample.mask):
        name = workspace.focus.sample.name
        workspace.jobs.start(
            "readers", lambda work: _seen(path), lambda seen: _present(parent, name, seen), title="Reading"
        )


def _seen(path: str) -> list[_Seen]:
    seen: list[_Seen] = []
    for reader in readers_of(path):
        if reader.pixels is None:
            seen.append((reader.call, None, reader.problem))
            continue
        rows, slots = reader.distinct()
        step = stride_for(slots.shape, 2048)
        colors = np.array([distinct_color(number) for number in range(min(len(rows), 256))], np.uint8)
        spelled = listed((",".join(map(str, pixel)) for pixel in rows.tolist()), 10, "; ")
        words = f"{list(reader.pixels.shape)} of {reader.pixels.dtype}\n{counted(len(rows), 'value')}: {spelled}"
        seen.append((reader.call, colors[slots[::step, ::step] % len(colors)], words))
    return seen


def _present(parent: QWidget, name: str, seen: list[_Seen]) -> None:
    dialog = Dialog(parent, "How libraries read this mask")
    lineup = Lineup([call for call, _, _ in seen])
    lineup.show_pictures({call: picture for call, picture, _ in seen})
    details = row(spacing=18)
    for call, picture, words in seen:
        lineup.panes[call].notice = "nothing" if picture is None else ""
        details.addLayout(
            column(label(call, "strong", wrap=True), label(words, "code", wrap=True), STRETCH, spacing=2), 1
        )
    note = label("Each value has a color of its own. A reader that gives fewer values has merged classes.", "dim")
    last = row(note, STRETCH, button("Close", dialog.accept))
    dialog.present_large(column(label(name, "heading", wrap=True), Growing(lineup), details, last, margin=18))
