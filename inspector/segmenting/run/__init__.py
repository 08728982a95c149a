"""This package runs the model. Only the torch process imports it."""
