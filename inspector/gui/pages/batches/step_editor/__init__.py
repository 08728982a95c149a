"""This package shows a pipeline as nested cards, and edits it."""
