"""The palette editor."""
