"""Label maps with a class to a line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from inspector.palette.formats.entries import Entry, check_count, color_of, label_map, number_of
from inspector.palette.formats.flattening import Row
from inspector.palette.formats.source import Source
from inspector.palette.model import InvalidPalette, Palette
from inspector.values import spelled

_RGB = r"(?P<color>\d+\s+\d+\s+\d+)"
_HEX = r"#[0-9a-fA-F]{6}"
_NUMBERS = re.compile(rf"\b\d+[\s,;]+\d+[\s,;]+\d+\b|{_HEX}")
_NOT_A_NAME = re.compile(r"[\x00-\x08\x0e-\x1f]|::\"?$|[{\[]$|^[{\[]\s*\"|^pixel value$", re.IGNORECASE)
_LONGEST_LINE = 1000
_MOST_TITLE_LINES = 5


@dataclass(frozen=True)
class Layout:
    form: str
    """For messages."""
    pattern: str
    sign: str = r"-?\d"
    """A line that starts like this is meant as a class, so it is never skipped as a title."""
    numbers_first: bool = False

    def read(self, source: Source) -> Palette | None:
        """None unless at least half of the lines have this layout."""
        pattern = re.compile(self.pattern)
        lines = self._below_title(source.lines)
        matches = [pattern.fullmatch(line) if len(line) < _LONGEST_LINE else None for _, line in lines[:200]]
        if not lines or 2 * sum(map(bool, matches)) < len(matches):
            return None
        check_count(len(lines))
        return label_map([self._entry(pattern, f"Line {number}", line) for number, line in lines], self.numbers_first)

    def _below_title(self, lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
        signs = (at for at, (_, line) in enumerate(lines[: _MOST_TITLE_LINES + 1]) if re.match(self.sign, line[:200]))
        start = next(signs, 0)
        is_title = 2 * start <= len(lines) and not any(_NUMBERS.search(line[:200]) for _, line in lines[:start])
        return lines[start:] if is_title else lines

    def _entry(self, pattern: re.Pattern[str], place: str, line: str) -> Entry:
        if len(line) >= _LONGEST_LINE or not (match := pattern.fullmatch(line)):
            raise InvalidPalette(f"{place} is not of the form {self.form}. Correct it, or put # in front.")
        parts = match.groupdict()
        color = color_of(parts["color"], place) if parts.get("color") else None
        index = number_of(parts["index"], place) if "index" in parts else None
        name = (parts["name"] or "").strip()
        return Entry(place, name.replace("_", " ") if self is SLICER else name, color, index)


ITK_SNAP = Layout(
    'index r g b alpha visible mesh "name"',
    rf'(?P<index>\d+)\s+{_RGB}\s+[\d.,]+\s+[01]\s+[01]\s+"(?P<name>.*)"',
    numbers_first=True,
)
SLICER = Layout("index name r g b a", rf"(?P<index>\d+)\s+(?P<name>\S+)\s+{_RGB}\s+\d+", numbers_first=True)
LABELMAP = Layout(
    "name:r,g,b::",
    rf"(?P<name>[^:]*):\s*(?P<color>[-\d.]+[,;\s][-\d.,;\s]+|{_HEX}|(?=::))\s*(:[^:]*){{0,2}}",
    sign=r".*(::|:\s*\d+\s*,|:\s*#)",
)
LABEL_COLORS = Layout("r g b name", rf"(?P<color>\d+\s+\d+\s+\d+|{_HEX})(\s+(?P<name>[^\t]*)(\t.*)?)?", sign=r"-?\d|#")
NUMBERED = Layout("index name", r"(?P<index>-?\d+)(\s*[:=]\s*|\s+)(?P<name>[^\d\s].*)")


def read_numbered(source: Source) -> Palette | None:
    """As names, `1 road` would get the index 0."""
    is_plain = not any(_NUMBERS.search(line[:200]) for _, line in source.lines)
    return NUMBERED.read(source) if is_plain and len(source.lines) > 1 else None


def read_names(source: Source) -> Palette:
    """Any text passes for names, so this refuses whatever looks like another format gone wrong."""
    lines = [(number, line) for number, line in source.lines if line != "__ignore__"]
    is_table = all(len(cells) > 1 for _, cells in source.rows)
    for number, line in lines:
        if is_table or len(line) >= _LONGEST_LINE or _NOT_A_NAME.search(line) or _NUMBERS.search(line):
            raise InvalidPalette(
                f"Line {number} fits no known format. If this is a table, give it a header such as name,r,g,b."
            )
    check_count(len(lines))
    return label_map([Entry(f"Line {number}", line) for number, line in lines])


def write_labelmap(rows: Sequence[Row]) -> str:
    return "# label:color_rgb:parts:actions\n" + "".join(f"{row.name}:{spelled(row.color)}::\n" for row in rows)


def write_label_colors(rows: Sequence[Row]) -> str:
    return "".join(f"{' '.join(map(str, row.color))}\t{row.name}\n" for row in rows)


def write_names(rows: Sequence[Row]) -> str:
    return "".join(f"{row.name}\n" for row in rows)
