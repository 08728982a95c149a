"""The common Albumentations steps, with its own rounding. A run does the same with torchvision, on the device."""

from inspector.batches.steps.albumentations import augmenting, sizing

STEP_TYPES = (*sizing.STEP_TYPES, *augmenting.STEP_TYPES)
