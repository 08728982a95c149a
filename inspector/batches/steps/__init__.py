"""This package describes every transform that can be simulated, by dialect and name."""

from dataclasses import replace

from inspector.batches.steps import color, containers, geometry, resizing, tensors, unknown, warping
from inspector.batches.steps.albumentations import colors, converting, cropping, sizing
from inspector.batches.steps.albumentations import warping as distorting
from inspector.batches.steps.kinds import REQUIRED, Parameter
from inspector.batches.steps.spec import DIALECTS, StepType

__all__ = ["DIALECTS", "REQUIRED", "STEP_TYPES", "Parameter", "StepType"]

_MODULES = (
    resizing,
    geometry,
    warping,
    color,
    tensors,
    sizing,
    cropping,
    distorting,
    colors,
    converting,
    containers,
    unknown,
)
_ALL = [step for module in _MODULES for step in module.STEP_TYPES]
STEP_TYPES = {
    dialect: {step.name: replace(step, dialect=dialect) for step in _ALL if dialect in step.dialects}
    for dialect in DIALECTS
}
