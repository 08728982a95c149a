"""This module holds the state of one pass through a script, and looks up its names."""

import ast
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from inspector.batches.parsing.flow.script import Script
from inspector.batches.parsing.flow.values import (
    BARE_LIST,
    Arguments,
    Cell,
    Class,
    Function,
    Instance,
    Label,
    Open,
    Premise,
    Premises,
    Sample,
    Scope,
    Stage,
    StepCall,
    as_read_by,
    code_of,
    is_settled,
    merged,
)
from inspector.batches.parsing.library import ALBUMENTATIONS, ELSEWHERE, STEP_NAMES, constant_at, is_compose
from inspector.batches.parsing.words import TRAIN
from inspector.batches.pipeline import InvalidStep
from inspector.batches.steps import STEP_TYPES

MOST_LOOKUPS = 400_000
_MOST_PREMISES = 40
_MOST_BASES = 50
_DEEPEST_SETTING = 3


class OutOfLookups(InvalidStep):
    def __init__(self) -> None:
        super().__init__(
            f"The code needs more than {MOST_LOOKUPS:,} look-ups, which is the limit. Give the transforms alone."
        )


@dataclass
class Budget:
    """All passes through a script share one budget."""

    left: int = MOST_LOOKUPS

    def spend(self, lookups: int = 1) -> None:
        self.left -= lookups
        if self.left < 0:
            raise OutOfLookups


@dataclass
class Answers:
    """These are the user's values for names in the code."""

    values: Mapping[str, Any] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)
    settable: dict[ast.AST, None] = field(default_factory=dict)
    """These expressions read a plain value, which an answer could replace."""

    def take(self, name: str) -> Any:
        self.used.add(name)
        return self.values[name]


@dataclass(frozen=True)
class Plan:
    """A plan says which way a pass goes where the code leaves that open."""

    side: str = TRAIN
    overrules_switches: bool = False
    outcomes: Mapping[ast.expr, bool] = field(default_factory=dict)
    """These conditions come out as given, whatever the code says."""


class State:
    def __init__(self, script: Script, answers: Answers, plan: Plan, budget: Budget) -> None:
        self.script = script
        self.answers = answers
        self.plan = plan
        self.budget = budget
        self.module = self.scope = Scope()
        self.stack: list[Function] = []
        self.context: Premises = ()
        """The flow is inside branches that were taken on these premises."""
        self.gathered: list[Premise] = []
        """The values that the current expression has read rest on these premises."""
        self.made: list[StepCall] = []
        self.loose_steps: list[Any] = []
        """These are the values of the expressions that stand alone at the top level."""
        self.resizes: list[Stage] = []
        self.samples: list[Sample] = []
        self.functions: dict[ast.AST, Function] = {}
        self.presets: dict[ast.AST, Arguments] = {}
        """A `partial` has fixed these arguments of a function."""
        self.instances: list[Instance] = []
        self.entered: Counter[ast.AST] = Counter()
        self.open_sides: set[str] = set()
        """Switches that the code leaves open ask for these sides."""
        self.has_settled_switch = False
        self._marks: dict[tuple[int, Any], tuple[object, Premises]] = {}
        self._wrappers: dict[int, StepCall] = {}
        self._strangers: dict[str, Open] = {}

    @contextmanager
    def apart(self) -> Iterator[list[Premise]]:
        """Gathers premises in a list of their own. The surrounding expression does not rest on them."""
        outer, self.gathered = self.gathered, []
        try:
            yield self.gathered
        finally:
            self.gathered = outer

    @contextmanager
    def tracing(self) -> Iterator[list[Premise]]:
        """Gathers premises in a list of their own. The surrounding expression rests on those that are left in it."""
        with self.apart() as own:
            yield own
        self.gathered += merged(own)

    @contextmanager
    def assuming(self, premises: Premises = (), lasts: bool = False) -> Iterator[None]:
        """Follows code that is reached on these premises. If they `last`, so is the rest of the function."""
        outer, self.context = self.context, merged(self.context, premises)
        try:
            yield
        finally:
            if not lasts:
                self.context = outer

    @contextmanager
    def inside(self, scope: Scope) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        try:
            yield
        finally:
            self.scope = outer

    def cell_for(self, value: Any) -> Cell:
        return Cell(value, merged(self.context, self.gathered)[-_MOST_PREMISES:])

    def read(self, cell: Cell, node: ast.AST) -> Any:
        self.gathered += as_read_by(node, cell.premises)
        if isinstance(cell.value, list):
            self.gathered += self.marks_on(cell.value)
        return cell.value

    def mark(self, holder: object, premises: Premises, key: Any = None) -> None:
        """Records that a list, or one entry of a dict, rests on these premises."""
        if premises:  # The holder is kept, so that no other object gets its id.
            self._marks[id(holder), key] = (holder, merged(self.marks_on(holder, key), premises)[-_MOST_PREMISES:])

    def marks_on(self, holder: object, key: Any = None) -> Premises:
        return self._marks.get((id(holder), key), (None, ()))[1]

    def doubt_settings(self, holder: Any, cause: ast.AST, depth: int = 0) -> None:
        """Marks all settings in a dict, a class or an object, since `cause` may overwrite any of them."""
        premise = Premise(f"It is assumed that {code_of(cause)} changes no value.", takes_readers_name=True)
        if isinstance(holder, Open):  # Its options are looked up only when they are read.
            self.mark(holder, (premise,))
        cells = _cells_of(holder)
        values = holder if isinstance(holder, dict) else {name: cell.value for name, cell in cells.items()}
        self.budget.spend(len(values) // 10)
        for key, value in values.items():
            if isinstance(value, dict | Class | Instance):
                if depth < _DEEPEST_SETTING:
                    self.doubt_settings(value, cause, depth + 1)
            elif isinstance(holder, dict):
                self.mark(holder, (premise,), key)
            elif is_settled(value):
                holder.members.cells[key] = Cell(value, merged(cells[key].premises, [premise]))

    def record(self, name: str, library: str, arguments: Arguments, node: ast.AST) -> StepCall:
        made = StepCall(name, library, arguments, node, self.context, tuple(reversed(self.stack)))
        made.assigned_to = self.script.assigned_by(node)
        self.made.append(made)
        return made

    def as_pipeline(self, value: Any, node: ast.AST) -> StepCall:
        """Wraps a list of steps or a single step, which may turn out to be all the pipeline that there is."""
        if id(value) not in self._wrappers:
            arguments = Arguments([value], premises=merged(self.gathered))
            self._wrappers[id(value)] = self.record(BARE_LIST, ELSEWHERE, arguments, node)
        return self._wrappers[id(value)]

    def label(self, value: Any, name: str, node: ast.AST) -> None:
        """Notes the name that a step or a list of steps is stored under."""
        if is_step_list(value):
            value = self.as_pipeline(value, node)
        if isinstance(value, StepCall) and len(value.labels) < 8:
            value.labels.append(Label(name, len(self.stack)))

    def look_up(self, node: ast.Name) -> Any:
        if cell := self.scope.find(node.id):
            return self.read(cell, node)
        if node.id == "__name__":
            return "__main__"
        if node.id not in self._strangers:
            self._strangers[node.id] = self._stranger(node)
        return self._strangers[node.id]

    def imported(self, name: str, path: str, node: ast.AST) -> Any:
        constant = constant_at(path)
        return Open(node, "import", name, path) if constant is None else constant

    def _stranger(self, node: ast.Name) -> Open:
        """Returns the value of a name that the flow has not bound so far."""
        name, script = node.id, self.script
        if name in script.imports:
            return Open(node, "import", path=script.imports[name])
        if name in script.bound_names:
            return Open(node, "outside", path="" if name in STEP_NAMES else name)
        if script.star_imports and (name in STEP_NAMES or is_compose(name)):
            homes = [module for module in script.star_imports if _exports(module, name)]
            has_own_compose = any(isinstance(site.func, ast.Name) for site in script.pipeline_sites)
            if not homes and not has_own_compose and name in STEP_TYPES[ALBUMENTATIONS].keys() - STEP_TYPES["v2"]:
                homes = [ALBUMENTATIONS]  # A module of shared imports hands it on.
            return Open(node, "import", path=f"{(homes or script.star_imports)[-1]}.{name}")
        return Open(node, "outside" if script.star_imports or script.has_gaps else "unbound", path=name)


def is_step_list(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, StepCall) and item.name != "Compose" for item in value[:50])


def member_of(holder: Class | Instance, name: str) -> Cell | None:
    """Finds a member on an instance, on its class or on a base that the script defines."""
    return next((owner.members.cells[name] for owner in _owners(holder) if name in owner.members.cells), None)


def _owners(holder: Class | Instance) -> Iterator[Class | Instance]:
    """Yields the places where a member is looked for, in Python's order."""
    waiting: list[Any] = [holder]
    for _ in range(_MOST_BASES):
        if not waiting:
            return
        owner = waiting.pop(0)
        if isinstance(owner, Class | Instance):
            yield owner
            waiting[:0] = owner.bases if isinstance(owner, Class) else [owner.of]


def _cells_of(holder: Any) -> dict[str, Cell]:
    if isinstance(holder, Class | Instance):
        return {name: cell for owner in reversed([*_owners(holder)]) for name, cell in owner.members.cells.items()}
    return dict(holder.members.cells) if isinstance(holder, Open) else {}


def method_of(instance: Instance, *names: str) -> Function | None:
    """Returns the first of these methods that the script defines for the instance, bound to it."""
    cells = (member_of(instance, name) for name in names)
    function = next((cell.value for cell in cells if cell and isinstance(cell.value, Function)), None)
    return function and replace(function, receiver=instance)


def _exports(module: str, name: str) -> bool:
    if module.startswith(ALBUMENTATIONS):
        return name in STEP_TYPES[ALBUMENTATIONS] or name not in STEP_TYPES["v2"]
    return module.startswith("torchvision.transforms") and name in STEP_TYPES["v2"]
