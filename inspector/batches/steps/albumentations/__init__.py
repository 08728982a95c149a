"""This package describes the common Albumentations steps. A real run imitates them with torchvision."""

from inspector.batches.steps.albumentations import augmenting, sizing

STEP_TYPES = (*sizing.STEP_TYPES, *augmenting.STEP_TYPES)
