"""This layer follows statements, and then the functions that nothing in the script calls."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from inspector.batches.parsing.flow.calls import Calls, note_wrapper
from inspector.batches.parsing.flow.expressions import is_key
from inspector.batches.parsing.flow.images import LOADING
from inspector.batches.parsing.flow.operations import FAILURES
from inspector.batches.parsing.flow.script import called_name, imported_by
from inspector.batches.parsing.flow.state import is_step_list, member_of
from inspector.batches.parsing.flow.values import (
    Cell,
    Class,
    Function,
    Instance,
    Label,
    Open,
    Premise,
    Premises,
    Scope,
    StepCall,
    Use,
    code_of,
    has_spread,
    merged,
)
from inspector.batches.parsing.words import speaks_of_transforms, training_sign

_MOST_ROUNDS = 64
"""Nested loops share this number."""
_LONG_LOOP = 30
"""A loop that mentions more names than this is the training loop, whose rounds make the same steps."""
_CHANGING = ("append", "extend", "insert", "pop", "remove", "update")


class Exit(NamedTuple):
    statement: ast.Return | ast.Break | ast.Continue
    value: Any = None


class Walk(Calls):
    """A walk is one pass through a script. Afterwards, `made` lists the steps and pipelines that the script makes."""

    _rounds_left = _MOST_ROUNDS
    _asked_for_sample: frozenset[ast.AST] = frozenset()

    def run(self) -> None:
        with self.assuming():
            for statement in self.script.tree.body:
                self._block([statement])  # A fragment may go on after a `return`.
        called = {called_name(call) for call in self.script.calls}
        while waiting := [one for one in self.functions.values() if self._is_left_over(one)]:
            # Those that others call come last, since their callers tell their arguments.
            self._enter_uncalled(
                min(waiting, key=lambda one: (one.name in LOADING, _caller_name(one) in called, one.name == "__call__"))
            )

    def result_of(self, body: list[ast.stmt]) -> Any:
        ending = self._block(body)
        if ending is None:
            self.gathered.clear()
        return ending and ending.value

    def bind(self, target: ast.expr, value: Any) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            for part, item in zip(target.elts, self._unpacked(value, target), strict=True):
                self.bind(part, item)
            return
        if isinstance(value, Open) and value.origin == "result" and not (value.operation or value.alias):
            value.alias = code_of(target)
            if _is_foreign_pipeline(value):
                self.as_pipeline(value, value.node).labels.append(Label(value.alias, len(self.stack)))
        if speaks_of_transforms(code_of(target)):
            note_wrapper(value)
        match target:
            case ast.Name():
                self.label(value, target.id, target)
                self._store(self._scope_for(target.id), target.id, value)
            case ast.Attribute():
                self.label(value, code_of(target), target)
                self.store_in(self.value(target.value), target.attr, value, target)
            case ast.Subscript():
                holder, key = self.value(target.value), self.value(target.slice)
                self.label(value, key if isinstance(key, str) else code_of(target), target)
                self.store_in(holder, key, value, target)

    def _block(self, statements: list[ast.stmt]) -> Exit | None:
        for statement in statements:
            self.budget.spend()
            self.gathered.clear()
            if ending := self._statement(statement):
                return ending
        return None

    def _statement(self, node: ast.stmt) -> Exit | None:
        match node:
            case ast.Expr():
                value = self.value(node.value)
                if self.script.parent[node] is self.script.tree:
                    self.loose_steps.append(value)
            case ast.Assign():
                self._assign(node.targets, node.value)
            case ast.AnnAssign(value=ast.expr() as value):
                self._assign([node.target], value)
            case ast.AugAssign():
                self._update(node)
            case ast.Import() | ast.ImportFrom():
                for name, path in imported_by(node):
                    self.scope.cells[name] = Cell(self.imported(name, path, node))
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.functions[node] = function = Function(node, self.scope)
                self.scope.cells[node.name] = Cell(function)
            case ast.ClassDef():
                self._define(node)
            case ast.Return():
                return self._return(node)
            case ast.Break() | ast.Continue():
                return Exit(node)
            case ast.If():
                return self._branch(node)
            case ast.For() | ast.AsyncFor() | ast.While():
                return self._loop(node)
            case ast.With() | ast.AsyncWith():
                for item in node.items:
                    entered = self.value(item.context_expr)
                    if item.optional_vars:
                        trail = entered.trail if isinstance(entered, Open) else None  # As in `with Image.open(path)`.
                        self.bind(item.optional_vars, Open(item.optional_vars, trail=trail))
                return self._block(node.body)
            case ast.Try() | ast.TryStar():
                return self._try(node)
            case ast.Delete():
                self._delete(node)
        return None

    def _return(self, node: ast.Return) -> Exit:
        value = node.value and self.value(node.value)
        for part in value if isinstance(value, tuple) else [value]:
            if is_step_list(part):
                self.as_pipeline(part, node).uses.append(Use("returned"))
        self.gathered += self.context
        return Exit(node, value)

    def _assign(self, targets: list[ast.expr], source: ast.expr) -> None:
        value = self.value(source)
        for target in targets:
            self.bind(target, value)
            if isinstance(target, ast.Name) and self.answers.values and target.id in self.script.mentions(source):
                self._scope_for(target.id).cells[target.id].is_derived = not isinstance(value, Open)

    def _update(self, node: ast.AugAssign) -> None:
        before, change = self.value(node.target), self.value(node.value)
        if isinstance(before, list) and isinstance(node.op, ast.Add):
            self.extend(before, change, node.value)
            self.label(before, code_of(node.target), node.target)
            return
        self.bind(node.target, self.combined(node.op, before, change, node.target))
        if isinstance(node.target, ast.Name):
            self._scope_for(node.target.id).cells[node.target.id].is_derived = True

    def _delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if isinstance(target, ast.Subscript):
                holder, key = self.value(target.value), self.value(target.slice)
                if isinstance(holder, list) and isinstance(key, int) and -len(holder) <= key < len(holder):
                    del holder[key]

    def _scope_for(self, name: str) -> Scope:
        body = getattr(self.stack[-1].node, "body", None) if self.stack else None
        is_global = isinstance(body, list) and any(isinstance(line, ast.Global) and name in line.names for line in body)
        return self.module if is_global else self.scope

    def _store(self, scope: Scope, name: str, value: Any) -> None:
        before = scope.cells[name].value if name in scope.cells else None
        if isinstance(before, StepCall) and before is not value and not before.uses and len(before.labels) < 2:
            before.is_replaced = True
        scope.cells[name] = self.cell_for(value)

    def store_in(self, holder: Any, key: Any, value: Any, node: ast.AST) -> None:
        if isinstance(key, Open):
            statement = self.script.parent.get(node)
            self.doubt_settings(holder, statement if isinstance(statement, ast.Assign) else node)
        elif isinstance(holder, Class | Instance | Open) and isinstance(key, str):
            self._store(holder.members, key, value)
        elif isinstance(holder, StepCall) and isinstance(key, str):
            holder.arguments.keywords[key] = value
            holder.arguments.reassigned.add(key)
            holder.arguments.premises = merged(holder.arguments.premises, self.cell_for(value).premises)
        elif isinstance(holder, list) and isinstance(key, int) and has_spread(holder):
            # The step that it replaces is one of many that are not listed, so the others have to stay.
            self.extend(holder, [value], ast.Constant(key), 0 if key >= 0 else None)
        elif isinstance(holder, dict | list) and (is_key(key) or (isinstance(key, slice) and isinstance(value, list))):
            try:
                holder[key] = value
            except FAILURES:
                return
            self.mark(holder, self.cell_for(value).premises, key if isinstance(holder, dict) else None)

    def _unpacked(self, value: Any, target: ast.Tuple | ast.List) -> list[Any]:
        is_plain = isinstance(value, tuple | list) and not has_spread(value)
        if is_plain and len(value) == len(target.elts) and not any(isinstance(one, ast.Starred) for one in target.elts):
            return list(value)
        origin = value.origin if isinstance(value, Open) else "outside"
        callee = value.callee if isinstance(value, Open) else None
        items = [Open(value.node if callee else part, origin, callee=callee) for part in target.elts]
        if isinstance(value, Open):
            for item, trail in zip(items, (value.trail, value.mask_trail), strict=False):
                item.trail = trail
            for item in items:
                item.arguments, item.is_measured = value.arguments, value.is_measured
        return items

    def _define(self, node: ast.ClassDef) -> None:
        outer = self.scope
        defined = Class(node, [self.value(base) for base in node.bases], Scope(outer))
        with self.inside(defined.members):
            self._block(node.body)
        for cell in defined.members.cells.values():
            if isinstance(method := cell.value, Function) and method.scope is defined.members:
                method.scope, method.owner = outer, defined
        outer.cells[node.name] = Cell(defined)

    def _branch(self, node: ast.If) -> Exit | None:
        holds = self.holds(node.test, self._prefers_body(node))
        premises = merged(self.gathered)
        taken, skipped = (node.body, node.orelse) if holds else (node.orelse, node.body)
        if _gives_up(skipped):  # The script gets this far, so the guess is right.
            premises = tuple(premise for premise in premises if not premise.text)
        skips_result = any(isinstance(line, ast.Return) and line.value for top in skipped for line in ast.walk(top))
        with self.assuming(premises, lasts=skips_result):
            ending = self._block(taken)
            if ending is None:
                self._cast_doubt(skipped, premises)
        return ending

    def _try(self, node: ast.Try | ast.TryStar) -> Exit | None:
        """Follows the way without an exception. What a handler would change instead is then a guess."""
        handling = [line for handler in node.handlers if not _gives_up(handler.body) for line in handler.body]
        premises = (
            Premise(
                f"It is assumed that the try block with {code_of(node.body[0])} raises nothing.",
                takes_readers_name=True,
            ),
        )
        ending = self._block([*node.body, *node.orelse])
        self._cast_doubt(handling, premises)
        if ending and any(isinstance(line, ast.Return) for line in handling):
            self.gathered += premises
        return ending or self._block(node.finalbody)

    def _prefers_body(self, node: ast.If) -> bool:
        """Prefers the branch that goes on, and then the one with more steps."""
        if _gives_up(node.body) or _gives_up(node.orelse):
            return not _gives_up(node.body)
        is_chain = len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If)
        return is_chain or self.script.count_steps(node.body) >= self.script.count_steps(node.orelse)

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While) -> Exit | None:
        items = [] if isinstance(node, ast.While) else self.spread(self.value(node.iter), node.iter)
        premises, rounds = merged(self.gathered), self._rounds_left
        most = min(rounds, 3) if len(self.script.mentions(node)) > _LONG_LOOP else rounds
        is_known = not isinstance(node, ast.While) and len(items) <= most and not has_spread(items)
        if not is_known:
            items = [None] if isinstance(node, ast.While) else [Open(node.target)]
        self._rounds_left //= max(len(items), 1)
        ending = None
        with self.assuming():
            for item in items:
                if not isinstance(node, ast.While):
                    with self.apart():
                        self.gathered += premises
                        self.bind(node.target, item)
                ending = self._block(node.body)
                if ending and not isinstance(ending.statement, ast.Continue):
                    break
        self._rounds_left = rounds
        if not is_known:
            header = node.test if isinstance(node, ast.While) else node.iter
            premises = (Premise(f"It is assumed that the loop over {code_of(header)} runs once.", code_of(header)),)
        if ending and isinstance(ending.statement, ast.Return):
            return ending
        self._cast_doubt(node.body, premises)
        return None

    def _cast_doubt(self, statements: list[ast.stmt], premises: Premises) -> None:
        """Marks the values that these statements change, or would have changed."""
        for target in _changed_by(statements) if premises else ():
            holder: Any = self.scope
            if isinstance(target, ast.Attribute | ast.Subscript) and _is_plain_name(target.value):
                holder = self.value(target.value)
            key = target.id if isinstance(target, ast.Name) else getattr(target, "attr", None)
            if isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Constant):
                key = target.slice.value
            match holder:
                case Scope() | Class() | Instance() | Open() if cell := _cell_in(holder, key):
                    cell.premises = merged(cell.premises, premises)
                    if isinstance(cell.value, list) or (
                        isinstance(cell.value, StepCall) and cell.value.name == "Compose"
                    ):
                        self.mark(cell.value, premises)
                case dict():
                    self.mark(holder, premises, key)
                case list() | StepCall():
                    self.mark(holder, premises)

    def _is_left_over(self, function: Function) -> bool:
        if function.name == "__getitem__":  # A call in the script may be for display.
            return function.node not in self._asked_for_sample
        may_load = "resize" in self.script.mentions(function.node)
        return not self.entered[function.node] and (may_load or self.script.leads_to_steps(function.node))

    def _enter_uncalled(self, function: Function) -> None:
        owner = function.owner
        receivers: list[Any] = []
        if owner and function.is_decorated("classmethod"):
            receivers = [owner]
        elif owner and not function.is_decorated("staticmethod"):
            receivers = [one for one in self.instances if one.of is owner or owner in one.of.bases][:4]
            receivers = receivers or [self.instantiate(owner, None, owner.node)]
        if function.name != "__init__" or not self.entered[function.node]:
            for bound in [replace(function, receiver=receiver) for receiver in receivers] or [function]:
                with self.apart():
                    result = self.enter(bound, self.presets.get(function.node), function.node)
                if function.name == "__getitem__":
                    self.note_sample(result, function)
        self.entered[function.node] += 1
        self._asked_for_sample |= {function.node}


def _caller_name(function: Function) -> str:
    return function.owner.node.name if function.owner and function.name == "__init__" else function.name


def _is_foreign_pipeline(result: Open) -> bool:
    """Recognizes `train_transform = get_transforms()`, where the function is in another file."""
    is_imported = result.callee is not None and result.callee.origin == "import"
    names = (result.alias, result.callee.name if result.callee else "")
    return is_imported and training_sign(result.alias) > 0 and all(map(speaks_of_transforms, names))


def _cell_in(holder: Scope | Class | Instance | Open, key: Any) -> Cell | None:
    if isinstance(holder, Scope):
        return holder.find(key)
    return holder.members.cells.get(key) if isinstance(holder, Open) else member_of(holder, key)


def _is_plain_name(node: ast.expr) -> bool:
    return not any(isinstance(part, ast.Call) for part in ast.walk(node))


def _changed_by(statements: list[ast.stmt]) -> Iterator[ast.expr]:
    for node in (part for statement in statements for part in ast.walk(statement)):
        if isinstance(node, ast.Name | ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            yield node
        elif isinstance(node, ast.Attribute) and node.attr in _CHANGING:
            yield node.value


def _gives_up(branch: list[ast.stmt]) -> bool:
    match branch[-1] if branch else None:
        case ast.Raise() | ast.Return(value=None | ast.Constant()) | ast.Assert(test=ast.Constant()):
            return True
        case ast.Expr(value=ast.Call() as call):
            return called_name(call) in ("exit", "quit")
    return False
