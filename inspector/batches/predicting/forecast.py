"""This module works out all that a pipeline can make of a sample, each with its chance."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from inspector.batches.picture import Picture, Raises
from inspector.batches.pipeline import Pipeline, Place
from inspector.batches.step import Dice, Step


@dataclass(frozen=True)
class Fault:
    error: str
    in_mask: bool = False
    place: Place = ()
    """The step at this place raises the error. The place is empty if the pipeline itself does."""


Pictures = tuple[Picture, ...]
"""The image comes first, and then the mask or target if it takes the same steps."""
Spread = dict[Pictures | Fault, float]
"""A spread gives the chance of each result."""

_SLICES = 24
_RARE = 0.001
# The ends count too, since it is the smallest size that a later crop fails on.
_DRAWS = {0.0: _RARE, 1.0: _RARE} | {(at + 0.5) / _SLICES: (1 - 2 * _RARE) / _SLICES for at in range(_SLICES)}
_MOST_RESULTS = 150


class Forecast:
    """Follows pictures through every branch. Most steps leave a picture as it is, so the branches soon meet again."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._moves: dict[tuple[int, Pictures, float], Pictures | Fault] = {}
        self.seen: dict[Place, dict[Pictures, Spread]] = defaultdict(dict)
        """This holds, for each step, all that has reached it so far, and what the step makes of that if it applies."""

    def of(self, pictures: Pictures) -> Spread:
        if refusal := self._pipeline.refusal(pictures):
            return {Fault(refusal): 1}
        spread: Spread = {pictures: 1}
        for position, step in enumerate(self._pipeline.steps):
            spread = self.after(step, (position,), spread)
        return spread

    def drawn(self, pictures: Pictures, dice: Dice) -> Pictures | Fault:
        """Returns the one result that these dice give."""
        if refusal := self._pipeline.refusal(pictures):
            return Fault(refusal)
        for move in (move for moves in self._pipeline.route(dice) for move in moves):
            result = self._moved(move.step, pictures, move.draw if move.step.is_drawn_for(pictures[0]) else 0)
            if isinstance(result, Fault):
                return result
            pictures = result
        return pictures

    def after(self, step: Step, place: Place, before: Spread, forced: bool = False) -> Spread:
        chance = step.chance(forced)
        parts: list[tuple[float, Spread]] = []
        for result, share in before.items():
            if isinstance(result, Fault) or not chance:
                parts.append((share, {result: 1}))
            else:
                parts += [(share * chance, self._applied(step, place, result)), (share * (1 - chance), {result: 1})]
        return _thinned(_mixed(parts))

    def _applied(self, step: Step, place: Place, pictures: Pictures) -> Spread:
        known = self.seen[place]
        if pictures not in known:
            spread: Spread = {pictures: 1}
            if step.makes_move:
                draws = _DRAWS if step.is_drawn_for(pictures[0]) else {0: 1}
                results = ((share, self._moved(step, pictures, draw)) for draw, share in draws.items())
                spread = _mixed((share, {_at(place, result): 1}) for share, result in results)
            known[pictures] = self._through(step, place, spread) if step.type.is_container else spread
        return known[pictures]

    def _through(self, container: Step, place: Place, before: Spread) -> Spread:
        assert container.type.branching
        forces = container.type.branching.forces

        def along(positions: Iterable[int]) -> Spread:
            spread = before
            for position in positions:
                spread = self.after(container.inner[position], (*place, position), spread, forces)
            return spread

        # Steps that change nothing need not be tried in every order.
        if all(along([position]).keys() == before.keys() for position in range(len(container.inner))):
            return before
        return _mixed((chance, along(positions)) for chance, positions in container.plans)

    def _moved(self, step: Step, pictures: Pictures, draw: float) -> Pictures | Fault:
        key = (id(step), pictures, draw)
        if key not in self._moves:
            results: list[Picture] = []
            try:
                for picture in pictures:
                    results.append(step.applied(picture, draw))
                self._moves[key] = tuple(results)
            except Raises as error:
                self._moves[key] = Fault(str(error), in_mask=bool(results))
        return self._moves[key]


def _at(place: Place, result: Pictures | Fault) -> Pictures | Fault:
    return replace(result, place=place) if isinstance(result, Fault) else result


def _mixed(parts: Iterable[tuple[float, Spread]]) -> Spread:
    total: Spread = {}
    for weight, spread in parts:
        for result, chance in spread.items() if weight else ():
            total[result] = total.get(result, 0) + weight * chance
    return total


def _thinned(spread: Spread) -> Spread:
    """Bounds the work after several random sizes. Results of like size are counted as one, and the extremes stay."""
    if len(spread) <= _MOST_RESULTS:
        return spread
    thinned: Spread = {result: chance for result, chance in spread.items() if isinstance(result, Fault)}
    by_size = sorted((own for own in spread if not isinstance(own, Fault)), key=lambda pictures: pictures[0].shape)
    stride = len(by_size) // _MOST_RESULTS + 1
    for rank, pictures in enumerate(by_size):
        kept = pictures if rank == len(by_size) - 1 else by_size[rank - rank % stride]
        thinned[kept] = thinned.get(kept, 0) + spread[pictures]
    return thinned
