"""This module draws vehicles, pedestrians and the hood of the camera's own car."""

import math
from random import Random

from inspector.demo.canvas import Canvas, Color, Label, Span, lighten, mix, shade

PAINTS = ((212, 58, 54), (44, 104, 192), (236, 238, 240), (244, 190, 52), (44, 152, 146), (160, 170, 184))
SKINS = ((244, 204, 172), (210, 156, 116), (138, 92, 66))
RUBBER = (28, 30, 38)


def draw_car(canvas: Canvas, rng: Random, x: float, z: float) -> None:
    paint, roof = rng.choice(PAINTS), rng.uniform(1.4, 1.65)
    glass = mix(RUBBER, canvas.light.zenith, 0.3)
    _draw_wheels(canvas, x, 0.88, (z, z + 3.6), Label.CAR)
    body = [(-0.86, 0.26), (-0.92, 0.5), (-0.9, 0.86), (-0.8, 1), (0.8, 1), (0.9, 0.86), (0.92, 0.5), (0.86, 0.26)]
    cabin = [(-0.8, 0.98), (-0.64, roof - 0.06), (-0.52, roof), (0.52, roof), (0.64, roof - 0.06), (0.8, 0.98)]
    _extrude(canvas, body, x, (z, z + 3.6), paint, Label.CAR)
    _extrude(canvas, cabin, x, (z + 0.3, z + 2.3), paint, Label.CAR)
    if abs(x - canvas.camera.x) > 1.2:
        side = 1 if x < canvas.camera.x else -1
        _draw_side_wheels(canvas, x + side * 0.92, (z, z + 3.6), Label.CAR)
        low, high = x + side * 0.78, x + side * 0.66
        for near, far in ((z + 0.5, z + 1.2), (z + 1.32, z + 2.2)):
            canvas.polygon(
                [(low, 1.04, near), (high, roof - 0.12, near), (high, roof - 0.12, far), (low, 1.04, far)], glass
            )
    window = ((-0.68, 1.05), (-0.56, roof - 0.1), (0.56, roof - 0.1), (0.68, 1.05))
    glint = ((-0.35, 1.05), (-0.1, roof - 0.1), (0.15, roof - 0.1), (-0.1, 1.05))
    for shape, color in ((window, glass), (glint, lighten(glass, 0.14))):
        canvas.polygon([(x + dx, y, z + 0.3) for dx, y in shape], color)
    _draw_tail(canvas, x, 0.86, z, paint)


def draw_bus(canvas: Canvas, rng: Random, x: float, z: float) -> None:
    paint, glass = rng.choice(PAINTS), mix(RUBBER, canvas.light.zenith, 0.3)
    _draw_wheels(canvas, x, 1.2, (z, z + 9), Label.BUS)
    body = [(-1.25, 0.3), (-1.25, 2.9), (-1.05, 3.1), (1.05, 3.1), (1.25, 2.9), (1.25, 0.3)]
    _extrude(canvas, body, x, (z, z + 9), paint, Label.BUS)
    if abs(x - canvas.camera.x) > 1.25:
        flank = x + (1.25 if x < canvas.camera.x else -1.25)
        _draw_side_wheels(canvas, flank, (z + 1, z + 8), Label.BUS)
        for seat in range(6):
            near = z + 0.4 + seat * 1.4
            canvas.wall(flank, (1.55, 2.6), (near, near + 1.2), glass)
    canvas.panel((x - 1.05, x + 1.05), (1.55, 2.85), z, glass)
    canvas.panel((x - 0.6, x + 0.6), (2.6, 2.76), z, (255, 190, 70), glowing=True)
    canvas.panel((x - 1.25, x + 1.25), (1.15, 1.33), z, lighten(paint, 0.8))
    _draw_tail(canvas, x, 1.2, z, paint)


def draw_truck(canvas: Canvas, rng: Random, x: float, z: float) -> None:
    paint = (228, 228, 222)
    _draw_wheels(canvas, x, 1.15, (z, z + 7), Label.TRUCK)
    _extrude(canvas, [(-1.15, 0.3), (-1.15, 1), (1.15, 1), (1.15, 0.3)], x, (z, z + 7), (70, 74, 86), Label.TRUCK)
    _extrude(canvas, [(-1.25, 1), (-1.25, 3.4), (1.25, 3.4), (1.25, 1)], x, (z, z + 7), paint, Label.TRUCK)
    canvas.panel((x - 1.25, x + 1.25), (2, 2.5), z, rng.choice(PAINTS))
    for dx in (-1.1, -0.25, 0, 0.25, 1.1):
        canvas.panel((x + dx - 0.015, x + dx + 0.015), (1.1, 3.3), z, shade(paint, 0.4))
    _draw_tail(canvas, x, 1.15, z, RUBBER)


def _extrude(canvas: Canvas, outline: list[Span], x: float, zs: Span, paint: Color, label: Label) -> None:
    """Sweeps a convex, clockwise outline along the road. Its near end covers the faces that look away."""
    eye_x, eye_y = canvas.camera.x - x, canvas.camera.y
    for (x0, y0), (x1, y1) in zip(outline, outline[1:] + outline[:1], strict=True):
        if (x1 - x0) * (eye_y - y0) > (y1 - y0) * (eye_x - x0):
            color = lighten(paint, 0.25) if x1 - x0 > abs(y1 - y0) else shade(paint, 0.3)
            face = [(x + x0, y0, zs[0]), (x + x1, y1, zs[0]), (x + x1, y1, zs[1]), (x + x0, y0, zs[1])]
            canvas.polygon(face, color, label)
    canvas.polygon([(x + dx, y, zs[0]) for dx, y in outline], paint, label)


def _draw_wheels(canvas: Canvas, x: float, half_width: float, zs: Span, label: Label) -> None:
    canvas.shadow((x - half_width, x + half_width), zs, darkness=36)
    for z in (zs[1] - 0.8, zs[0] + 0.2):
        for left in (x - half_width, x + half_width - 0.3):
            canvas.panel((left, left + 0.3), (0, 0.5), z, RUBBER, label)


def _draw_side_wheels(canvas: Canvas, x: float, zs: Span, label: Label) -> None:
    rim = [(math.sin(step * math.tau / 12), math.cos(step * math.tau / 12)) for step in range(12)]
    for axle in (zs[1] - 0.8, zs[0] + 0.7):
        for radius, color in ((0.36, RUBBER), (0.18, (176, 182, 192))):
            canvas.polygon([(x, 0.35 + radius * dy, axle + radius * dz) for dy, dz in rim], color, label)


def _draw_tail(canvas: Canvas, x: float, half_width: float, z: float, paint: Color) -> None:
    canvas.panel((x - half_width, x + half_width), (0.3, 0.46), z, shade(paint, 0.6))
    canvas.panel((x - 0.24, x + 0.24), (0.54, 0.67), z, (244, 240, 220))
    for side in (-1, 1):
        lamp = x + side * (half_width - 0.2)
        canvas.panel((lamp - 0.19, lamp + 0.19), (0.7, 0.87), z, (130, 24, 32))
        canvas.panel((lamp - 0.16, lamp + 0.16), (0.74, 0.84), z, (255, 84, 66), glowing=True)
        if canvas.light.lamps_on:
            canvas.glow((lamp, 0.79, z), 0.45, (255, 70, 56))


def draw_person(canvas: Canvas, rng: Random, x: float, z: float) -> None:
    size, coat, skin = rng.uniform(0.92, 1.08), rng.choice(PAINTS), rng.choice(SKINS)

    def part(outline: list[Span], color: Color) -> None:
        canvas.polygon([(x + dx * size, y * size, z) for dx, y in outline], color, Label.PERSON)

    canvas.shadow((x - 0.2, x + 0.2), (z - 0.05, z + 0.15), 0.2)
    for side in (-1, 1):
        foot, lift = side * rng.uniform(0.06, 0.2), rng.uniform(0, 0.06)
        part([(0, 0.95), (side * 0.18, 0.95), (foot + side * 0.05, lift), (foot - side * 0.05, lift)], (44, 52, 78))
        canvas.disc((x + side * 0.28 * size, 0.84 * size, z), 0.05, skin, Label.PERSON)
        part([(side * 0.14, 1.42), (side * 0.24, 1.42), (side * 0.33, 0.88), (side * 0.23, 0.88)], shade(coat, 0.2))
    part([(-0.19, 0.86), (-0.21, 1.43), (-0.08, 1.5), (0.08, 1.5), (0.21, 1.43), (0.19, 0.86)], coat)
    canvas.disc((x, 1.65 * size, z), 0.125, (58, 42, 38), Label.PERSON)
    canvas.disc((x + rng.choice((-0.025, 0.025)), 1.59 * size, z), 0.1, skin, Label.PERSON)


def draw_hood(canvas: Canvas, rng: Random) -> None:
    paint, top = shade(rng.choice(PAINTS), 0.8), canvas.height * rng.uniform(0.92, 0.945)
    left, right, bottom = -0.12 * canvas.width, 1.12 * canvas.width, canvas.height * 1.12
    canvas.mask_brush.ellipse((left, top, right, bottom), Label.EGO_VEHICLE.value)
    for step in range(4):  # The rim mirrors the sky.
        color = mix(paint, canvas.light.haze, 0.34 * 0.5**step)
        canvas.brush.ellipse((left, top + step * canvas.height * 0.005, right, bottom), color)
