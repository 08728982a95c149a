"""The `dataset.py` that goes with an export."""

import ast
import subprocess
import sys

import numpy as np
import pytest

import inspector
from tests.exporting.samples import (
    IGNORED,
    KINDS,
    LABEL_LAYOUTS,
    MASK_LAYOUTS,
    MASKS,
    SIZE,
    STREET,
    expected_mask,
    imported,
    manifest,
    stored,
    write_images,
    write_kinds,
    write_masked,
)
from tests.files import photo, read, save

pytest.importorskip("torch")


def script_of(folder, **options):
    return imported(inspector.export(folder / "source", folder / "out", **options).out / "dataset.py")


def restored(script, image):
    return (image.permute(1, 2, 0).numpy() * np.maximum(script.STD, 1e-6) + script.MEAN) * script.SCALE


@pytest.mark.parametrize("size", [None, SIZE])
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_loads_with_its_values(tmp_path, kind, size):
    (pixels,) = write_kinds(tmp_path / "source", [kind])
    script = script_of(tmp_path, size=size)
    image, _ = script.ExportedDataset()[0]
    np.testing.assert_allclose(restored(script, image), pixels, atol=0.02 if pixels.dtype.kind in "iu" else 1e-4)


@pytest.mark.parametrize(
    "kinds",
    [
        ["rgb", "rgb", "gray", "rgba", "palette", "cmyk", "bilevel", "gray-alpha", "gray16", "rgb16", "array-rgb"],
        ["gray16", "gray16", "gray", "palette", "rgb16"],
        ["rgba", "rgba", "rgb", "gray"],
        ["gray", "gray", "gray16"],
    ],
)
def test_images_that_keep_their_own_form_load_alike(tmp_path, kinds):
    sources = write_kinds(tmp_path / "source", kinds)
    script = script_of(tmp_path)
    for (image, _), pixels in zip(script.ExportedDataset(), sources, strict=True):
        assert image.shape == (sources[0].shape[2], *SIZE)
        light = pixels / np.iinfo(pixels.dtype).max
        red = light[..., :3] @ [0.299, 0.587, 0.114] if len(image) == 1 and pixels.shape[2] > 2 else light[..., 0]
        np.testing.assert_allclose(restored(script, image)[..., 0] / script.SCALE, red, atol=0.005)


@pytest.mark.parametrize("layout", MASK_LAYOUTS)
def test_each_layout_loads_and_trains(tmp_path, layout, capsys):
    write_masked(tmp_path / "source")
    script = script_of(tmp_path, palette=STREET, layout=layout, size=SIZE)
    pairs = [*script.ExportedDataset(), *script.ExportedDataset("val")]
    for (image, mask), labels, row in zip(pairs, MASKS.values(), manifest(script.ROOT), strict=True):
        assert np.array_equal(mask, expected_mask(labels, script.IGNORE_INDEX))
        np.testing.assert_allclose(restored(script, image), stored(script.ROOT, row), atol=0.01)
    script.train(2)
    assert np.isfinite(float(capsys.readouterr().out.split()[-1]))


@pytest.mark.parametrize("layout", LABEL_LAYOUTS)
def test_classification_loads_and_trains(tmp_path, layout):
    write_images(tmp_path / "source", ["train/cat/a", "train/dog/b", "train/dog/c", "val/dog/d"])
    script = script_of(tmp_path, layout=layout, size=(8, 8))
    assert (script.CLASSES, script.CLASS_WEIGHTS) == (["cat", "dog"], [1.5, 0.75])
    assert [label for split in ("train", "val") for _, label in script.ExportedDataset(split)] == [0, 1, 1, 1]
    script.train(1)


def test_unlabeled_images_of_several_sizes_train(tmp_path, capsys):
    save(write_images(tmp_path / "source", ["a"]) / "b.png", photo((20, 10)))
    script_of(tmp_path).train(1)
    assert "[2, 3, 20, 24]" in capsys.readouterr().out


def test_the_statistics_are_those_of_the_training_split_without_padding(tmp_path):
    source = write_masked(tmp_path / "source")
    script = script_of(tmp_path, palette=STREET, size=(20, 24))
    images = np.array([read(path) for path in source.glob("images/train/*")]) / 255
    np.testing.assert_allclose([script.MEAN, script.STD], [images.mean((0, 1, 2)), images.std((0, 1, 2))], atol=1e-4)
    masks = [read(path) for path in source.glob("masks/train/*")]
    shares = np.array([np.mean(np.hstack([m[m != IGNORED] for m in masks if i in m]) == i) for i in (0, 1, 3)])
    np.testing.assert_allclose(script.CLASS_WEIGHTS, np.insert(np.median(shares) / shares, 2, 0), atol=1e-3)


def test_it_runs_anywhere_with_torch_numpy_and_pillow(tmp_path):
    write_kinds(tmp_path / "source", ["bands", "array-first"])
    path = script_of(tmp_path, size=(16, 16)).ROOT.rename(tmp_path / "moved") / "dataset.py"
    nodes = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Import | ast.ImportFrom)]
    packages = {getattr(node, "module", node.names[0].name).split(".")[0] for node in nodes}
    assert packages - sys.stdlib_module_names == {"torch", "numpy", "PIL"}
    assert "step 5: images [2, 6, 16, 16]" in subprocess.check_output([sys.executable, path], text=True)
