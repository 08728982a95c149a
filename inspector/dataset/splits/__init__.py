"""This package assigns samples to train, val and test."""
