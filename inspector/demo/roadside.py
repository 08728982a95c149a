"""This module draws what stands beside the road: buildings, trees and street furniture."""

from random import Random

from inspector.demo.canvas import Canvas, Color, Label, Span, lighten, mix, shade

FACADES = ((214, 122, 96), (240, 208, 156), (236, 226, 210), (132, 168, 184), (182, 100, 88), (228, 172, 110))
AWNINGS = ((204, 68, 66), (38, 126, 124), (238, 178, 62), (58, 86, 146))
LEAVES = ((66, 140, 78), (92, 158, 70), (48, 124, 88), (124, 166, 66), (72, 146, 84), (216, 152, 58))
METAL = (62, 68, 82)
LAMPLIGHT = (255, 216, 134)
STORY = 3.1


def draw_building(canvas: Canvas, rng: Random, x: float, zs: Span, stories: int, sunlit: bool) -> None:
    if not canvas.sees(x, zs[1], margin=1):
        return
    side, top, paint = (1 if x > 0 else -1), stories * STORY + 0.8, rng.choice(FACADES)
    facade, gable = shade(paint, 0.02 if sunlit else 0.36), shade(paint, 0.2)
    canvas.panel((x, x + side * 12), (0, top), zs[0], gable, Label.BUILDING)
    canvas.panel((x, x + side * 12), (top - 0.4, top), zs[0], lighten(gable, 0.35))
    canvas.wall(x, (0, top), zs, facade, Label.BUILDING)
    canvas.wall(x, (0, 0.5), zs, shade(facade, 0.25))
    for y in (STORY, top - 0.4):
        canvas.wall(x, (y, y + 0.4), zs, lighten(facade, 0.35))
    for story in range(stories):
        ys = (story * STORY + (1.1 if story else 0.7), story * STORY + 2.7)
        _draw_facade_windows(canvas, rng, x, ys, zs, lighten(facade, 0.5))
        for offset in (1.2, 4, 6.8, 9.6) if zs[0] < 50 else (1.2, 4):
            glass, glowing = _pick_glass(canvas, rng)
            canvas.panel((x + side * offset, x + side * (offset + 1.3)), ys, zs[0], glass, glowing=glowing)
    if zs[0] < 36 and rng.random() < 0.6:
        _draw_awning(canvas, x, side, zs, rng.choice(AWNINGS))


def _pick_glass(canvas: Canvas, rng: Random) -> tuple[Color, bool]:
    if canvas.light.lamps_on and rng.random() < 0.45:
        return LAMPLIGHT, True
    return mix((38, 52, 78), canvas.light.zenith, rng.uniform(0.1, 0.5)), False


def _draw_facade_windows(canvas: Canvas, rng: Random, x: float, ys: Span, zs: Span, frame: Color) -> None:
    for bay in range(0, int((zs[1] - zs[0] - 0.6) / 2.3), 1 if zs[0] < 55 else 2):
        z = zs[0] + 0.9 + bay * 2.3
        if not canvas.sees(x, z + 1.5):
            continue
        if z < 32:  # Farther frames are thinner than a pixel.
            canvas.wall(x, (ys[0] - 0.18, ys[1] + 0.1), (z - 0.12, z + 1.42), frame)
        glass, glowing = _pick_glass(canvas, rng)
        canvas.wall(x, ys, (z, z + 1.3), glass, glowing=glowing)


def _draw_awning(canvas: Canvas, x: float, side: int, zs: Span, color: Color) -> None:
    for stripe in reversed(range(int((zs[1] - zs[0] - 1) / 0.7))):
        z, rim = zs[0] + 0.6 + stripe * 0.7, x - side * 0.9
        cloth = lighten(color, 0.8) if stripe % 2 else color
        canvas.polygon([(x, 3.3, z), (rim, 2.7, z), (rim, 2.7, z + 0.7), (x, 3.3, z + 0.7)], cloth, Label.BUILDING)
        canvas.wall(rim, (2.5, 2.7), (z, z + 0.7), shade(cloth, 0.15), Label.BUILDING)


def draw_tree(canvas: Canvas, rng: Random, x: float, z: float, size: float, sun_side: int) -> None:
    if not canvas.sees(x, z, margin=1.4 * size):
        return
    leaves, crown = rng.choice(LEAVES), 1.6 + 1.7 * size
    canvas.shadow((x - 0.4 * size - sun_side * 0.6, x + 0.4 * size - sun_side * 0.6), (z - 0.2, z + 0.3), 0.8, 10)
    trunk = [(x - 0.1 * size, 0, z), (x + 0.1 * size, 0, z), (x + 0.05 * size, crown, z), (x - 0.05 * size, crown, z)]
    canvas.polygon(trunk, (96, 70, 58), Label.VEGETATION)
    tufts = [(dx, dy, rng.uniform(0.5, 0.72)) for dx, dy in ((0, 0.7), (-0.5, 0.25), (0.5, 0.25), (-0.6, -0.35))]
    tufts += [(0.6, -0.35, 0.6), (0, -0.3, 0.7)]
    # Smaller and lighter copies, moved toward the sun, round the crown.
    layers = ((shade(leaves, 0.3), 0, 1), (leaves, 0.1, 0.82), (lighten(leaves, 0.12), 0.22, 0.44))
    for color, shift, shrink in layers if z < 35 else layers[:2]:
        for dx, dy, radius in tufts:
            center = (x + (dx + sun_side * shift * 0.7) * size, crown + (dy + shift) * size, z)
            canvas.disc(center, radius * size * shrink, color, Label.VEGETATION)


def _draw_pole(canvas: Canvas, x: float, z: float, top: float) -> None:
    canvas.shadow((x - 0.1, x + 0.1), (z, z + 0.1), 0.2)
    canvas.panel((x - 0.055, x + 0.055), (0, top), z, METAL, Label.POLE)
    canvas.panel((x - 0.09, x + 0.09), (0, 0.7), z, METAL, Label.POLE)


def draw_street_lamp(canvas: Canvas, x: float, z: float) -> None:
    head = x - 1.5 if x > 0 else x + 1.5
    _draw_pole(canvas, x, z, 6)
    canvas.polygon([(x, 5.88, z), (x, 6, z), (head, 6.4, z), (head, 6.3, z)], METAL, Label.POLE)
    canvas.panel((head - 0.35, head + 0.35), (6.26, 6.42), z, METAL, Label.POLE)
    canvas.panel((head - 0.27, head + 0.27), (6.16, 6.26), z, (255, 240, 200), Label.POLE, canvas.light.lamps_on)
    if canvas.light.lamps_on:
        canvas.glow((head, 6.2, z), 1.2, LAMPLIGHT)


def draw_traffic_light(canvas: Canvas, x: float, z: float, active: int) -> None:
    _draw_pole(canvas, x, z, 3)
    canvas.panel((x - 0.27, x + 0.27), (2.8, 4.2), z, (32, 36, 46), Label.TRAFFIC_LIGHT)
    for index, color in enumerate(((255, 72, 60), (255, 196, 60), (70, 236, 140))):
        center, on = (x, 3.93 - 0.43 * index, z), index == active
        canvas.disc(center, 0.16, color if on else shade(color, 0.75), glowing=on)
        if on:
            canvas.glow(center, 0.5, color)


def draw_sign(canvas: Canvas, rng: Random, x: float, z: float) -> None:
    _draw_pole(canvas, x, z, 2.6)
    white = (246, 246, 240)
    if rng.random() < 0.5:
        canvas.disc((x, 2.8, z), 0.46, white, Label.TRAFFIC_SIGN)
        canvas.disc((x, 2.8, z), 0.41, (36, 98, 196))
        canvas.panel((x - 0.06, x + 0.06), (2.52, 2.86), z, white)
        canvas.polygon([(x - 0.2, 2.84, z), (x + 0.2, 2.84, z), (x, 3.1, z)], white)
    else:
        for r, color in ((0.56, (216, 52, 50)), (0.33, white)):
            canvas.polygon(
                [(x - r, 2.9 + r * 0.58, z), (x + r, 2.9 + r * 0.58, z), (x, 2.9 - r * 1.15, z)],
                color,
                Label.TRAFFIC_SIGN,
            )
