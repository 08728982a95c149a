"""Predicts an epoch by arithmetic on scanned facts, once per distinct input, without torch or pixels."""

from dataclasses import replace
from functools import cache

from inspector.batches.loader import Batch
from inspector.batches.outcome import Outcome, Shapes, Stop, with_odd_ones_out
from inspector.batches.picture import Picture, Raises, Shape
from inspector.batches.pipeline import Step
from inspector.batches.setup import Setup
from inspector.batches.steps.tensors import to_tensor
from inspector.dataset.decoding import Header


def predict(setup: Setup) -> Outcome:
    predictor = _Predictor(setup)
    stops = {place: stop for place, batch in enumerate(setup.epoch) if (stop := predictor.stop_in(batch))}
    return with_odd_ones_out(Outcome(predictor.shapes, stops))


def transformed(picture: Picture, steps: tuple[Step, ...]) -> Picture:
    for step in steps:
        if step.type.geometric or not picture.is_mask:
            picture = step.type.predict(picture, step.arguments)
    return picture


def target_shape(mask: Picture) -> Shape:
    """As `np.array(mask)` has it, with any channels last."""
    return mask.size if mask.channels == 1 else (*mask.size, mask.channels)


class _Predictor:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._through_pipeline = cache(self._transform)
        self._masks: dict[int, Picture] = {}
        self.shapes: dict[int, Shapes] = {}

    def stop_in(self, batch: Batch) -> Stop | None:
        stops = [stop for sample in batch.samples if (stop := self._load(sample))]
        return stops[0] if stops else self._collate(batch) or self._loss(batch)

    def _load(self, sample: int) -> Stop | None:
        scan = self._setup.scan
        for in_mask, facts in ((False, scan.images[sample]), (True, scan.masks[sample])):
            if facts and facts.error:
                return Stop("load", "unreadable-file", f"OSError: {facts.error}", (sample,), in_mask)
        result = self._through_pipeline(*scan.headers(sample))
        if isinstance(result, Raises):
            return Stop("transform", "transform-fails", str(result), (sample,))
        image, mask = result
        self.shapes[sample] = (image.shape, target_shape(mask) if mask else None)
        if mask:
            self._masks[sample] = mask
        return None

    def _transform(self, image_header: Header, mask_header: Header | None) -> tuple[Picture, Picture | None] | Raises:
        steps = self._setup.pipeline.active
        mask = Picture.loaded(mask_header, is_mask=True) if mask_header else None
        if mask and self._setup.targets.palette:
            mask = replace(mask, channels=1, form="pillow")
        try:
            image = transformed(Picture.loaded(image_header, as_rgb=self._setup.targets.as_rgb), steps)
            return image if image.form == "tensor" else to_tensor(image, {}), mask and transformed(mask, steps)
        except Raises as error:
            return error

    def _collate(self, batch: Batch) -> Stop | None:
        for part in (0, 1):
            shapes = [self.shapes[sample][part] for sample in batch.samples]
            for entry, shape in enumerate(shapes):
                if shape != shapes[0]:
                    error = (
                        "RuntimeError: stack expects each tensor to be equal size, but got "
                        f"{list(shapes[0] or ())} at entry 0 and {list(shape or ())} at entry {entry}"
                    )
                    return Stop("collate", "shape-mismatch", error, batch.samples, in_mask=part == 1)
        return None

    def _loss(self, batch: Batch) -> Stop | None:
        image, target = self.shapes[batch.samples[0]]
        if target is None:
            return None
        count, classes = len(batch.samples), self._setup.targets.classes
        if error := _shape_error((count, classes, *image[1:]), (count, *target)):
            return Stop("loss", "target-shape", error, batch.samples, in_mask=True)
        invalid = {sample: labels for sample in batch.samples if (labels := self._invalid_labels(sample))}
        if invalid:
            error = f"IndexError: Target {next(iter(invalid.values()))[0]} is out of bounds."
            return Stop("loss", "target-out-of-range", error, tuple(invalid), in_mask=True)
        return None

    def _invalid_labels(self, sample: int) -> list[int]:
        targets, facts = self._setup.targets, self._setup.scan.masks[sample]
        assert facts
        assert facts.header
        labels = [*map(int, self._masks[sample].fills), *targets.labels(facts.entries, facts.header).tolist()]
        return [label for label in labels if not targets.is_valid(label)]


def _shape_error(logits: Shape, target: Shape) -> str | None:
    if target == logits:
        return "RuntimeError: Expected floating point type for target with class probabilities, got Long"
    if len(target) != 3:
        return (
            "RuntimeError: only batches of spatial targets supported (3D tensors) but got targets of dimension: "
            f"{len(target)}"
        )
    if target[1:] != logits[2:]:
        return f"RuntimeError: size mismatch (got input: {list(logits)} , target: {list(target)}"
    return None
