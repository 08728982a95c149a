"""Label maps with a class to a line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from inspector.palette.formats.definitions import Definition, check_count, color_of, label_map, number_of
from inspector.palette.formats.flattening import Row
from inspector.palette.formats.heading import below_heading
from inspector.palette.formats.text import MapText
from inspector.palette.model import InvalidPalette, Palette
from inspector.values import spelled

_RGB = r"(?P<color>\d+\s+\d+\s+\d+)"
_HEX = r"#[0-9a-fA-F]{6}"
_NUMBERS = re.compile(rf"\b\d+[\s,;]+\d+[\s,;]+\d+\b|{_HEX}")
_BGR = re.compile(r"\bb(lue)?\W*g(reen)?\W*r(ed)?\b", re.IGNORECASE)  # Such a title must not be passed over.
_NOT_A_NAME = re.compile(r"[\x00-\x08\x0e-\x1f]|::\"?$|[{\[]$|^[{\[]\s*\"|^pixel value$", re.IGNORECASE)
_LONGEST_LINE = 1000
_MOST_TITLE_LINES = 5


@dataclass(frozen=True)
class LineForm:
    form: str
    """For messages."""
    pattern: str
    sign: str = r"-?\d"
    """A line that starts like this is meant as a class, so it is never skipped as a title."""
    numbers_first: bool = False
    space: str = " "
    """What stands for a space in a name."""

    def read(self, source: MapText) -> Palette | None:
        """None unless at least half of the lines have this form."""
        pattern = re.compile(self.pattern)
        lines = self._below_title(source.lines)
        matches = [pattern.fullmatch(line) if len(line) < _LONGEST_LINE else None for _, line in lines[:200]]
        if not lines or 2 * sum(map(bool, matches)) < len(matches):
            return None
        check_count(len(lines))
        return label_map(
            [self._definition(pattern, f"Line {number}", line) for number, line in lines], self.numbers_first
        )

    def _below_title(self, lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
        signs = (at for at, (_, line) in enumerate(lines[: _MOST_TITLE_LINES + 1]) if re.match(self.sign, line[:200]))
        start = next(signs, 0)
        above = (line[:200] for _, line in lines[:start])
        is_title = 2 * start <= len(lines) and not any(_NUMBERS.search(line) or _BGR.search(line) for line in above)
        return lines[start:] if is_title else lines

    def _definition(self, pattern: re.Pattern[str], place: str, line: str) -> Definition:
        if len(line) >= _LONGEST_LINE or not (match := pattern.fullmatch(line)):
            raise InvalidPalette(f"{place} is not of the form {self.form}. Correct it, or put # in front.")
        parts = match.groupdict()
        color = color_of(parts["color"], place) if parts.get("color") else None
        index = number_of(parts["index"], place) if "index" in parts else None
        name = (parts["name"] or "").strip()
        return Definition(place, name.replace(self.space, " "), color, index)


ITK_SNAP = LineForm(
    'index r g b alpha visible mesh "name"',
    rf'(?P<index>\d+)\s+{_RGB}\s+[\d.,]+\s+[01]\s+[01]\s+"(?P<name>.*)"',
    numbers_first=True,
)
SLICER = LineForm(
    "index name r g b a", rf"(?P<index>\d+)\s+(?P<name>\S+)\s+{_RGB}\s+\d+", numbers_first=True, space="_"
)
LABELMAP = LineForm(
    "name:r,g,b::",
    rf"(?P<name>[^:]*):\s*(?P<color>[-\d.]+[,;\s][-\d.,;\s]+|{_HEX}|(?=::))\s*(:[^:]*){{0,2}}",
    sign=r".*(::|:\s*\d+\s*,|:\s*#)",
)
LABEL_COLORS = LineForm(
    "r g b name", rf"(?P<color>\d+\s+\d+\s+\d+|{_HEX})(\s+(?P<name>[^\t]*)(\t.*)?)?", sign=r"-?\d|#"
)
# A name's last word is no number, or `road 128 64 128 255` would pass.
NAMED_COLORS = LineForm("name r g b", rf"(?P<name>(?!\d+\s)(.*\s)?(?!\d+\s)\S+)\s+{_RGB}", sign=r".*\s-?\d")
NUMBERED = LineForm("index name", r"(?P<index>-?\d+)(\s*[:=]\s*|\s+)(?P<name>[^\d\s].*)")


def read_numbered(source: MapText) -> Palette | None:
    """As names, `1 road` would get the index 0."""
    is_plain = not any(_NUMBERS.search(line[:200]) for _, line in source.lines)
    return NUMBERED.read(source) if is_plain and len(source.lines) > 1 else None


def read_names(source: MapText) -> Palette:
    """Any text passes for names, so this refuses whatever looks like another format gone wrong."""
    lines = [(number, line) for number, line in below_heading(source.lines) if line != "__ignore__"]
    is_table = all(len(cells) > 1 for _, cells in source.rows)
    for number, line in lines:
        if is_table or len(line) >= _LONGEST_LINE or _NOT_A_NAME.search(line) or _NUMBERS.search(line):
            raise InvalidPalette(
                f"Line {number} fits no known format. If this is a table, give it a header such as name,r,g,b."
            )
    check_count(len(lines))
    return label_map([Definition(f"Line {number}", line) for number, line in lines])


def write_labelmap(rows: Sequence[Row]) -> str:
    return "# label:color_rgb:parts:actions\n" + "".join(f"{row.name}:{spelled(row.color)}::\n" for row in rows)


def write_label_colors(rows: Sequence[Row]) -> str:
    return "".join(f"{' '.join(map(str, row.color))}\t{row.name}\n" for row in rows)


def write_names(rows: Sequence[Row]) -> str:
    return "".join(f"{row.name}\n" for row in rows)
