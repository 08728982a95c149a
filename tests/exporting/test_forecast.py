import numpy as np
import pytest
from PIL import Image

import inspector
from tests.files import photo, read, save, write_pairs


@pytest.fixture
def data(tmp_path):
    """Specks of four classes on a background, in several sizes."""
    random, masks = np.random.default_rng(0), {}
    for n in range(14):
        mask = masks[f"s{n}"] = np.zeros((96 + n % 3 * 8, 160), np.uint8)
        for label in range(1, 5):
            top, left = random.integers(0, 90, 2)
            mask[top : top + label + 1, left : left + label + 1] = label
    return write_pairs(tmp_path / "in", masks)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"size": (32, 32), "make_splits": (80, 10, 10)},
        {"size": (32, 32), "fit": "crop", "mask_sampling": "majority", "layout": "npy"},
        {"size": (64, 64), "fit": "tile", "overlap": 8, "drop_empty": True, "make_splits": (50, 50)},
        {"size": (64, 64), "fit": "tile", "masks_only": True},
    ],
)
def test_a_dry_run_writes_nothing_and_foretells_the_export(data, tmp_path, options):
    out = tmp_path / "exports/out"
    dry = inspector.export(data, out, dry_run=True, **options)
    assert not out.parent.exists()
    real = inspector.export(data, out, **options)
    for name in ("samples", "size", "padding", "lost_classes", "splits", "dropped_tiles", "skipped"):
        assert getattr(dry, name) == getattr(real, name), name
    on_disk = sum(path.stat().st_size for path in out.rglob("*") if path.suffix in (".png", ".npy"))
    assert dry.bytes == pytest.approx(on_disk, rel=0.1)
    assert not np.any(np.array(list(dry.suggested_sizes.values())) % 32)


def test_lost_classes_are_those_that_pillow_loses(data, tmp_path):
    expected = set()
    for path in data.glob("masks/*"):
        small = Image.fromarray(read(path)).resize((32, 24), Image.Resampling.NEAREST)
        expected |= {(label, str(path)) for label in np.setdiff1d(read(path), small).tolist()}
    lost = inspector.export(data, tmp_path / "out", size=(24, 32), fit="stretch", dry_run=True).lost_classes
    assert {(label, path) for label, paths in lost.items() for path in paths} == expected != set()


def test_the_smallest_size_keeps_every_class(data, tmp_path):
    result = inspector.export(data, tmp_path / "out", size="smallest")
    assert result.size[0] * result.size[1] < 128 * 160
    for path in data.glob("masks/*"):
        assert set(np.unique(read(path))) <= set(np.unique(read(tmp_path / "out/masks" / path.name)))


@pytest.mark.parametrize("dry_run", [False, True])
def test_padding_with_a_class_does_not_hide_its_loss(tmp_path, dry_run):
    mask = np.ones((32, 64), np.uint8)
    mask[0, 0] = 0
    data = write_pairs(tmp_path / "in", {"a": mask})
    assert list(inspector.export(data, tmp_path / "out", size=(8, 8), mask_fill=0, dry_run=dry_run).lost_classes) == [0]


@pytest.mark.parametrize("dry_run", [False, True])
def test_nothing_but_empty_tiles_is_refused(tmp_path, dry_run):
    data = write_pairs(tmp_path / "in", {"a": np.zeros((16, 16), np.uint8)})
    with pytest.raises(inspector.DataError, match="Every tile is empty"):
        inspector.export(data, tmp_path / "out", size=(8, 8), fit="tile", drop_empty=True, dry_run=dry_run)


def test_a_dry_run_leaves_out_the_images_that_will_not_decode(data, tmp_path):
    image = data / "images/s9.png"
    content = image.read_bytes()
    image.write_bytes(content[:500] + bytes(500) + content[1000:])
    dry, real = (inspector.export(data, tmp_path / "out", skip_broken=True, dry_run=dry) for dry in (True, False))
    assert (dry.samples, list(dry.skipped)) == (real.samples, list(real.skipped)) == (13, [str(image)])


@pytest.mark.parametrize(
    "options", [{}, {"size": (96, 96)}, {"size": (64, 64), "fit": "tile"}, {"size": (32, 32), "layout": "npy"}]
)
def test_a_few_heavy_files_count_for_what_they_weigh(tmp_path, options):
    for n in range(150):
        save(tmp_path / f"in/flat/{n}.png", np.full((40, 40, 3), n, np.uint8))
    for n in range(20):
        save(tmp_path / f"in/grainy/photo{n + 500}.{'png' if n % 4 else 'jpg'}", photo((60 + 15 * n, 400), n))
    dry, real = (inspector.export(tmp_path / "in", tmp_path / "out", dry_run=dry, **options) for dry in (True, False))
    assert dry.bytes == pytest.approx(real.bytes, rel=0.15)
