"""This module holds what can be said of a script without following its flow."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from inspector.batches.parsing.flow.values import code_of
from inspector.batches.parsing.library import FACTORIES, STEP_NAMES, is_compose

_Named = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_ALSO_IN_MODELS = ("Sequential", "Identity")


class Script:
    def __init__(self, tree: ast.Module, has_gaps: bool = False) -> None:
        self.tree = tree
        self.nodes = list(ast.walk(tree))
        self.parent = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self.calls = [node for node in self.nodes if isinstance(node, ast.Call)]
        self.imports = dict(pair for node in self.nodes for pair in imported_by(node))
        self.star_imports = [
            "." * node.level + (node.module or "")
            for node in self.nodes
            if isinstance(node, ast.ImportFrom) and node.names[0].name == "*"
        ]
        self.has_gaps = has_gaps
        """Some code was skipped, and may bind any name."""
        self._mentions: dict[ast.AST, set[str]] = {}

    @cached_property
    def bound_names(self) -> set[str]:
        stored = {node.id for node in self.nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        return stored | {node.name for node in self.nodes if isinstance(node, _Named)}

    @cached_property
    def options(self) -> dict[str, ast.Call]:
        """Maps the name of each command-line option to the call that declares it, in argparse, Click or Abseil."""
        return {name: call for call in self.calls if _declares_option(call) and (name := _destination(call))}

    @cached_property
    def later_defaults(self) -> dict[str | None, ast.expr]:
        calls = (call for call in self.calls if called_name(call) == "set_defaults")
        return {word.arg: word.value for call in calls for word in call.keywords}

    @cached_property
    def _command_line(self) -> list[ast.expr]:
        """Returns the words that the script itself gives to its parser, as in `parse_args(["--size", "32"])`."""
        calls = (call for call in self.calls if called_name(call) in ("parse_args", "parse_known_args"))
        given = (part for call in calls for part in (*call.args, *(word.value for word in call.keywords)))
        return [word for part in given for word in self._words_of(part)]

    def _words_of(self, node: ast.expr, is_named: bool = False) -> list[ast.expr]:
        match node:
            case ast.List(words) | ast.Tuple(words):
                return [part for word in words for part in _split(word, "=")]
            case ast.Call(ast.Attribute(ast.Constant(str()) as line, "split")):
                return [part for word in _split(line, None) for part in _split(word, "=")]
            case ast.Name(name) if not is_named:
                assignments = (one for one in self.nodes if isinstance(one, ast.Assign))
                values = (one.value for one in assignments if code_of(one.targets[0]) == name)
                return [word for value in values for word in self._words_of(value, is_named=True)]
        return []

    def words_after(self, option: ast.Call) -> list[ast.expr] | None:
        """Returns what follows an option's flag on the script's own command line, or None if it is not there."""
        flags = {code_of(flag) for flag in option.args}
        places = [at for at, word in enumerate(self._command_line) if code_of(word) in flags]
        return self._command_line[places[-1] + 1 :] if places else None

    @cached_property
    def count_datasets(self) -> int:
        return sum(isinstance(node, ast.FunctionDef) and node.name == "__getitem__" for node in self.nodes)

    @cached_property
    def replaces_transform(self) -> bool:
        """Tells whether a finished Dataset gets another transform, as in `train_set.dataset.transform = ...`."""
        stored = (node for node in self.nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store))
        return any(node.attr == "transform" and code_of(node.value) != "self" for node in stored)

    @cached_property
    def pipeline_sites(self) -> list[ast.Call]:
        sites = (call for call in self.calls if is_compose(name := self._original(call)) or name in FACTORIES)
        return sorted(sites, key=lambda call: call.lineno)

    @cached_property
    def _leads(self) -> set[str]:
        """Returns the steps' names, and those of the functions and variables that lead to a step."""
        users: dict[str, set[str]] = defaultdict(set)
        for node in self.nodes:
            if isinstance(node, _Named):
                names = {node.name}
            elif isinstance(node, ast.Assign):
                names = {name for target in node.targets if (name := _own_name(target))}
            else:
                continue
            for mentioned in self.mentions(node):
                users[mentioned] |= names
        found = {called_name(call) for call in self.calls if self.makes_step(call)}
        waiting = list(found)
        while waiting:
            new = users[waiting.pop()] - found - {"__init__", "__call__", "forward"}
            found |= new
            waiting += new
        return found

    def _original(self, call: ast.Call) -> str:
        name = called_name(call)
        return self.imports.get(name, name).rpartition(".")[2]

    def makes_step(self, call: ast.Call) -> bool:
        name = self._original(call)
        if name in _ALSO_IN_MODELS:
            return False
        return name in STEP_NAMES or name in FACTORIES or is_compose(name)

    def count_steps(self, nodes: list[ast.stmt] | list[ast.expr]) -> int:
        return sum(isinstance(part, ast.Call) and self.makes_step(part) for node in nodes for part in ast.walk(node))

    def mentions(self, node: ast.AST) -> set[str]:
        if node not in self._mentions:
            self._mentions[node] = {name for part in ast.walk(node) if (name := _own_name(part))}
        return self._mentions[node]

    def leads_to_steps(self, node: ast.AST) -> bool:
        return not self._leads.isdisjoint(self.mentions(node))

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parent:
            yield (node := self.parent[node])

    def assigned_by(self, node: ast.AST) -> str:
        """Returns the name that the statement around `node` assigns to, if it does."""
        statement = next((one for one in self.ancestors(node) if isinstance(one, ast.stmt)), None)
        return code_of(statement.targets[0]) if isinstance(statement, ast.Assign) else ""

    def way_to(self, site: ast.AST) -> dict[ast.expr, bool]:
        """Returns the outcome that each condition must have for the flow to reach `site` within its function."""
        outcomes = {}
        for parent in self.ancestors(site):
            if isinstance(parent, ast.If | ast.IfExp) and site is not parent.test:
                outcomes[parent.test] = site in parent.body if isinstance(parent, ast.If) else site is parent.body
            for block in (getattr(parent, "body", None), getattr(parent, "orelse", None)):
                if isinstance(block, list) and site in block:
                    outcomes |= {test: False for earlier in block[: block.index(site)] for test in _exits(earlier)}
            if isinstance(parent, _Named):
                break
            site = parent
        return outcomes


def called_name(call: ast.Call) -> str:
    return _own_name(call.func)


def imported_by(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Yields each name that an import binds, with its full path."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            package = alias.name.partition(".")[0]
            yield (alias.asname, alias.name) if alias.asname else (package, package)
    elif isinstance(node, ast.ImportFrom):
        module = "." * node.level + (node.module or "")
        yield from ((alias.asname or alias.name, f"{module}.{alias.name}") for alias in node.names)


def _split(word: ast.expr, separator: str | None) -> list[ast.expr]:
    if isinstance(word, ast.Constant) and isinstance(word.value, str):
        return [ast.Constant(part) for part in word.value.split(separator)]
    return [word]


def _own_name(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def _exits(statement: ast.stmt) -> Iterator[ast.expr]:
    """Yields the conditions of an `if` and its `elif`s under which the function returns."""
    while isinstance(statement, ast.If):
        if isinstance(statement.body[-1], ast.Return):
            yield statement.test
        if len(statement.orelse) != 1:
            return
        statement = statement.orelse[0]


def _declares_option(call: ast.Call) -> bool:
    """Knows a declaration by its flag too, since scripts shorten `parser.add_argument` to `arg`."""
    has_flag = any(isinstance(node, ast.Constant) and str(node.value).startswith("--") for node in call.args[:2])
    is_named = called_name(call).startswith(("add_argument", "add_option", "option", "DEFINE_"))
    return is_named or (has_flag and bool(call.keywords))


def _destination(call: ast.Call) -> str | None:
    named = [word.value for word in call.keywords if word.arg == "dest"]
    nodes = named or (call.args[:1] if called_name(call).startswith("DEFINE_") else call.args)
    flags = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    flags.sort(key=lambda flag: not flag.startswith("--"))
    return flags[0].lstrip("-").replace("-", "_") if flags else None
