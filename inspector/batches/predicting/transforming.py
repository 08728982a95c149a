"""This module predicts what the transforms make of one sample, and of all images after each step."""

from contextlib import suppress
from dataclasses import dataclass

from inspector.basics.wording import counted
from inspector.batches.mask2former import processed_shape, processed_size
from inspector.batches.outcome import Shapes, Stop
from inspector.batches.picture import Picture, Raises, Shape
from inspector.batches.setup import Setup, Training
from inspector.batches.steps.tensors import to_tensor
from inspector.dataset.decoding import Header


@dataclass(frozen=True, eq=False)
class Transformed:
    image: Picture
    mask: Picture | None
    shapes: Shapes


def transformed(
    training: Training, image_header: Header, mask_header: Header | None, draw: float, labelled: bool = False
) -> Transformed | Stop:
    in_mask = False
    try:
        image = training.pipeline.predict(training.loaded_image(image_header, draw))
        image = image if image.form == "tensor" else to_tensor(image, {})
        if not mask_header:
            return Transformed(image, None, (image.shape, () if labelled else None))
        in_mask = True
        mask = (training.mask_pipeline or training.pipeline).predict(training.loaded_mask(mask_header, draw))
        in_mask = False
        if training.task == "image":
            return Transformed(image, None, (image.shape, mask.shape))
        if training.task == "mask2former":
            return Transformed(image, mask, (processed_shape(image), processed_size(mask.size)))
    except Raises as error:
        return Stop("transform", "transform-fails", str(error), (), in_mask)
    return Transformed(image, mask, (image.shape, target_shape(mask)))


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


@dataclass(frozen=True)
class StepResult:
    pictures: frozenset[Picture]
    raises: bool = False
    """The step raises an error for at least one image."""
    must_stack: bool = False
    """No later step changes the size."""
    is_random: bool = False

    @property
    def is_bad(self) -> bool:
        return self.raises or (self.must_stack and len({picture.shape for picture in self.pictures}) > 1)

    @property
    def summary(self) -> str:
        if self.raises or not self.pictures:
            return "raises an error" if self.raises else "nothing"
        shapes = {picture.shape for picture in self.pictures}
        several = "random sizes" if self.is_random else counted(len(shapes), "shape")
        shape = list(min(shapes)) if len(shapes) == 1 else several
        return f"{shape} · {'/'.join(sorted({picture.dtype for picture in self.pictures}))}"


def trace(setup: Setup) -> list[StepResult]:
    """Returns one result for the images as loaded, and one after each step, even a disabled one."""
    training, steps = setup.training, setup.pipeline.steps
    draws = (0, 0.33, 0.67, 1) if training.has_random_size else (0,)
    results = [
        StepResult(frozenset(training.loaded_image(header, draw) for header in setup.image_headers for draw in draws))
    ]
    sizing = setup.pipeline.sizing_places
    for place, step in enumerate(steps):
        before, after = results[-1], []
        for picture in before.pictures:
            with suppress(Raises):
                after.append(step.predict(picture))
        must_stack = sizing[-1:] == [place] and setup.loader.collate == "stack"
        is_random = before.is_random or (step.enabled and step.type.random_size(step.arguments))
        results.append(StepResult(frozenset(after), len(after) < len(before.pictures), must_stack, is_random))
    return results
