"""This module plans a random street and draws it with its mask."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from random import Random

import numpy as np
from PIL import Image, ImageChops

from inspector.demo import backdrop, roadside, traffic
from inspector.demo.backdrop import LANE_WIDTH, SIDEWALK_WIDTH
from inspector.demo.canvas import TIMES_OF_DAY, Camera, Canvas

Prop = tuple[float, Callable[[], None]]  # A prop is a distance, and a function that draws it.


@dataclass(frozen=True)
class Street:
    lanes: list[float]  # This is the x of each lane's center.
    curb: float  # Both curbs are this far from the center line.
    crossing: float  # The zebra crossing is this far away.
    parking_side: int  # Left is -1, right is 1, and neither is 0.
    sun_side: int


def draw_scene(seed: int, height: int, width: int) -> tuple[Image.Image, Image.Image]:
    """Returns an RGB street picture and its mask in Cityscapes colors. A seed always gives the same pair."""
    rng = Random(seed)
    street = _plan_street(rng)
    vanishing_point = (rng.uniform(0.28, 0.72), rng.uniform(0.42, 0.64))
    camera = Camera(rng.choice(street.lanes), rng.uniform(1.8, 2.5), vanishing_point, rng.uniform(0.7, 0.95))
    canvas = Canvas(height, width, camera, TIMES_OF_DAY[seed % len(TIMES_OF_DAY)])

    backdrop.draw_sky(canvas, rng, street.sun_side)
    backdrop.draw_skyline(canvas, rng)
    backdrop.draw_ground(canvas, street.curb, street.parking_side)
    backdrop.draw_road_marks(canvas, street.lanes, street.crossing)
    props = list(_place_vehicles(canvas, rng, street))
    for side in (-1, 1):
        props += _place_lots(canvas, rng, street, side)
        props += _furnish_sidewalk(canvas, rng, street, side)
    for _, draw in sorted(props, key=lambda prop: -prop[0]):
        draw()
    traffic.draw_hood(canvas, rng)

    picture, mask = canvas.finish()
    return _add_grain(picture, rng), mask


def _plan_street(rng: Random) -> Street:
    count, parking_side = rng.choice((2, 2, 3)), rng.choice((-1, 0, 0, 1))
    lanes = [(lane - (count - 1) / 2) * LANE_WIDTH - 1.2 * parking_side for lane in range(count)]
    curb = count * LANE_WIDTH / 2 + 1.2 * abs(parking_side)
    return Street(lanes, curb, rng.uniform(8, 22), parking_side, rng.choice((-1, 1)))


def _place_vehicles(canvas: Canvas, rng: Random, street: Street) -> Iterator[Prop]:
    for lane in street.lanes:
        z = rng.uniform(9, 24) if lane == canvas.camera.x else rng.uniform(6.5, 15)
        while z < 60:
            kinds = (traffic.draw_car, traffic.draw_bus, traffic.draw_truck)
            draw = rng.choices(kinds, (8, 1, 1))[0] if z > 10 else traffic.draw_car
            yield z, partial(draw, canvas, rng, lane + rng.uniform(-0.2, 0.2), z)
            z += rng.uniform(12, 34)
    for bay in range(10, 52, 6):
        if street.parking_side and rng.random() < 0.5:
            yield bay, partial(traffic.draw_car, canvas, rng, street.parking_side * (street.curb - 1.2), bay)


def _place_lots(canvas: Canvas, rng: Random, street: Street, side: int) -> Iterator[Prop]:
    """Lines one side with buildings and parks, and shades the ground beside buildings that block the sun."""
    x, z = side * (street.curb + SIDEWALK_WIDTH), 3.0
    park_share, tallest = rng.choice((0, 0.1, 0.35, 1)), rng.randint(3, 7)
    while z < 100:
        end = z + rng.uniform(8, 14)
        if rng.random() < park_share:
            for _ in range(4 if z < 45 else 2):
                tree_x, tree_z = x + side * rng.uniform(1.5, 8 + z / 2), rng.uniform(z + 2, end)
                yield (
                    tree_z,
                    partial(roadside.draw_tree, canvas, rng, tree_x, tree_z, rng.uniform(1.5, 2.7), street.sun_side),
                )
        else:
            stories, sunlit = rng.randint(2, tallest), side != street.sun_side
            canvas.shadow((x, x - side * (0.1 if sunlit else 1.5 + stories)), (z + 0.2, end - 0.2), darkness=13)
            # A building is sorted by its far end, so that whatever stands along its facade is drawn over it.
            yield end, partial(roadside.draw_building, canvas, rng, x, (z, end), stories, sunlit)
        z = end


def _furnish_sidewalk(canvas: Canvas, rng: Random, street: Street, side: int) -> Iterator[Prop]:
    x, leafy = side * (street.curb + 0.6), rng.random() < 0.6
    for z in range(rng.randint(11, 19), 75, 18):
        yield z, partial(roadside.draw_street_lamp, canvas, x, z)
        if leafy:
            size = rng.uniform(1.1, 1.5)
            yield z + 8, partial(roadside.draw_tree, canvas, rng, x + side * 0.3, z + 8, size, street.sun_side)
    yield street.crossing, partial(roadside.draw_traffic_light, canvas, x, street.crossing, int(street.crossing) % 3)
    sign_z = street.crossing + rng.choice((-4, 5, 9))
    yield sign_z, partial(roadside.draw_sign, canvas, rng, x, sign_z)
    for _ in range(rng.randint(2, 5)):
        person_z = rng.uniform(8, 36)
        yield person_z, partial(traffic.draw_person, canvas, rng, x + side * rng.uniform(0.5, 1.9), person_z)


def _add_grain(picture: Image.Image, rng: Random) -> Image.Image:
    noise = np.random.default_rng(rng.getrandbits(64))
    grain = noise.integers(0, 256, (picture.height, picture.width, 3), dtype=np.uint8) >> 5  # It runs from 0 to 7.
    return ImageChops.add(picture, Image.fromarray(grain), offset=-4)
