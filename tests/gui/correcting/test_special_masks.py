"""The tools on masks that are turned, drawn, sliced, noisy or broken."""

import json

import nibabel
import numpy as np
from PIL import Image

import inspector
from tests.files import BLUE, RED, photo, save, stripes, write_pairs
from tests.gui.correcting.painting import (
    FLAG,
    PATH,
    SIZE,
    choose,
    exported,
    flags,
    hold,
    indices,
    let_go,
    painted,
    shown,
    start,
    steps,
    stroke,
    swept,
)


def test_a_smaller_mask_is_painted_where_its_image_is_seen(user, tmp_path):
    root = flags(tmp_path / "flags")
    save(root / "masks/a.png", FLAG[::2, ::2])
    start(user, root, "[", "[")
    choose(user, BLUE)
    stroke(user, (20, 20), (60, 40), pane=user.canvas.image_pane)
    wanted = painted(FLAG[::2, ::2], swept([(10, 10), (30, 20)], 9, (30, 60)), BLUE)
    assert (shown(user)[::2, ::2] == wanted)[:, :20].all()
    user.keys("K")
    assert (shown(user, size=(30, 60)) == wanted)[:, :50].all()


def test_a_transposed_mask_is_painted_at_its_new_size(user, tmp_path):
    root = flags(tmp_path / "flags")
    save(root / "masks/a.png", FLAG.transpose(1, 0, 2))
    start(user, root)
    user.window.commands["transpose"].trigger()
    choose(user, BLUE)
    stroke(user, *PATH)
    assert (exported(user) == indices(user, painted(FLAG, swept(PATH, 17), BLUE))).all()


def test_an_image_that_exif_turns_is_painted_upright(user, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    for name in "ab":
        save(tmp_path / f"turned/images/{name}.jpg", photo(SIZE[::-1], ord(name)), exif=exif)
        save(tmp_path / f"turned/masks/{name}.png", FLAG)
    start(user, tmp_path / "turned")
    choose(user, BLUE)
    stroke(user, *PATH, pane=user.canvas.image_pane)
    assert (exported(user) == indices(user, painted(FLAG, swept(PATH, 17), BLUE))).all()


def test_a_drawn_mask_is_painted(user, tmp_path):
    save(tmp_path / "coco/a.png", photo(SIZE))
    square = {"id": 1, "image_id": 1, "category_id": 1, "segmentation": [[80, 5, 110, 5, 110, 30, 80, 30]]}
    image = {"id": 1, "file_name": "a.png", "height": SIZE[0], "width": SIZE[1]}
    document = {"images": [image], "annotations": [square], "categories": [{"id": 1, "name": "cat"}]}
    (tmp_path / "coco/instances.json").write_text(json.dumps(document))
    start(user, tmp_path / "coco", "Q")
    user.type("cat")
    user.keys("Return")
    stroke(user, *PATH)
    wanted = swept(PATH, 17)
    wanted[5:30, 80:110] = True
    assert (exported(user) == wanted).all()
    assert user.color_at(12, 12) == user.color_at(100, 10)


def test_only_the_slice_in_sight_is_painted(user, tmp_path):
    for folder, page in (("images", photo(SIZE, channels=1)), ("masks", stripes([0, 1, 2], SIZE))):
        (tmp_path / "stacks" / folder).mkdir(parents=True)
        volume = nibabel.Nifti1Image(np.dstack([page] * 4), np.eye(4))
        nibabel.save(volume, tmp_path / f"stacks/{folder}/case.nii.gz")
    start(user, tmp_path / "stacks", "Q")
    user.type("2")
    user.keys("Return")
    stroke(user, *PATH)
    found = inspector.find(user.workspace.document.path, corrected=True)
    assert [own.name for own in found] == [user.workspace.focus.sample.name]
    assert user.color_at(12, 12) == user.color_at(110, 5)
    user.keys("Right")
    assert user.color_at(12, 12) != user.color_at(110, 5)


def test_a_stroke_on_a_repaired_mask_shows_at_once(user, tmp_path):
    for name in "abcd":
        save(tmp_path / f"jpeg/images/{name}.png", photo(SIZE, ord(name)))
        save(tmp_path / f"jpeg/masks/{name}.jpg", np.tril(np.full(SIZE, 255, np.uint8), 30), quality=70)
    editor = start(user, tmp_path / "jpeg", "L")
    user.workspace.set("Repair", {"export.unmapped": "repair"})
    stroke(user, (5, 50))
    user.keys("P")
    before, color = exported(user), user.color_at(5, 30)
    hold(user, [(100, 8), (60, 8)])
    let_go(user, (60, 8))
    assert (user.color_at(98, 8), "repaired" in user.canvas.mask_pane.caption) == (color, True)
    assert (exported(user) == np.where(swept([(100, 8), (60, 8)], 17), editor.session.index, before)).all()
    editor.session.choose_class(user.workspace.palette.ignore_index)  # The masks now hold a value more than the scan.
    stroke(user, (20, 40))
    assert user.color_at(22, 42) != color


def test_more_than_256_classes(user, tmp_path):
    mask = stripes(range(300), (60, 300), np.uint16)
    start(user, write_pairs(tmp_path / "many", {"a": mask, "b": mask}), "Alt+2", "Q")
    user.type("299")
    user.keys("Return")
    hold(user, [(20, 20), (100, 20)])
    assert user.color_at(50, 20) == user.workspace.palette.by_index[299].color
    let_go(user, (100, 20))
    assert (exported(user)[20, 25:95] == 299).all()


def test_a_stale_or_unreadable_mask_says_why(user, editor, tmp_path):
    stroke(user, *PATH)
    save(tmp_path / "flags/masks/a.png", FLAG[:, ::-1])
    (tmp_path / "flags/masks/b.png").write_bytes(b"broken")
    user.keys("F5")
    user.wait_for(lambda: user.workspace.scan.is_decoded)
    stroke(user, *PATH)
    assert ("changed since it was corrected" in user.text(), len(steps(user))) == (True, 1)
    user.press("Revert")
    assert user.color_at(115, 5) == RED
    user.keys("Right")
    stroke(user, (0, 0))
    assert ("b.png" in editor.status, len(steps(user))) == (True, 2)
