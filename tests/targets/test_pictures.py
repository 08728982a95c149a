"""Arrays with an odd one among them, and pictures as targets."""

import os
import runpy

import numpy as np
import pytest
import torch

import inspector
from inspector.batches.fixes import keywords_of
from tests.files import cli, photo, read, save
from tests.targets.samples import assert_the_run_agrees, findings, script

FORM = ("--target-format", "image")
NAMES = ("baby", "bird", "butterfly", "head", "woman")
DIV2K = {"DIV2K_train_HR/{n:04}": 1} | {f"DIV2K_train_LR_bicubic/X{k}/{{n:04}}x{k}": k for k in (2, 3, 4)}
# Each file's pattern and how much smaller it is. The first is the target, and the second its input.
LAYOUTS = {
    "DIV2K": DIV2K,
    "Set5 of EDSR": {"HR/{name}": 1} | {f"LR_bicubic/X{k}/{{name}}x{k}": k for k in (2, 3, 4)},
    "Set5 of BasicSR": {"GTmod12/{name}": 1, "LRbicx2/{name}": 2, "LRbicx4/{name}": 4, "original/{name}": 1},
    "Set5 of SelfExSR": {
        f"image_SRF_{k}/img_{{n:03}}_SRF_{k}_{side}": k if side == "LR" else 1
        for k in (2, 3, 4)
        for side in ("HR", "LR")
    },
    "one folder": {"{name}": 1, "{name}_x2": 2},
    "denoising": {"{name}_clean": 1, "{name}_noisy": 1},
    "deblurring": {"train/sharp/{n}": 1, "train/blur/{n}": 1},
}


def write_scales(root, layout):
    """Each larger picture repeats the pixels of the smaller ones."""
    for n, name in enumerate(NAMES, 1):
        coarse = photo((2 + n, 4), n)
        for pattern, factor in layout.items():
            save(root / f"{pattern.format(n=n, name=name)}.png", coarse.repeat(12 // factor, 0).repeat(12 // factor, 1))
    return root


def pairs(root, dataset):
    return sorted(tuple(os.path.relpath(path, root)[:-4] for path in sample.files) for sample in dataset.samples)


def expected(layout):
    target, image = list(layout)[:2]
    return sorted((image.format(n=n, name=name), target.format(n=n, name=name)) for n, name in enumerate(NAMES, 1))


@pytest.mark.parametrize("kind", LAYOUTS)
def test_published_layouts_pair_up(tmp_path, kind):
    root = write_scales(tmp_path, LAYOUTS[kind])
    assert pairs(root, inspector.open(root, target_format="image")) == expected(LAYOUTS[kind])


@pytest.mark.parametrize("inputs", ["", "DIV2K_train_LR_bicubic", "DIV2K_train_LR_bicubic/X2"])
def test_the_targets_folder_can_be_given(tmp_path, inputs):
    root = write_scales(tmp_path, DIV2K)
    dataset = inspector.open(root / inputs, masks=root / "DIV2K_train_HR", target_format="image")
    assert pairs(root, dataset) == expected(DIV2K)


def test_pairs_of_many_sizes_from_the_error_to_aligned_crops(tmp_path):
    root = write_scales(tmp_path / "data", DIV2K)
    simulation = inspector.simulate(root, target_format="image")
    assert (simulation.first_failure.code, [fix.safe for _, fix in simulation.fixes]) == ("shape-mismatch", [True] * 3)
    for _, fix in simulation.fixes:
        fixed = inspector.simulate(root, target_format="image", **keywords_of(fix))
        assert fixed.first_batch["targets"][2:] == tuple(2 * side for side in fixed.first_batch["images"][2:])
        assert_the_run_agrees(fixed)
    ((images, targets),) = script(root, *FORM, "--transforms", "RandomCrop(9), RandomHorizontalFlip()")["loader"]
    assert images.shape == (5, 3, 9, 9)
    assert torch.equal(images.repeat_interleave(2, 2).repeat_interleave(2, 3), targets)


@pytest.mark.parametrize("collate", ["stack", "pad", "list", "bucket"])
def test_the_prediction_equals_the_run_and_the_code(tmp_path, collate):
    root = write_scales(tmp_path / "data", DIV2K)
    simulation = inspector.simulate(root, target_format="image", collate=collate, batch_size=2)
    assert_the_run_agrees(simulation)
    if simulation.ok:
        targets = next(iter(script(root, *FORM, "--collate", collate, "--batch-size", 2)["loader"]))[1]
        assert simulation.first_batch["targets"] == ([t.shape for t in targets] if collate == "list" else targets.shape)


@pytest.mark.parametrize(("steps", "fixes"), [("CenterCrop(8)", [True]), ("RandomCrop(8)", [])])
def test_one_crop_for_both_sides_loses_the_scale_and_no_fix_misaligns_them(tmp_path, steps, fixes):
    simulation = inspector.simulate(write_scales(tmp_path, DIV2K), steps, target_format="image")
    assert [finding.code for finding in simulation.findings] == ["target-shape"]
    assert [fix.safe for _, fix in simulation.fixes] == fixes


def test_padding_to_a_stride_keeps_the_scale(tmp_path):
    root = write_scales(tmp_path / "data", DIV2K)
    simulation = inspector.simulate(root, target_format="image", collate="pad", stride=16)
    assert_the_run_agrees(simulation)
    ((images, targets, _),) = script(root, *FORM, "--collate", "pad", "--stride", 16)["loader"]
    assert (images.shape, targets.shape) == tuple(simulation.first_batch.values()) == ((5, 3, 48, 32), (5, 3, 96, 64))


@pytest.mark.parametrize("fit", ["pad", "crop", "tile"])
def test_an_export_keeps_the_scale(tmp_path, fit):
    dataset, out = inspector.open(write_scales(tmp_path / "data", DIV2K), target_format="image"), tmp_path / "out"
    inspector.export(dataset, out, size=(24, 24), fit=fit)
    for sample in inspector.open(out, target_format="image").samples:
        image, target = (read(path).astype(float) for path in sample.files)
        assert (image.shape, target.shape) == ((24, 24, 3), (48, 48, 3))
        assert np.abs(target.reshape(24, 2, 24, 2, 3).mean(axis=(1, 3)) - image).mean() < 4
    runpy.run_path(str(out / "dataset.py"))["train"](1)


def test_a_pair_at_another_scale_is_named(tmp_path):
    root = write_scales(tmp_path, DIV2K)
    odd = save(root / "DIV2K_train_HR/0002.png", photo((49, 48)))
    assert findings(cli("check", root, *FORM)[1])["size-mismatch"]["files"] == [str(odd)]


@pytest.mark.parametrize(
    ("folders", "options"),
    [(["inputs"], ()), (["inputs", "targets"], FORM), (["targets", "inputs"], FORM), (["inputs", "masks"], ())],
)
def test_the_odd_array_is_named_with_its_axis(tmp_path, folders, options):
    root, random = tmp_path / "data", np.random.default_rng(0)
    for folder in folders:
        (root / folder).mkdir(parents=True)
        for at in range(5):
            shape = (14 if (folder, at) == (folders[0], 3) else 16, 48, 36)
            array = random.integers(0, 3, shape[1:]) if folder == "masks" else random.random(shape, np.float32)
            np.save(root / folder / f"{at}.npy", array)
    odd = root / folders[0] / "3.npy"
    for command, code in (("check", "mixed-channels"), ("simulate", "shape-mismatch")):
        status, result = cli(command, root, *options)
        finding = findings(result)[code]
        assert (status, finding["files"], "Resize" in finding["fix"]) == (1, [str(odd)], False)
        assert "3.npy is [14, 48, 36] among [16, 48, 36]: axis 0" in finding["message"]
    for folder in folders:
        (root / folder / "3.npy").unlink()
    assert cli("simulate", root, *options)[0] == 0
    assert next(iter(script(root, *options)["loader"]))[0].shape == (4, 16, 48, 36)
