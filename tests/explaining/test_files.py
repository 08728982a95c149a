import random
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torchvision import transforms as v1
from torchvision.io import decode_image
from torchvision.transforms import v2

import inspector
from inspector.cli import run
from inspector.explaining.causes import ROWS
from tests.explaining.raising import array, as_array, as_labels, assign, epoch_error, traceback_of
from tests.files import BLUE, GREEN, RED, cli, photo, save, stripes, write_pairs

MAIN = Path(__file__).parents[2] / "main.py"
USUAL = (40, 60)


def images(root, **odd):
    """Eight alike, but for those named."""
    for name in "abcdefgh":
        save(root / f"{name}.png", odd.get(name, photo(USUAL)))
    return root


def masks(root, **odd):
    return write_pairs(root, {name: odd.get(name, stripes([0, 1, 2])) for name in "abcdefgh"})


def named(text, root, **options):
    return sorted(Path(path).stem for path in inspector.explain(text, root, **options).files)


def through(*steps, mode=None):
    return lambda path: v1.Compose([*steps, v1.ToTensor()])(Image.open(path).convert(mode))


def test_one_message_names_each_datasets_own_files(tmp_path):
    one = images(tmp_path / "one", c=photo((40, 70)), h=photo((40, 90)))
    other = images(tmp_path / "other", b=photo((80, 140)), f=photo((20, 35)), g=photo((70, 40)))
    error = epoch_error(one.iterdir(), through(v1.Resize(32)))
    assert (named(error, one), named(error, other)) == (["c"], ["b", "f"])
    explanation = inspector.explain(error, other)
    assert "Resize(32)" in explanation.message
    assert "Resize(32)" in explanation.fix
    assert any(change.safe for change in explanation.changes)
    assert named(error, images(tmp_path / "innocent", c=photo((40, 41)))) == []


def resizes():
    albumentations = pytest.importorskip("albumentations")

    def arrays(step):
        return lambda path: step(image=as_array(path))["image"]

    return [
        through(),
        as_array,
        through(v1.Resize(57)),
        through(v1.Resize(40, max_size=61)),
        through(v2.Resize(None, max_size=83)),
        lambda path: np.array(v1.Resize(33)(Image.open(path))),
        lambda path: np.array((image := Image.open(path)).resize((image.width // 2, image.height // 2))),
        arrays(albumentations.LongestMaxSize(77)),
        arrays(albumentations.SmallestMaxSize(59)),
    ]


@pytest.mark.parametrize("seed", range(4))
def test_an_unknown_resize_is_inferred(tmp_path, monkeypatch, seed):
    monkeypatch.setenv("NO_ALBUMENTATIONS_UPDATE", "1")
    draw = random.Random(seed)
    root = images(tmp_path, d=photo((draw.randint(30, 50), draw.randint(90, 130))[:: draw.choice([1, -1])]))
    for load in resizes():
        error = epoch_error(root.iterdir(), load)
        assert named(error, root) == ["d"], error.splitlines()[-1]


def test_given_transforms_match_where_no_guess_does(tmp_path):
    root = images(tmp_path, e=photo((40, 70)))
    error = epoch_error(root.iterdir(), through(v1.Pad((3, 9)), v1.Resize(32)))
    assert (named(error, root), named(error, root, transforms="Pad((3, 9)), Resize(32)")) == ([], ["e"])


def test_channels_after_a_fixed_resize(tmp_path):
    root = images(tmp_path, b=photo((30, 30), channels=1), g=photo(USUAL, channels=4))
    assert named(epoch_error(root.iterdir(), through(v1.Resize((16, 16)))), root) == ["b"]
    assert named(epoch_error(root.iterdir(), lambda path: np.array(Image.open(path).resize((9, 9)))), root) == ["b"]
    assert named("Sizes of tensors must match except in dimension 0. Got 3 and 4 in dimension 1", root) == ["g"]
    assert named("Trying to resize storage that is not resizable", root) == ["b", "g"]
    for name in "bg":
        error = traceback_of(lambda: v1.Normalize([0] * 3, [1] * 3)(through()(root / f"{name}.png")))  # noqa: B023
        assert named(error, root) == [name]
    assert "Convert all to RGB" in [remedy.title for remedy in inspector.explain(error, root).remedies]


def test_the_old_wording_after_a_resize(tmp_path):
    root = images(tmp_path, c=photo((40, 70)))
    widths = [through(v1.Resize(224))(root / name).shape[2] for name in ("a.png", "c.png")]
    error = "Sizes of tensors must match except in dimension 0. Got {} and {} in dimension 3".format(*widths)
    assert named(error, root) == ["c"]


@pytest.mark.parametrize(
    ("usual", "odd", "axis"),
    [((16, 48, 36), (14, 48, 36), 0), ((40, 30, 36), (34, 30, 36), 0), ((48, 36, 6), (48, 36, 5), 2)],
)
def test_an_array_and_its_axis(tmp_path, usual, odd, axis):
    for name in "abcde":
        np.save(tmp_path / f"{name}.npy", np.zeros(odd if name == "d" else usual, np.float32))
    explanation = inspector.explain(epoch_error(tmp_path.glob("*.npy"), np.load), tmp_path)
    assert explanation.files == (str(tmp_path / "d.npy"),)
    assert f"axis {axis} ({usual[axis]} against {odd[axis]})" in explanation.message


def test_masks_of_another_size_or_with_colors(tmp_path):
    root = masks(tmp_path)
    save(root / "masks/c.png", stripes([0, 1], (6, 12)))
    explanation = inspector.explain(epoch_error((root / "masks").iterdir(), as_labels), root)
    assert explanation.files == (str(root / "masks/c.png"),)
    save(root / "masks/f.png", stripes([RED, BLUE]))
    for name in "cf":
        target = as_labels(root / f"masks/{name}.png")[None]
        assert named(traceback_of(lambda: cross_entropy(torch.zeros(1, 5, 12, 24), target)), root) == [name]  # noqa: B023


def loss_error(mask, classes):
    return traceback_of(lambda: cross_entropy(torch.zeros(1, classes, *mask.shape), torch.as_tensor(mask).long()[None]))


def test_labels_out_of_range(tmp_path):
    root = masks(tmp_path, b=stripes([0, 255]), e=stripes([1, 7]), g=stripes([1, 3]))
    assert named(loss_error(stripes([0, 255]), 8), root) == ["b"]
    assert named(loss_error(stripes([1, 7]), 3), root) == ["e"]
    assert named(loss_error(stripes([1, 7]), 3), root, classes=3) == ["e", "g"]
    assert named(loss_error(stripes([1, 5]), 3), root) == []
    on_cuda = "RuntimeError: CUDA error: device-side assert triggered"
    assert [named(on_cuda, root, classes=classes) for classes in (None, 3, 8)] == [["e"], ["e", "g"], ["b"]]
    assert named(on_cuda, root, classes=8, ignore_index=255) == []


def test_a_label_that_is_a_colors_brightness(colors):
    green = np.array(Image.fromarray(stripes([GREEN])).convert("L"))
    assert named(loss_error(green, 3), colors) == ["c"]
    assert named("CUDA error: device-side assert triggered", colors) == ["a", "b", "c"]


def test_a_class_folder_beyond_the_model(tmp_path):
    for at, name in enumerate(["ant", "bee", "cat"]):
        save(tmp_path / name / f"{name}.png", photo(seed=at))
    assert named(traceback_of(lambda: cross_entropy(torch.zeros(3, 2), torch.arange(3))), tmp_path) == ["cat"]


def test_a_crop_names_every_image_that_is_too_small(tmp_path):
    root = images(tmp_path, b=photo((20, 60)), f=photo((60, 30)))
    error = epoch_error(root.iterdir(), through(v1.RandomCrop(32)))
    assert named(error, root) == ["b", "f"]
    assert "Pad small images" in [change.title for change in inspector.explain(error, root).changes]
    assert named(epoch_error(root.iterdir(), through(v1.Resize(24), v1.RandomCrop((24, 30)))), root) == ["f"]


def test_broken_files_by_their_kind(tmp_path):
    root = images(tmp_path)
    (root / "c.png").write_bytes((root / "c.png").read_bytes()[:-2000])
    for name in "eg":
        (root / f"{name}.png").write_text("<html>")
    for name, cause in (("c", "truncated-file"), ("e", "unreadable-file")):
        error = epoch_error([root / f"{name}.png"], through()).replace(str(tmp_path), "/another/machine")
        assert (inspector.explain(error).cause, named(error, root)) == (cause, [name])


def test_tables_of_boxes(tmp_path):
    root = images(tmp_path)
    for name in "abcdefgh":
        (root / f"{name}.csv").write_text("x,y,w,h\n" + "1,2,8,8\n" * {"c": 3, "f": 1}.get(name, 2))
    error = epoch_error(root.glob("*.csv"), lambda path: np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2))
    assert inspector.explain(error, root).files == (str(root / "c.csv"),)
    first_only = traceback_of(lambda: binary_cross_entropy_with_logits(torch.zeros(2, 1), torch.zeros(1, 1)))
    assert (inspector.explain(first_only, root).cause, named(first_only, root)) == ("ragged-target", ["c", "f"])
    (root / "g.csv").write_text("x,y,w,h\n1,2,0,8\n")
    assert named("AssertionError: All bounding boxes should have positive height and width.", root) == ["g"]


def test_a_binary_mask_per_class(tmp_path):
    root = masks(tmp_path, e=stripes([0, 1, 2, 3, 4]))
    error = epoch_error((root / "masks").iterdir(), lambda path: torch.zeros(len(as_labels(path).unique()), 32, 64))
    assert (inspector.explain(error, root).cause, named(error, root)) == ("ragged-target", ["e"])


def test_pictures_as_targets(tmp_path):
    images(tmp_path / "images")
    for name in "abcdefgh":
        save(tmp_path / f"targets/{name}.png", photo((80, 122 if name == "d" else 120)))
    data = inspector.open(tmp_path / "images", tmp_path / "targets", target_format="image")
    error = epoch_error((tmp_path / "targets").iterdir(), through())
    assert inspector.explain(error, data).files == (str(tmp_path / "targets/d.png"),)


@pytest.mark.parametrize(
    ("shape", "number"), [("[3, 12, 24]", "3"), ("[]", "0"), ("[0, 0]", "-1"), ("[9, 0, 9, 9]", "9" * 30)]
)
def test_every_wording_is_answered_whatever_its_numbers(tmp_path, colors, shape, number):
    plain = images(tmp_path / "plain", a=photo((9, 9)))
    for data in map(inspector.open, (colors, plain)):
        for wording in (wording for cause in ROWS if cause.search for wording in cause.wordings):
            text = re.sub(r"\{\w+\}", number, re.sub(r"\[[a-z]+\]", shape, wording))
            text = re.sub(r"<([^<>|]*)\|[^<>]*>", r"\1", text)
            assert all(Path(path).exists() for path in inspector.explain(text, data, workers=1).files)


def test_the_command(tmp_path, capsys):
    root = images(tmp_path / "data", c=photo((40, 70)))
    error = epoch_error(root.iterdir(), through(v1.Resize(32)))
    status, answer = cli("explain", error, "--dataset", root)
    assert (status, answer["cause"], answer["files"]) == (0, "shape-mismatch", [str(root / "c.png")])
    (log := tmp_path / "train.log").write_text(error, "utf-16")
    assert cli("explain", log, "--dataset", root) == (0, answer)
    piped = subprocess.check_output([sys.executable, MAIN, "explain", "-", "--dataset", root], input=error, text=True)
    assert str(root / "c.png") in piped
    status, unknown = cli("explain", "ZeroDivisionError: division by zero", "--dataset", root)
    assert (status, unknown["cause"], unknown["files"]) == (0, None, [])
    assert (run(["explain", error]), "--dataset" in capsys.readouterr().out) == (0, True)
    for refused in ([" "], ["gone.log"], [error, "--dataset", tmp_path / "gone"], [error, "--classes", 3]):
        assert cli("explain", *refused)[0] == 2


def test_an_index_operation_gives_the_number_of_classes(tmp_path):
    root = masks(tmp_path, b=stripes([0, 255]), e=stripes([1, 7]), g=stripes([1, 9]))
    one_hot = traceback_of(lambda: torch.zeros(6, 12, 24).scatter_(0, as_labels(root / "masks/e.png")[None], 1))
    assert named(one_hot, root) == ["e", "g"]
    assert named(traceback_of(lambda: np.eye(10)[as_array(root / "masks/b.png")]), root) == ["b"]
    assert named(traceback_of(lambda: np.eye(3)[40]), root) == []


def test_bce_names_every_mask_beyond_one(tmp_path):
    root = write_pairs(tmp_path, {name: stripes([0, {"b": 255, "d": 2}.get(name, 1)]) for name in "abcdef"})
    target = as_labels(root / "masks/d.png").float()
    assert named(traceback_of(lambda: torch.nn.BCELoss()(target * 0, target)), root) == ["b", "d"]


def test_an_array_that_does_not_fit_its_place(tmp_path):
    root = images(tmp_path / "images", b=photo(USUAL, channels=1), d=photo((40, 70)), g=photo(USUAL, channels=4))
    for name in "bdg":
        given = as_array(root / f"{name}.png")
        assert named(traceback_of(partial(assign, array(*USUAL, 3), given)), root) == [name]
    root = masks(tmp_path / "pairs", f=stripes([RED, BLUE]))
    assert named(traceback_of(lambda: assign(array(12, 24), as_array(root / "masks/f.png"))), root) == ["f"]


def test_what_pillow_and_torchvision_refuse(tmp_path):
    root = images(tmp_path)
    Image.fromarray(photo(USUAL)).save(root / "b.png", icc_profile=bytes(2_000_000))
    (root / "c.png").write_bytes((root / "c.png").read_bytes()[:-2000])
    (root / "e.png").write_bytes(b"")
    for name, load, cause in (
        ("b", as_array, "oversized-metadata"),
        ("c", decode_image, "truncated-file"),
        ("e", decode_image, "unreadable-file"),
    ):
        error = traceback_of(partial(load, str(root / f"{name}.png")))
        assert (inspector.explain(error).cause, named(error, root)) == (cause, [name])


def test_a_tiff_with_damaged_strips(tmp_path):
    path = images(tmp_path) / "x.tif"
    Image.fromarray(photo((64, 64))).save(path, compression="tiff_lzw")
    path.write_bytes(path.read_bytes()[:100] + b"\xff" * 900 + path.read_bytes()[1000:])
    assert named(traceback_of(lambda: Image.open(path).load()), tmp_path) == ["x"]


def test_annotations_without_objects(tmp_path):
    root = masks(tmp_path / "pairs", c=stripes([0]))
    assert named(traceback_of(lambda: np.nonzero(as_array(root / "masks/c.png"))[0].min()), root) == ["c"]
    root = images(tmp_path / "boxes")
    for name in "abcdefgh":
        (root / f"{name}.csv").write_text("x,y,w,h\n" + "1,2,8,8\n" * (name != "f"))
    assert named(traceback_of(lambda: np.array([])[:, :4]), root) == ["f"]
