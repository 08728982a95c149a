"""This module names a script's pipelines, and ranks them by the evidence that they are for training."""

import ast
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

from inspector.batches.parsing.flow.values import (
    Function,
    Instance,
    Open,
    Spread,
    StepCall,
    Use,
    line_of,
    parts_of,
)
from inspector.batches.parsing.library import types_named
from inspector.batches.parsing.words import is_auxiliary, speaks_of_targets, speaks_of_transforms, training_sign
from inspector.batches.pipeline import InvalidStep

_MOST_CANDIDATES = 200


class Weight(IntEnum):
    """The closer a name is to the pipeline, the more it counts. An own name outweighs any other single clue."""

    PART = 2
    """This is the name of a list or a pipeline that it is made of."""
    OTHER_FUNCTION = 3
    """A function such as `train` makes validation pipelines too."""
    USE = 4
    CALLER = 5
    SWITCH = 6
    TRANSFORM_FUNCTION = 7
    OWN_NAME = 8


class Tier(IntEnum):
    AUXILIARY = 0
    VALIDATION = 1
    DOUBTFUL = 2
    """It is only a part of another, is never reached, or has no steps that can be listed."""
    NEUTRAL = 3
    TRAINING = 4


class Clue(NamedTuple):
    """A clue is a name that may tell a pipeline's purpose."""

    name: str
    weight: Weight

    @property
    def names_pipeline(self) -> bool:
        """Tells whether the name stands for the pipeline itself, and not for code around it."""
        return self.weight >= Weight.CALLER

    @property
    def score(self) -> int:
        return self.weight * training_sign(self.name)


class Rank(NamedTuple):
    """Candidates are compared by these, in this order."""

    tier: Tier
    has_known_steps: bool
    is_reached: bool
    is_current: bool
    is_composed: bool
    is_whole: bool
    is_random: bool
    score: int
    is_used: bool
    random_steps: int
    steps: int


@dataclass(eq=False)
class Candidate:
    """A candidate is one of a script's pipelines. A function that is called twice may make the same one twice."""

    copies: list[StepCall]
    is_part: bool = False
    inherited: list[str] = field(default_factory=list)
    """These are the names of the lists and pipelines that it is made of."""
    suffix: str = ""

    @property
    def made(self) -> StepCall:
        return self.copies[0]

    @property
    def line(self) -> int:
        return line_of(self.made.node)

    @property
    def name(self) -> str:
        telling = [clue.name for clue in self.clues if clue.names_pipeline and clue.score * self.score > 0]
        if self.is_for_targets:
            telling = []
        others = (self.clues[0].name, self.made.assigned_to, *(clue.name for clue in self.clues), self.made.name)
        return next(filter(None, (*telling, *others))) + self.suffix

    @property
    def aliases(self) -> set[str]:
        names = {self.name, self.made.assigned_to, *(clue.name for clue in self.clues)}
        return names | {name.removeprefix("self.") for name in names}

    @cached_property
    def steps(self) -> list[StepCall | Open | Instance | Function]:
        found = parts_of(self.made.contents, into_steps=True)
        parts = (part.values if isinstance(part, Spread) else part for part in found)
        return [
            part
            for part in parts
            if isinstance(part, StepCall | Instance | Function) or (isinstance(part, Open) and part.callee)
        ]

    @cached_property
    def nodes(self) -> frozenset[ast.AST]:
        return frozenset(step.node for step in self.steps)

    @cached_property
    def side(self) -> str:
        """Returns the side of the switch that makes it, unless both sides make the same."""
        orders = (sorted(made.premises, key=lambda premise: premise.is_overruled) for made in self.copies)
        sides = [next((one.side for one in reversed(premises) if one.side), "") for premises in orders]
        return sides[0] if len(set(map(training_sign, sides))) == 1 else ""

    @property
    def is_overruled(self) -> bool:
        return all(any(premise.is_overruled for premise in made.premises) for made in self.copies)

    @cached_property
    def clues(self) -> list[Clue]:
        """Returns its own names, its function's, the switch's side, and the names that its callers give it."""
        own = [name for made in self.copies for name, depth in made.labels if depth == len(made.functions)]
        outer = [name for made in self.copies for name, depth in made.labels if depth < len(made.functions)]
        outer += [one.name for made in self.copies for one in made.functions[1:] if one.name.endswith("loader")]
        functions = [name for function in self.made.functions[:1] for name in _names_of(function)]
        return [
            _strongest(own, Weight.OWN_NAME),
            *(
                Clue(name, Weight.TRANSFORM_FUNCTION if speaks_of_transforms(name) else Weight.OTHER_FUNCTION)
                for name in functions
            ),
            _strongest([] if self._misleads_callers else outer, Weight.CALLER),
            Clue(self.side, Weight.SWITCH),
        ]

    @cached_property
    def score(self) -> int:
        return sum(clue.score for clue in (*self.clues, self.use, _strongest(self.inherited, Weight.PART)))

    @property
    def use(self) -> Clue:
        words = [f"{use.keyword} {use.words}" for use in self.uses]
        return _strongest([] if self._misleads_callers else words, Weight.USE)

    @property
    def uses(self) -> list[Use]:
        return [use for made in self.copies for use in made.uses]

    @property
    def is_used_for_training(self) -> bool:
        is_handed_over = any(use.kind == "passed" and training_sign(use.words) > 0 for use in self.uses)
        return is_handed_over and self.use.score > 0 and self.tier != Tier.AUXILIARY and not self.is_overruled

    @property
    def is_forgotten(self) -> bool:
        """Tells whether the script gives it a name, and then does nothing with it."""
        return not self.uses and not self.is_part and all(len(made.labels) == 1 for made in self.copies)

    @property
    def is_for_targets(self) -> bool:
        return any(map(speaks_of_targets, self._purposes))

    @cached_property
    def tier(self) -> Tier:
        if any(map(is_auxiliary, self._purposes)) or self._undoes_normalizing or self._mixes_batches:
            return Tier.AUXILIARY
        if self.score < 0:
            return Tier.VALIDATION
        is_used = bool(self.uses)
        is_unlisted = not self.steps and self.clues[0].score <= 0
        is_unused_list = self.made.is_list and not is_used and not isinstance(self.made.contents[0], Open)
        if is_unlisted or is_unused_list or (self.is_part and not is_used) or (self.is_overruled and not self.side):
            return Tier.DOUBTFUL
        is_lone_step = self.made.is_list and isinstance(self.made.contents[0], StepCall)
        return Tier.TRAINING if self.score > 0 and not is_lone_step else Tier.NEUTRAL

    @cached_property
    def random_steps(self) -> int:
        return sum(map(_is_random, self.steps))

    @property
    def rank(self) -> Rank:
        return Rank(
            tier=self.tier,
            has_known_steps=any(isinstance(step, StepCall) for step in self.steps) or len(self.steps) > 1,
            is_reached=not self.is_overruled,
            is_current=not all(made.is_replaced for made in self.copies),
            is_composed=not self.made.is_list,
            is_whole=not self.is_part,
            is_random=self.random_steps > 0,
            score=self.score,
            is_used=bool(self.uses),
            random_steps=self.random_steps,
            steps=len(self.steps),
        )

    @property
    def _misleads_callers(self) -> bool:
        """`train_set = make(phase)` keeps its name on the walk that follows the other side."""
        return bool(self.side) and (training_sign(self.side) < 0 or self.is_overruled)

    @property
    def _purposes(self) -> list[str]:
        keywords = {use.keyword for use in self.uses if use.kind == "passed"}
        names = [clue.name for clue in self.clues if clue.names_pipeline and clue.name]
        return [*names[:2], *keywords] if len(keywords) == 1 else names[:2]

    @property
    def _mixes_batches(self) -> bool:
        names = {step.name for step in self.steps if isinstance(step, StepCall)} - {"RandomChoice", "RandomApply"}
        return bool(names) and names <= {"CutMix", "MixUp"}

    @property
    def _undoes_normalizing(self) -> bool:
        normalizing = (step.arguments for step in self.steps if isinstance(step, StepCall) and step.name == "Normalize")
        means = (given.keywords.get("mean", given.positional[:1]) for given in normalizing)
        return any(isinstance(number, int | float) and number < 0 for mean in means for number in parts_of(mean))


def ranked(pipelines: list[StepCall]) -> list[Candidate]:
    """Merges equal pipelines, drops those that are mere parts, and puts the likeliest training pipeline first."""
    by_sketch: dict[Hashable, Candidate] = {}
    for made in pipelines:
        by_sketch.setdefault(_sketch(made), Candidate([])).copies.append(made)
    found = list(by_sketch.values())
    if len(found) > _MOST_CANDIDATES:  # Finding the parts compares each with all others.
        raise InvalidStep(
            f"The code has more than {_MOST_CANDIDATES} pipelines and lists of steps, which is the limit. "
            "Give the one for training alone."
        )
    kept = [candidate for candidate in found if _stands_alone(candidate, found)]
    live = {one.name for one in kept if not one.is_overruled}
    kept = [one for one in kept if not one.is_overruled or one.side or one.name not in live]
    seen: Counter[tuple[str, int]] = Counter()
    for candidate in kept:
        key = (candidate.name, candidate.line)
        seen[key] += 1
        if seen[key] > 1:
            candidate.suffix = f"-{seen[key]}"
    kept.sort(key=lambda candidate: candidate.rank, reverse=True)
    named = [one for one in kept if one.tier == Tier.TRAINING]
    if named and all(one.is_forgotten for one in named):  # Use outranks a mere name.
        kept.sort(key=lambda candidate: not candidate.is_used_for_training)
    return kept


def _stands_alone(candidate: Candidate, found: list[Candidate]) -> bool:
    """Tells whether it is more than a piece of others, and passes its names on to those."""
    others = [other for other in found if other is not candidate]
    if not candidate.made.is_list:
        wholes = [other for other in others if _holds(other, candidate)]
    else:
        wholes = [
            other
            for other in others
            if candidate.nodes < other.nodes or (candidate.nodes == other.nodes and _outlasts(other, candidate))
        ]
        if Use("returned") in candidate.made.uses:  # Each side of a switch returns a list of its own.
            wholes = [whole for whole in wholes if not whole.made.is_list or whole.side == candidate.side]
    names = [name for made in candidate.copies for name, _ in made.labels]
    for whole in wholes:
        whole.inherited += [*names, *(function.name for function in candidate.made.functions[:1])]
    candidate.is_part = bool(wholes)
    return not wholes or (bool(names) and not candidate.made.is_list)


def _outlasts(other: Candidate, candidate: Candidate) -> bool:
    """Compares two with the same steps. A list goes into a `Compose`, or is copied before it is returned."""
    return not other.made.is_list or bool(other.made.uses and not candidate.made.uses)


def _holds(whole: Candidate, part: Candidate) -> bool:
    owners = {
        function.receiver
        for made in part.copies
        for function in made.functions
        if isinstance(function.receiver, Instance)
    }
    return any(step in part.copies or step in owners for step in whole.steps)


def _sketch(made: StepCall) -> Hashable:
    def sketched(part: Any) -> Hashable:
        if isinstance(part, tuple | list | dict):
            return len(part)
        part = part.values if isinstance(part, Spread) else part
        if isinstance(part, Open) and not part.callee:
            return part.name
        return part if isinstance(part, str | int | float | None) else getattr(part, "node", None)

    return tuple(map(sketched, parts_of(made, into_steps=True)))


def _strongest(names: Iterable[str], weight: Weight) -> Clue:
    """Returns the name that tells most. What serves both training and validation serves training."""
    return Clue(max(names, key=lambda name: (training_sign(name) > 0, training_sign(name) < 0), default=""), weight)


def _names_of(function: Function) -> list[str]:
    own = [] if function.name.startswith("__") else [function.name]
    return own + ([function.owner.node.name] if function.owner else [])


def _is_random(step: StepCall | Open | Instance | Function) -> bool:
    name = (
        step.name
        if isinstance(step, StepCall)
        else ast.unparse(step.node.func)
        if isinstance(step.node, ast.Call)
        else ""
    )
    kinds = types_named(name)
    has_chance = any(one.name == "p" and one.default != 1 for kind in kinds for one in kind.parameters)
    return (
        has_chance or any(kind.random for kind in kinds) or any(word in name for word in ("Rand", "Flip", "Aug", "IAA"))
    )
