"""The canvas paints each shape in perspective, into the picture and its mask at once.

World units are meters: x runs right from the road's center line, y up, and z away from the camera.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from PIL import Image, ImageDraw

Color = tuple[int, int, int]
OVERSAMPLING = 2
Point = tuple[float, float, float]
Span = tuple[float, float]


def mix(a: Color, b: Color, amount: float) -> Color:
    return int(a[0] + (b[0] - a[0]) * amount), int(a[1] + (b[1] - a[1]) * amount), int(a[2] + (b[2] - a[2]) * amount)


def shade(color: Color, amount: float) -> Color:
    return mix(color, (22, 24, 52), amount)  # Shade is blue, as only the sky lights it.


def lighten(color: Color, amount: float) -> Color:
    return mix(color, (255, 250, 232), amount)


@dataclass(frozen=True)
class Light:
    zenith: Color
    haze: Color
    cloud: Color
    ambient: Color
    sun_elevation: float  # This is the sun's height divided by its distance.
    lamps_on: bool = False

    def tint(self, color: Color) -> Color:
        red, green, blue = self.ambient
        return color[0] * red // 255, color[1] * green // 255, color[2] * blue // 255


NOON = Light((48, 128, 218), (204, 230, 244), (255, 255, 255), (255, 255, 252), 0.55)
MORNING = Light((88, 160, 212), (252, 234, 208), (255, 248, 238), (255, 248, 234), 0.26)
OVERCAST = Light((132, 158, 186), (220, 228, 232), (234, 238, 242), (228, 235, 242), 0.9)
SUNSET = Light((98, 110, 186), (255, 196, 140), (255, 206, 184), (255, 212, 186), 0.13)
DUSK = Light((32, 42, 104), (216, 142, 148), (152, 116, 160), (150, 142, 186), 0.05, lamps_on=True)
TIMES_OF_DAY = (NOON, SUNSET, MORNING, DUSK, NOON, OVERCAST, MORNING)


class Label(Enum):
    """These are the Cityscapes classes in a scene, with their mask colors."""

    ROAD = (128, 64, 128)
    SIDEWALK = (244, 35, 232)
    PARKING = (250, 170, 160)
    BUILDING = (70, 70, 70)
    POLE = (153, 153, 153)
    TRAFFIC_LIGHT = (250, 170, 30)
    TRAFFIC_SIGN = (220, 220, 0)
    VEGETATION = (107, 142, 35)
    TERRAIN = (152, 251, 152)
    SKY = (70, 130, 180)
    PERSON = (220, 20, 60)
    CAR = (0, 0, 142)
    TRUCK = (0, 0, 70)
    BUS = (0, 60, 100)
    EGO_VEHICLE = (0, 0, 0)


@dataclass(frozen=True)
class Camera:
    x: float
    y: float
    vanishing_point: tuple[float, float]  # These are fractions of the width and the height.
    focal_length: float  # The unit is the picture's width.


class Canvas:
    def __init__(self, height: int, width: int, camera: Camera, light: Light) -> None:
        self.camera, self.light = camera, light
        self.width, self.height = width * OVERSAMPLING, height * OVERSAMPLING
        self._focal_length = camera.focal_length * self.width
        self._center, self.horizon = camera.vanishing_point[0] * self.width, camera.vanishing_point[1] * self.height
        self._picture = Image.new("RGB", (self.width, self.height))
        self._mask = Image.new("P", self._picture.size, Label.SKY.value)  # A byte per pixel fills fastest.
        self.brush = ImageDraw.Draw(self._picture)
        self._glaze = ImageDraw.Draw(self._picture, "RGBA")
        self.mask_brush = ImageDraw.Draw(self._mask)

    def scale(self, z: float) -> float:
        return self._focal_length / z

    def project(self, x: float, y: float, z: float) -> tuple[float, float]:
        scale = self._focal_length / z
        return self._center + (x - self.camera.x) * scale, self.horizon + (self.camera.y - y) * scale

    def sees(self, x: float, z: float, margin: float = 0) -> bool:
        return abs(self.project(x, 0, z)[0] - self.width / 2) < self.width / 2 + margin * self.scale(z)

    def lit(self, color: Color, z: float, glowing: bool = False) -> Color:
        """Returns the color as seen through z meters of haze."""
        return mix(color if glowing else self.light.tint(color), self.light.haze, 1 - math.exp(-z / 210))

    def polygon(self, points: Sequence[Point], color: Color, label: Label | None = None, glowing: bool = False) -> None:
        """Paints a face. Details inside a shape that already has a label need none."""
        outline = [self.project(*point) for point in points]
        self.brush.polygon(outline, self.lit(color, points[0][2], glowing))
        if label:
            self.mask_brush.polygon(outline, label.value)

    def floor(self, xs: Span, zs: Span, color: Color, label: Label | None = None) -> None:
        self.polygon([(xs[0], 0, zs[0]), (xs[1], 0, zs[0]), (xs[1], 0, zs[1]), (xs[0], 0, zs[1])], color, label)

    def wall(
        self, x: float, ys: Span, zs: Span, color: Color, label: Label | None = None, glowing: bool = False
    ) -> None:
        corners = [(x, ys[0], zs[0]), (x, ys[1], zs[0]), (x, ys[1], zs[1]), (x, ys[0], zs[1])]
        self.polygon(corners, color, label, glowing)

    def panel(
        self, xs: Span, ys: Span, z: float, color: Color, label: Label | None = None, glowing: bool = False
    ) -> None:
        box = (self.project(min(xs), ys[1], z), self.project(max(xs), ys[0], z))
        self.brush.rectangle(box, self.lit(color, z, glowing))
        if label:
            self.mask_brush.rectangle(box, label.value)

    def disc(
        self, center: Point, radius: float, color: Color, label: Label | None = None, glowing: bool = False
    ) -> None:
        position, pixels = self.project(*center), radius * self.scale(center[2])
        self.brush.circle(position, pixels, self.lit(color, center[2], glowing))
        if label:
            self.mask_brush.circle(position, pixels, label.value)

    def glow(self, center: Point, radius: float, color: Color, rings: int = 8) -> None:
        # Stacked translucent shapes look soft and cost far less than a blur.
        for ring in range(1, rings + 1):
            pixels = radius * self.scale(center[2]) * (ring / rings) ** 1.5
            self._glaze.circle(self.project(*center), pixels, (*color, 110 // rings))

    def shadow(self, xs: Span, zs: Span, softness: float = 0.3, darkness: int = 16) -> None:
        steps = 4 if zs[0] < 20 else 1  # A soft edge shows only up close.
        opacity = round(darkness * 5 / steps * math.exp(-zs[0] / 90))
        for step in range(steps):
            margin = softness * (step + 0.5) / steps
            left, right, near, far = min(xs) - margin, max(xs) + margin, max(zs[0] - margin, 0.5), zs[1] + margin
            outline = [self.project(x, 0, z) for x, z in ((left, near), (right, near), (right, far), (left, far))]
            self._glaze.polygon(outline, (18, 20, 52, opacity))

    def finish(self) -> tuple[Image.Image, Image.Image]:
        """Returns the picture and the mask at their final size. The mask is sampled, so that its colors never blend."""
        picture = self._picture.reduce(OVERSAMPLING)
        return picture, self._mask.resize(picture.size, Image.Resampling.NEAREST).convert("RGB")
