"""This module takes the samples of one batch through a pipeline, each along the route that the prediction draws."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from inspector.batches.outcome import Stop, error_text
from inspector.batches.picture import Picture, Raises, TooLarge
from inspector.batches.pipeline import Pipeline
from inspector.batches.run.boxes import TensorBoxes
from inspector.batches.run.loading import LoadedPicture
from inspector.batches.run.opencv import apply_albumentations
from inspector.batches.run.transforms import apply_torchvision, move_boxes
from inspector.batches.setup import Training
from inspector.batches.step import Move
from inspector.devices import is_out_of_memory


@dataclass
class Underway:
    """This is a sample during the transforms."""

    pictures: list[LoadedPicture]
    boxes: TensorBoxes | None


class Stepper:
    def __init__(self, training: Training, samples: dict[int, Underway], has_albumentations: bool) -> None:
        self._training = training
        self._has_albumentations = has_albumentations
        self.live = samples
        self.stops: dict[int, Stop] = {}

    def run(self, pipeline: Pipeline, sides: tuple[int, ...], after_each: Callable[[], None] = lambda: None) -> None:
        """Applies the pipeline to these of each sample's pictures, where 0 is the image and 1 its mask."""
        for at, sample in list(self.live.items()):
            with self._catching([at], sides[0]):
                pictures = tuple(sample.pictures[side].picture for side in sides if side < len(sample.pictures))
                if pictures and (refusal := pipeline.refusal(pictures)):
                    raise Raises(refusal)
        routes = {at: pipeline.route(self._training.dice(at, for_mask=sides[0] == 1)) for at in self.live}
        for place in range(len(pipeline.steps)):
            for turn in range(max((len(route[place]) for route in routes.values()), default=0)):
                moves = {at: own[place][turn] for at, own in routes.items() if turn < len(own[place])}
                self.advance(moves, sides, hash((place, turn, sides[0])))
            after_each()

    def advance(self, moves: dict[int, Move], sides: tuple[int, ...], salt: int = 0) -> None:
        """Makes one move for each of these samples. One seed gives a sample's pictures the same random geometry."""
        seeds = {at: hash((self._training.loader.seed, at, salt)) % 2**63 for at in moves}
        real = {at: move for at, move in moves.items() if self._is_real(move)}
        for at, move in real.items():
            if at in self.live:
                self._with_albumentations(at, move, sides, seeds[at])
        for side in sides:
            self._with_torchvision({at: move for at, move in moves.items() if at not in real}, side, seeds)

    def _is_real(self, move: Move) -> bool:
        return self._has_albumentations and move.step.runs_in_albumentations

    def _with_torchvision(self, moves: dict[int, Move], side: int, seeds: dict[int, int]) -> None:
        """Without randomness, pictures of one shape and type go through a step as one batch."""
        groups = defaultdict(list)
        for at, move in moves.items():
            if at in self.live and side < len(self.live[at].pictures):
                own, step = self.live[at].pictures[side], move.step
                is_alone = step.type.random or step.is_drawn_for(own.picture)
                groups[at if is_alone else (step, own.picture, own.tensor.shape, own.tensor.dtype)].append(at)
        for group in groups.values():
            samples, move, seed = [self.live[at] for at in group], moves[group[0]], seeds[group[0]]
            before = samples[0].pictures[side].picture
            with self._catching(group, side):
                tensors, after = apply_torchvision(move, [own.pictures[side].tensor for own in samples], before, seed)
                for sample, tensor in zip(samples, tensors, strict=True):
                    sample.pictures[side] = LoadedPicture(tensor, after)
                    sample.boxes = sample.boxes and move_boxes(move, sample.boxes, before, seed)

    def _with_albumentations(self, at: int, move: Move, sides: tuple[int, ...], seed: int) -> None:
        sample = self.live[at]
        wanted = [side for side in sides if side < len(sample.pictures)]
        wanted = [side for side in wanted if move.step.applies_to(sample.pictures[side].picture)]
        # Some steps look at the mask to choose what they do to the image.
        has_mask = any(sample.pictures[side].picture.role == "mask" for side in wanted)
        for together in [wanted] if has_mask else [[side] for side in wanted]:
            with self._catching([at], together[0]):
                pictures = [sample.pictures[side] for side in together]
                predicted = [_predicted(move, own.picture) for own in pictures]
                results, sample.boxes = apply_albumentations(move, pictures, sample.boxes, seed)
                for side, result, picture in zip(together, results, predicted, strict=True):
                    picture = replace(picture.resized(*result.tensor.shape[1:]), channels=len(result.tensor))
                    sample.pictures[side] = LoadedPicture(result.tensor, picture)

    @contextmanager
    def _catching(self, samples: list[int], side: int) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if is_out_of_memory(error):
                raise
            for at in samples:
                self.stops.setdefault(at, Stop("transform", "transform-fails", error_text(error), (at,), side == 1))
                self.live.pop(at, None)


def _predicted(move: Move, picture: Picture) -> Picture:
    """Returns the picture after the move. Where a failure is predicted, the library is left to raise it."""
    try:
        return move.step.applied(picture, move.draw)
    except Raises as error:
        if isinstance(error, TooLarge) or picture.form == "tensor":
            raise
        return picture
