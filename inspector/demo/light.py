"""This module defines the light at each time of day, and mixes colors."""

from dataclasses import dataclass

Color = tuple[int, int, int]


def mix(a: Color, b: Color, amount: float) -> Color:
    return int(a[0] + (b[0] - a[0]) * amount), int(a[1] + (b[1] - a[1]) * amount), int(a[2] + (b[2] - a[2]) * amount)


def shade(color: Color, amount: float) -> Color:
    return mix(color, (22, 24, 52), amount)  # toward blue, as the sky lights what the sun does not


def lighten(color: Color, amount: float) -> Color:
    return mix(color, (255, 250, 232), amount)


@dataclass(frozen=True)
class Light:
    zenith: Color
    haze: Color
    cloud: Color
    ambient: Color
    sun_elevation: float  # height over distance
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
