"""This layer follows calls: into the script's own functions and classes, and up to the libraries' steps."""

import ast
from abc import abstractmethod
from dataclasses import replace
from typing import Any

from inspector.batches.parsing.flow.images import Images
from inspector.batches.parsing.flow.script import called_name
from inspector.batches.parsing.flow.state import MOST_LOOKUPS, is_step_list, member_of, method_of
from inspector.batches.parsing.flow.trails import FORMS, pictures_in
from inspector.batches.parsing.flow.values import (
    NOTHING,
    Arguments,
    Cell,
    Class,
    Definition,
    Function,
    Instance,
    Open,
    Premises,
    Scope,
    Spread,
    StepCall,
    Trail,
    Use,
    code_of,
    merged,
)
from inspector.batches.parsing.library import (
    ANY_LIBRARY,
    ELSEWHERE,
    NOT_SIMULATED,
    STEP_NAMES,
    is_compose,
    is_factory,
    last_name,
    library_of,
)
from inspector.batches.parsing.words import (
    TRAIN,
    VALIDATION,
    is_augmenting_flag,
    side_of_flag,
    side_of_word,
    speaks_of_transforms,
)

_DEEPEST_CALL = 12
_DEEPEST_BASE = 4
_MOST_SIDE_TRIPS = 20
"""A function that leads to no step may still return a size, so it is followed this often."""


class Calls(Images):
    @abstractmethod
    def result_of(self, body: list[ast.stmt]) -> Any: ...

    def call(self, node: ast.Call) -> Any:
        method = node.func if isinstance(node.func, ast.Attribute) else None
        if method and isinstance(method.value, ast.Call) and called_name(method.value) == "super":
            return self._call_on_base(method.attr, node)
        holder = self.value(method.value) if method else NOTHING
        with self.apart() as of_arguments:
            arguments, premises = self._arguments(node)
        if method and (result := self.method(holder, method.attr, arguments, node)) is not NOTHING:
            self.gathered += of_arguments
            return result
        callee = self.member(holder, method.attr, method) if method else self.value(node.func)
        is_followed = isinstance(callee, Function) or (isinstance(callee, Class) and not is_compose(callee.node.name))
        if not is_followed:  # Otherwise the result rests only on the arguments that it is made from.
            self.gathered += of_arguments
        if isinstance(callee, Open):
            self.doubt_changes_by(node, [holder, *arguments.positional, *arguments.keywords.values()])
        return self._applied(callee, arguments, node, premises, holder)

    def enter(
        self,
        function: Function,
        arguments: Arguments | None,
        node: ast.AST,
        premises: dict[int | str, Premises] | None = None,
    ) -> Any:
        """Follows a call of the script's own function. Without `arguments`, the caller is not in the script."""
        definition = function.node
        if not self._is_worth_entering(function):
            return Open(node, "result")
        self.entered[definition] += 1
        with self.inside(Scope(function.scope)), self.assuming(), self.apart() as own:
            self.stack.append(function)
            self._bind_parameters(function, arguments, premises or {})
            body = definition.body
            result = self.result_of(body) if isinstance(body, list) else self.value(body)
            self.stack.pop()
        self.gathered += [premise for premise in own if premise not in self.context]
        is_opaque = isinstance(result, Open) and result.origin == "result" and not result.operation
        return replace(result, node=node, alias="") if is_opaque else result

    def instantiate(
        self, of: Class, arguments: Arguments | None, node: ast.AST, premises: dict[int | str, Premises] | None = None
    ) -> Instance:
        instance = Instance(of, node, Scope(), self.context, arguments)
        self.instances.append(instance)
        with self.apart():
            if initializer := method_of(instance, "__init__"):
                self.enter(initializer, arguments, node, premises)
            elif arguments:
                self._fill_fields(instance, arguments)
            if finisher := method_of(instance, "__post_init__"):
                self.enter(finisher, Arguments(), node)
        return instance

    def _fill_fields(self, instance: Instance, arguments: Arguments) -> None:
        """Initializes a dataclass, or a class that works like one."""
        fields = _fields_of(instance.of)
        given = dict(zip(fields, arguments.positional, strict=False)) | arguments.keywords
        if arguments.rest:
            given = {name: self.member(arguments.rest, name, ast.Name(name)) for name in fields} | given
        instance.members.cells |= {name: Cell(value, arguments.premises) for name, value in given.items()}

    def _arguments(self, node: ast.Call) -> tuple[Arguments, dict[int | str, Premises]]:
        """Returns the arguments, and the premises of each by its position or keyword."""
        arguments = Arguments()
        premises: dict[int | str, Premises] = {}
        with self.tracing() as of_all:
            for part in node.args:
                position = len(arguments.positional)
                with self.tracing() as own:
                    arguments.positional += self.items([part])
                premises |= dict.fromkeys(range(position, len(arguments.positional)), merged(own))
            for word in node.keywords:
                value, rests_on = self.traced(word.value)
                if word.arg or isinstance(value, dict):
                    given = {word.arg: value} if word.arg else {str(key): item for key, item in value.items()}
                    arguments.keywords |= given
                    premises |= {key: merged(rests_on, self.marks_on(value, key)) for key in given}
                else:
                    arguments.rest = value if isinstance(value, Open) else Open(word.value, "result")
        arguments.premises = merged(of_all, *premises.values())
        return arguments, premises

    def _applied(
        self, callee: Any, arguments: Arguments, node: ast.Call, premises: dict[int | str, Premises], holder: Any = None
    ) -> Any:
        match callee:
            case Class() if is_compose(callee.node.name) and _takes_steps(arguments):
                own = self._own_steps(callee, arguments, node, premises)
                return own or self.record("Compose", ELSEWHERE, _as_one_list(arguments), node)
            case Class() if is_settings(callee) and (result := self.settings(arguments)) is not NOTHING:
                return result
            case Class():
                self._note_uses(arguments, node)
                instance = self.instantiate(callee, arguments, node, premises)
                return instance.pipeline or instance
            case Open(callee=Open(path="functools.partial" | "partial"), arguments=Arguments([inner, *rest]) as preset):
                return self._applied_in_part(inner, replace(preset, positional=rest).followed_by(arguments), node)
            case Function():
                self._note_uses(arguments, node)
                return self.enter(callee, arguments, node, premises)
            case Instance() if _gets_picture(arguments) and (method := method_of(callee, "__call__", "forward")):
                return self.enter(method, arguments, node, premises)
            case StepCall() if not self.is_in_image_folder:
                callee.uses.append(Use("called", self.stack[-1].name if self.stack else ""))
            case Open():
                if made := self._step(callee, arguments, node):
                    return made
                converts_picture = called_name(node) in FORMS and _gets_picture(arguments)
                if not converts_picture and (result := self.builtin(callee, arguments, node)) is not NOTHING:
                    return result
        named = callee if isinstance(callee, Open) else None
        is_image_folder = named is not None and named.path.endswith(("datasets.ImageFolder", "folder.ImageFolder"))
        self._note_uses(arguments, node, leaves_script=not is_image_folder and called_name(node) != "print")
        result = Open(node, "result", callee=named, arguments=arguments, premises=self.context)
        self.follow_pictures(result, callee, holder, arguments, premises)
        if is_image_folder:
            self._load_as_image_folder(arguments, node)
        if called_name(node)[:1].isupper():  # An object of settings keeps its keywords as attributes.
            result.members.cells |= {key: Cell(value, premises[key]) for key, value in arguments.keywords.items()}
        if named and is_factory(named.path or named.name):
            pipeline = self.record("Compose", ELSEWHERE, Arguments([[Spread(result)]]), node)
            pipeline.uses.append(Use("called", _flags_in(arguments)))
            return pipeline
        return result

    def _applied_in_part(self, callee: Any, arguments: Arguments, node: ast.Call) -> Any:
        places: list[int | str] = [*range(len(arguments.positional)), *arguments.keywords]
        return self._applied(callee, arguments, node, dict.fromkeys(places, arguments.premises))

    def _own_steps(
        self, of: Class, arguments: Arguments, node: ast.Call, premises: dict[int | str, Premises]
    ) -> StepCall | None:
        """Returns the pipeline of a class like `Compose` whose initializer adds steps to those that it gets."""
        initializer = member_of(of, "__init__")
        if not initializer or not isinstance(initializer.value, Function):
            return None
        if not self.script.leads_to_steps(initializer.value.node):
            return None
        instance = self.instantiate(of, arguments, node, premises)
        kept = next((cell for cell in instance.members.cells.values() if is_step_list(cell.value)), None)
        if kept:
            return self.record("Compose", ELSEWHERE, Arguments([kept.value], premises=kept.premises), node)
        return instance.pipeline

    def _load_as_image_folder(self, arguments: Arguments, node: ast.Call) -> None:
        """Gives the transform an image as ImageFolder does, and takes the result for a sample."""
        transform = arguments.keywords.get("transform", next(iter(arguments.positional[1:]), None))
        if transform is None or "loader" in arguments.keywords or self.is_in_image_folder:
            return
        image = Open(node, trail=Trail(node, None, "pillow"))
        self.is_in_image_folder = True
        with self.apart():
            self.note_sample(self._applied_in_part(transform, Arguments([image]), node))
        self.is_in_image_folder = False

    def _step(self, callee: Open, arguments: Arguments, node: ast.Call) -> StepCall | None:
        name = last_name(callee.path)
        library = library_of(callee.path, callee.origin == "import")
        if is_compose(name) and (_takes_steps(arguments) or library != ELSEWHERE):
            is_original = name in ("Compose", "ReplayCompose") and library != ELSEWHERE
            if is_original:
                return self.record("Compose", library, arguments, node)
            return self.record("Compose", ELSEWHERE, _as_one_list(arguments), node)
        if callee.path.endswith("nn.Sequential") and is_step_list(arguments.positional):
            return self.record("Compose", ELSEWHERE, replace(arguments, positional=[arguments.positional]), node)
        is_claimed = library != ANY_LIBRARY and name[:1].isupper() and not name.endswith(("Params", "Mode", "Policy"))
        if name == "Lambda" or (library != ELSEWHERE and (name in STEP_NAMES or name in NOT_SIMULATED or is_claimed)):
            return self.record(name, library, arguments, node)
        return None

    def _call_on_base(self, name: str, node: ast.Call) -> Any:
        arguments, premises = self._arguments(node)
        current = self.stack[-1] if self.stack else None
        for base in current.owner.bases if current and current.owner else ():
            cell = member_of(base, name) if isinstance(base, Class) else None
            if current and cell and isinstance(cell.value, Function):
                return self.enter(replace(cell.value, receiver=current.receiver), arguments, node, premises)
            if name == "__init__" and isinstance(base, Open) and is_compose(last_name(base.path)):
                if current and isinstance(current.receiver, Instance):
                    current.receiver.pipeline = self._step(base, arguments, node)
                return None
        self._note_uses(arguments, node)
        return Open(node, "result")

    def _note_uses(self, arguments: Arguments, node: ast.Call, leaves_script: bool = False) -> None:
        """Notes the words around a call that takes a pipeline, since they tell what the pipeline is for."""
        for keyword, value in (*(("", value) for value in arguments.positional), *arguments.keywords.items()):
            if speaks_of_transforms(keyword):
                note_wrapper(value)
            is_step = isinstance(value, StepCall) and not value.is_pipeline
            if is_step_list(value) or (is_step and speaks_of_transforms(keyword)):
                value = self.as_pipeline(value, node)
            if isinstance(value, StepCall) and len(value.uses) < 20:
                statement = self.script.parent.get(node)
                targets = statement.targets if isinstance(statement, ast.Assign) else []
                others = [
                    part
                    for part in (*node.args, *(word.value for word in node.keywords))
                    if not self.script.leads_to_steps(part)
                ]
                around = " ".join(code_of(part) for part in (*targets, node.func, *others))
                value.uses.append(Use("passed", _flags_in(arguments) or around, keyword, leaves_script))

    def _is_worth_entering(self, function: Function) -> bool:
        definition = function.node
        if len(self.stack) >= _DEEPEST_CALL or sum(definition is outer.node for outer in self.stack) > 1:
            return False
        has_time = self.entered[definition] < _MOST_SIDE_TRIPS and self.budget.left > MOST_LOOKUPS // 10
        return has_time or self.script.leads_to_steps(definition)

    def _bind_parameters(
        self, function: Function, arguments: Arguments | None, premises: dict[int | str, Premises]
    ) -> None:
        signature, cells = function.node.args, self.scope.cells
        ordered = [*signature.posonlyargs, *signature.args]
        defaults = _defaults_of(function.node)
        if function.receiver is not NOTHING and ordered:
            cells[ordered.pop(0).arg] = Cell(function.receiver)
        given = arguments or Arguments()
        spread_at = next((at for at, value in enumerate(given.positional) if isinstance(value, Spread)), None)
        positional, keywords = given.positional[:spread_at], dict(given.keywords)
        for at, parameter in enumerate((*ordered, *signature.kwonlyargs)):
            name = parameter.arg
            if at < min(len(positional), len(ordered)):
                cells[name] = Cell(positional[at], premises.get(at, ()))
            elif name in keywords:
                cells[name] = Cell(keywords.pop(name), premises.get(name, ()))
            else:
                is_hidden = spread_at is not None or given.rest is not None
                cells[name] = Cell(
                    self._left_out(function, parameter, defaults.get(name), arguments is None, is_hidden)
                )
        if rest := signature.vararg:
            cells[rest.arg] = Cell(tuple(given.positional[len(ordered) :]) if arguments else Open(rest, alias=rest.arg))
        if rest := signature.kwarg:
            cells[rest.arg] = Cell(
                keywords if arguments and not given.rest else Open(rest, alias=rest.arg), given.premises
            )

    def _left_out(
        self, function: Function, parameter: ast.arg, default: ast.expr | None, has_no_caller: bool, is_hidden: bool
    ) -> Any:
        """Returns the value of a parameter that the call does not show."""
        name, unknown = parameter.arg, Open(parameter, alias=parameter.arg)
        if has_no_caller and name in self.script.options and getattr(function.node, "decorator_list", None):
            return self.option(name, ast.copy_location(ast.Name(name), parameter))
        if default is None:
            annotation = self.scope.find(code_of(parameter.annotation)) if parameter.annotation else None
            if annotation and isinstance(of := annotation.value, Class) and not member_of(of, "__init__"):
                return self.instantiate(of, None, parameter)
            return unknown
        with self.inside(Scope(function.scope, function.owner.members.cells if function.owner else {})):
            value = self.value(default)
        if not has_no_caller and not is_hidden:
            return value
        is_switch = side_of_word(value) if isinstance(value, str) else side_of_flag(name)
        if is_switch or (is_augmenting_flag(name) and value is False):
            return unknown
        return replace(unknown, likely=value) if is_hidden or value is None else value


def note_wrapper(transform: Any) -> None:
    """Tells a pipeline that it is only an argument of what serves as the transform."""
    if not isinstance(transform, Instance | Open) or not isinstance(transform.node, ast.Call):
        return
    if isinstance(transform, Instance) and not method_of(transform, "__call__", "forward"):
        return
    given = transform.arguments or Arguments()
    is_applied = isinstance(transform, Open) and transform.trail is not None
    for value in (*given.positional, *given.keywords.values()):
        if isinstance(value, StepCall) and not is_applied:
            value.wrapper = transform.node


def _gets_picture(arguments: Arguments) -> bool:
    return bool(pictures_in([*arguments.positional, *arguments.keywords.values()]))


def is_settings(of: Class) -> bool:
    """Tells whether a class is a dict that takes attributes."""
    return any(isinstance(base, Open) and base.path == "dict" for base in of.bases)


def _fields_of(of: Class, depth: int = 0) -> list[str]:
    """Returns a dataclass's fields in the order of its arguments, where those of its bases come first."""
    bases = [base for base in reversed(of.bases) if isinstance(base, Class) and depth < _DEEPEST_BASE]
    inherited = [name for base in bases for name in _fields_of(base, depth + 1)]
    declared = (line for line in of.node.body if isinstance(line, ast.AnnAssign))
    own = [code_of(line.target) for line in declared if "ClassVar" not in code_of(line.annotation)]
    return list(dict.fromkeys(inherited + own))


def _defaults_of(definition: Definition) -> dict[str, ast.expr | None]:
    signature = definition.args
    ordered = reversed([*signature.posonlyargs, *signature.args])
    pairs = (
        *zip(ordered, reversed(signature.defaults), strict=False),
        *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
    )
    return {parameter.arg: default for parameter, default in pairs}


def _takes_steps(arguments: Arguments) -> bool:
    given = [*arguments.positional, *arguments.keywords.values()]
    return bool(given) and isinstance(given[0], list | tuple | Open | StepCall | Instance | Spread)


def _as_one_list(arguments: Arguments) -> Arguments:
    """Keeps only the steps of a look-alike, which may take them as a list or one by one."""
    given = arguments.positional or list(arguments.keywords.values())
    return Arguments([given[0] if given and isinstance(given[0], list | tuple) else given], premises=arguments.premises)


def _flags_in(arguments: Arguments) -> str:
    """Returns the side that a call states, as `train=False` and `split="val"` do."""
    for keyword, value in arguments.keywords.items():
        if isinstance(value, bool) and (side := side_of_flag(keyword)):
            opposite = VALIDATION if side == TRAIN else TRAIN
            return side if value else opposite
    texts = (value for value in (*arguments.keywords.values(), *arguments.positional) if isinstance(value, str))
    return next(filter(None, map(side_of_word, texts)), "")
