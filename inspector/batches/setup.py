"""A setup holds everything that a simulation depends on: the data, the transforms and the loader's settings."""

import random
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from inspector.basics import values
from inspector.basics.advice import Advice, joined
from inspector.basics.decisions import Decision
from inspector.basics.errors import InspectorError
from inspector.basics.values import Array
from inspector.batches.loader import Batch, Loader, plan_epoch
from inspector.batches.mask2former import brightness
from inspector.batches.picture import Picture
from inspector.batches.pipeline import Pipeline
from inspector.batches.step import Dice, Step
from inspector.dataset import Kind
from inspector.dataset.corrections import ImageFixes
from inspector.dataset.decoding import Header
from inspector.dataset.image_folder import uses_image_folder
from inspector.dataset.masks.mask import Mask
from inspector.labeling.context import Context
from inspector.labeling.coverage import Coverage
from inspector.labeling.labeler import Labeler
from inspector.palette import Palette, PaletteChoice
from inspector.scanning import Scan

_TASKS = {Kind.BOXES: "boxes", Kind.PICTURES: "image"}
RAGGED_TASKS = ("boxes", "mask2former")
"""In these tasks, the length of the target differs from sample to sample."""


@dataclass(frozen=True)
class Training:
    """This describes the user's training, with every default filled in. The real run needs only this and the files."""

    pipeline: Pipeline
    mask_pipeline: Pipeline | None
    loader: Loader
    image_mode: str
    classes: int
    ignore_index: int
    labeler: Labeler | None
    """Without a labeler, masks are taken as stored."""
    image_fixes: ImageFixes
    task: str = "labels"
    """The task is `labels` (masks or image classes), `boxes`, `image` or `mask2former`. Each has a `Collation`."""
    box_texts: dict[int, dict[str, int]] = field(default_factory=dict, hash=False)

    @property
    def palette(self) -> Palette | None:
        return self.labeler.palette if self.labeler else None

    @property
    def has_ragged_targets(self) -> bool:
        return self.task in RAGGED_TASKS

    def dice(self, sample: int, for_mask: bool = False) -> Dice:
        """Returns the sample's random numbers. The prediction and the real run use the same ones."""
        is_apart = for_mask and not self.pipeline.loading.shares_draws
        return random.Random(f"{self.loader.seed} {sample} {is_apart}").random

    def loaded_image(self, header: Header) -> Picture:
        return _as_input_of(self.pipeline, Picture.loaded(header, self.image_mode))

    def loaded_mask(self, header: Header) -> Picture:
        pipeline = self.mask_pipeline or self.pipeline
        if self.task == "image":
            picture = Picture.loaded(header, self.image_mode)
            return _as_input_of(pipeline, replace(picture, role="image" if self.mask_pipeline else "target"))
        picture = Picture.loaded(header, "gray" if self.task == "mask2former" else "stored")
        if self.palette or (header.channels == 1 and picture.form == "array"):
            dtype = self.palette.dtype.__name__ if self.palette else "int32"
            picture = replace(picture, channels=1, form="pillow", indexed=False, dtype=dtype)
        if self.mask_pipeline is None:
            return replace(picture, role="mask", dialect=pipeline.dialect)
        return _as_input_of(pipeline, replace(picture, role="lone mask"))

    def labels(self, mask: Mask) -> Array:
        """Returns the labels of a mask that goes through the palette or has one channel."""
        if self.labeler:
            return self.labeler.labels_of(mask).indices
        if self.task == "mask2former":
            return mask.paint(brightness(mask.entries).astype(np.int32))
        return mask.paint((values.numbers_of(mask.entries) * pillow_scale(mask.header)).astype(np.int32))

    def is_valid(self, label: float) -> bool:
        if self.loader.loss == "bce":
            return 0 <= label <= 1
        return 0 <= label < self.classes or label == self.ignore_index or self.loader.loss == "none"


def _as_input_of(pipeline: Pipeline, picture: Picture) -> Picture:
    """A loader gives arrays to Albumentations, and to a pipeline that starts by making a Pillow image."""
    takes_arrays = pipeline.dialect == "albumentations" or any(s.name == "ToPILImage" for s in pipeline.active[:1])
    picture = replace(picture, dialect=pipeline.dialect)
    return replace(picture, form="array", indexed=False) if takes_arrays else picture


def pillow_scale(header: Header) -> int:
    """Returns the factor by which Pillow stretches 2-bit and 4-bit gray to 8 bits."""
    return header.stretch if header.mode == "gray" and header.bits in (2, 4) else 1


@dataclass(frozen=True, eq=False)
class Setup:
    context: Context
    pipeline: Pipeline = field(default_factory=Pipeline)
    loader: Loader = field(default_factory=Loader)
    mask_pipeline: Pipeline | None = None
    """This is set if the loader transforms the mask separately, as if it were an image."""

    @property
    def scan(self) -> Scan:
        return self._loaded.with_fixed_images

    @property
    def choice(self) -> PaletteChoice:
        return self.context.choice

    @property
    def coverage(self) -> Coverage:
        return self._loaded.coverage

    @cached_property
    def _loaded(self) -> Context:
        """A loader that takes the masks as stored reads the dataset's files, which have no corrections."""
        return self.context.without_corrected_masks() if self.as_stored else self.context

    @property
    def as_stored(self) -> bool:
        """Says whether masks reach the loss without the palette. A repair or a correction accepts the default one."""
        is_chosen = self.choice.given or self.context.repairs or self.context.corrections.masks
        dataset = self.context.moved.dataset
        # A mask that we draw has no stored form.
        return dataset.has_masks and not dataset.categories and (self.loader.as_stored or not is_chosen)

    @cached_property
    def epoch(self) -> tuple[Batch, ...]:
        return plan_epoch(self.scan, self.loader)

    @cached_property
    def training(self) -> Training:
        palette, loader, dataset = self.choice.palette, self.loader, self.scan.dataset
        if loader.collate == "rois" and dataset.kind is not Kind.BOXES:
            advice = joined("Name their folder", Advice(" with --boxes", option="boxes"), ".")
            raise InspectorError(joined(f"Regions need boxes, and {dataset.source.path} has none. ", advice))
        if loader.processor and not dataset.has_masks:
            advice = joined("Name them", Advice(" with --masks", option="masks"), ".")
            raise InspectorError(joined(f"Mask2Former needs masks, and {dataset.source.path} has none. ", advice))
        if loader.processor and loader.collate == "list":  # The processor pads the images, and lists the labels.
            loader = replace(loader, collate="pad")
        pipeline, usual_mode = self.pipeline, "rgb" if uses_image_folder(dataset) else "stored"
        if loader.collate != "stack" and pipeline.loading.ending == "stacks":
            pipeline = replace(pipeline, loading=replace(pipeline.loading, ending="returns"))
        return Training(
            pipeline=pipeline,
            mask_pipeline=self.mask_pipeline,
            loader=loader,
            image_mode=loader.image_mode or pipeline.loading.image_mode or usual_mode,
            classes=loader.classes or max(1, palette.class_count, *(index + 1 for index in dataset.classes.values())),
            ignore_index=palette.ignore_index if loader.ignore_index is None else loader.ignore_index,
            labeler=self.context.labeler if dataset.has_masks and not self.as_stored else None,
            image_fixes=self.context.corrections.image_fixes,
            task=loader.processor or _TASKS.get(dataset.kind, "labels"),
            box_texts=self.scan.box_texts,
        )

    @cached_property
    def image_headers(self) -> frozenset[Header]:
        return frozenset(image.header for image in self.scan.images if image.header)

    @property
    def steps(self) -> list[Step]:
        """Returns all steps that are switched on, with those in containers and the mask's own."""
        return [*self.pipeline.walk(), *(self.mask_pipeline.walk() if self.mask_pipeline else ())]

    @property
    def unknown_steps(self) -> list[Step]:
        return [step for step in self.steps if step.type.is_unknown]

    def notes(self, kind: str) -> list[str]:
        """Returns what was noted when the steps were read from code, each sentence once."""
        return list(dict.fromkeys(note.text for step in self.steps for note in step.notes if note.kind == kind))

    @property
    def choices(self) -> list[Decision]:
        """Returns which of a script's pipelines were taken, where it has several."""
        return [own.choice for own in (self.pipeline, self.mask_pipeline) if own and own.choice]

    @property
    def training_batches(self) -> list[Batch]:
        return [batch for batch in self.epoch if batch.split in ("train", None)]

    @property
    def lone_samples(self) -> list[int]:
        """Returns the samples that are alone in a training batch."""
        return [batch.samples[0] for batch in self.training_batches if len(batch.samples) == 1]

    def through_palette(self) -> "Setup":
        """Sends the masks through the palette, also the default one, whose guesses then remain open questions."""
        context = self.context if self.choice.given else replace(self.context, choice=replace(self.choice, given=True))
        return replace(self.with_loader(as_stored=False), context=context)

    def with_loader(self, **changes: Any) -> "Setup":
        return replace(self, loader=replace(self.loader, **changes))

    def label_of(self, position: int) -> int | None:
        """Returns the class index of a classification sample, and None for any other."""
        dataset = self.scan.dataset
        sample = dataset.samples[position]
        return None if sample.label is None else dataset.class_indices[sample.split][sample.label]

    @cached_property
    def stored_labels(self) -> list[frozenset[int]]:
        """Returns each mask's labels before the transforms. They mean nothing for a color mask as stored."""
        rows, labeler = self.scan.occurrences, self.training.labeler
        samples = rows.samples
        if labeler:
            labels = labeler.indices(self.coverage.match)[rows.entries]
            if labeler.repairs and not labeler.ignore_doubtful:  # Repair gives noise the classes around it.
                is_clean = ~self.coverage.noise[rows.entries]
                labels, samples = labels[is_clean], samples[is_clean]
        elif self.training.task == "mask2former":
            labels = brightness(self.scan.census.entries)[rows.entries]
        else:
            scales = np.array([pillow_scale(m.header) if m and m.header else 1 for m in self.scan.masks], np.int64)
            labels = values.numbers_of(self.scan.census.entries)[rows.entries] * scales[rows.samples]
        flat, ends = labels.tolist(), np.cumsum(np.bincount(samples, minlength=len(self.scan.masks))).tolist()
        shared = cache(frozenset[int])  # Many masks have the same labels, and a set is large.
        return [shared(tuple(flat[start:end])) for start, end in zip([0, *ends], ends, strict=False)]
