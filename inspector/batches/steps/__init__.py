"""This package describes every transform that can be simulated, by dialect and name."""

from inspector.batches.steps import color, geometry, resizing, tensors, warping
from inspector.batches.steps.albumentations import augmenting, sizing
from inspector.batches.steps.spec import DIALECTS, REQUIRED, Parameter, StepType

__all__ = ["DIALECTS", "REQUIRED", "STEP_TYPES", "Parameter", "StepType"]

_MODULES = (resizing, geometry, warping, color, tensors, sizing, augmenting)
_ALL = [step for module in _MODULES for step in module.STEP_TYPES]
STEP_TYPES = {dialect: {step.name: step for step in _ALL if dialect in step.dialects} for dialect in DIALECTS}
