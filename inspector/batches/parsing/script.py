"""This module looks up what the names in a script stand for, without running it."""

import ast
from collections import defaultdict
from collections.abc import Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Script:
    def __init__(self, tree: ast.Module) -> None:
        self.nodes = list(ast.walk(tree))
        self.parent = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self._imports = dict(self._imported())
        self._assignments: dict[tuple[ast.AST, str], list[ast.expr | None]] = defaultdict(list)
        self._tree = tree
        for node in self.nodes:
            for target, value in _bindings(node):
                self._assignments[self._scope_of(target), ast.unparse(target)].append(value)

    def full_name(self, node: ast.expr) -> str:
        """Expands a name by the script's imports, as from `T.Resize` to `torchvision.transforms.Resize`."""
        head, dot, rest = ast.unparse(node).partition(".")
        return self._imports.get(head, head) + dot + rest

    def meanings(self, node: ast.Name | ast.Attribute) -> list[ast.expr | None]:
        """Returns every expression that the name may stand for, with None for one that cannot be read."""
        text = ast.unparse(node)
        for scope in self._scopes_around(node):
            parameter = self._arguments_for(scope, text) if isinstance(scope, Function) else []
            if found := [*self._assignments.get((scope, text), ()), *parameter]:
                return found
        return self._attribute_meanings(node) if isinstance(node, ast.Attribute) else []

    def _imported(self) -> Iterator[tuple[str, str]]:
        for node in self.nodes:
            if isinstance(node, ast.Import):
                yield from ((alias.asname, alias.name) for alias in node.names if alias.asname)
            elif isinstance(node, ast.ImportFrom):
                yield from ((alias.asname or alias.name, f"{node.module}.{alias.name}") for alias in node.names)

    def _scopes_around(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parent:
            node = self.parent[node]
            if isinstance(node, Function | ast.ClassDef | ast.Module):
                yield node

    def _scope_of(self, target: ast.expr) -> ast.AST:
        """`self.size` belongs to the class, whichever method sets it."""
        scopes = list(self._scopes_around(target))
        is_member = ast.unparse(target).startswith("self.")
        return next((scope for scope in scopes if is_member and isinstance(scope, ast.ClassDef)), scopes[0])

    def _arguments_for(self, function: Function, name: str) -> list[ast.expr | None]:
        """Returns what the function's callers pass for a parameter, or else its default."""
        signature, owner = function.args, self.parent[function]
        positional = [argument.arg for argument in (*signature.posonlyargs, *signature.args)]
        defaults: dict[str, ast.expr | None] = dict(
            zip(reversed(positional), reversed(signature.defaults), strict=False)
        )
        defaults |= dict(zip((argument.arg for argument in signature.kwonlyargs), signature.kw_defaults, strict=True))
        if name not in (*positional, *defaults):
            return []
        called = owner.name if isinstance(owner, ast.ClassDef) and function.name == "__init__" else function.name
        positional = positional[1:] if positional[:1] in (["self"], ["cls"]) else positional
        passed = []
        for call in self.nodes:
            if isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2] == called:
                given = {word.arg: word.value for word in call.keywords}
                given = dict(zip(positional, call.args, strict=False)) | given
                is_opaque = None in given or any(isinstance(argument, ast.Starred) for argument in call.args)
                passed.append(None if is_opaque else given.get(name, defaults.get(name)))
        return passed or [defaults.get(name)]

    def _attribute_meanings(self, node: ast.Attribute) -> list[ast.expr | None]:
        """Looks up a class's constant, also through an instance, or else the default of an argparse option."""
        owners = [node.value, *(self.meanings(node.value) if isinstance(node.value, ast.Name) else ())]
        for owner in filter(None, owners):
            if isinstance(owner, ast.Call) and (
                given := [word.value for word in owner.keywords if word.arg == node.attr]
            ):
                return [*given]
            name = ast.unparse(owner.func if isinstance(owner, ast.Call) else owner)
            for scope in self.nodes:
                if isinstance(scope, ast.ClassDef) and scope.name == name:
                    on_instance = self._assignments.get((scope, f"self.{node.attr}"))
                    return [*(on_instance or self._assignments.get((scope, node.attr), []))]
        return [default for call in self.nodes if (default := _option_default(call, node.attr))]


def _bindings(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr | None]]:
    """Yields each name that the node assigns, with its value. After a loop, `+=` or `append`, that is unknown."""
    if isinstance(node, ast.Assign):
        for target in node.targets:
            yield from _unpacked(target, node.value)
    elif isinstance(node, ast.AnnAssign) and node.value:
        yield node.target, node.value
    elif isinstance(node, ast.AugAssign | ast.For | ast.comprehension):
        yield from _unpacked(node.target, None)
    elif isinstance(node, ast.Attribute) and node.attr in ("append", "extend", "insert", "update"):
        yield node.value, None


def _unpacked(target: ast.expr, value: ast.expr | None) -> Iterator[tuple[ast.expr, ast.expr | None]]:
    if isinstance(target, ast.Tuple | ast.List):
        for position, part in enumerate(target.elts):
            yield from _unpacked(part, value and ast.copy_location(ast.Subscript(value, ast.Constant(position)), value))
    else:
        yield (target.value, None) if isinstance(target, ast.Subscript) else (target, value)


def _option_default(call: ast.AST, name: str) -> ast.expr | None:
    if isinstance(call, ast.Call) and ast.unparse(call.func).endswith(".add_argument"):
        flags = [str(flag.value).lstrip("-").replace("-", "_") for flag in call.args if isinstance(flag, ast.Constant)]
        return next((word.value for word in call.keywords if word.arg == "default" and name in flags), None)
    return None
