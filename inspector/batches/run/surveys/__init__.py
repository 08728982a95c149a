"""This package measures torchvision and Albumentations, so that a prediction needs neither."""
