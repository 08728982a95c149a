"""This package takes in masks that were edited in another program, as corrections."""
