"""This layer evaluates expressions, as far as the code settles them."""

import ast
import operator
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from inspector.batches.parsing.flow.operations import BINARY, FAILURES, LONGEST_LIST, UNARY, Operation
from inspector.batches.parsing.flow.script import called_name
from inspector.batches.parsing.flow.state import State, member_of
from inspector.batches.parsing.flow.trails import IMAGE_KEYS, MASK_KEYS, trail_of_part
from inspector.batches.parsing.flow.values import (
    Arguments,
    Cell,
    Class,
    Function,
    Instance,
    Open,
    Premise,
    Premises,
    Scope,
    Spread,
    Stage,
    StepCall,
    TooMany,
    as_read_by,
    code_of,
    has_spread,
    is_settled,
    merged,
    parts_of,
)
from inspector.batches.parsing.library import constant_at, last_name
from inspector.batches.parsing.words import words_in

_LARGEST_FORMULA = 30
_HOLDERS_OF_OPTIONS = {"args", "arg", "opt", "opts", "options", "flags", "hparams", "params", "config", "cfg", "conf"}
_CLASSES_AS_KEYS = ("Image", "Mask", "Tensor", "Video", "BoundingBoxes")
_OPTION_TYPES = {"int": int, "float": float}
_FLAG_WORDS = {"true": True, "false": False}


class Expressions(State, ABC):
    @abstractmethod
    def call(self, node: ast.Call) -> Any: ...

    @abstractmethod
    def enter(self, function: Function, arguments: Arguments | None, node: ast.AST) -> Any: ...

    @abstractmethod
    def bind(self, target: ast.expr, value: Any) -> None: ...

    @abstractmethod
    def logical(self, node: ast.Compare | ast.BoolOp | ast.IfExp) -> Any: ...

    @abstractmethod
    def holds(self, test: ast.expr, preferred: bool = True) -> bool: ...

    def value(self, node: ast.expr) -> Any:
        self.budget.spend()
        is_nameable = isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.Compare)
        if self.answers.values and is_nameable and code_of(node) in self.answers.values:
            cell = self.scope.find(code_of(node))
            if not (cell and cell.is_derived):
                return self.answers.take(code_of(node))
        value = self._evaluated(node)
        if isinstance(node, ast.Name | ast.Attribute | ast.Subscript) and isinstance(value, int | float | str | tuple):
            self.answers.settable[node] = None
        return value

    def traced(self, node: ast.expr) -> tuple[Any, Premises]:
        """Returns the value with the premises that it alone rests on."""
        with self.tracing() as premises:
            value = self.value(node)
        return value, merged(premises)

    def _evaluated(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant():
                return node.value
            case ast.Name():
                return self.look_up(node)
            case ast.Attribute():
                return self.member(self.value(node.value), node.attr, node)
            case ast.Call():
                return self.call(node)
            case ast.Tuple():
                return tuple(self.items(node.elts))
            case ast.List() | ast.Set():
                return self.items(node.elts)
            case ast.Dict():
                return self._dict(node)
            case ast.Subscript():
                return self.item(self.value(node.value), self._key(node.slice), node)
            case ast.Slice():
                bounds = [part and self.value(part) for part in (node.lower, node.upper, node.step)]
                return slice(*bounds) if is_settled(bounds) else Open(node, "result")
            case ast.BinOp():
                return self.combined(node.op, self.value(node.left), self.value(node.right), node)
            case ast.UnaryOp() if type(node.op) in UNARY:
                return self.computed(UNARY[type(node.op)], [self.value(node.operand)], node)
            case ast.Compare() | ast.BoolOp() | ast.IfExp():
                return self.logical(node)
            case ast.Lambda():
                return Function(node, self.scope)
            case ast.ListComp() | ast.GeneratorExp() | ast.SetComp() | ast.DictComp():
                return self._comprehension(node)
            case ast.NamedExpr():
                self.bind(node.target, value := self.value(node.value))
                return value
        return Open(node, "result")

    def items(self, nodes: list[ast.expr]) -> list[Any]:
        items: list[Any] = []
        for node in nodes:
            items += self.spread(self.value(node.value), node) if isinstance(node, ast.Starred) else [self.value(node)]
        for item, following in pairwise(items):
            if item is following and isinstance(item, Open):
                item.is_number = True
        return items

    def spread(self, values: Any, node: ast.AST) -> list[Any]:
        if isinstance(values, tuple | list | dict) and len(values) <= LONGEST_LIST:
            self.budget.spend(len(values) // 10)
            return list(values)
        return [Spread(values if isinstance(values, Open) else Open(node, "result"))]

    def computed(self, operation: Operation, operands: list[Any], node: ast.AST) -> Any:
        """Applies the operation, or keeps it as a formula until its open operands have stand-ins."""
        try:
            parts = list(parts_of(operands))
            self.budget.spend(len(parts) // 10)
            if is_settled(operands):
                return operation(*operands)
        except FAILURES:
            return Open(node, "result")
        size = len(parts) + sum(part.depth for part in parts if isinstance(part, Open))
        if size > _LARGEST_FORMULA or not any(isinstance(part, Open) for part in parts):
            return Open(node, "result")
        formula = Open(node, "result", operation=operation, operands=_frozen(operands), depth=size)
        if trail := next((one.trail for one in operands if isinstance(one, Open) and one.trail), None):
            formula.trail = trail.through(Stage(formula, node, ()), trail.form)  # As in `image / 255`.
        return formula

    def combined(self, sign: ast.operator, left: Any, right: Any, node: ast.AST) -> Any:
        if type(sign) not in BINARY:
            return Open(node, "result")
        operation, sides = BINARY[type(sign)], (left, right)
        if isinstance(sign, ast.Add) and {type(left), type(right)} == {list, Open}:
            return [item for side in sides for item in self.spread(side, node)]
        if isinstance(sign, ast.Add) and (whole := next(filter(_is_compose, sides), None)):
            return self.record("Compose", whole.library, Arguments([list(sides)]), node)  # Albumentations allows it.
        if isinstance(sign, ast.Add | ast.Mult | ast.BitOr) and all(
            type(side) in (list, tuple, dict, int) for side in sides
        ):
            try:
                return operation(left, right)
            except FAILURES:
                return Open(node, "result")
        return self.computed(operation, [left, right], node)

    def member(self, holder: Any, name: str, node: ast.AST) -> Any:
        match holder:
            case Class() | Instance() | Open() | dict() if name == "__dict__":
                return holder
            case Class() | Instance() if cell := member_of(holder, name):
                return self._bound(self.read(cell, node), holder, node)
            case Class() | Instance():
                return holder.members.cells.setdefault(name, Cell(Open(node))).value
            case Open():
                if name not in holder.members.cells:
                    with self.apart() as premises:
                        value = self._member_of_open(holder, name, node)
                    holder.members.cells[name] = Cell(value, merged(premises))
                return self.read(holder.members.cells[name], node)
            case dict():  # Many scripts wrap their settings in a dict that takes attributes.
                return self.item(holder, name, node)
            case StepCall() if name == "transforms" and holder.contents:
                return holder.contents[0]
            case StepCall() if name in holder.arguments.keywords:
                return holder.arguments.keywords[name]
        return Open(node)

    def item(self, holder: Any, key: Any, node: ast.AST) -> Any:
        if isinstance(holder, Open) and holder.trail and not isinstance(key, str | int):
            part = Open(node, "result")
            part.trail = trail_of_part(holder.trail, part)
            return part
        if isinstance(holder, Open) and holder.operation:
            return self.computed(operator.getitem, [holder, key], node)
        if isinstance(holder, Open | Instance) and isinstance(key, str | int):
            return self.member(holder, key if isinstance(key, str) else f"[{key}]", node)
        is_indexed = isinstance(holder, tuple | list | dict | str) and not has_spread(holder)
        if is_indexed and (isinstance(key, slice) or is_key(key)):
            try:
                value = holder[key]
            except FAILURES:
                return Open(node)
            if isinstance(holder, dict):
                self.gathered += as_read_by(node, self.marks_on(holder, key))
            return value
        return Open(node, "unbound" if isinstance(holder, Open) and holder.origin == "unbound" else "outside")

    def option(self, name: str, node: ast.AST) -> Any:
        """Returns the value that a command-line option has when it is not given."""
        call = self.script.options[name]
        given = {word.arg: word.value for word in call.keywords}
        if called_name(call).startswith("DEFINE_") and len(call.args) > 1:
            given["default"] = call.args[1]
        action = code_of(given["action"]).strip("'") if "action" in given else ""
        default = self.script.later_defaults.get(name) or given.get("default")
        if mapping := self.script.later_defaults.get(None):
            self.gathered.append(Premise(f"It is assumed that {code_of(mapping)} changes no default.", code_of(node)))
        if (following := self.script.words_after(call)) is not None:
            if action in ("store_true", "store_false"):
                return action == "store_true"
            if action or "nargs" in given or not following:
                return Open(node)
            default = following[0]
        if default is None and (action in ("store_true", "store_false") or "is_flag" in given):
            return action == "store_false"
        if "required" in given and code_of(given["required"]) == "True":
            return Open(node)
        value = None if default is None else self.value(default)
        if value is None:
            is_optional = called_name(call) != "add_argument" or code_of(call.args[0]).startswith("'-")
            return Open(node, likely=None) if is_optional else Open(node)
        if isinstance(value, str) and "type" in given and code_of(given["type"]) != "str":
            convert = _OPTION_TYPES.get(code_of(given["type"]))
            return self.computed(convert, [value], node) if convert else _FLAG_WORDS.get(value.lower(), Open(node))
        return value

    def _member_of_open(self, holder: Open, name: str, node: ast.AST) -> Any:
        path = f"{holder.path}.{name}" if holder.path else ""
        if path and (constant := constant_at(path)) is not None:
            return constant
        if name in self.script.options and _holds_options(holder):
            holder.members.cells[name] = Cell(Open(node))  # The option's default may mention the option.
            self.gathered += as_read_by(node, self.marks_on(holder))
            return self.option(name, node)
        origin = "outside" if holder.origin == "result" else holder.origin
        member = Open(node, origin, path=path, is_measured=holder.is_measured or holder.trail is not None)
        if name in IMAGE_KEYS:
            member.trail = holder.trail
        elif name in MASK_KEYS:
            member.trail = holder.mask_trail
        return member

    def _bound(self, value: Any, holder: Class | Instance, node: ast.AST) -> Any:
        if not isinstance(value, Function) or not value.owner or value.is_decorated("staticmethod"):
            return value
        if value.is_decorated("classmethod"):
            return replace(value, receiver=holder.of if isinstance(holder, Instance) else holder)
        if isinstance(holder, Class):
            return value
        method = replace(value, receiver=holder)
        return self.enter(method, Arguments(), node) if value.is_decorated("property") else method

    def _key(self, node: ast.expr) -> Any:
        """Returns a dict's key. For a class such as `tv_tensors.Mask`, that is its short name."""
        key = self.value(node)
        is_class = isinstance(key, Open) and last_name(key.path) in _CLASSES_AS_KEYS
        return last_name(key.path) if is_class else key

    def _dict(self, node: ast.Dict) -> Any:
        entries: dict[Any, Any] = {}
        for key_node, value_node in zip(node.keys, node.values, strict=True):
            key = key_node and self._key(key_node)
            with self.apart() as premises:
                value = self.value(value_node)
            if not isinstance(value, StepCall):  # That carries its own premises, which the other entries do not share.
                self.gathered += premises
            if key_node is None and not isinstance(value, dict):
                return Open(node, "result")
            if key_node is None:
                entries |= value
            elif is_key(key):
                entries[key] = value
                self.label(value, str(key), value_node)
                self.mark(entries, merged(premises), key)
        return entries

    def _comprehension(self, node: ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp) -> Any:
        results: list[Any] = []
        try:
            with self.inside(Scope(self.scope)):
                for _ in self._rounds(node.generators):
                    if isinstance(node, ast.DictComp):
                        key, value = self.value(node.key), self.value(node.value)
                        self.label(value, key if isinstance(key, str) else "", node.value)
                        results.append((key, value))
                    else:
                        results.append(self.value(node.elt))
                    if len(results) > LONGEST_LIST:
                        raise TooMany
        except TooMany:
            return Open(node, "result")
        return {key: value for key, value in results if is_key(key)} if isinstance(node, ast.DictComp) else results

    def _rounds(self, loops: list[ast.comprehension]) -> Iterator[None]:
        if not loops:
            yield
            return
        items = self.spread(self.value(loops[0].iter), loops[0].iter)
        if has_spread(items):
            raise TooMany
        for item in items:
            self.budget.spend()
            self.bind(loops[0].target, item)
            if all(self.holds(test) for test in loops[0].ifs):
                yield from self._rounds(loops[1:])


def is_key(value: Any) -> bool:
    return isinstance(value, str | int | float | None)


def _is_compose(value: Any) -> bool:
    return isinstance(value, StepCall) and value.name == "Compose"


def _holds_options(holder: Open) -> bool:
    if holder.callee and called(holder).startswith("parse"):
        return True
    words = words_in(last_name(holder.name))
    is_imported = holder.origin == "import" and "FLAGS" not in holder.path
    return not is_imported and bool(words) and words[-1] in _HOLDERS_OF_OPTIONS and not called(holder).endswith("load")


def called(result: Open) -> str:
    """Returns the short name of the function that gave this result."""
    return called_name(result.node) if isinstance(result.node, ast.Call) else ""


def _frozen(value: Any) -> Any:
    """Copies the lists in a value, since the script may change them later."""
    if isinstance(value, dict):
        return {key: _frozen(item) for key, item in value.items()}
    return tuple(map(_frozen, value)) if type(value) in (list, tuple) else value
