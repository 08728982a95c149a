"""This module lists all that is ever computed for a script: arithmetic and the like, on small literals."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

Operation = Callable[..., Any]
FAILURES = (TypeError, ValueError, LookupError, ArithmeticError, AttributeError)
LONGEST_LIST = 2000
_LARGEST_NUMBER = 1e15
_LONGEST_RANGE = 64


class Array(tuple[Any, ...]):
    """An array is a tuple whose arithmetic goes item by item, as NumPy's and torch's does."""


def _small(value: Any) -> Any:
    is_long = isinstance(value, str | tuple | list) and len(value) > LONGEST_LIST
    if is_long or isinstance(value, complex) or (isinstance(value, int) and abs(value) > _LARGEST_NUMBER):
        raise ValueError
    return value


def _arithmetic(operation: Operation) -> Operation:
    def compute(left: Any, right: Any) -> Any:
        if isinstance(left, Array) or isinstance(right, Array):
            count = len(left if isinstance(left, Array) else right)
            sides = (side if isinstance(side, tuple | list) else [side] * count for side in (left, right))
            return Array(compute(*pair) for pair in zip(*sides, strict=True))
        return _small(operation(left, right))

    return compute


def _times(left: Any, right: Any) -> Any:
    for items, count in ((left, right), (right, left)):
        if isinstance(items, str | tuple | list) and len(items) * count > LONGEST_LIST:
            raise ValueError
    return left * right


def _power(base: Any, exponent: Any) -> Any:
    if abs(exponent) > 64:
        raise ValueError
    return base**exponent


def _remainder(left: Any, right: Any) -> Any:
    if isinstance(left, str):  # A format can ask for any width.
        raise ValueError
    return left % right


def _range(*bounds: int) -> list[int]:
    if len(range(*bounds)) > _LONGEST_RANGE:
        raise ValueError
    return list(range(*bounds))


def _array(values: Any, *dtype: Any) -> Any:
    return Array(values) if isinstance(values, tuple | list) else values


def _round(number: float, digits: int | None = None) -> float:
    return round(number) if digits is None else round(float(number), digits)


BINARY: dict[type[ast.AST], Operation] = {
    ast.Add: _arithmetic(operator.add),
    ast.Sub: _arithmetic(operator.sub),
    ast.Mult: _arithmetic(_times),
    ast.Div: _arithmetic(operator.truediv),
    ast.FloorDiv: _arithmetic(operator.floordiv),
    ast.Mod: _arithmetic(_remainder),
    ast.Pow: _arithmetic(_power),
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
}
UNARY: dict[type[ast.AST], Operation] = {
    ast.USub: lambda value: BINARY[ast.Mult](-1, value) if isinstance(value, Array) else -value,
    ast.UAdd: operator.pos,
    ast.Not: operator.not_,
}
COMPARISONS: dict[type[ast.AST], Operation] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.eq,
    ast.IsNot: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}
FUNCTIONS: dict[str, Operation] = {
    "int": lambda value: _small(int(value)),
    "float": float,
    "bool": bool,
    "str": lambda value: _small(str(value)),
    "abs": abs,
    "min": min,
    "max": max,
    "round": _round,
    "sum": lambda numbers: sum(numbers),
    "any": any,
    "all": all,
    "sorted": sorted,
    "range": _range,
    "slice": slice,
    "math.ceil": math.ceil,
    "math.floor": math.floor,
    "math.sqrt": math.sqrt,
    **dict.fromkeys(("numpy.array", "numpy.asarray", "np.array", "np.asarray"), _array),
    **dict.fromkeys(("torch.tensor", "torch.Tensor", "torch.FloatTensor", "torch.as_tensor"), _array),
}
"""These need their arguments settled."""
REARRANGEMENTS: dict[str, Operation] = {
    "len": len,
    "list": list,
    "tuple": tuple,
    "set": list,
    "reversed": lambda items: list(reversed(items)),
    "enumerate": lambda items, start=0: list(enumerate(items, start)),
    "zip": lambda *columns: list(zip(*columns, strict=False)),
    **dict.fromkeys(("torch.nn.ModuleList", "nn.ModuleList"), list),
    **dict.fromkeys(("copy.copy", "copy.deepcopy"), lambda items: type(items)(items)),
}
"""These only move items about, so the items may be steps or open."""
TEXT_METHODS = ("lower", "upper", "strip", "startswith", "endswith", "split")
TYPES: dict[str, Any] = {
    **{kind.__name__: kind for kind in (int, float, bool, str, dict)},
    **dict.fromkeys(("list", "tuple", "Sequence", "Iterable"), list | tuple),
    "Number": int | float,
}
