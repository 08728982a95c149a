"""This module reads and writes label maps that have one class per line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from inspector.basics.values import spelled
from inspector.palette.formats.definitions import (
    Definition,
    Lines,
    check_count,
    color_of,
    label_map,
    number_of,
    unknown_format,
    with_notes,
    with_skipped,
)
from inspector.palette.formats.text import MapText
from inspector.palette.model import InvalidPalette, LabelClass, Palette

_RGB = r"(?P<color>\d+\s+\d+\s+\d+)"
_HEX = r"#[0-9a-fA-F]{6}"
_SPELLED_COLOR = rf"\d+\s+\d+\s+\d+|\(?\d+,\s*\d+,\s*\d+\)?|{_HEX}"
_SIGN = r"\s*(?:[-=]>|[:=])\s*|\s+[-–]\s+"
_COMMENT = r"(?:\s+#(?:\s.*|\D.*)?)?"
_NUMBERS = re.compile(rf"\b\d+[\s,;]+\d+[\s,;]+\d+\b|{_HEX}")
_BGR = re.compile(r"\bb(lue)?\W*g(reen)?\W*r(ed)?\b", re.IGNORECASE)  # A title that says BGR must not be skipped.
_QUOTED = re.compile(r"""(["'])(.*)\1""")
_NOT_A_NAME = re.compile(
    r"""
    [\x00-\x1f] | ^pixel\ value$
    | [{\[]$ | ^[{\[]\s*" | ^'.*',?$ | ^<\? | ^</                     # code or markup
    | ::"?$ | :(\s|\d+$|$) | \w\s*=\s*\S | [-=]>\s | \| | \s\#\s        # a key and a value, cells, or a comment
    | ^[-*•]\s | ^\(?\d+[.):]\s                                       # an item of a list
    | \.(png|jpe?g|tiff?|bmp)$ | (\s\S+){6}\.$                        # a file or a sentence
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ENDS_IN_NUMBER = re.compile(r"(.*\S)\s+-?\d+(\s+#.*)?")
_LONGEST_LINE = 1000
_MOST_TITLE_LINES = 5
_PLURALS = {"classes", "labels", "categories", "names"}
_NOUNS = _PLURALS | {"class", "label", "category", "name"}
_FILLERS = {"list", "map", "of", "the", "my", "our", "dataset", "segmentation"}
_ALSO_CLASSES = (["label"], ["name"])
_UNDERLINE = re.compile(r"[-=_*~]{3,}")


@dataclass(frozen=True)
class LineForm:
    form: str
    """Error messages describe the expected line with this text."""
    pattern: str
    sign: str = r"-?\d"
    """A line that starts like this is meant as a class, so it is never skipped as a title."""
    numbers_first: bool = False
    space: str = " "
    """The format writes this character for a space in a name."""
    quotes: bool = False
    """Quotes around a name are not part of it."""
    fewest: int = 1
    """At least this many lines must have the form, so that a single `2 wheeler` among names stays a name."""

    def read(self, parsed: MapText) -> Palette | None:
        """Returns None unless at least half of the lines have this form."""
        pattern = re.compile(self.pattern)
        lines = self._below_title(parsed.lines)
        matches = [pattern.fullmatch(line) if len(line) < _LONGEST_LINE else None for _, line in lines[:200]]
        if not lines or 2 * sum(map(bool, matches)) < len(matches):
            return None
        if sum(map(bool, matches)) < min(self.fewest, len(parsed.lines)):
            return None
        check_count(len(lines))
        definitions = [self._definition(pattern, f"Line {number}", line) for number, line in lines]
        palette = label_map(definitions, self.numbers_first)
        return with_skipped(palette, parsed.skipped(lines, palette.numbered_by_order))

    def _below_title(self, lines: Lines) -> Lines:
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
        if self.quotes and (quoted := _QUOTED.fullmatch(name)):
            name = quoted[2]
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
# A name must not end in a number, or `road 128 64 128 255` would be read as the class `road 128`.
NAMED_COLORS = LineForm(
    "name r g b",
    rf"(?P<name>(?!\d+\s)(.*\s)?(?!\d+[\s,]|[=:])\S+?)(\s*[:=])?\s+(?P<color>{_SPELLED_COLOR}){_COMMENT}",
    sign=r".*\s[(#]?-?\d|.*\s#",
)
NUMBERED = LineForm(
    "index name",
    rf"""(?P<quote>["']?)(?P<index>-?\d+)(?P=quote)({_SIGN}|[.)]\s*(?!\d)|\s+(?!\d))(?P<name>\S.*?),?{_COMMENT}""",
    sign=r"""["']?-?\d""",
    quotes=True,
    fewest=2,
)
KEYED = LineForm(
    "name: index",
    rf"(?P<name>.*?\S)({_SIGN}|\s*(?P<bracket>\())(?P<index>-?\d+)(?(bracket)\)),?{_COMMENT}",
    sign=r".*\d",
    quotes=True,
    fewest=2,
)
SPACED = LineForm("name index", rf"(?P<name>.*?\S)\s+(?P<index>-?\d+){_COMMENT}", sign=r".*\s-?\d", quotes=True)


def read_numbered(parsed: MapText) -> Palette | None:
    """Reads lines that start with their index. As names, `1 road` would get the index 0."""
    return None if _has_colors(parsed) else NUMBERED.read(parsed)


def read_keyed(parsed: MapText) -> Palette | None:
    """Reads lines that end in their index, as `road: 1` and `road 1` do."""
    if _has_colors(parsed):
        return None
    if palette := KEYED.read(parsed):
        return palette
    # In `grade 1` and `grade 2`, the number is part of the name.
    stems = [match[1] for _, line in parsed.lines if (match := _ENDS_IN_NUMBER.fullmatch(line[:_LONGEST_LINE]))]
    palette = SPACED.read(parsed) if len(set(stems)) == len(stems) > 1 else None
    if palette and palette.class_count > len(palette.classes) + 1:
        if len(stems) < len(parsed.lines):
            return None  # In `background` and `zone 30`, the first line is no title.
        return with_notes(
            palette, "The number that ends each line is taken for its index, and not for part of its name."
        )
    return palette


def read_names(parsed: MapText) -> Palette:
    """Reads one name per line. Any text would pass for that, so lines that look like another format are refused."""
    lines = [(number, line) for number, line in _below_heading(parsed.lines) if line != "__ignore__"]
    is_table = all(len(cells) > 1 for _, cells in parsed.rows)
    is_markup = all(line.startswith("<") and line.endswith(">") for _, line in lines)
    for number, line in lines:
        is_plain = len(line) < _LONGEST_LINE and not _NOT_A_NAME.search(line) and not _NUMBERS.search(line)
        if is_table or is_markup or not is_plain:
            raise unknown_format(
                f"Line {number}",
                "Write a name alone on each line, or lines such as `0 road`. "
                "If this is a table, give it a header such as name,r,g,b.",
            )
    check_count(len(lines))
    palette = label_map([Definition(f"Line {number}", line) for number, line in lines])
    return with_skipped(palette, parsed.skipped(lines, by_order=True))


def _has_colors(parsed: MapText) -> bool:
    return any(_NUMBERS.search(line[:200]) for _, line in parsed.lines)


def write_labelmap(rows: Sequence[LabelClass]) -> str:
    return "# label:color_rgb:parts:actions\n" + "".join(f"{row.name}:{spelled(row.color)}::\n" for row in rows)


def write_label_colors(rows: Sequence[LabelClass]) -> str:
    return "".join(f"{' '.join(map(str, row.color))}\t{row.name}\n" for row in rows)


def write_names(rows: Sequence[LabelClass]) -> str:
    return "".join(f"{row.name}\n" for row in rows)


def _below_heading(lines: Lines) -> Lines:
    """Returns the lines below the heading. Refuses a doubtful first line, since a mistake shifts every index."""
    if len(lines) < 2:
        return lines
    (number, first), (next_number, second) = lines[:2]
    if _UNDERLINE.fullmatch(second):
        return lines[2:]
    if first.endswith(":") and not second.endswith(":"):
        return lines[1:]
    words = re.findall(r"[^\W_]+", first.lower())
    is_generic = not _NOUNS.isdisjoint(words) and (_NOUNS | _FILLERS).issuperset(words)
    is_likely = is_generic or not _PLURALS.isdisjoint(words)
    is_set_off = next_number > number + 1 and len(lines) > 2 and lines[2][0] == next_number + 1
    if (is_generic and words not in _ALSO_CLASSES) or (is_likely and is_set_off):
        return lines[1:]
    if is_likely or (is_set_off and " " in first):
        raise InvalidPalette(
            f"Line {number}, {first[:60]!r}, could be a title or a class. Put # in front of a title, "
            "or number the classes, as in `0 road`."
        )
    return lines
