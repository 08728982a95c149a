"""A simulation, its real run and its generated code all see the data as the project says."""

import json

import numpy as np
import pytest
import torch
from PIL import Image

import inspector
from inspector.batches.protocol import RunRequest
from inspector.batches.run.epoch import run_epoch
from inspector.batches.run.samples import loaded_batches, transform
from inspector.cli import run
from inspector.dataset import Source
from inspector.project.file import save_project
from inspector.project.model import Project
from tests.files import BLUE, RED, cli, photo, read, save, stripes, write_pairs

SQUARE, WIDE = stripes([0, 1], (16, 16)), stripes([0, 1], (16, 24))
DEEP = photo((16, 16), channels=1).astype(np.uint16) * 250
REPAIR = {"export.unmapped": "repair"}


def project(root, change):
    path = root.parent / "work.inspector"
    save_project(Project(Source(str(root))).changed(change), path)
    return path


def really_loaded(simulation):
    request, cpu = RunRequest.of(simulation.setup, simulation.setup.epoch, "cpu"), torch.device("cpu")
    outcome = run_epoch(request, lambda *_: None)
    assert (outcome.stops, outcome.shapes) == (simulation.outcome.stops, simulation.outcome.shapes)
    batches = (transform(loaded, request, cpu) for _, loaded in loaded_batches(request, cpu))
    return [(one.image, one.target) for results in batches for one in results.values()]


def loaded_by_the_script(simulation):
    exec(simulation.code(), script := {})
    return [sample for images, targets in script["loader"] for sample in zip(images, targets, strict=True)]


def assert_all_load_the_export(path, out):
    simulation = inspector.simulate(path)
    assert simulation.ok
    inspector.export(path, out)
    exported = [[read(file) for file in sample.files] for sample in inspector.open(out).samples]
    for samples in (really_loaded(simulation), loaded_by_the_script(simulation)):
        for (image, target), (pixels, labels) in zip(samples, exported, strict=True):
            assert image.permute(1, 2, 0).numpy() * 255 == pytest.approx(np.atleast_3d(pixels), abs=1.01)
            assert target.tolist() == labels.tolist()


def tagged(pixels):
    """Its EXIF tag asks for a quarter turn."""
    image = Image.fromarray(pixels)
    image.getexif()[274] = 6
    return {"picture": image, "exif": image.getexif()}


@pytest.mark.parametrize("channels", ["RGB", "gray"])
def test_converted_channels(tmp_path, channels):
    images = {name: photo((16, 16), count, count) for name, count in zip("abc", (3, 1, 4), strict=True)}
    root = write_pairs(tmp_path / "data", dict.fromkeys(images, SQUARE), images)
    assert inspector.simulate(root).first_failure.code == "shape-mismatch"
    assert_all_load_the_export(project(root, {"corrections.channels": channels}), tmp_path / "out")


def test_a_converted_depth(tmp_path):
    root = write_pairs(tmp_path / "data", dict.fromkeys("ab", SQUARE), {"a": DEEP})
    change = {"corrections.depth": "uint8", "corrections.channels": "RGB"}
    assert_all_load_the_export(project(root, change), tmp_path / "out")


@pytest.mark.parametrize("orientation", ["exif", "stored"])
def test_a_chosen_orientation(tmp_path, orientation):
    """The masks' sizes say that `a` is turned and `b` is not. Only the square `c` follows the choice."""
    root = write_pairs(tmp_path / "data", {"a": WIDE, "b": WIDE, "c": SQUARE})
    for seed, (name, size) in enumerate({"a": (24, 16), "b": (16, 24), "c": (16, 16)}.items()):
        save(root / f"images/{name}.png", **tagged(photo(size, seed)))
    assert not inspector.simulate(root, batch_size=1).ok
    change = {"corrections.orientation": orientation, "loader.batch_size": 2}
    assert_all_load_the_export(project(root, change), tmp_path / "out")


def test_an_excluded_sample(tmp_path):
    root = write_pairs(tmp_path / "data", {"a": SQUARE, "b": WIDE, "c": SQUARE})
    assert inspector.simulate(root).first_failure.code == "shape-mismatch"
    assert_all_load_the_export(project(root, {"corrections.excluded": ("images/b.png",)}), tmp_path / "out")


def test_the_script_refuses_to_clip_deep_images(tmp_path):
    root = write_pairs(tmp_path / "data", dict.fromkeys("ab", SQUARE), {"a": DEEP})
    with pytest.raises(inspector.InspectorError, match=r"8-bit images\. Export"):
        inspector.simulate(project(root, {"corrections.channels": "RGB"})).code()


def test_repaired_masks(tmp_path):
    root, masks = tmp_path / "data", [stripes(order, (48, 70)) for order in ([RED, BLUE], [BLUE, RED, BLUE])]
    for number, mask in enumerate(masks):
        save(root / f"images/{number}.png", photo((48, 70), number))
        save(root / f"masks/{number}.jpg", mask, quality=80)
    classes = [inspector.LabelClass(at, str(at), color, (color,)) for at, color in enumerate([RED, BLUE])]
    palette = inspector.Palette.of(classes)
    assert not inspector.simulate(root, palette=palette, ignore_index=-100).ok

    # Unrepaired noise would reach the loss as 255, which is not ignored here.
    simulation = inspector.simulate(project(root, REPAIR | {"palette": palette}), ignore_index=-100)
    assert (simulation.ok, simulation.as_stored) == (True, False)
    for (_, target), mask in zip(really_loaded(simulation), masks, strict=True):
        assert target.tolist() == (mask[..., 2] > 0).astype(int).tolist()
    with pytest.raises(inspector.InspectorError, match=r"cannot repair masks\. Export"):
        simulation.code()
    assert inspector.simulate(project(root, REPAIR)).ok
    assert inspector.simulate(project(root, REPAIR), as_stored=True).first_failure.code == "target-shape"


def test_an_error_is_explained_by_the_files_as_stored(tmp_path):
    root = write_pairs(tmp_path / "data", dict.fromkeys("abcde", SQUARE), {"a": photo((16, 16), channels=4)})
    error = "stack expects each tensor to be equal size, but got [4, 16, 16] at entry 0 and [3, 16, 16] at entry 1"
    for change in ({"corrections.channels": "RGB"}, {"corrections.excluded": ("images/a.png",)}):
        explanation = inspector.explain(error, project(root, change))
        assert explanation.files == (str(root / "images/a.png"),)
        assert [remedy.effect for remedy in explanation.remedies] == ["Converts 1 image.", "Excludes 1 of 5 samples."]


@pytest.mark.parametrize("given", [None, True, False])
@pytest.mark.parametrize("stored", [True, False])
@pytest.mark.parametrize("has_palette", [True, False])
def test_masks_as_stored_or_through_the_palette(colors, capsys, has_palette, stored, given):
    palette = inspector.scan(colors).context.choice.palette if has_palette else None
    path = project(colors, {"palette": palette, "loader.as_stored": stored, "loader.collate": "pad"})
    expected = (stored or not has_palette) if given is None else given
    flags = {None: [], True: ["--as-stored"], False: ["--through-palette"]}[given]

    simulation = inspector.simulate(path, as_stored=given)
    assert (simulation.as_stored, simulation.ok) == (expected, not expected)
    assert really_loaded(simulation)[0][1].shape == ((12, 24, 3) if expected else (12, 24))
    status, answer = cli("simulate", path, *flags)
    assert (answer["as_stored"], status) == (expected, int(expected))
    assert [fix["options"] for fix in answer["fixes"]] == ([{"as_stored": False}] if expected else [])
    run(["simulate", str(path), *flags])
    text = capsys.readouterr().out
    assert ("Masks are taken as stored." if expected else "Masks go through the palette.") in text
    assert ("--through-palette" in text) == expected
    assert json.loads(path.read_text())["loader"]["as_stored"] == stored


def test_going_through_the_default_palette_answers_no_question(tmp_path):
    masks = {name: stripes([0, 60, 255], (24, 48)) for name in "abc"}
    root = write_pairs(tmp_path, masks)
    stored, mapped = (inspector.simulate(root, as_stored=way) for way in (True, False))
    assert "value-255" in [decision.code for decision in stored.decisions if not decision.sure]
    assert mapped.decisions == stored.decisions
