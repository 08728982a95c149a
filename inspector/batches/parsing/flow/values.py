"""This module defines what a name can stand for, besides numbers, texts, tuples, lists and dicts."""

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple
from weakref import WeakKeyDictionary

from inspector.batches.parsing.flow.operations import FAILURES

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
NOTHING: Any = object()
BARE_LIST = "steps"
"""This is the name of a `StepCall` that stands for steps with no `Compose` around them."""
_LONGEST_CODE = 70
_MOST_PARTS = 2000
_MOST_STAGES = 24
_CODES: WeakKeyDictionary[ast.AST, str] = WeakKeyDictionary()


class Premise(NamedTuple):
    """A premise is the outcome of a condition, on which the values that follow from it rest."""

    text: str = ""
    """This sentence tells the user of a guess, and is empty if there was none."""
    name: str = ""
    """A value for this name would settle the guess."""
    side: str = ""
    """A switch between training and validation took this side."""
    is_overruled: bool = False
    """The code takes the other branch, unless it is started with other options."""
    takes_readers_name: bool = False
    """The guess is about a setting, which the user knows by the code that reads it."""


Premises = tuple[Premise, ...]


class Stage(NamedTuple):
    """A stage is a pipeline, a step, or code that is not followed, which a picture goes through."""

    step: Any
    node: ast.AST
    premises: Premises
    positional: int = 0
    """It is called with this many arguments by position."""
    takes_mask: bool = False
    is_function: bool = False
    """The step stands for one of torchvision's functions."""
    form: str | None = None
    """The picture arrives in this form."""
    made_by: "Open | None" = None
    """This code changed the picture last, after the stage before."""

    @property
    def is_arithmetic(self) -> bool:
        return isinstance(self.step, Open) and self.step.operation is not None


@dataclass(frozen=True, eq=False)
class Trail:
    """A trail is what has happened to a picture so far."""

    reading: ast.Call | None = None
    """This call read it from its file."""
    mode: str | None = None
    """It reaches the first step in this one of the `IMAGE_MODES`."""
    form: str | None = None
    """It is now `pillow`, an `array`, a `tensor` or v2's `mask`."""
    stages: tuple[Stage, ...] = ()
    last_change: "Open | None" = None
    """This code has changed its form, type or axes since the last stage."""
    is_mask: bool = False
    """It has gone into a call as the image's partner."""
    is_sure: bool = True
    """No guess lies between the file and the first step."""

    @property
    def steps(self) -> list["StepCall"]:
        return [stage.step for stage in self.stages if isinstance(stage.step, StepCall)]

    def through(self, stage: Stage, form: str | None = None) -> "Trail":
        """Returns the trail after the stage, which leaves the picture in `form`."""
        if len(self.stages) >= _MOST_STAGES and not isinstance(stage.step, StepCall):
            return replace(self, form=None)  # The verdict rests on the earlier ones already.
        stage = stage._replace(form=self.form, made_by=self.last_change)
        return replace(self, form=form, stages=(*self.stages, stage), last_change=None)


@dataclass(frozen=True, eq=False)
class Sample:
    """A sample is what a Dataset returns."""

    image: Trail
    mask: Trail | None
    is_own: bool
    """The script defines the Dataset."""
    is_seeded: bool
    """The Dataset sets a random seed, as it would to give image and mask the same draws."""
    views: int
    """It holds the image this many times."""
    is_for_validation: bool


class Label(NamedTuple):
    """A label is a name or a key that a step or a pipeline was stored under."""

    name: str
    depth: int
    """This many functions were under way."""


class Use(NamedTuple):
    """A use is a place where the script does something with a pipeline."""

    kind: Literal["passed", "called", "returned"]
    words: str = ""
    """The code around the place may tell what the pipeline is for."""
    keyword: str = ""
    """The pipeline was passed under this keyword."""
    leaves_script: bool = False
    """It was passed to code that is not followed."""


@dataclass
class Cell:
    value: Any
    premises: Premises = ()
    is_derived: bool = False
    """The value was computed from the same name's earlier one, which is the one that the user's answer replaces."""


@dataclass(eq=False)
class Scope:
    parent: "Scope | None" = None
    cells: dict[str, Cell] = field(default_factory=dict)

    def find(self, name: str) -> Cell | None:
        return self.cells.get(name) or (self.parent.find(name) if self.parent else None)


@dataclass(eq=False)
class Open:
    """An open value is one that the code does not settle."""

    node: ast.AST
    origin: Literal["unbound", "import", "outside", "result"] = "outside"
    alias: str = ""
    """The user knows the value by this name, and not by the code that made it."""
    path: str = ""
    """This is the dotted name, with the imports expanded."""
    callee: "Open | None" = None
    arguments: "Arguments | None" = None
    trail: Trail | None = None
    """The value is a picture, or holds one as its first part."""
    mask_trail: Trail | None = None
    """The value holds a mask as its second part."""
    is_measured: bool = False
    """The value is a picture's attribute, such as its size, or a part of one."""
    likely: Any = NOTHING
    """The code itself falls back on this value. If it is None, conditions take the value to be missing."""
    is_number: bool = False
    """The code uses it as in `(size, size)`."""
    operation: Callable[..., Any] | None = None
    """This computes the value from the `operands`, once those have stand-ins."""
    operands: tuple[Any, ...] = ()
    depth: int = 0
    premises: Premises = ()
    members: Scope = field(default_factory=Scope)

    @property
    def name(self) -> str:
        return self.alias or code_of(self.node)


@dataclass(eq=False)
class Spread:
    """This stands for `*values`, where their number is open."""

    values: Open


@dataclass(eq=False)
class Function:
    node: Definition
    scope: Scope
    owner: "Class | None" = None
    receiver: Any = NOTHING

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "")

    def is_decorated(self, *names: str) -> bool:
        return any(code_of(one).endswith(names) for one in getattr(self.node, "decorator_list", ()))


@dataclass(eq=False)
class Class:
    node: ast.ClassDef
    bases: list[Any]
    members: Scope


@dataclass(eq=False)
class Instance:
    of: Class
    node: ast.AST
    members: Scope
    premises: Premises = ()
    arguments: "Arguments | None" = None
    pipeline: "StepCall | None" = None
    """Its class derives from `Compose`, whose initializer got this."""


@dataclass(eq=False)
class Arguments:
    positional: list[Any] = field(default_factory=list)
    keywords: dict[str, Any] = field(default_factory=dict)
    rest: Open | None = None
    """This is a `**mapping` whose keys are open."""
    premises: Premises = ()
    reassigned: set[str] = field(default_factory=set)
    """These keywords were assigned to the finished step, and so replace any argument in their position."""

    def followed_by(self, later: "Arguments") -> "Arguments":
        """Returns all arguments of a call to a `partial`."""
        positional, keywords = self.positional + later.positional, self.keywords | later.keywords
        return Arguments(positional, keywords, later.rest or self.rest, merged(self.premises, later.premises))


@dataclass(eq=False)
class StepCall:
    """This records that the code makes a library's step, or something like a `Compose`."""

    name: str
    library: str
    arguments: Arguments
    node: ast.AST
    context: Premises = ()
    """The call lies in branches that were taken on these premises."""
    functions: tuple[Function, ...] = ()
    """These functions were under way, the innermost first."""
    labels: list[Label] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    is_replaced: bool = False
    assigned_to: str = ""
    """The statement that makes it assigns to this name, as in `train_set = ImageFolder(root, Compose(...))`."""
    trail: Trail = field(default_factory=Trail)
    """This is the longest trail that leads through it."""
    wrapper: ast.Call | None = None
    """This call makes a transform of another kind from it, as `TwoCrops(pipeline)` does."""

    @property
    def is_list(self) -> bool:
        return self.name == BARE_LIST

    @property
    def is_pipeline(self) -> bool:
        return self.name in ("Compose", BARE_LIST)

    @property
    def premises(self) -> Premises:
        return merged(self.context, self.arguments.premises)

    @property
    def contents(self) -> list[Any]:
        """Returns the arguments that hold a container's steps."""
        given = self.arguments
        named = [given.keywords[key] for key in ("first", "second", "transforms") if key in given.keywords]
        if self.name == "OneOrOther":
            return [part for part in (*given.positional[:3], *named) if part is not None]
        return named or given.positional[:1] or list(given.keywords.values())[:1]


class TooMany(ValueError):
    """A value has more parts than any argument needs. A list that holds itself has."""


def code_of(node: ast.AST) -> str:
    """Returns the node's code on one short line."""
    if node not in _CODES:
        text = " ".join(ast.unparse(node).split())
        _CODES[node] = text if len(text) <= _LONGEST_CODE else text[: _LONGEST_CODE - 1] + "…"
    return _CODES[node]


def line_of(node: ast.AST) -> int:
    return getattr(node, "lineno", 1)


def merged(*groups: Iterable[Premise]) -> Premises:
    return tuple(dict.fromkeys(premise for group in groups for premise in group))


def as_read_by(node: ast.AST, premises: Premises) -> Premises:
    """Gives the guesses about a setting the name under which `node` reads it."""
    name = code_of(node)
    return tuple(Premise(one.text, name) if one.takes_readers_name else one for one in premises)


def parts_of(value: Any, into_steps: bool = False) -> Iterator[Any]:
    """Yields the value and all that it holds."""
    waiting, count = [value], 0
    while waiting:
        yield (part := waiting.pop())
        if (count := count + 1) > _MOST_PARTS * (20 if into_steps else 1):
            raise TooMany
        if isinstance(part, tuple | list | dict):
            waiting += reversed(part.values() if isinstance(part, dict) else part)
        elif into_steps and isinstance(part, StepCall):
            waiting += (part.arguments.keywords, part.arguments.positional)


def is_settled(value: Any) -> bool:
    """Tells whether the value is made of literals alone."""
    try:
        return all(isinstance(part, int | float | str | tuple | list | dict | None) for part in parts_of(value))
    except TooMany:
        return False


def has_spread(items: Any) -> bool:
    """Tells whether a list holds an open number of items, so that positions in it are not known."""
    return isinstance(items, tuple | list) and any(isinstance(item, Spread) for item in items)


def roots_of(value: Any) -> list[Open]:
    """Returns the open values that this one is computed from."""
    roots: list[Open] = []
    for part in parts_of(value):
        if isinstance(part, Spread):
            roots.append(part.values)
        elif isinstance(part, Open):
            roots += roots_of(part.operands) if part.operation else [part]
    return roots


def likely_value(value: Any) -> Any:
    """Computes a value from the code's own fallbacks, as in `float(cfg.get("p", 0.5))`, or returns `NOTHING`."""
    roots = roots_of(value)
    if not roots or any(root.likely is NOTHING or root.likely is None or not is_settled(root.likely) for root in roots):
        return NOTHING
    try:
        return resolved(value, lambda root: resolved(root.likely, lambda _: None))
    except FAILURES:
        return NOTHING


def resolved(value: Any, value_of: Callable[[Open], Any]) -> Any:
    """Computes a value with `value_of(root)` in place of each of its roots. Lists become tuples."""
    match value:
        case Open(operation=None):
            return value_of(value)
        case Open(operation=operation) if operation:
            return resolved(operation(*resolved(value.operands, value_of)), value_of)
        case tuple() | list():
            items: list[Any] = []
            for one in value:
                items += resolved(one.values, value_of) if isinstance(one, Spread) else [resolved(one, value_of)]
            return tuple(items)
        case dict():
            return {key: resolved(item, value_of) for key, item in value.items()}
    return value
