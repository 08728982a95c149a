"""This module predicts what the transforms make of one sample."""

from dataclasses import dataclass

from inspector.batches.mask2former import processed_shape, processed_size
from inspector.batches.outcome import Shapes, Stop
from inspector.batches.picture import Picture, Raises, Shape
from inspector.batches.setup import Training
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
