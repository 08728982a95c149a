"""This module predicts a batch's shapes from those of its samples. Each task has a collation of its own."""

from collections.abc import Sequence

from inspector.batches.outcome import BatchShapes, Shapes, Stop
from inspector.batches.picture import Shape
from inspector.batches.predicting.transforming import Transformed, target_shape
from inspector.batches.setup import Training


class Collation:
    """This collation is for masks and image classes. Subclasses override what differs for the other tasks."""

    targets_name = "targets"

    def __init__(self, training: Training) -> None:
        self._loader = training.loader
        self._is_ragged = training.has_ragged_targets

    def padded(self, results: Sequence[Transformed]) -> list[Shapes]:
        images = [result.shapes[0] for result in results]
        size = self._loader.padded_size([image[1:] for image in images])
        targets = self._padded_targets(results, size)
        return [((image[0], *size), target) for image, target in zip(images, targets, strict=True)]

    def what_must_match(self, shapes: Shapes) -> object:
        """Returns what the samples of a batch must have in common. A ragged target's length is left out."""
        image, target = shapes[0], shapes[1] or ()
        target = target[1:] if self._is_ragged else target
        return (image[0], self._never_padded(target)) if self._loader.pads else (image, target)

    def stacking_stop(self, samples: tuple[int, ...], shapes: Sequence[Shapes]) -> Stop | None:
        for in_mask in (False, True):
            first = shapes[0][in_mask] or ()
            for entry, both in enumerate(shapes):
                if (own := both[in_mask] or ()) != first:
                    error = (
                        "RuntimeError: stack expects each tensor to be equal size, but got "
                        f"{list(first)} at entry 0 and {list(own)} at entry {entry}"
                    )
                    is_ragged = in_mask and self._is_ragged and own[0] != first[0]
                    return Stop("collate", "ragged-target" if is_ragged else "shape-mismatch", error, samples, in_mask)
        return None

    def batch_shapes(self, own: Sequence[Shapes], alike: Shapes) -> BatchShapes:
        """Returns the batch's shapes. `own` has each sample's shapes, and `alike` their common shapes once padded."""
        named = zip(("images", self.targets_name), alike, strict=True)
        return {name: (len(own), *shape) for name, shape in named if shape is not None}

    def listed_shapes(self, own: Sequence[Shapes]) -> BatchShapes:
        shapes: BatchShapes = {"images": [image for image, _ in own]}
        if targets := [target for _, target in own if target is not None]:
            shapes[self.targets_name] = targets
        return shapes

    def _padded_targets(self, results: Sequence[Transformed], size: Shape) -> Sequence[Shape | None]:
        """A mask gets as much padding as its image."""
        targets = []
        for result in results:
            image, mask = result.image, result.mask
            grown = mask and mask.resized(mask.height + size[0] - image.height, mask.width + size[1] - image.width)
            targets.append(target_shape(grown) if grown else result.shapes[1])
        return targets

    def _never_padded(self, target: Shape) -> object:
        return len(target)


class _PictureCollation(Collation):
    def _padded_targets(self, results: Sequence[Transformed], size: Shape) -> list[Shape]:
        images, targets = [result.image.size for result in results], _targets(results)
        largest = self._loader.padded_picture_size([*images], [target[1:] for target in targets])
        return [(target[0], *largest) for target in targets]

    def _never_padded(self, target: Shape) -> Shape:
        return target[:1]


class _BoxCollation(Collation):
    targets_name = "boxes"

    def batch_shapes(self, own: Sequence[Shapes], alike: Shapes) -> BatchShapes:
        (image, _), lengths = alike, _lengths(own)
        if self._loader.collate == "rois":
            total = sum(lengths)
            return {
                "images": (len(own), *image),
                "boxes": (total, 4),
                "box_indices": (total,),
                "rois": (total, 5),
                "crops": (total, image[0], *self._loader.roi_size),
            }
        valid: BatchShapes = {"valid": (len(own), max(lengths))} if self._loader.pads else {}
        return super().batch_shapes(own, alike) | valid

    def _padded_targets(self, results: Sequence[Transformed], size: Shape) -> list[Shape]:
        most = max(table[0] for table in _targets(results))
        return [(most, *self._never_padded(table[1:])) for table in _targets(results)]

    def _never_padded(self, target: Shape) -> Shape:
        """Returns the table's columns, which must match unless only the corners are used, as for regions."""
        return () if self._loader.collate == "rois" else target


class _Mask2FormerCollation(Collation):
    def batch_shapes(self, own: Sequence[Shapes], alike: Shapes) -> BatchShapes:
        image, lengths = alike[0], _lengths(own)
        return {
            "pixel_values": (len(own), *image),
            "pixel_mask": (len(own), *image[1:]),
            "mask_labels": [(length, *image[1:]) for length in lengths],
            "class_labels": [(length,) for length in lengths],
        }

    def _padded_targets(self, results: Sequence[Transformed], size: Shape) -> list[Shape]:
        """Returns only the size. The binary masks stay a list, so their number may differ."""
        return [size] * len(results)


_BY_TASK = {
    "labels": Collation,
    "image": _PictureCollation,
    "boxes": _BoxCollation,
    "mask2former": _Mask2FormerCollation,
}


def collation_for(training: Training) -> Collation:
    return _BY_TASK[training.task](training)


def _targets(results: Sequence[Transformed]) -> list[Shape]:
    return [result.shapes[1] or () for result in results]


def _lengths(shapes: Sequence[Shapes]) -> list[int]:
    return [target[0] if target else 0 for _, target in shapes]
