"""This package reads tables of bounding boxes."""
