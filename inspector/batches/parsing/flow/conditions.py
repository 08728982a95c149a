"""This layer decides conditions: by their values, by the side that the pass follows, or else by a guess."""

import ast
import operator
from contextlib import suppress
from typing import Any

from inspector.batches.parsing.flow.expressions import Expressions, is_key
from inspector.batches.parsing.flow.operations import COMPARISONS, FAILURES
from inspector.batches.parsing.flow.values import (
    NOTHING,
    Open,
    Premise,
    code_of,
    is_settled,
    likely_value,
    resolved,
    roots_of,
)
from inspector.batches.parsing.words import TEST, TRAIN, USUAL_SIZE, VALIDATION, side_of_flag, side_of_word, words_in

_NEGATIONS = (ast.NotEq, ast.IsNot, ast.NotIn)
_ORDERINGS = (operator.lt, operator.le, operator.gt, operator.ge)
_SWITCHING = (ast.Eq, ast.Is, ast.In, *_NEGATIONS)


class Conditions(Expressions):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._guessed: dict[Open | str, tuple[bool, Premise]] = {}
        self._assumed: dict[Open, tuple[Any, Premise]] = {}
        """After `if name == "cifar"` was taken, the name is known to equal no other text."""

    def logical(self, node: ast.Compare | ast.BoolOp | ast.IfExp) -> Any:
        if isinstance(node, ast.Compare):
            return self._comparison(node)
        if isinstance(node, ast.BoolOp):
            return self._first_deciding(node)
        preferred = self.script.count_steps([node.body]) >= self.script.count_steps([node.orelse])
        with self.tracing() as premises:
            branch = node.body if self.holds(node.test, preferred) else node.orelse
        with self.assuming(tuple(premises)):
            return self.value(branch)

    def holds(self, test: ast.expr, preferred: bool = True) -> bool:
        """Decides a condition, and gathers what that rests on. Where nothing tells, the outcome is `preferred`."""
        if test not in self.plan.outcomes:
            return self._decided(test, preferred)
        wanted = self.plan.outcomes[test]
        with self.tracing() as premises:
            if self._decided(test, wanted) != wanted:
                sides = {premise.side for premise in premises} - {""}
                side = "" if not sides else VALIDATION if TRAIN in sides else TRAIN
                text = "" if side else _assumption(test, wanted)
                premises[:] = [Premise(text, side=side, is_overruled=True)]
        return wanted

    def switch(self, outcome: Any, sides: set[str], negated: bool = False) -> bool:
        """Decides a condition that holds for these sides, and gathers the side that it took."""
        if isinstance(outcome, Open):
            self.open_sides |= sides | {VALIDATION}
            self.gathered.append(Premise(side=self.plan.side))
            return (self.plan.side in sides) != negated
        self.has_settled_switch = True
        matches = bool(outcome) != negated
        if self.plan.overrules_switches and matches != (self.plan.side in sides):
            self.gathered.append(Premise(side=self.plan.side, is_overruled=True))
            return not outcome
        if matches or TRAIN in sides:
            self.gathered.append(
                Premise(side=TRAIN if matches and TRAIN in sides else min(sides - {TRAIN}, default=VALIDATION))
            )
        return bool(outcome)

    def _decided(self, test: ast.expr, preferred: bool) -> bool:
        match test:
            case ast.UnaryOp(op=ast.Not()):
                return not self._decided(test.operand, not preferred)
            case ast.BoolOp():
                return self._decided_by_parts(test, preferred)
        value = self.value(test)
        if (isinstance(value, bool | int) or _is_root(value)) and (sides := _sides_of_flag(test, value)):
            return self.switch(value, sides)
        return self._guess(value, test, preferred) if isinstance(value, Open) else bool(value)

    def _decided_by_parts(self, test: ast.BoolOp, preferred: bool) -> bool:
        deciding, earlier = isinstance(test.op, ast.Or), list[Premise]()
        for part in test.values:
            with self.apart() as own:
                outcome = self._decided(part, preferred)
            if outcome == deciding:  # This part decides alone, so the guesses before it do not matter.
                self.gathered += [*(premise for premise in earlier if not premise.text), *own]
                return deciding
            earlier += own
        self.gathered += earlier
        return not deciding

    def _guess(self, value: Open, test: ast.expr, preferred: bool) -> bool:
        if (outcome := self._from_assumptions(value)) is not NOTHING:
            return bool(outcome)
        subject, negated, constant = _claim(value)
        key = subject if constant is NOTHING and subject else value.name
        if key not in self._guessed:
            if value.likely is not NOTHING:
                preferred = bool(value.likely)
            elif (likely := likely_value(value)) is not NOTHING:
                preferred = bool(likely)
            elif value.operation in _ORDERINGS and all("size" in words_in(root.name) for root in roots_of(value)):
                with suppress(*FAILURES):  # The guess has to fit the size that will stand in.
                    preferred = resolved(value, lambda root: USUAL_SIZE)
            named = value.node if isinstance(test, ast.Name) and not value.alias and not value.operation else test
            premise = Premise(_assumption(named, preferred), subject.name if subject else value.name)
            self._guessed[key] = (preferred != negated, premise)
            if subject and constant is not NOTHING and preferred != negated:
                self._assumed[subject] = (constant, premise)
        outcome, premise = self._guessed[key]
        self.gathered.append(premise)
        return outcome != negated

    def _from_assumptions(self, value: Open) -> Any:
        premises = []

        def value_of(root: Open) -> Any:
            if root.likely is None:
                return None
            constant, premise = self._assumed[root]
            premises.append(premise)
            return constant

        try:
            outcome = resolved(value, value_of)
        except FAILURES:
            return NOTHING
        self.gathered += premises
        return outcome

    def _comparison(self, node: ast.Compare) -> Any:
        operands = [self.value(part) for part in (node.left, *node.comparators)]
        if len(node.ops) > 1:
            signs = [COMPARISONS[type(sign)] for sign in node.ops]
            return self.computed(lambda *each: all(map(operator.call, signs, each, each[1:])), operands, node)
        (sign,), (left, right) = node.ops, operands
        negated = isinstance(sign, _NEGATIONS)
        if right is None and isinstance(sign, _SWITCHING) and not isinstance(left, Open):
            return (left is None) != negated
        if isinstance(sign, ast.In | ast.NotIn) and isinstance(right, dict) and is_key(left):
            return (left in right) != negated
        outcome = self.computed(COMPARISONS[type(sign)], operands, node)
        if not isinstance(sign, _SWITCHING):
            return outcome
        if is_key(right) and right in (True, False):
            sides = _sides_of_flag(node.left, left)
            return self.switch(outcome, sides, negated == bool(right)) if sides else outcome
        literals = [
            value
            for value, part in zip(operands, (node.left, *node.comparators), strict=True)
            if isinstance(outcome, Open) or _is_literal(part)
        ]
        sides = sides_named_by(literals)
        return self.switch(outcome, sides, negated) if sides else outcome

    def _first_deciding(self, node: ast.BoolOp) -> Any:
        deciding = isinstance(node.op, ast.Or)
        for part in node.values[:-1]:
            value = self.value(part)
            if isinstance(value, Open) and value.likely is None:
                value = None
            if isinstance(value, Open) and (not deciding or _sides_of_flag(part, value)):
                value = self._decided(part, True)
            if isinstance(value, Open):  # As in `transform or Compose(...)`, where the fallback is the best guess.
                fallback, name = self.value(node.values[-1]), value.name
                if isinstance(fallback, Open):
                    return value
                self.gathered.append(Premise(f"It is assumed that {name} is not given.", name))
                return fallback
            if bool(value) == deciding:
                return value
        return self.value(node.values[-1])


def sides_named_by(values: list[Any]) -> set[str]:
    """Returns the sides that texts such as "train" or ("val", "test") select."""
    groups = (value if isinstance(value, tuple | list) else [value] for value in values if is_settled(value))
    return {side for group in groups for text in group if isinstance(text, str) and (side := side_of_word(text))}


def _is_root(value: Any) -> bool:
    return isinstance(value, Open) and not value.operation


def _is_literal(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant | ast.Tuple | ast.List | ast.Set)


def _sides_of_flag(node: ast.expr, value: Any) -> set[str]:
    names = [code_of(node)] if isinstance(node, ast.Name | ast.Attribute | ast.Subscript) else []
    names += [value.name] if _is_root(value) and not value.callee else []
    side = next(filter(None, map(side_of_flag, names)), None)
    return set() if side is None else {TRAIN} if side == TRAIN else {VALIDATION, TEST}


def _claim(value: Open) -> tuple[Open | None, bool, Any]:
    """Splits a condition into its subject, whether it is negated, and the constant that the subject should equal.

    `size is not None` claims the same as `size`, so that both get one answer.
    """
    if not value.operation:
        return value, False, NOTHING
    match value.operands:
        case (Open(operation=None) as subject, other) if value.operation in (operator.eq, operator.ne) and is_key(
            other
        ):
            differs = value.operation is operator.ne
            return (subject, not differs, NOTHING) if other is None else (subject, differs, other)
        case (Open(operation=None) as subject,) if value.operation is operator.not_:
            return subject, True, NOTHING
    return None, False, NOTHING


def _assumption(test: ast.AST, outcome: bool) -> str:
    if isinstance(test, ast.Compare) and outcome:
        return f"It is assumed that {code_of(test)}."
    code = f"({code_of(test)})" if isinstance(test, ast.Compare | ast.BoolOp) else code_of(test)
    return f"It is assumed that {code} is {str(outcome).lower()}."
