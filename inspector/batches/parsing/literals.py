"""This module reads code that stands alone and has no variables: a value, or a step as a project stores it."""

import ast
import math
from typing import Any

from inspector.batches.parsing.flow.operations import BINARY, FAILURES, UNARY
from inspector.batches.parsing.library import constant_at, last_name, parameter_names
from inspector.batches.pipeline import InvalidStep, Step, require_dialect, type_named
from inspector.batches.steps.kinds import frozen

_UNREADABLE = (*FAILURES, SyntaxError, RecursionError, MemoryError)


def parse_value(text: str) -> Any:
    """Reads a literal, such as `224, 224`, `None` or `{"x": 1}`, or one of the libraries' enums."""
    try:
        return frozen(_value(_tree(text)))
    except _UNREADABLE as error:
        advice = "Write a number, or several with commas between them."
        raise InvalidStep(f"{text[:60]!r} is not a value. {advice}") from error


def parse_step(code: str, dialect: str) -> Step:
    """Reads what `str(step)` gives. Arguments that the library refuses are kept, and fail in the prediction."""
    require_dialect(dialect)
    try:
        return _step(_tree(code), dialect)
    except _UNREADABLE as error:
        raise InvalidStep(f"{code[:60]!r} is not a step. Write steps as in Pad(4).") from error


def _tree(text: str) -> ast.expr:
    return ast.parse(text.strip(), mode="eval").body


def _step(node: ast.expr, dialect: str) -> Step:
    if not isinstance(node, ast.Call):
        raise ValueError
    step_type = type_named(last_name(ast.unparse(node.func)), dialect)
    names = parameter_names(step_type)
    if step_type.is_container:
        names.insert(0, "transforms")
    given = dict(zip(names[: len(node.args)], node.args, strict=True))
    given |= {str(word.arg): word.value for word in node.keywords}
    inner = []
    if step_type.is_container and isinstance(steps := given.pop("transforms", None), ast.List):
        inner = [_step(part, dialect) for part in steps.elts]
    arguments = {name: _value(part) for name, part in given.items()}
    return Step.of(step_type.name, arguments, dialect, inner, checked=False)


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(int() | float() | str() | None):
            return node.value
        case ast.Tuple() | ast.List():
            return tuple(map(_value, node.elts))
        case ast.Dict():
            return dict(zip(map(_value, node.keys), map(_value, node.values), strict=True))
        case ast.UnaryOp():
            return UNARY[type(node.op)](_value(node.operand))
        case ast.BinOp():
            return BINARY[type(node.op)](_value(node.left), _value(node.right))
        case ast.Name("inf"):
            return math.inf
        case ast.Attribute() if (constant := constant_at(ast.unparse(node))) is not None:
            return constant
    raise ValueError
