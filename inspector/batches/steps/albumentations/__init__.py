"""This package describes the common Albumentations steps. A real run imitates them with torchvision."""
