"""Regenerates the pictures in the docs from the demo. `make docs` runs it."""

import os
import tempfile
from pathlib import Path

PICTURES = Path(__file__).parents[1] / "docs/pictures"
TRANSFORMS = """
train_transform = A.Compose([
    A.HorizontalFlip(),
    A.OneOf([A.RandomCrop(448, 448, p=0.25), A.Resize(448, 448, p=0.75)], p=1),
    A.RandomBrightness(limit=0.1),
    A.OneOf([A.Blur(blur_limit=3), A.Sharpen()], p=0.3),
    A.Lambda(image=remove_glare),
    A.Normalize(),
    ToTensorV2(),
])
val_transform = A.Compose([A.Resize(448, 448), A.Normalize(), ToTensorV2()])
"""


def main():
    from PySide6.QtWidgets import QApplication

    from inspector.gui.shell.opener import Start
    from tests.gui.correcting.painting import stroke
    from tests.gui.user import User

    def shoot(name):
        user.settle()
        user.window.grab().save(str(PICTURES / f"{name}.png"))

    PICTURES.mkdir(exist_ok=True)
    user = User(QApplication(), size=(1360, 760))
    user.window.opener.start(Start())
    user.settle()
    user.window.banner.hide()
    user.press("Use it")
    user.click_row("car")
    shoot("inspect")
    user.press("Grid")
    for _ in range(2):
        user.window.commands["zoom_in"].trigger()
    shoot("grid")
    user.go_to("Overview")
    shoot("overview")
    tab = user.go_to("Review").show_part("Suspects")
    user.press("Find suspects")
    if user.front is not user.window:
        user.press("Download")
    tab.queue.go_to(next(row for row in range(tab.queue.rowCount()) if tab.queue.sample(row).name == "street_19"))
    shoot("review")
    user.press("Show in Inspect")
    user.press("Correct")
    user.keys("0", "Q")
    user.type("car")
    user.keys("Return", "S")
    if user.front is not user.window:
        user.press("Download")
    height, width = user.window.mask_editor.session.target.size
    stroke(user, (round(0.7 * width), round(0.64 * height)), pane=user.canvas.image_pane)
    user.wait_for(lambda: user.window.mask_editor.tool.can_finish)
    shoot("correct")
    user.keys("Return", "K")
    page = user.go_to("Batches")
    for step in ("Resize", "ToTensor"):
        user.add_step(page.steps, step)
    user.type("4", page.loader.batch_size)
    user.wait_for(lambda: not user.workspace.jobs.active)
    shoot("batches")
    page = user.go_to("Export")
    user.pick(page.settings.choices["sizing"], page.settings.choices["sizing"].itemText(1))
    user.type("/data/demo-export", page.destination.field)
    shoot("export")
    user.go_to("Batches")
    user.press("Paste code")
    user.front.code.setPlainText(TRANSFORMS)
    user.press("Use these steps")
    user.wait_for(lambda: not user.workspace.jobs.active)
    shoot("steps")
    user.leave()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"INSPECTOR_HOME": home, "QT_QPA_PLATFORM": "offscreen"}
        main()
