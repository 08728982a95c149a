"""The table of transforms."""

from inspector.batches.steps import geometry, tensors
from inspector.batches.steps.spec import REQUIRED, Parameter, StepType

__all__ = ["REQUIRED", "STEP_TYPES", "Parameter", "StepType"]

STEP_TYPES = {step.name: step for step in (*geometry.STEP_TYPES, *tensors.STEP_TYPES)}
