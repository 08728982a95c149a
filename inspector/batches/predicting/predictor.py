"""This module predicts an epoch from the scan's facts, once per distinct input, without torch or pixels."""

from dataclasses import replace
from functools import cache, partial

from inspector.basics.advice import joined
from inspector.batches.loader import Batch
from inspector.batches.models import model_named, stride_error
from inspector.batches.outcome import BatchShapes, Outcome, Stop, with_odd_ones_out
from inspector.batches.picture import Shape
from inspector.batches.predicting.collation import collation_for
from inspector.batches.predicting.forecast import Fault
from inspector.batches.predicting.transforming import Prospects, Transformed, Transformer, final_labels
from inspector.batches.setup import Setup, Training

_DTYPE_RANKS = ("uint8", "int16", "int32", "float16", "float32", "float64")


def predict(setup: Setup) -> Outcome:
    predictor = Predictor(setup)
    stops = {place: stop for place, batch in enumerate(setup.epoch) if (stop := predictor.stop_in(batch))}
    shapes = {sample: result.shapes for sample, result in predictor.samples.items()}
    return with_odd_ones_out(Outcome(shapes, stops, first_batch=predictor.first_batch))


class Predictor:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._training = training = setup.training
        self._collation = collation_for(training)
        self._transformer = Transformer(training)
        self._out_of_range = cache(partial(_labels_out_of_range, training))
        self.samples: dict[int, Transformed] = {}
        self.prospects: dict[int, Prospects] = {}
        self.first_batch: BatchShapes = {}

    def stop_in(self, batch: Batch) -> Stop | None:
        if stops := [stop for sample in batch.samples if (stop := self.load(sample))]:
            return stops[0]
        if self._training.loader.collate == "list":
            own = [self.samples[sample].shapes for sample in batch.samples]
            self.first_batch = self.first_batch or self._collation.listed_shapes(own)
            return next(filter(None, (self._step((sample,)) for sample in batch.samples)), None)
        return self._step(batch.samples)

    def load(self, sample: int) -> Stop | None:
        scan, training = self._setup.scan, self._training
        image, partner = scan.images[sample], scan.annotations[sample]
        if error := image.error or (partner and partner.error):
            return Stop("load", "unreadable-file", joined("OSError: ", error), (sample,), not image.error)
        if training.loader.collate == "rois" and sample in scan.box_faults:
            return Stop("load", "bad-box", f"ValueError: The box on {scan.box_faults[sample][0]}.", (sample,), True)
        assert image.header
        kind = (image.header, partner.header if partner else None, scan.dataset.samples[sample].label is not None)
        prospects = self.prospects[sample] = self._transformer.prospects(*kind)
        result = next(iter(prospects.chances)) if prospects.is_certain else self._transformer.drawn(*kind, sample)
        if isinstance(result, Fault):
            return Stop("transform", "transform-fails", result.error, (sample,), result.in_mask)
        self.samples[sample] = result
        if training.has_ragged_targets:
            self.samples[sample] = replace(result, shapes=(result.shapes[0], self._ragged_shape(sample)))
        return None

    def _ragged_shape(self, sample: int) -> Shape:
        if table := self._setup.scan.tables.get(sample):
            return (table.count, table.width)
        classes = set(map(int, self.labels(sample))) - {self._training.loader.ignore_index}
        return (len(classes), *(self.samples[sample].shapes[1] or ()))

    def _step(self, samples: tuple[int, ...]) -> Stop | None:
        training, results = self._training, [self.samples[sample] for sample in samples]
        own = [result.shapes for result in results]
        shapes = self._collation.padded(results) if training.loader.pads else own
        if stop := self._collation.stacking_stop(samples, shapes):
            return stop
        self.first_batch = self.first_batch or self._collation.batch_shapes(own, shapes[0])
        image, target = shapes[0]
        stop = self._model(samples, results, (len(samples), *image))
        return stop or (self._loss(samples, image, target) if training.task == "labels" else None)

    def _model(self, samples: tuple[int, ...], results: list[Transformed], batch: Shape) -> Stop | None:
        loader = self._training.loader
        fault = stride_error(batch, loader.stride) if loader.stride else None
        if loader.model and not fault:
            dtypes = {result.image.dtype for result in results}
            dtype = max(dtypes, key=lambda name: _DTYPE_RANKS.index(name) if name in _DTYPE_RANKS else 0)
            fault = model_named(loader.model).input_error(batch, dtype)
        return Stop("model", *fault, samples) if fault else None

    def _loss(self, samples: tuple[int, ...], image: Shape, target: Shape | None) -> Stop | None:
        training, count = self._training, len(samples)
        if target is None or training.loader.loss == "none":
            return None
        size = image[1:] if target else ()
        if training.loader.loss == "bce":
            error = (
                f"ValueError: Target size (torch.Size({[count, *target]})) must be the same as "
                f"input size (torch.Size({[count, *size]}))"
            )
            return None if target == size else Stop("loss", "target-shape", error, samples, in_mask=True)
        if target != size:
            error = _shape_error((count, training.classes, *size), (count, *target))
            return Stop("loss", "target-shape", error, samples, in_mask=True)
        if invalid := {sample: labels for sample in samples if (labels := self.invalid_labels(sample))}:
            error = f"IndexError: Target {next(iter(invalid.values()))[0]} is out of bounds."
            return Stop("loss", "target-out-of-range", error, tuple(invalid), in_mask=True)
        return None

    def labels(self, sample: int) -> frozenset[float]:
        if mask := self.samples[sample].mask:
            return final_labels(self._setup.stored_labels[sample], mask) if mask.channels == 1 else frozenset()
        return frozenset([] if (label := self._setup.label_of(sample)) is None else [label])

    def invalid_labels(self, sample: int) -> list[int]:
        return self._out_of_range(self.labels(sample))


def _labels_out_of_range(training: Training, labels: frozenset[float]) -> list[int]:
    if not labels or (min(labels) >= 0 and max(labels) < 1):
        return []
    return sorted(int(label) for label in labels if not training.is_valid(label))


def _shape_error(logits: Shape, target: Shape) -> str:
    if target == logits:
        return "RuntimeError: Expected floating point type for target with class probabilities, got Long"
    if len(target) != 3:
        return (
            "RuntimeError: only batches of spatial targets supported (3D tensors) but got targets of dimension: "
            f"{len(target)}"
        )
    return f"RuntimeError: size mismatch (got input: {list(logits)} , target: {list(target)}"
