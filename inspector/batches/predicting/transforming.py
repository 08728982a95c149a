"""This module predicts what the transforms make of one sample."""

from dataclasses import dataclass, replace
from functools import cache

from inspector.batches.mask2former import processed_shape, processed_size
from inspector.batches.outcome import Shapes
from inspector.batches.picture import Picture, Raises, Shape
from inspector.batches.predicting.forecast import Fault, Forecast, Pictures
from inspector.batches.setup import Training
from inspector.batches.steps.tensors import to_tensor
from inspector.dataset.decoding import Header


@dataclass(frozen=True)
class Transformed:
    image: Picture
    mask: Picture | None
    shapes: Shapes


@dataclass(frozen=True, eq=False)
class Prospects:
    """These are the results that one kind of sample can have, each with its chance."""

    chances: dict[Transformed | Fault, float]
    damage: Picture | None
    """This mask has suffered all that any branch does to it, since over many epochs each branch is taken."""

    @property
    def is_certain(self) -> bool:
        return len(self.chances) == 1

    @property
    def results(self) -> dict[Transformed, float]:
        return {result: chance for result, chance in self.chances.items() if isinstance(result, Transformed)}

    @property
    def faults(self) -> dict[Fault, float]:
        return {result: chance for result, chance in self.chances.items() if isinstance(result, Fault)}


class Transformer:
    def __init__(self, training: Training) -> None:
        self._training = training
        self._joint = Forecast(training.pipeline)
        self._apart = None if training.mask_pipeline is None else Forecast(training.mask_pipeline)
        self._loaded = cache(self._load)
        self.prospects = cache(self._prospects)

    def drawn(self, image: Header, mask: Header | None, labelled: bool, sample: int) -> Transformed | Fault:
        """Returns the sample's result in this epoch. The real run draws the same one."""
        joint, apart = self._loaded(image, mask)
        dice = self._training.dice(sample)
        first = self._joint.drawn(joint, dice)
        second = self._apart.drawn(apart, self._training.dice(sample, for_mask=True)) if self._apart and apart else ()
        return self._finished(_joined(first, second), labelled, self.prospects(image, mask, labelled).damage)

    def _load(self, image: Header, mask: Header | None) -> tuple[Pictures, Pictures]:
        """Returns the pictures that take the pipeline's steps, and those that take the mask's own."""
        images, masks = (self._training.loaded_image(image),), (self._training.loaded_mask(mask),) if mask else ()
        return (images, masks) if self._apart else (images + masks, ())

    def _prospects(self, image: Header, mask: Header | None, labelled: bool) -> Prospects:
        joint, apart = self._loaded(image, mask)
        seconds = self._apart.of(apart) if self._apart and apart else {(): 1.0}
        outcomes = [
            (_joined(first, second), chance * other)
            for first, chance in self._joint.of(joint).items()
            for second, other in seconds.items()
        ]
        damage = _damage([own[1] for own, _ in outcomes if not isinstance(own, Fault) and own[1:]])
        chances: dict[Transformed | Fault, float] = {}
        for outcome, chance in outcomes:
            result = self._finished(outcome, labelled, damage)
            chances[result] = chances.get(result, 0) + chance
        return Prospects(chances, damage)

    def _finished(self, outcome: Pictures | Fault, labelled: bool, damage: Picture | None) -> Transformed | Fault:
        if isinstance(outcome, Fault):
            return outcome
        image = as_model_input(outcome[0])
        if damage is None or not outcome[1:]:
            return Transformed(image, None, (image.shape, () if labelled else None))
        mask = replace(outcome[1], fills=damage.fills, filled_pixels=damage.filled_pixels, blended=damage.blended)
        if self._training.task == "image":
            return Transformed(image, None, (image.shape, mask.shape))
        if self._training.task != "mask2former":
            return Transformed(image, mask, (image.shape, target_shape(mask)))
        try:
            return Transformed(image, mask, (processed_shape(image), processed_size(mask.size)))
        except Raises as error:
            return Fault(str(error))


def _joined(first: Pictures | Fault, second: Pictures | Fault) -> Pictures | Fault:
    if isinstance(first, Fault):
        return first
    return Fault(second.error, in_mask=True) if isinstance(second, Fault) else first + second


def _damage(masks: list[Picture]) -> Picture | None:
    if not masks:
        return None
    return replace(
        masks[0],
        fills=frozenset[float]().union(*(mask.fills for mask in masks)),
        filled_pixels=max(mask.filled_pixels for mask in masks),
        blended=any(mask.blended for mask in masks),
    )


def as_model_input(image: Picture) -> Picture:
    """Makes a tensor if no step has. An unknown step is assumed to have made floats."""
    if image.unsure_dtype:
        return replace(image, form="tensor", dtype="float32")
    return image if image.form == "tensor" else to_tensor(image, {})


def target_shape(mask: Picture) -> Shape:
    """Returns the mask's shape. Channels come last, as in `np.array(mask)`, unless a step made a tensor."""
    if mask.channels == 1:
        return mask.size
    return mask.shape if mask.form == "tensor" else (*mask.size, mask.channels)


def final_labels(stored: frozenset[int], mask: Picture) -> frozenset[float]:
    """Returns the values that reach the loss. Cropping may remove some, and blending adds unknown ones in between."""
    if mask.normalized:
        return frozenset()
    labels = stored | mask.fills
    if mask.blended and len(labels) > 1:
        labels |= {(min(labels) + max(labels)) // 2}
    return frozenset(label / 255 for label in labels) if mask.scaled else labels
