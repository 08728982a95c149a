"""This layer knows what Python's own functions, and the methods of lists, dicts and texts, do to values."""

import ast
import operator
from abc import abstractmethod
from dataclasses import replace
from typing import Any

from inspector.batches.parsing.flow.conditions import Conditions, sides_named_by
from inspector.batches.parsing.flow.expressions import is_key
from inspector.batches.parsing.flow.operations import (
    FAILURES,
    FUNCTIONS,
    LONGEST_LIST,
    REARRANGEMENTS,
    TEXT_METHODS,
    TYPES,
)
from inspector.batches.parsing.flow.script import called_name
from inspector.batches.parsing.flow.state import member_of
from inspector.batches.parsing.flow.values import (
    NOTHING,
    Arguments,
    Cell,
    Class,
    Function,
    Instance,
    Open,
    Premise,
    StepCall,
    code_of,
    has_spread,
    is_settled,
    merged,
)
from inspector.batches.parsing.library import last_name
from inspector.batches.parsing.words import words_in

_DICTS = ("dict", "OrderedDict", "EasyDict", "edict", "AttrDict", "Munch", "munchify", "Box", "DotMap", "Dict")
_NAMESPACES = ("Namespace", "SimpleNamespace", "ConfigDict")
_UNCHANGING = ("tolist", "to", "cuda", "cpu", "numpy", "float")
_OVERWRITING = {"update", "merge", "override", "overrides", "overwrite", "load", "apply", "patch", "from", "setattr"}
"""A function with one of these words in its name may change the settings that it gets."""


class Methods(Conditions):
    @abstractmethod
    def store_in(self, holder: Any, key: Any, value: Any, node: ast.AST) -> None: ...

    def doubt_changes_by(self, node: ast.Call, given: list[Any]) -> None:
        """Marks the settings that a call which is not followed may change, as `merge_into(cfg)` does."""
        is_statement = isinstance(self.script.parent.get(node), ast.Expr)
        if is_statement and not _OVERWRITING.isdisjoint(words_in(called_name(node))):
            for holder in given:
                self.doubt_settings(holder, node)

    def builtin(self, callee: Open, arguments: Arguments, node: ast.Call) -> Any:
        """Returns the result of a function such as `int` or `zip`, or `NOTHING` for any other."""
        path, given = callee.path, arguments.positional
        if last_name(path) in (*_DICTS, *_NAMESPACES) or path.endswith("OmegaConf.create"):
            return self.settings(arguments, node)
        if has_spread(given):
            return NOTHING
        match path, given:
            case ("getattr", [holder, str(name), *fallback]):
                return self._with_fallback(self._attribute(holder, name, node, fallback), fallback)
            case ("setattr", [holder, key, value]):
                self.store_in(holder, key, value, node)
                return None
            case ("functools.partial" | "partial", [Function() as function, *rest]):
                self.presets[function.node] = replace(arguments, positional=rest, rest=Open(node, "result"))
            case ("hasattr", [Class() | Instance() as holder, str(name)]) if cell := member_of(holder, name):
                return Open(node, "result") if isinstance(cell.value, Open) else True
            case ("isinstance", [value, _]):
                return self._is_instance(value, node)
            case ("omegaconf.OmegaConf.merge", [dict() as base, *changes]):
                entries = dict(base)
                for change in changes:
                    self._on_dict(entries, "update", Arguments([change]), node)
                return entries
            case ("vars" | "torch.jit.script", [value]):
                return value
            case ("dataclasses.field" | "field", []):
                return self._field(arguments, node)
            case ("copy.copy" | "copy.deepcopy", [StepCall() as made]) if made.contents and isinstance(
                made.contents[0], list
            ):
                copied = replace(made.arguments, positional=[list(made.contents[0]), *made.arguments.positional[1:]])
                return self.record(made.name, made.library, copied, node)
            case ("copy.copy" | "copy.deepcopy", [StepCall() | Open() | Instance() as value]):
                return value
            case ("list" | "tuple", [Open() as value]):
                return value
        if path in REARRANGEMENTS and all(isinstance(value, list | tuple | dict | int) for value in given):
            if path == "len" and any(map(has_spread, given)):
                return Open(node, "result")
            try:
                self.budget.spend(sum(len(value) for value in given if not isinstance(value, int)) // 10)
                return REARRANGEMENTS[path](*given)
            except FAILURES:
                return NOTHING
        if path in FUNCTIONS and arguments.keywords.keys() <= {"dtype", "device"}:
            return self.computed(FUNCTIONS[path], given, node)
        return NOTHING

    def settings(self, arguments: Arguments, node: ast.AST | None = None) -> Any:
        """Returns the dict that `dict`, `Namespace` or the like makes, or `NOTHING` if its keys are open."""
        base = arguments.positional[0] if arguments.positional else {}
        if isinstance(base, list) and all(
            isinstance(pair, tuple) and len(pair) == 2 and is_key(pair[0]) for pair in base
        ):
            base = dict(base)
        if arguments.rest or not isinstance(base, dict):
            return NOTHING
        for key, value in arguments.keywords.items():
            if node:
                self.label(value, key, node)
        return base | arguments.keywords

    def method(self, holder: Any, name: str, arguments: Arguments, node: ast.Call) -> Any:
        """Returns the result of a method such as `append` or `get`, or `NOTHING` for any other."""
        given = arguments.positional
        if isinstance(holder, list) and name != "tolist":
            self.gathered += arguments.premises
            return self._on_list(holder, name, given, node)
        if isinstance(holder, dict) and name not in holder:
            return self._on_dict(holder, name, arguments, node)
        if isinstance(holder, tuple | list | StepCall) and name in _UNCHANGING:
            return holder
        if isinstance(holder, str | Open) and name in TEXT_METHODS:
            outcome = self.computed(lambda text, *rest: getattr(str, name)(text, *rest), [holder, *given], node)
            sides = sides_named_by(given) if name.endswith("with") else None
            return self.switch(outcome, sides) if sides else outcome
        match holder, name, given:
            case (Open(), "get", [str(key), *fallback]):
                return self._with_fallback(self.member(holder, key, node), fallback)
            case (Class() | Instance() | Open(), "update", _) if self._is_plain_update(holder, arguments):
                for key, value in self.settings(arguments).items():
                    self.store_in(holder, key, value, node)
                return None
            case (Instance(), "save_hyperparameters", _):
                holder.members.cells["hparams"] = Cell({key: cell.value for key, cell in self.scope.cells.items()})
        return NOTHING

    def extend(self, items: list[Any], more: Any, node: ast.AST, at: int | None = None) -> None:
        at = len(items) if at is None else at
        if len(items) <= LONGEST_LIST:
            items[at:at] = self.spread(more, node)
        self.mark(items, merged(self.context, self.gathered))

    def _on_list(self, items: list[Any], name: str, given: list[Any], node: ast.Call) -> Any:
        match name, given:
            case ("append", [item]):
                self.extend(items, [item], node)
            case ("extend", [more]):
                self.extend(items, more, node)
            case ("insert", [int(at), item]):
                self.extend(items, [item], node, at)
            case ("insert", [_, item]):
                self.gathered.append(
                    Premise(f"It is assumed that {code_of(node.args[0])} is 0.", code_of(node.args[0]))
                )
                self.extend(items, [item], node, 0)
            case ("copy", []):
                return list(items)
            case ("remove", [StepCall() | Instance() as item]) if item in items:
                items.remove(item)
            case ("pop" | "reverse" | "clear", [] | [int()]):
                self.mark(items, self.context)
                try:
                    return getattr(items, name)(*given)
                except FAILURES:
                    return NOTHING
            case _:
                return NOTHING
        return None

    def _on_dict(self, entries: dict[Any, Any], name: str, arguments: Arguments, node: ast.Call) -> Any:
        match name, arguments.positional:
            case ("get" | "pop" | "setdefault", [key, *fallback]) if is_key(key):
                value = self.item(entries, key, node) if key in entries else next(iter(fallback), None)
                if name == "pop":
                    entries.pop(key, None)
                elif name == "setdefault":
                    entries[key] = value
                return value
            case ("items" | "keys" | "values", []):
                self.budget.spend(len(entries) // 10)
                return list(operator.methodcaller(name)(entries))
            case ("copy", []):
                return dict(entries)
            case ("update", _):
                changes = self.settings(arguments, node)
                if changes is NOTHING:
                    self.doubt_settings(entries, node)
                    return None
                for key in changes:
                    self.mark(entries, merged(self.context, arguments.premises), key)
                entries |= changes
                return None
        return NOTHING

    def _is_plain_update(self, holder: Class | Instance | Open, arguments: Arguments) -> bool:
        has_own = not isinstance(holder, Open) and member_of(holder, "update")
        return not has_own and self.settings(arguments) is not NOTHING

    def _attribute(self, holder: Any, name: str, node: ast.Call, fallback: list[Any]) -> Any:
        is_missing = (isinstance(holder, dict) and name not in holder) or (
            isinstance(holder, Class) and not holder.bases and not member_of(holder, name)
        )
        return fallback[0] if fallback and is_missing else self.member(holder, name, node)

    def _with_fallback(self, value: Any, fallback: list[Any]) -> Any:
        if isinstance(value, Open) and fallback and fallback[0] is not None and is_settled(fallback[0]):
            value.likely = fallback[0]
        return value

    def _is_instance(self, value: Any, node: ast.Call) -> Any:
        kinds = node.args[-1].elts if isinstance(node.args[-1], ast.Tuple) else node.args[-1:]
        names = [last_name(code_of(kind)) for kind in kinds]
        if isinstance(value, StepCall):
            return value.name in names
        if isinstance(value, Open) or not all(name in TYPES for name in names):
            return Open(node, "result")
        return any(
            type(value).__name__ == name if name in ("list", "tuple") else isinstance(value, TYPES[name])
            for name in names
        )

    def _field(self, arguments: Arguments, node: ast.Call) -> Any:
        """Returns the default of a dataclass's field."""
        if "default" in arguments.keywords:
            return arguments.keywords["default"]
        factories = [word.value for word in node.keywords if word.arg == "default_factory"]
        return self.call(ast.copy_location(ast.Call(factories[0], [], []), node)) if factories else NOTHING
