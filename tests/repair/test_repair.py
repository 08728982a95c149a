import numpy as np
import pytest

from inspector.noise import pixels as tiling
from inspector.palette import Palette
from tests.noise.damage import COLORS, blurred, compressed, mask_of, palette_of, repaired, resized, shapes

YELLOW = (250, 250, 0)
DAMAGES = {
    "blur": lambda pixels: mask_of(blurred(pixels)),
    "JPEG": lambda pixels: mask_of(compressed(pixels), True),
    "WebP": lambda pixels: mask_of(compressed(pixels, 80, "WEBP"), True),
    "JPEG as PNG": lambda pixels: mask_of(compressed(pixels)),
}
each_damage = pytest.mark.parametrize("damage", DAMAGES.values(), ids=DAMAGES)


@each_damage
@pytest.mark.parametrize("table", [COLORS, [0, 255], [0, 128, 255]], ids=str)
def test_the_labels_come_back(table, damage):
    truth, pixels = shapes(table)
    result = repaired(damage(pixels), palette_of(table))
    assert (result.labels.dtype, result.unresolved) == (np.uint8, ())
    assert (result.labels != truth).mean() < 0.001


@pytest.mark.parametrize("method", ["BILINEAR", "BICUBIC", "LANCZOS"])
def test_a_resize_gives_no_class_that_lies_between_two_others(method):
    table = [(200, 0, 0), (0, 0, 200), (100, 3, 100)]
    truth, pixels = shapes(table[:2])
    labels = repaired(mask_of(resized(pixels, 1.37, method)), palette_of(table)).labels
    assert labels.max() == 1
    assert (labels != resized(truth, 1.37, "NEAREST")).mean() < 0.003


@pytest.mark.parametrize("damage", ["blur", "JPEG"])
@pytest.mark.parametrize("width", [1, 2])
def test_thin_lines_survive(damage, width):
    table = [*COLORS, YELLOW]
    truth = shapes(COLORS)[0]
    truth[:, 101 : 101 + width] = 5
    result = repaired(DAMAGES[damage](np.array(table, np.uint8)[truth]), palette_of(table))
    assert (result.labels[truth == 5] == 5).mean() > 0.9
    assert (result.labels[truth != 5] == 5).sum() < 15


def test_exact_pixels_of_a_lossless_mask_never_change():
    pixels = blurred(shapes(COLORS)[1])
    pixels[::7, ::5] = COLORS[2]
    result = repaired(mask_of(pixels), palette_of(COLORS))
    exact = (pixels[:, :, None] == COLORS).all(axis=3)
    assert np.array_equal(result.changed, ~exact.any(axis=2))
    assert np.array_equal(result.labels[~result.changed], exact.argmax(axis=2)[~result.changed])


def test_a_clean_mask_is_only_mapped():
    truth, pixels = shapes(COLORS)
    result = repaired(mask_of(pixels), palette_of(COLORS))
    assert np.array_equal(result.labels, truth)
    assert (result.changed.any(), result.doubtful, result.unresolved) == (False, 0, ())


@each_damage
def test_a_region_without_a_class_is_unresolved(damage):
    truth, pixels = shapes(COLORS)
    result = repaired(damage(pixels), palette_of(COLORS[:4]))
    (value,) = result.unresolved
    assert np.abs(np.subtract(value, COLORS[4])).max() <= 3
    assert (result.labels[truth == 4] == 255).mean() > 0.99


def test_a_stray_color_is_unresolved():
    pixels = blurred(shapes(COLORS)[1])
    pixels[2, 2] = YELLOW
    result = repaired(mask_of(pixels), palette_of(COLORS))
    assert (result.unresolved, result.labels[2, 2]) == ((YELLOW,), 255)


@each_damage
def test_ignored_values_are_candidates(damage):
    truth, pixels = shapes(COLORS)
    result = repaired(damage(pixels), palette_of(COLORS[:4], [COLORS[4]]))
    assert result.unresolved == ()
    assert (result.labels != np.where(truth == 4, 255, truth)).mean() < 0.001


@each_damage
@pytest.mark.parametrize("palette", [Palette(), palette_of([7, 300])], ids=["empty", "of other values"])
def test_a_palette_that_does_not_fit_resolves_nothing(damage, palette):
    result = repaired(damage(shapes(COLORS[1:])[1]), palette)
    assert len(result.unresolved) >= 4
    assert (result.labels == 255).mean() > 0.999


@each_damage
def test_a_large_palette(damage):
    others = [tuple(color) for color in np.random.default_rng(0).integers(0, 256, (300, 3)).tolist()]
    truth, pixels = shapes(COLORS)
    labels = repaired(damage(pixels), palette_of(COLORS + others)).labels
    assert labels.dtype == np.uint16
    assert (labels != truth).mean() < 0.002


@pytest.mark.parametrize("size", [(1, 1), (1, 9), (16, 16)])
def test_a_flat_jpeg(size):
    mask = mask_of(compressed(np.full((*size, 3), COLORS[3], np.uint8)), True)
    assert (repaired(mask, palette_of(COLORS)).labels == 3).all()


def test_doubtful_pixels_can_be_ignored():
    mask = mask_of(resized(shapes(COLORS)[1], 0.5, "BOX"))
    plain, careful = (repaired(mask, palette_of(COLORS), ignore_doubtful=ignore) for ignore in (False, True))
    assert (careful.labels == 255).sum() == (careful.labels != plain.labels).sum() == plain.doubtful > 0


@each_damage
def test_tiles_leave_no_seams(damage, monkeypatch):
    truth, pixels = shapes(COLORS)
    monkeypatch.setattr(tiling, "_TILE_HEIGHT", 50)
    monkeypatch.setattr(tiling, "_TILE_WIDTH", 70)
    assert (repaired(damage(pixels), palette_of(COLORS)).labels != truth).mean() < 0.001
