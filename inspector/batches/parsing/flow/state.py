"""This module holds the state of one pass through a script, and looks up its names."""

import ast
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from inspector.batches.parsing.flow.script import Script
from inspector.batches.parsing.flow.values import (
    Arguments,
    Cell,
    Class,
    Function,
    Instance,
    Made,
    Open,
    Premise,
    Premises,
    Scope,
    Stage,
    merged,
)
from inspector.batches.parsing.library import ALBUMENTATIONS, ELSEWHERE, STEP_NAMES, constant_at, is_compose
from inspector.batches.parsing.words import TRAIN
from inspector.batches.pipeline import InvalidStep
from inspector.batches.steps import STEP_TYPES

MOST_LOOKUPS = 400_000
_MOST_PREMISES = 40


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


@dataclass(frozen=True)
class Plan:
    """A plan says which way a pass goes where the code leaves that open."""

    side: str = TRAIN
    overrules_switches: bool = False
    outcomes: Mapping[ast.expr, bool] = field(default_factory=dict)
    """These conditions come out as given, whatever the code says."""


class State:
    def __init__(self, script: Script, answers: Mapping[str, Any], plan: Plan, budget: Budget) -> None:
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
        self.made: list[Made] = []
        self.loose_steps: list[Any] = []
        """These are the values of the expressions that stand alone at the top level."""
        self.resizes: list[Stage] = []
        self.functions: dict[ast.AST, Function] = {}
        self.instances: list[Instance] = []
        self.entered: Counter[ast.AST] = Counter()
        self.open_sides: set[str] = set()
        """Switches that the code leaves open ask for these sides."""
        self.has_settled_switch = False
        self._marks: dict[tuple[int, Any], tuple[object, Premises]] = {}
        self._wrappers: dict[int, Made] = {}
        self._strangers: dict[str, Open] = {}

    def cell_for(self, value: Any) -> Cell:
        return Cell(value, merged(self.context, self.gathered)[-_MOST_PREMISES:])

    def read(self, cell: Cell) -> Any:
        self.gathered += cell.premises
        if isinstance(cell.value, list):
            self.gathered += self.marks_on(cell.value)
        return cell.value

    def mark(self, holder: object, premises: Premises, key: Any = None) -> None:
        """Records that a list, or one entry of a dict, rests on these premises."""
        if premises:  # The holder is kept, so that no other object gets its id.
            self._marks[id(holder), key] = (holder, merged(self.marks_on(holder, key), premises)[-_MOST_PREMISES:])

    def marks_on(self, holder: object, key: Any = None) -> Premises:
        return self._marks.get((id(holder), key), (None, ()))[1]

    def record(self, name: str, library: str, arguments: Arguments, node: ast.AST) -> Made:
        functions, home = tuple(reversed(self.stack)), self.script.assigned_by(node)
        self.made.append(made := Made(name, library, arguments, node, self.context, functions, home=home))
        return made

    def as_pipeline(self, value: Any, node: ast.AST) -> Made:
        """Wraps a list of steps or a single step, which may turn out to be all the pipeline that there is."""
        if id(value) not in self._wrappers:
            arguments = Arguments([value], premises=merged(self.gathered))
            self._wrappers[id(value)] = self.record("", ELSEWHERE, arguments, node)
        return self._wrappers[id(value)]

    def label(self, value: Any, name: str, node: ast.AST) -> None:
        """Notes the name that a step or a list of steps is stored under."""
        if is_step_list(value):
            value = self.as_pipeline(value, node)
        if isinstance(value, Made) and len(value.labels) < 8:
            value.labels.append((name, len(self.stack)))

    def look_up(self, node: ast.Name) -> Any:
        if cell := self.scope.find(node.id):
            return self.read(cell)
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
    return isinstance(value, list) and any(isinstance(item, Made) and item.name != "Compose" for item in value[:50])


def member_of(holder: Class | Instance, name: str) -> Cell | None:
    """Finds a member on an instance, on its class or on a base that the script defines."""
    waiting: list[Any] = [holder]
    for _ in range(50):
        if not waiting:
            break
        match waiting.pop(0):
            case Class() | Instance() as owner if name in owner.members.cells:
                return owner.members.cells[name]
            case Instance() as instance:
                waiting.append(instance.of)
            case Class() as owner:
                waiting[:0] = owner.bases
    return None


def _exports(module: str, name: str) -> bool:
    if module.startswith(ALBUMENTATIONS):
        return name in STEP_TYPES[ALBUMENTATIONS] or name not in STEP_TYPES["v2"]
    return module.startswith("torchvision.transforms") and name in STEP_TYPES["v2"]
