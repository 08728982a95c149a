"""This package imports and runs the user's own Dataset."""

from inspector.batches.run.own_dataset.running import run_own_dataset

__all__ = ["run_own_dataset"]
