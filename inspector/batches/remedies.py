"""Changes to a pipeline that make its samples stack. Each is predicted before it is offered."""

from dataclasses import replace

from inspector.batches.pipeline import Pipeline, Step
from inspector.batches.prediction import predict
from inspector.batches.simulation import Simulation


def pipeline_remedies(simulation: Simulation) -> dict[str, Pipeline]:
    sizes = [shape.image[1:] for shape in simulation.shapes]
    if len(set(sizes)) < 2:
        return {}
    pipeline = simulation.setup.pipeline
    geometric = [place for place, step in enumerate(pipeline.steps) if step.enabled and step.type.geometric]
    end = geometric[-1] + 1 if geometric else 0
    resizes = [place for place in geometric if pipeline.steps[place].name == "Resize"]
    usual, smallest = sizes[0], (min(size[0] for size in sizes), min(size[1] for size in sizes))
    start, stop = (resizes[-1], resizes[-1] + 1) if resizes else (end, end)
    candidates = {
        f"Resize to {usual[0]} × {usual[1]}": pipeline.spliced(start, stop, Step.of("Resize", {"size": usual})),
        f"Crop to {smallest[0]} × {smallest[1]}": pipeline.spliced(end, end, Step.of("CenterCrop", {"size": smallest})),
    }
    return {label: fixed for label, fixed in candidates.items() if _stacks(simulation, fixed)}


def _stacks(simulation: Simulation, pipeline: Pipeline) -> bool:
    outcome = predict(replace(simulation.setup, pipeline=pipeline))
    return all(stop.stage not in ("transform", "collate") for stop in outcome.stops.values())
