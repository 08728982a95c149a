"""This module evaluates arguments that are literals, the script's constants, or plain arithmetic on them."""

import ast
import operator
from collections.abc import Callable, Mapping
from typing import Any

from inspector.basics.advice import Advice, joined
from inspector.batches.parsing.script import Script
from inspector.batches.pipeline import InvalidStep

_OPERATORS: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"int": int, "float": float, "round": round, "min": min, "max": max}
_FUNCTIONS |= dict.fromkeys(("tuple", "list", "numpy.array", "np.array", "torch.tensor"), tuple)
_ENUMS = ("InterpolationMode", "Resampling", "Image", "cv2", "torch")
_SYNONYMS = {
    "linear": "bilinear",
    "cubic": "bicubic",
    "area": "box",
    "lanczos4": "lanczos",
    "reflect101": "reflect-101",
}
_SYNONYMS |= {"float": "float32", "half": "float16", "double": "float64"}
_MOST_DEPTH = 30
_MOST_REPEATS = 64
_MOST_LOOKUPS = 20_000


class NeedsValue(InvalidStep):
    """The code does not give a name's value. The caller can ask the user, and parse again."""

    def __init__(self, name: str, line: int, cause: str = "is not known") -> None:
        advice = Advice(f"Give it with --set '{name}=VALUE', or write it out.", "Write it out.")
        super().__init__(joined(f"Line {line}: the value of {name} {cause}. ", advice))
        self.name = name
        self.line = line


class Constants:
    def __init__(self, script: Script, answers: Mapping[str, Any]) -> None:
        self._script = script
        self._answers = answers
        self._lookups = 0

    def value(self, node: ast.expr, depth: int = 0) -> Any:
        """Evaluates the expression. Lists become tuples, and the libraries' enums become lower-case words."""
        self._lookups += 1
        if self._lookups > _MOST_LOOKUPS:  # Names that each use the last one twice would take for ever.
            raise InvalidStep(
                f"The arguments need more than {_MOST_LOOKUPS:,} look-ups, which is the limit. Write them out."
            )
        if (text := ast.unparse(node)) in self._answers:
            return self._answers[text]
        if depth < _MOST_DEPTH:
            try:
                return self._computed(node, lambda part: self.value(part, depth + 1))
            except (TypeError, ValueError, LookupError, ArithmeticError):
                pass
        raise NeedsValue(text, node.lineno)

    def _computed(self, node: ast.expr, value: Callable[[ast.expr], Any]) -> Any:
        match node:
            case ast.Constant():
                return node.value
            case ast.Tuple() | ast.List():
                parts = (value(part.value) if isinstance(part, ast.Starred) else (value(part),) for part in node.elts)
                return tuple(item for part in parts for item in part)
            case ast.Dict():
                return {self._key(key): value(item) for key, item in zip(node.keys, node.values, strict=True)}
            case ast.UnaryOp(op=ast.USub()):
                return -value(node.operand)
            case ast.BinOp():
                return _arithmetic(node.op, value(node.left), value(node.right))
            case ast.Subscript(value=ast.Tuple() | ast.List() | ast.Name() | ast.Attribute() | ast.Subscript()):
                return self._item(node, value)
            case ast.Call(keywords=[]):
                return _FUNCTIONS[self._script.full_name(node.func)](*map(value, node.args))
            case ast.Name() | ast.Attribute():
                return self._named(node, value)
        raise ValueError

    def _key(self, node: ast.expr | None) -> Any:
        """Returns a dict's key. For a class such as `tv_tensors.Mask`, that is its short name."""
        if node is None:
            raise ValueError
        return node.value if isinstance(node, ast.Constant) else ast.unparse(node).rpartition(".")[2]

    def _item(self, node: ast.Subscript, value: Callable[[ast.expr], Any]) -> Any:
        """Evaluates a subscript. The other entries of a dict may be unknown."""
        key, holder = value(node.slice), node.value
        meanings = self._script.meanings(holder) if isinstance(holder, ast.Name | ast.Attribute) else []
        if len(meanings) == 1 and isinstance(table := meanings[0], ast.Dict):
            return value(dict(zip(map(self._key, table.keys), table.values, strict=True))[key])
        try:
            return value(holder)[key]
        except NeedsValue as error:
            raise ValueError from error

    def _named(self, node: ast.Name | ast.Attribute, value: Callable[[ast.expr], Any]) -> Any:
        owner, _, member = self._script.full_name(node).rpartition(".")
        if owner.rpartition(".")[2] in _ENUMS:
            word = member.lower().removeprefix("inter_").removeprefix("border_").replace("_", "-")
            return _SYNONYMS.get(word, word)
        meanings = self._script.meanings(node)
        if not meanings or None in meanings:
            raise ValueError
        try:
            first, *others = (value(meaning) for meaning in meanings if meaning)
        except NeedsValue as error:  # The user knows this name, not the expression behind it.
            raise ValueError from error
        if any(other != first for other in others):
            raise NeedsValue(ast.unparse(node), node.lineno, f"may be any of {', '.join(map(repr, (first, *others)))}")
        return first


def _arithmetic(sign: ast.operator, left: Any, right: Any) -> Any:
    is_repeat = isinstance(sign, ast.Mult) and not all(isinstance(side, int | float) for side in (left, right))
    if is_repeat and max(side if isinstance(side, int) else len(side) for side in (left, right)) > _MOST_REPEATS:
        raise ValueError
    return _OPERATORS[type(sign)](left, right)
