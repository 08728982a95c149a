"""This module draws the background: the sky, the skyline and the ground."""

from itertools import pairwise
from random import Random

import numpy as np

from inspector.demo.canvas import Canvas, Label, mix

SIDEWALK_WIDTH = 3.2
LANE_WIDTH = 3.3
PAINT = (238, 236, 226)
GRASS = (122, 174, 88)


def draw_sky(canvas: Canvas, rng: Random, sun_side: int) -> None:
    light, horizon = canvas.light, canvas.horizon
    for row in range(0, int(horizon) + 24, 4):
        color = mix(light.zenith, light.haze, min(row / horizon, 1) ** 1.4)
        canvas.brush.rectangle((0, row, canvas.width, row + 3), color)
    sun = (sun_side * rng.uniform(8, 30), light.sun_elevation * 100, 100)
    canvas.glow(sun, 15, (255, 240, 205), rings=12)
    canvas.brush.circle(canvas.project(*sun), 3 * canvas.scale(100), (255, 248, 224))
    for altitude in sorted(rng.uniform(0.25, 0.9) for _ in range(rng.randint(4, 8))):
        _draw_cloud(canvas, rng, horizon * (1 - altitude), altitude)


def _draw_cloud(canvas: Canvas, rng: Random, base: float, altitude: float) -> None:
    x, size = rng.uniform(0, canvas.width), canvas.width * altitude * rng.uniform(0.04, 0.075)
    color = mix(canvas.light.haze, canvas.light.cloud, altitude**0.5)
    for offset, puff in ((-1.3, 0.5), (-0.5, 1.0), (0.5, 0.75), (1.3, 0.4)):
        center, radius = x + offset * size, puff * size * rng.uniform(0.9, 1.2)
        canvas.brush.pieslice((center - radius, base - radius, center + radius, base + radius), 180, 360, color)
    underside = (x - 2.1 * size, base - 0.1 * size, x + 2 * size, base + 0.1 * size)
    canvas.brush.rounded_rectangle(underside, 0.1 * size, mix(color, canvas.light.zenith, 0.1))


def draw_skyline(canvas: Canvas, rng: Random) -> None:
    downtown = rng.uniform(-120, 120)
    for z in (460, 340):
        for _ in range(14):
            x = rng.gauss(downtown, 110)
            top = rng.uniform(20, 95) / (1 + abs(x - downtown) / 140)
            canvas.panel((x, x + rng.uniform(12, 26)), (0, top), z, (76, 98, 146), Label.BUILDING)
    for x in range(-280, 280, 11):
        canvas.disc((x, 1, 250), rng.uniform(7, 11), (48, 108, 84), Label.VEGETATION)


def draw_ground(canvas: Canvas, curb: float, parking_side: int) -> None:
    # Strips from far to near give each distance its own haze.
    for far, near in pairwise([*np.geomspace(260, 8, 20).tolist(), 1]):
        zs = (near, far)
        for side in (-1, 1):
            edge = side * curb
            canvas.floor((edge + side * SIDEWALK_WIDTH, side * (far + 20) * 1.1), zs, GRASS, Label.TERRAIN)
            canvas.floor((edge, edge + side * SIDEWALK_WIDTH), zs, (200, 190, 182), Label.SIDEWALK)
            canvas.floor((edge, edge + side * 0.3), zs, (226, 222, 214))
            canvas.floor((edge, edge + side * 0.1), zs, (128, 124, 128))
        canvas.floor((-curb, curb), zs, (76, 80, 94), Label.ROAD)
        if parking_side:
            canvas.floor((parking_side * (curb - 2.4), parking_side * curb), zs, (104, 102, 112), Label.PARKING)
    for z in range(3, 36, 2):
        for side in (-1, 1):
            canvas.floor((side * (curb + 0.3), side * (curb + SIDEWALK_WIDTH)), (z, z + 0.04), (176, 166, 162))
    if parking_side:
        for z in range(3, 70, 6):
            canvas.floor((parking_side * (curb - 2.4), parking_side * curb), (z, z + 0.15), PAINT)


def draw_road_marks(canvas: Canvas, lanes: list[float], crossing: float) -> None:
    for lane in lanes[1:]:
        x = lane - LANE_WIDTH / 2
        for z in range(2, 130, 5):
            if not crossing - 3.5 < z < crossing + 4:
                canvas.floor((x - 0.07, x + 0.07), (z, z + 2.4), PAINT)
    for x in np.arange(lanes[0] - 1.3, lanes[-1] + 1.2, 0.95).tolist():
        canvas.floor((x, x + 0.5), (crossing, crossing + 3), PAINT)
