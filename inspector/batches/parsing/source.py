"""This module turns a script, a notebook or a fragment into one syntax tree."""

import ast
import json
import re
import textwrap
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from inspector.batches.pipeline import InvalidStep

MOST_CHARACTERS = 500_000
_MOST_REPARSED = 4 * MOST_CHARACTERS
"""Each repair parses the code again."""

_NOTEBOOK = re.compile(r'\s*\{\s*"(cells|metadata|nbformat|nbformat_minor|worksheets)"\s*:')
_MARKED_CELL = re.compile(r"^# %% cell (\d{1,9})\n", re.MULTILINE)
_CELLS_OF_PYTHON = ("%%time", "%%capture", "%%writefile", "%%file", "%%prun")
_NOT_PYTHON = re.compile(r"\s*([%!?]|```|(pip3?|conda|cd|ls|pwd|mkdir|wget|unzip) |[\w.]+\?+\s*$)")
_TIMED = re.compile(r"^(\s*)%time(?:it)? +(?=\w)")
_CAPTURED = re.compile(r"^(\s*[\w, ]+=\s*)[%!].*")
_RESPELLINGS = (
    (re.compile(r"\bprint +(?=[^\s(=,)])"), "_ = "),
    (re.compile(r"^( *except +[\w.]+) *, *(\w+) *:", re.MULTILINE), r"\1 as \2:"),
    (re.compile(r"\basync *="), "non_blocking="),
    (re.compile(r"^( *)(>>>|\.\.\.) ", re.MULTILINE), r"\1"),
    (re.compile("\N{NO-BREAK SPACE}"), " "),
)
"""Python 2, old PyTorch, the interactive prompt and web pages spell code in these ways."""


class Skipped(NamedTuple):
    place: str
    code: str

    def __str__(self) -> str:
        return f"{self.place.capitalize()} is not Python, so that cell is skipped."


@dataclass
class Source:
    tree: ast.Module
    cells: list[tuple[int, int]] = field(default_factory=list)
    """Each of a notebook's cells has its first line in the tree, and its number. Cells of text count too."""
    skipped: list[Skipped] = field(default_factory=list)
    runs_others: bool = False
    """The notebook runs another file, which may bind any name."""

    def own_line(self, line: int) -> tuple[int | None, int]:
        """Returns the cell, if there is one, and the line in it."""
        if not self.cells:
            return None, line
        start, number = self.cells[max(bisect_right(self.cells, line, key=lambda cell: cell[0]) - 1, 0)]
        return number, line - start + 1

    def place(self, line: int) -> str:
        cell, own = self.own_line(line)
        return f"line {own}" if cell is None else f"cell {cell}, line {own}"


def source_of(text: str) -> Source:
    text = text.removeprefix("\ufeff")
    if _NOTEBOOK.match(text):
        return _joined(_cells_in(text))
    if _MARKED_CELL.match(text):
        numbers_and_codes = _MARKED_CELL.split(text)[1:]
        return _joined(list(zip(map(int, numbers_and_codes[::2]), numbers_and_codes[1::2], strict=True)))
    _require_short(len(text))
    try:
        return Source(_tree(text))
    except SyntaxError as error:
        cause = f"Line {error.lineno or 1} is not Python: {error.msg[:100].partition('. ')[0].rstrip('.?')}."
        raise InvalidStep(f"{cause} Write the transforms as Resize(224), ToTensor().") from error


def shown_code(text: str) -> str:
    """Returns a notebook's code without its outputs, in a form that reads the same. Other text stays as it is."""
    try:
        cells = _cells_in(text) if _NOTEBOOK.match(text) else []
    except (InvalidStep, RecursionError):
        return text
    return "".join(f"# %% cell {number}\n{code}\n\n" for number, code in cells) or text


def _require_short(characters: int) -> None:
    if characters > MOST_CHARACTERS:
        raise InvalidStep(
            f"The code is longer than {MOST_CHARACTERS:,} characters, which is the limit. Give the transforms alone."
        )


def _cells_in(text: str) -> list[tuple[int, str]]:
    try:
        return list(_code_cells(json.loads(text, strict=False)))
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        place = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InvalidStep(f"The notebook is damaged{place}. Save it again, or give its code alone.") from error


def _joined(cells: list[tuple[int, str]]) -> Source:
    _require_short(sum(len(code) for _, code in cells))
    source, start = Source(ast.Module([], [])), 1
    for number, code in cells:
        source.cells.append((start, number))
        source.runs_others |= "%run " in code
        if not code.lstrip().startswith("%%") or code.lstrip().startswith(_CELLS_OF_PYTHON):
            try:
                source.tree.body += ast.increment_lineno(_tree(code), start - 1).body
            except SyntaxError as error:
                source.skipped.append(Skipped(f"cell {number}, line {error.lineno or 1}", code))
        start += code.count("\n") + 1
    return source


def _code_cells(notebook: Any) -> Iterator[tuple[int, str]]:
    cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
    for number, cell in enumerate(cells, 1):
        if cell["cell_type"] == "code":
            yield number, "".join(cell.get("source") or cell.get("input") or "")


def _tree(text: str) -> ast.Module:
    """Parses code. Every repair keeps the lines' numbers."""
    code = re.sub(r"\r\n?", "\n", text)
    try:
        return _parsed(code)
    except SyntaxError:
        code = code.expandtabs()
    for pattern, replacement in _RESPELLINGS:
        code = pattern.sub(replacement, code)
    errors = []
    for attempt, added_lines in _completions(code):
        try:
            return ast.increment_lineno(_without_magics(attempt), -added_lines)
        except SyntaxError as error:
            errors.append(error)
    raise errors[0]


def _completions(code: str) -> Iterator[tuple[str, int]]:
    """Yields the code as each thing that it may have been copied from, with the number of lines put before it."""
    yield textwrap.dedent(code), 0
    lines = [line for line in code.split("\n") if line.strip() and not line.lstrip().startswith("#")]
    indents = [len(line) - len(line.lstrip()) for line in lines]
    if not lines or len(code) > MOST_CHARACTERS // 10:
        return
    yield f"[{code}\n]", 0
    for first in dict.fromkeys([indents[0], *sorted(set(indents))[:6]]):  # A selection often omits the first indent.
        outer = sorted({0, *(indent for indent in indents[1:] if indent < first)}) if first else []
        headers = "".join(f"{' ' * indent}if True:\n" for indent in outer)
        yield headers + code.replace(lines[0], " " * first + lines[0].lstrip(), 1), len(outer)
    yield f"{{{code}\n}}", 0


def _without_magics(code: str) -> ast.Module:
    """Blanks a line only when the parser stops at it, since `%` and `!=` also begin lines of Python."""
    lines = code.split("\n")
    for _ in range(_MOST_REPARSED // max(len(code), 2000)):
        try:
            return _parsed("\n".join(lines))
        except SyntaxError as error:
            at = (error.lineno or 0) - 1
            if not 0 <= at < len(lines) or (repaired := _repaired(lines[at])) == lines[at]:
                raise
            while lines[at].endswith("\\") and at + 1 < len(lines):
                lines[at], repaired, at = repaired, "", at + 1
            lines[at] = repaired
    return _parsed("\n".join(_repaired(line) if _NOT_PYTHON.match(line) else line for line in lines))


def _repaired(line: str) -> str:
    if _TIMED.match(line):
        return _TIMED.sub(r"\1", line)
    if _CAPTURED.match(line):
        return _CAPTURED.sub(r"\1get_ipython()", line)
    has_new_format = re.match(r"\s*(print|log\w*\.\w+)\(f[\"'].*\)\s*$", line)  # Python 3.12 allows more in these.
    indent = line[: len(line) - len(line.lstrip())]
    return f"{indent}pass" if _NOT_PYTHON.match(line) or has_new_format else line


def _parsed(code: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):  # Such as those about escapes in the script's texts.
            return _MatchAsIf().visit(ast.parse(code)) if "case " in code else ast.parse(code)
    except (ValueError, MemoryError) as error:
        raise SyntaxError(str(error) or "it is nested too deeply") from error


class _MatchAsIf(ast.NodeTransformer):
    """This rewrites `match` as `if` and `elif`, so that the flow has one kind of branch to follow."""

    def visit_Match(self, node: ast.Match) -> list[ast.stmt]:
        self.generic_visit(node)
        rest: list[ast.stmt] = []
        for case in reversed(node.cases):
            tests = [test for test in (_test_for(case.pattern, node.subject), case.guard) if test]
            if tests:
                branch = ast.If(ast.BoolOp(ast.And(), tests) if tests[1:] else tests[0], case.body, rest)
                rest = [ast.fix_missing_locations(ast.copy_location(branch, case.pattern))]
            else:
                rest = case.body
        return rest


def _test_for(pattern: ast.pattern, subject: ast.expr) -> ast.expr | None:
    """Returns None for a pattern that takes anything. What other patterns than values do is left open."""
    if isinstance(pattern, ast.MatchAs) and pattern.pattern is None:
        return None
    options = pattern.patterns if isinstance(pattern, ast.MatchOr) else [pattern]
    values = [
        one.value if isinstance(one, ast.MatchValue) else ast.Constant(one.value)
        for one in options
        if isinstance(one, ast.MatchValue | ast.MatchSingleton)
    ]
    if len(values) < len(options):
        return ast.Name(f"case {ast.unparse(pattern)}", ast.Load())
    if values[1:]:
        return ast.Compare(deepcopy(subject), [ast.In()], [ast.Tuple(values, ast.Load())])
    return ast.Compare(deepcopy(subject), [ast.Eq()], values)
