from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageDraw

from inspector.basics.values import pack_integers
from inspector.dataset.decoding import Header
from inspector.dataset.masks.mask import Mask
from inspector.dataset.masks.reading import Reading
from inspector.noise.evidence import survey
from inspector.noise.verdict import find_noise
from tests.files import BLACK, BLUE, GREEN, RED, indexed, save, stripes
from tests.noise.damage import COLORS, blurred, classes_and_noise, compressed, mask_of, resized, shapes

SMOOTHINGS = {
    "box": blurred,
    "wide box": lambda pixels: blurred(pixels, 2),
    "bilinear up": lambda pixels: resized(pixels, 3),
    "bilinear down": lambda pixels: resized(pixels, 0.6),
    "bicubic": lambda pixels: resized(pixels, 1.3, "BICUBIC"),
    "lanczos": lambda pixels: resized(pixels, 0.7, "LANCZOS"),
    "anti-aliased": lambda pixels: resized(pixels, 0.5, "BOX"),
}
YELLOW = (250, 250, 0)


def rings(width, step=1, count=8):
    distance = np.hypot(*np.mgrid[-48:48, -48:48])
    return (((30 - distance) // width).clip(0, count) * step).astype(np.uint8)


def assert_near(found, expected, levels):
    assert len(found) == len(expected)
    for value in expected:
        assert min(np.abs(np.subtract(value, other)).max() for other in found) <= levels


@pytest.mark.parametrize("table", [COLORS, [0, 255], [0, 128, 255], [0, 5, 9]], ids=str)
@pytest.mark.parametrize("smoothing", SMOOTHINGS)
def test_blends_are_noise(table, smoothing):
    classes, noise = classes_and_noise(mask_of(SMOOTHINGS[smoothing](shapes(table)[1])))
    assert classes == set(table)
    assert noise


@pytest.mark.parametrize("table", [COLORS, [0, 255], [0, 128, 255]], ids=str)
@pytest.mark.parametrize(
    ("format", "quality", "lossy"), [("WEBP", 80, True), *product(["JPEG"], [95, 75, 50], [True, False])]
)
def test_compressed_masks_have_the_classes_of_their_solid_regions(table, format, quality, lossy):
    masks = [mask_of(compressed(shapes(table, seed)[1], quality, format), lossy) for seed in range(2)]
    assert_near(classes_and_noise(*masks)[0], table, 4)


@pytest.mark.parametrize("table", [[0, 1, 2], [0, 1, 2, 255]], ids=str)
def test_neighboring_indices_stay_apart_in_a_jpeg(table):
    assert classes_and_noise(mask_of(compressed(shapes(table)[1], 95), True))[0] == set(table)


def test_a_lossless_file_gives_the_exact_colors():
    masks = [mask_of(compressed(shapes(COLORS, seed)[1], 70), True) for seed in range(3)]
    assert classes_and_noise(*masks)[0] != set(COLORS)
    assert classes_and_noise(*masks, mask_of(shapes(COLORS)[1]))[0] == set(COLORS)


@pytest.mark.parametrize("turns", [0, 1])
@pytest.mark.parametrize("table", [[RED, BLUE, GREEN], [0, 255], [0, 5]], ids=str)
def test_straight_borders_blend_in_either_direction(table, turns):
    pixels = np.ascontiguousarray(np.rot90(stripes(table, (24, 48)), turns))
    assert classes_and_noise(mask_of(blurred(pixels)))[0] == set(table)


def test_a_palette_file_may_hold_blended_colors(tmp_path):
    colors, slots = np.unique(blurred(shapes(COLORS)[1]).reshape(-1, 3), axis=0, return_inverse=True)
    path = save(tmp_path / "mask.png", indexed(slots.reshape(144, 192), colors.tolist()))
    assert {tuple(colors[index]) for index in classes_and_noise(Mask.read(str(path)))[0]} == set(COLORS)


def test_soft_alpha_is_noise():
    pixels = np.full((144, 192, 4), 255, np.uint8)
    pixels[..., 3] = blurred(shapes([0, 255])[1])
    assert classes_and_noise(mask_of(pixels))[0] == {(255, 255, 255, 0), (255, 255, 255, 255)}


@pytest.mark.parametrize("damage", [np.copy, blurred])
def test_rare_colors_that_are_no_blends_stay_classes(damage):
    pixels = damage(shapes(COLORS)[1])
    pixels[3, 3], pixels[140, 5:8], pixels[:, 100] = (192, 0, 64), (10, 250, 250), YELLOW
    assert classes_and_noise(mask_of(pixels))[0] == {*COLORS, (192, 0, 64), (10, 250, 250), YELLOW}


@pytest.mark.parametrize(("background", "line"), [(0, 255), (BLACK, YELLOW)])
def test_smoothed_lines_have_a_class_without_any_solid_region(background, line):
    image = Image.fromarray(stripes([background], (400, 400)))
    for y in range(20, 300, 60):
        ImageDraw.Draw(image).line([y // 3, y, 380 - y, y + 90], line, 6)
    assert classes_and_noise(mask_of(resized(np.array(image), 0.25, "BOX")))[0] == {background, line}


def test_a_clean_mask_vouches_for_a_color_that_is_a_blend_elsewhere():
    third = (67, 0, 133)
    clean = stripes([RED, BLUE], (24, 48))
    soft = mask_of(blurred(clean))
    clean[5, 5] = third
    assert third in classes_and_noise(soft)[1]
    assert third in classes_and_noise(soft, mask_of(clean))[0]


def near_misses():
    random = np.random.default_rng(0)
    for count in (3, 5, 21, 150):
        labels = random.integers(0, count, (64, 64)).astype(np.uint8)
        yield f"{count} random labels", labels
        yield f"{count} random colors", random.integers(0, 256, (count, 3)).astype(np.uint8)[labels]
        yield f"{count} random labels in a frame", np.pad(np.pad(labels, 12), 8, constant_values=255)
        yield f"{count} random labels as specks", labels * (random.random(labels.shape) < 0.1)
    for step in (1, 10, 36):
        yield f"stripes {step} apart", np.tile(np.arange(8, dtype=np.uint8) * step, (40, 6))
    for width in (1, 2, 3):
        yield f"rings {width} wide", rings(width)
    yield "rings of gray levels", rings(3, 30)
    yield "a trimap", (rings(1, 1, 2) * 127.6).astype(np.uint8)
    yield "an outline", np.array([BLACK, YELLOW, RED], np.uint8)[rings(1, 1, 2)]
    yield "two outline classes", np.hstack([np.array([0, edge, 7], np.uint8)[rings(1, 1, 2)] for edge in (2, 5)])
    yield "a tiny ramp", np.array([[0, 85, 170, 255]] * 4, np.uint8)
    yield "one row", np.arange(200, dtype=np.uint8)[None]
    yield "one pixel", np.zeros((1, 1), np.uint8)


@pytest.mark.parametrize("pixels", [pytest.param(pixels, id=name) for name, pixels in near_misses()])
def test_near_misses_have_no_noise(pixels):
    assert not classes_and_noise(mask_of(pixels))[1]


def test_a_huge_mask_is_surveyed_from_its_runs():
    side = 20_000
    lengths = np.array([side * side // 2 - 1, 1, side * side // 2])
    mask = Mask(Header("PNG", side, side, "gray", 1), pack_integers(np.arange(3)), lengths, np.arange(3), lengths)
    assert len(survey(mask)) == 3


def test_a_dataset_without_masks():
    nothing = np.zeros(0, np.int64)
    assert not len(find_noise(nothing, nothing, nothing, nothing, nothing, nothing, Reading()))
