"""This module lists what a pipeline holds: the libraries' steps with their raw arguments, and unknown steps."""

import ast
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from inspector.batches.parsing.flow.state import member_of
from inspector.batches.parsing.flow.values import (
    Arguments,
    Class,
    Function,
    Instance,
    Open,
    Premise,
    Premises,
    Spread,
    StepCall,
    code_of,
    line_of,
    parts_of,
)
from inspector.batches.parsing.library import (
    ALBUMENTATIONS,
    ANY_LIBRARY,
    ELSEWHERE,
    NOT_SIMULATED,
    STEP_NAMES,
    last_name,
    library_of,
    nearest_step,
)
from inspector.batches.parsing.library.earlier_versions import RENAMED_IN_TORCHVISION, VERSION_1
from inspector.batches.parsing.unknowns import call_of, channels_from, size_from
from inspector.batches.pipeline import InvalidStep
from inspector.batches.steps import DIALECTS, REQUIRED, STEP_TYPES
from inspector.batches.steps.spec import UNKNOWN

MOST_STEPS = 1000
_MOST_NESTING = 20


@dataclass(eq=False)
class Draft:
    """A draft is a step before its arguments are settled and checked."""

    name: str
    line: int
    arguments: Arguments = field(default_factory=Arguments)
    """A container's steps are not among these."""
    inner: list["Draft"] = field(default_factory=list)
    premises: Premises = ()
    problem: str = ""


def dialect_of(pipeline: StepCall) -> str:
    """Infers the dialect from imports and prefixes, or else picks the first that knows the most of the steps."""
    steps = [part for part in parts_of(pipeline, into_steps=True) if isinstance(part, StepCall)]
    claims = Counter(step.library for step in steps)
    if pipeline.library == ALBUMENTATIONS or (
        pipeline.library not in DIALECTS and claims[ALBUMENTATIONS] > claims["v1"] + claims["v2"]
    ):
        return ALBUMENTATIONS
    if claims["v2"] or claims["v1"]:
        return "v2" if claims["v2"] else "v1"
    unclaimed = [step for step in steps if step.library == ANY_LIBRARY]
    return max(DIALECTS, key=lambda dialect: sum(_fit(step, dialect) for step in unclaimed))


def _fit(step: StepCall, dialect: str) -> float:
    """Returns about 1 if the dialect has the step, less for an old name or missing arguments, and else 0."""
    if step.name not in STEP_TYPES[dialect]:
        return 0.9 if _is_old(step.name, dialect) else 0
    parameters, given = STEP_TYPES[dialect][step.name].parameters, step.arguments
    if len(given.positional) + len(given.keywords) < sum(one.default is REQUIRED for one in parameters):
        return 0.8
    return 1 + 0.01 * sum(one.name in given.keywords for one in parameters)


def _is_old(name: str, dialect: str) -> bool:
    return name in (VERSION_1 if dialect == ALBUMENTATIONS else RENAMED_IN_TORCHVISION)


class Drafter:
    def __init__(self, dialect: str, is_imposed: bool) -> None:
        self._dialect = dialect
        self._is_imposed = is_imposed
        """The user has named the dialect, so another library's step is a mistake."""
        self._count = 0

    def pipeline(self, made: StepCall) -> Draft:
        return self._container(made, 0)

    def _drafts(self, value: Any, holder: StepCall, depth: int) -> Iterator[Draft]:
        if depth > _MOST_NESTING:
            raise InvalidStep(f"The steps are nested more than {_MOST_NESTING} deep, which is the limit.")
        if isinstance(value, tuple | list):
            for item in value:
                yield from self._drafts(item, holder, depth + 1 if isinstance(item, tuple | list) else depth)
            return
        self._count += 1
        if self._count > MOST_STEPS:
            raise InvalidStep(f"The pipeline has more than {MOST_STEPS:,} steps, which is the limit. Give fewer.")
        match value:
            case StepCall():
                yield self._step(value, depth)
            case Spread():
                yield _unknown(value.values)
            case Open():
                yield self._open(value)
            case Instance() if wrapped := _wrapped_by(value):
                yield self._step(wrapped, depth)
            case Instance() | Function() | Class():
                yield _unknown(value)
            case _:
                shown = "A dict" if isinstance(value, dict) else repr(value)[:30]
                yield Draft("", line_of(holder.node), problem=f"{shown} is not a step. Write steps as in Pad(4).")

    def _step(self, made: StepCall, depth: int) -> Draft:
        name, dialect, line = made.name, self._dialect, line_of(made.node)
        if made.is_pipeline:
            return self._container(made, depth)
        is_foreign = made.library in DIALECTS and (made.library == ALBUMENTATIONS) != (dialect == ALBUMENTATIONS)
        is_known = name in STEP_TYPES[dialect] or _is_old(name, dialect)
        is_misplaced = not is_known and made.library == ANY_LIBRARY
        if (name in NOT_SIMULATED and not is_known) or ((is_foreign or is_misplaced) and not self._is_imposed):
            return _unknown(made)
        if not is_known:
            return Draft(name, line, problem=_no_such_step(name, dialect))
        if name in STEP_TYPES[dialect] and STEP_TYPES[dialect][name].is_container:
            return self._container(made, depth)
        return Draft(name, line, made.arguments, premises=made.premises)

    def _container(self, made: StepCall, depth: int) -> Draft:
        given, holding = made.arguments, ("transforms", "first", "second")
        keywords = {key: value for key, value in given.keywords.items() if key not in holding}
        own = Arguments(given.positional[3 if made.name == "OneOrOther" else 1 :], keywords)
        if any(isinstance(one, StepCall) for one in own.positional):
            problem = f"{made.name} takes its steps as one list. Put them in brackets."
            return Draft(made.name, line_of(made.node), problem=problem)
        has_steps = bool(given.positional) or len(keywords) < len(given.keywords)
        inner = list(self._drafts(made.contents if has_steps else [], made, depth + 1))
        return Draft("Compose" if made.is_list else made.name, line_of(made.node), own, inner, made.premises)

    def _open(self, value: Open) -> Draft:
        if value.trail:  # It is code in a Dataset, and no step.
            return _unknown(value)
        named = value.callee or value
        name, line = last_name(named.path), line_of(value.node)
        is_ours = named.origin != "result" and library_of(named.path, named.origin == "import") != ELSEWHERE
        if is_ours and not value.callee and name in STEP_NAMES:
            return Draft(name, line, problem=f"{name} is a class, and not yet a step. Write {name}().")
        if is_ours and value.callee and named.origin == "unbound":
            dialects = (self._dialect,) if self._is_imposed else (self._dialect, *DIALECTS)
            if close := next(filter(None, (nearest_step(name, dialect, 0.86) for dialect in dialects)), None):
                return Draft(name, line, problem=f"{name} is not a step. Did you mean {close}?")
        return _unknown(value)


def _unknown(step: StepCall | Open | Instance | Function | Class) -> Draft:
    code, name, arguments, premises = code_of(step.node), "", None, getattr(step, "premises", ())
    match step:
        case StepCall():
            name, arguments = step.name, step.arguments
        case Instance():
            name, arguments = step.of.node.name, step.arguments
        case Open():
            code = code if isinstance(step.node, ast.expr) else step.name
            name, arguments = (step.callee.path or step.callee.name if step.callee else ""), step.arguments
        case _:
            code = getattr(step.node, "name", code)
    if size := arguments and size_from(name, arguments):
        premises = (*premises, Premise(f"The size that {code.partition('(')[0]} gives is guessed from its call."))
    return Draft(UNKNOWN, line_of(step.node), Arguments([code, channels_from(step), size]), premises=premises)


def _no_such_step(name: str, dialect: str) -> str:
    if homes := [other for other in DIALECTS if name in STEP_TYPES[other]]:
        cause = f"{name} belongs to {homes[0]}, not to {dialect}."
    else:
        cause = f"{'Albumentations' if dialect == ALBUMENTATIONS else 'Torchvision'} has no step {name}."
    close = nearest_step(name, dialect, 0.6)
    return f"{cause} Did you mean {close}?" if close else cause


def _wrapped_by(instance: Instance) -> StepCall | None:
    """Returns the pipeline of an object that does nothing but `return self.transform(image)`."""
    call = call_of(instance)
    match call and call.node.body:
        case [ast.Return(ast.Call(ast.Attribute(ast.Name("self"), name), [ast.Name()], []))]:
            cell = member_of(instance, name)
            return cell.value if cell and isinstance(cell.value, StepCall) else None
    return None
