"""This module holds the types and pipeline edits that the proposals share."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from inspector.batches.diagnosis import Evidence
from inspector.batches.pipeline import Pipeline, Step
from inspector.batches.setup import Setup

Changes = Iterator[tuple[str, Setup]]
"""A proposal yields changed setups, each with a title."""
Proposals = dict[str, Callable[[Evidence], Changes]]
"""The key is the code of the finding that the proposal may remove."""


def common_sizes(evidence: Evidence) -> list[tuple[int, ...]]:
    """Returns the sizes of the transformed images, starting with the most common."""
    return [size for size, _ in Counter(image[1:] for image, _ in evidence.outcome.shapes.values()).most_common()]


def with_size(setup: Setup, name: str, size: tuple[int, ...]) -> Setup:
    """Adds a resize or a crop for both the image and its target."""
    setup = replace(setup, pipeline=_sized(setup.pipeline, name, size))
    if setup.training.task == "image":
        return at_own_scale(setup)
    masks = setup.mask_pipeline and _sized(setup.mask_pipeline, name, size).with_arguments(interpolation="nearest")
    return replace(setup, mask_pipeline=masks)


def at_own_scale(setup: Setup) -> Setup:
    """Gives a picture target the image's geometry, with every length multiplied by the pairs' scale."""
    scale = setup.scan.target_scale
    return replace(setup, mask_pipeline=None if scale == 1 else setup.pipeline.for_target(scale))


def _sized(pipeline: Pipeline, name: str, size: tuple[int, ...]) -> Pipeline:
    """Inserts the step after the last one that changes the size. If both are resizes, it replaces that one."""
    step, end = Step.sized(name, size, pipeline.dialect), max(pipeline.sizing_places, default=-1) + 1
    if end and step.type.geometry == (last := pipeline.steps[end - 1]).type.geometry == "resize":
        return pipeline.spliced(end - 1, end, step.with_arguments(interpolation=last.arguments["interpolation"]))
    return pipeline.spliced(end, end, step)
