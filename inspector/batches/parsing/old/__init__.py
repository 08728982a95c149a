"""This package reads the names and arguments of earlier versions of Albumentations and torchvision."""
