"""The tensors that a batch becomes, by arithmetic on its samples' shapes."""

from collections.abc import Sequence

from inspector.batches.outcome import BatchShapes, Shapes, Stop
from inspector.batches.picture import Shape
from inspector.batches.setup import Training


def padded(training: Training, shapes: Sequence[Shapes]) -> list[Shapes]:
    """For targets other than labels. Each grows to the largest of its own kind."""
    loader, sizes, targets = training.loader, [image[1:] for image, _ in shapes], [target or () for _, target in shapes]
    size, most = loader.padded_size(sizes), max(target[0] for target in targets)
    picture = loader.padded_picture_size(sizes, [target[1:] for target in targets]) if training.task == "image" else ()
    grown = {
        "boxes": lambda target: (most, *target[1:] * (loader.collate != "rois")),
        "image": lambda target: (target[0], *picture),
        "mask2former": lambda target: size,  # They stay a list, so their lengths may differ.
    }[training.task]
    return [((image[0], *size), grown(target)) for (image, _), target in zip(shapes, targets, strict=True)]


def stacking_stop(training: Training, samples: tuple[int, ...], shapes: Sequence[Shapes]) -> Stop | None:
    for part in (0, 1):
        first = shapes[0][part] or ()
        for entry, both in enumerate(shapes):
            if (own := both[part] or ()) != first:
                error = (
                    "RuntimeError: stack expects each tensor to be equal size, but got "
                    f"{list(first)} at entry 0 and {list(own)} at entry {entry}"
                )
                is_ragged = part == 1 and training.has_ragged_targets and own[0] != first[0]
                return Stop("collate", "ragged-target" if is_ragged else "shape-mismatch", error, samples, part == 1)
    return None


def batch_shapes(training: Training, own: Sequence[Shapes], alike: Shapes) -> BatchShapes:
    """`own` are the samples' shapes, and `alike` is what they are stacked as."""
    count, (image, target), loader = len(own), alike, training.loader
    lengths = [(shape or (0,))[0] for _, shape in own]
    images: Shape = (count, *image)
    if training.task == "mask2former":
        masks = [(length, *image[1:]) for length in lengths]
        classes: list[Shape] = [(length,) for length in lengths]
        return {
            "pixel_values": images,
            "pixel_mask": (count, *image[1:]),
            "mask_labels": masks,
            "class_labels": classes,
        }
    if loader.collate == "rois":
        total = sum(lengths)
        crops = (total, image[0], *loader.roi_size)
        return {"images": images, "boxes": (total, 4), "box_indices": (total,), "rois": (total, 5), "crops": crops}
    if target is None:
        return {"images": images}
    valid: BatchShapes = {"valid": (count, target[0])} if training.task == "boxes" and loader.pads else {}
    return {"images": images, "boxes" if training.task == "boxes" else "targets": (count, *target)} | valid


def listed_shapes(training: Training, own: Sequence[Shapes]) -> BatchShapes:
    targets = [target for _, target in own if target is not None]
    name = "boxes" if training.task == "boxes" else "targets"
    lists = {"images": [image for image, _ in own], name: targets}
    return {name: shapes for name, shapes in lists.items() if shapes}
