"""Oversized requests are refused at a stated limit, and odd but legal ones work."""

import pytest

import inspector
from inspector import InspectorError
from inspector.exporting.converting.geometry import geometries
from inspector.exporting.planning.obstacles import tile_count
from tests.files import read, stripes, write_pairs


@pytest.fixture
def data(tmp_path):
    return write_pairs(tmp_path / "in", {"a": stripes([0, 1], (400, 600))})


@pytest.mark.parametrize("dry_run", [True, False])
@pytest.mark.parametrize(
    ("options", "limit"),
    [
        ({"size": (30000, 30000)}, "100 megapixels"),
        ({"size": (30000, 30000), "fit": "tile"}, "100 megapixels"),
        ({"size": (1, 30000), "fit": "crop"}, "100 megapixels"),
        ({"size": (64, 64), "fit": "tile", "overlap": 63}, "180,969 tiles, and the limit is 100,000"),
        ({"size": (1, 1), "fit": "tile"}, "the limit is 100,000"),
    ],
)
def test_oversized_exports(data, tmp_path, options, limit, dry_run):
    with pytest.raises(InspectorError, match=limit):
        inspector.export(data, tmp_path / "out", dry_run=dry_run, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


@pytest.mark.parametrize("overlap", [0, 3, 6])
@pytest.mark.parametrize("source", [(1, 1), (7, 9), (20, 31)])
def test_tiles_are_counted_without_making_them(source, overlap):
    assert tile_count(source, (7, 9), overlap) == len(geometries(source, (7, 9), "tile", overlap))


def test_a_dry_run_estimates_many_tiles_from_a_few(data, tmp_path):
    dry, real = (
        inspector.export(data, tmp_path / "out", size=(24, 24), fit="tile", dry_run=dry) for dry in (True, False)
    )
    assert dry.samples == real.samples == 17 * 25
    assert dry.bytes == pytest.approx(real.bytes, rel=0.1)


@pytest.mark.parametrize("size", [(8, 1), (1, 8), (1, 1), (500, 1)])
@pytest.mark.parametrize("sampling", ["nearest", "majority"])
@pytest.mark.parametrize("fit", ["pad", "stretch", "crop"])
def test_a_side_of_one_pixel(data, tmp_path, size, sampling, fit):
    inspector.export(data, tmp_path / "out", size=size, fit=fit, mask_sampling=sampling)
    assert read(tmp_path / "out/masks/a.png").shape == size


@pytest.mark.parametrize("code", ["Resize((100000, 100000))", "Pad(100000)", "A.PadIfNeeded(100000, 100000)"])
def test_a_step_above_a_gigapixel_fails_its_batch(data, code):
    assert "the limit is one gigapixel" in inspector.simulate(data, code).failures[0].error


def test_the_real_run_does_not_try_such_a_step(data):
    pytest.importorskip("torch")
    assert "one gigapixel" in inspector.simulate(data, "Resize((100000, 100000))", run=True).failures[0].error


@pytest.mark.parametrize(("code", "side"), [("Resize((30000, 30000))", 30000), ("RandomCrop(8, padding=100000)", 8)])
def test_a_large_step_is_predicted_without_its_pixels(data, code, side):
    assert inspector.simulate(data, code).shapes[0].image == (3, side, side)


def doubling(first, last):
    return "\n".join([f"a0 = {first}", *(f"a{n + 1} = [{f'*a{n}, ' * 8}]" for n in range(9)), f"Compose({last})"])


@pytest.mark.parametrize(
    ("code", "limit"),
    [
        pytest.param("x = 1\n" * 100_000, "500,000 characters", id="long"),
        pytest.param(
            "r = range(60)\n[0 for a in r for b in r for c in r for d in r if a < 0]", "400,000 look-ups", id="values"
        ),
        pytest.param(doubling("[ToTensor()]", "a5"), "1,000 steps", id="steps"),
        pytest.param(f"Resize({'1+' * 600}1)", "nested too deeply", id="deep"),
    ],
)
def test_oversized_scripts(data, tmp_path, code, limit):
    (tmp_path / "train.py").write_text(code)
    with pytest.raises(InspectorError, match=rf"train\.py.*{limit}"):
        inspector.simulate(data, tmp_path / "train.py")
