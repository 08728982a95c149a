"""This module walks through a script as often as it takes to meet all of its pipelines."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from inspector.batches.parsing.candidates import Candidate, ranked
from inspector.batches.parsing.flow.script import Script
from inspector.batches.parsing.flow.state import Answers, Budget, OutOfLookups, Plan
from inspector.batches.parsing.flow.statements import Walk
from inspector.batches.parsing.flow.values import (
    BARE_LIST,
    Arguments,
    Instance,
    Label,
    Open,
    Premise,
    Sample,
    Stage,
    StepCall,
    Use,
    code_of,
    merged,
    parts_of,
)
from inspector.batches.parsing.library import ELSEWHERE
from inspector.batches.parsing.words import TEST, TRAIN, VALIDATION

_MOST_WALKS = 16


class Exploration(NamedTuple):
    candidates: list[Candidate]
    """The one most likely to be for training comes first."""
    samples: list[Sample]
    resizes: list[Stage]
    """These are the script's calls of `resize`."""


def explore(script: Script, answers: Answers) -> Exploration:
    budget = Budget()
    walks: list[Walk] = []

    def follow(plan: Plan) -> None:
        walk = Walk(script, answers, plan, budget)
        walk.run()
        for made in walk.made:  # A list can change after the call that took it.
            marks = (walk.marks_on(part) for part in (made, *made.contents))
            made.arguments.premises = merged(made.arguments.premises, *marks)
        walks.append(walk)

    follow(Plan())
    with suppress(OutOfLookups):  # The first walk has followed the training side.
        for plan in _further_plans(script, walks):
            follow(plan)
    candidates = ranked([made for walk in walks for made in _pipelines_of(walk)]) or ranked(_lone_steps(walks[0]))
    return Exploration(candidates, [sample for walk in walks for sample in walk.samples], walks[0].resizes)


def _further_plans(script: Script, walks: list[Walk]) -> Iterator[Plan]:
    if not script.pipeline_sites and not walks[0].made and not walks[0].has_settled_switch:
        return
    yield from (Plan(side) for side in (VALIDATION, TEST) if side in walks[0].open_sides)
    found = ranked([made for walk in walks for made in _pipelines_of(walk)])
    if walks[0].has_settled_switch and not any(candidate.score > 0 for candidate in found):
        yield Plan(TRAIN, overrules_switches=True)
    tried = []
    for site in script.pipeline_sites:
        is_reached = any(made.node is site for walk in walks for made in walk.made)
        if not is_reached and len(walks) < _MOST_WALKS and (way := script.way_to(site)) and way not in tried:
            tried.append(way)
            yield Plan(outcomes=way)


def _pipelines_of(walk: Walk) -> list[StepCall]:
    found = [made for made in walk.made if made.is_pipeline]
    if walk.plan.outcomes:  # All else in this walk is known already, or follows from a branch that was forced.
        forced = {walk.script.parent[test] for test in walk.plan.outcomes}
        sites = {
            site
            for site in walk.script.pipeline_sites
            if walk.script.way_to(site).items() <= walk.plan.outcomes.items()
        }
        reached = {
            made
            for made in found
            if made.node in sites and (made.premises or forced & set(walk.script.ancestors(made.node)))
        }
        return [
            made
            for made in found
            if any(isinstance(part, StepCall) and part in reached for part in parts_of(made, into_steps=True))
        ]
    return found + _written_out(walk)


def _written_out(walk: Walk) -> list[StepCall]:
    """Returns the steps that stand alone at the top level, as in `Resize(224), ToTensor()`, as one pipeline."""
    statements = walk.script.tree.body
    values = [item for value in walk.loose_steps for item in (value if isinstance(value, tuple | list) else [value])]
    steps = [value for value in values if _looks_like_step(value)]
    is_listed = any(isinstance(value, tuple | list) and len(value) > 1 for value in walk.loose_steps)
    is_all = all(isinstance(statement, ast.Expr | ast.Import | ast.ImportFrom) for statement in statements)
    if is_all and is_listed:
        steps = [value for value in values if not isinstance(value, str)]
    has_step = any(isinstance(step, StepCall) and step.name != "Compose" for step in steps)
    if not steps or not (has_step or (is_all and (is_listed or not walk.made))):
        return []
    first = next(statement for statement in statements if isinstance(statement, ast.Expr))
    node = next((step.node for step in steps if isinstance(step, StepCall)), first)
    uses = [Use("returned")] if is_all else []
    return [StepCall(BARE_LIST, ELSEWHERE, Arguments([steps]), node, labels=[Label(BARE_LIST, 0)], uses=uses)]


def _looks_like_step(value: Any) -> bool:
    if isinstance(value, Open | Instance) and isinstance(value.node, ast.Call):
        return code_of(value.node.func).rpartition(".")[2][:1].isupper()
    return isinstance(value, StepCall)


def _lone_steps(walk: Walk) -> list[StepCall]:
    """Finds a pipeline where there is no other: steps that an image goes through in turn, or `t = OneOf([...])`."""
    trails = [sample.image for sample in walk.samples if sample.image.steps] or [made.trail for made in walk.made]
    if trails and (trail := max(trails, key=lambda one: len(one.steps))).steps:
        return [StepCall(BARE_LIST, ELSEWHERE, Arguments([trail.steps]), trail.stages[0].node, trail=trail)]
    named = [made for made in walk.made if made.labels]
    doubt = Premise("The code has no Compose, so each of its steps is taken for a pipeline.")
    premises = (doubt,) if len(named) > 1 else ()
    return [
        StepCall(BARE_LIST, ELSEWHERE, Arguments([made]), made.node, premises, labels=made.labels) for made in named
    ]
