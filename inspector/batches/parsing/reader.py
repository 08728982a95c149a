"""This module finds the pipelines in a script, and reads their steps."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from inspector.batches.parsing.constants import Constants, NeedsValue
from inspector.batches.parsing.script import Function, Script
from inspector.batches.pipeline import InvalidStep, Pipeline, Step, type_named
from inspector.batches.steps import DIALECTS, STEP_TYPES

# Code may give Pillow's and OpenCV's enums as these numbers.
_PILLOW_FILTERS = {0: "nearest", 1: "lanczos", 2: "bilinear", 3: "bicubic", 4: "box", 5: "hamming"}
_OPENCV_FILTERS = {0: "nearest", 1: "bilinear", 2: "bicubic", 3: "box", 4: "lanczos", 6: "nearest-exact"}
_OPENCV_BORDERS = {0: "constant", 1: "replicate", 2: "reflect", 4: "reflect-101"}
_HARMLESS_COMPOSE_ARGUMENTS = ("transforms", "additional_targets", "seed", "strict", "is_check_shapes")
_MOST_NESTING = 20
_MOST_STEPS = 1000


@dataclass(frozen=True)
class Candidate:
    """A candidate is one of the pipelines in a script."""

    name: str
    line: int
    node: ast.expr

    def __str__(self) -> str:
        return f"{self.name} (line {self.line})"


class Reader:
    def __init__(self, tree: ast.Module, answers: Mapping[str, Any]) -> None:
        self._tree = tree
        self._script = Script(tree)
        self._constants = Constants(self._script, answers)

    def candidates(self) -> list[Candidate]:
        """Returns each outermost `Compose`. If there is none, the code is taken for a list of steps."""
        composes = [node for node in self._script.nodes if isinstance(node, ast.Call) and self._is_compose(node)]
        inner = {part for node in composes for part in ast.walk(node) if part is not node}
        if outer := sorted((node for node in composes if node not in inner), key=lambda node: node.lineno):
            return [Candidate(self._name_of(node), node.lineno, node) for node in outer]
        statements = self._tree.body
        bare = [statement.value for statement in statements if isinstance(statement, ast.Expr)]
        bare = bare or [statement.value for statement in statements[-1:] if isinstance(statement, ast.Assign)]
        if statements and not bare:
            raise InvalidStep(
                "There is no Compose([...]) in the code. Give one, or steps as in Resize(224), ToTensor()."
            )
        return [Candidate("steps", 1, ast.List(bare))]

    def pipeline(self, candidate: Candidate, dialect: str | None) -> Pipeline:
        calls = list(islice(self._calls(candidate.node, 0), _MOST_STEPS + 1))
        if len(calls) > _MOST_STEPS:
            raise InvalidStep(f"The pipeline has more than {_MOST_STEPS:,} steps, which is the limit. Give fewer.")
        dialect = dialect or self._dialect([candidate.node, *calls])
        return Pipeline(tuple(self._step(call, dialect) for call in calls), dialect)

    def _short_name(self, call: ast.Call) -> str:
        return self._script.full_name(call.func).rpartition(".")[2]

    def _is_compose(self, call: ast.Call) -> bool:
        return self._short_name(call) == "Compose"

    def _name_of(self, node: ast.AST) -> str:
        parent = self._script.parent.get(node)
        match parent:
            case ast.Dict() if isinstance(key := parent.keys[parent.values.index(node)], ast.Constant):  # type: ignore[arg-type]
                return str(key.value)
            case ast.Assign():
                return ast.unparse(parent.targets[0])
            case ast.AnnAssign():
                return ast.unparse(parent.target)
        if isinstance(parent, Function):
            return parent.name
        return "Compose" if parent is None else self._name_of(parent)

    def _calls(self, node: ast.expr, depth: int) -> Iterator[ast.Call]:
        parts: list[ast.expr] = []
        match node:
            case ast.Tuple() | ast.List():
                parts = node.elts
            case ast.Starred():
                parts = [node.value]
            case ast.BinOp(op=ast.Add()):
                parts = [node.left, node.right]
            case ast.Call() if self._is_compose(node):
                parts = self._composed(node)
            case ast.Call():
                yield node
            case ast.IfExp():
                parts = [node.body if self._constants.value(node.test) else node.orelse]
            case ast.Name() | ast.Attribute() if (
                depth < _MOST_NESTING and len(found := self._script.meanings(node)) == 1 and found[0]
            ):
                parts = [found[0]]
            case _:
                raise InvalidStep(
                    f"Line {node.lineno}: the steps in {ast.unparse(node)} are unclear. Write them out, as in Pad(4)."
                )
        for part in parts:
            yield from self._calls(part, depth + 1)

    def _composed(self, call: ast.Call) -> list[ast.expr]:
        for word in call.keywords:
            if word.arg not in _HARMLESS_COMPOSE_ARGUMENTS and (
                word.arg != "p" or self._constants.value(word.value) != 1
            ):
                raise InvalidStep(
                    f"Line {word.lineno}: Compose's argument {word.arg} cannot be simulated. Leave it out."
                )
        return [*call.args, *(word.value for word in call.keywords if word.arg == "transforms")]

    def _dialect(self, nodes: list[ast.expr]) -> str:
        """Infers the dialect from imports and prefixes, or else picks the first that has all the steps."""
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        owners = {part for call in calls for part in self._script.full_name(call.func).split(".")[:-1]}
        if owners & {"albumentations", "A", "albu", "alb"}:
            return "albumentations"
        if "v2" in owners:
            return "v2"
        names = {self._short_name(call) for call in calls} & {name for table in STEP_TYPES.values() for name in table}
        return next((dialect for dialect in DIALECTS if names <= STEP_TYPES[dialect].keys()), "v1")

    def _step(self, call: ast.Call, dialect: str) -> Step:
        name = self._short_name(call)
        try:
            names = [parameter.name for parameter in type_named(name, dialect).parameters]
            positional = self._constants.value(ast.copy_location(ast.Tuple(call.args), call))
            if len(positional) > len(names):
                raise InvalidStep(f"{name} takes at most {len(names)} arguments.")
            arguments = dict(zip(names, positional, strict=False))
            for word in call.keywords:
                value = self._constants.value(word.value)
                arguments |= value if word.arg is None and isinstance(value, dict) else {str(word.arg): value}
            return Step.of(name, _normalized(name, arguments, dialect), dialect)
        except NeedsValue:
            raise
        except InvalidStep as error:
            raise InvalidStep(f"Line {call.lineno}: {error}") from error


def _normalized(name: str, arguments: dict[str, Any], dialect: str) -> dict[str, Any]:
    filters = _OPENCV_FILTERS if dialect == "albumentations" else _PILLOW_FILTERS
    for key, numbers in (("interpolation", filters), ("mask_interpolation", filters), ("border_mode", _OPENCV_BORDERS)):
        if isinstance(number := arguments.get(key), int):
            if number not in numbers and name == "Resize":
                raise InvalidStep("Resize takes height and width as one pair, as in Resize((224, 224)).")
            arguments[key] = numbers.get(number, number)
    if isinstance(fills := arguments.get("fill"), dict):
        others = fills.get("others", 0)
        arguments |= {"fill": fills.get("Image", others), "fill_mask": fills.get("Mask", others)}
    if isinstance(dtypes := arguments.get("dtype"), dict):
        arguments["dtype"] = dtypes.get("Image", dtypes.get("Tensor", dtypes.get("others")))
    if "mask_value" in arguments:
        raise InvalidStep("Albumentations 2 ignores mask_value, and pads the mask with class 0. Write fill_mask.")
    return arguments
