"""Pipelines, their prediction by arithmetic, and the real run."""

from inspector.batches.loader import Loader
from inspector.batches.outcome import Failure
from inspector.batches.parsing import parse_pipeline, pipeline_from
from inspector.batches.pipeline import Pipeline, Step
from inspector.batches.predicting.predictor import predict
from inspector.batches.setup import Setup
from inspector.batches.simulation import Simulation

__all__ = ["Failure", "Loader", "Pipeline", "Setup", "Simulation", "Step", "parse_pipeline", "pipeline_from", "predict"]
