"""These checks follow the range of the images' values, and report steps that clip or misread it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from inspector.basics.wording import listed
from inspector.batches.diagnosis.evidence import Evidence
from inspector.batches.picture import Picture
from inspector.batches.predicting.forecast import Fault, Forecast
from inspector.batches.step import Step
from inspector.findings import Finding, found

_SLACK = 0.05
"""Resampling overshoots by about this much, and clipping that loses nothing."""


def _inputs(evidence: Evidence) -> Iterator[tuple[Step, Picture, str]]:
    """Yields each step with each picture that it gets through, where the range is known, and the stored type."""
    setup = evidence.setup
    if not any(step.type.depends_on_range for step in setup.pipeline.walk()):
        return
    # The range does not depend on the size, and the largest image is the likeliest to get through.
    by_type = {(own.dtype, own.mode): own for own in sorted(setup.image_headers, key=lambda own: min(own.size))}
    for header in by_type.values():
        loaded, forecast = setup.training.loaded_image(header), Forecast(setup.pipeline)
        span = (0, 255) if loaded.dtype == "uint8" else evidence.spans.get(header.dtype)
        forecast.of((replace(loaded, span=span),))
        for place, inputs in forecast.seen.items():
            for (picture,), results in inputs.items():
                if picture.span and not all(isinstance(result, Fault) for result in results):
                    yield setup.pipeline.step_at(place), picture, header.dtype


def wrong_ranges(evidence: Evidence) -> Iterator[Finding]:
    inputs = list(_inputs(evidence))
    if clipped := [(step, picture, dtype) for step, picture, dtype in inputs if _clips(step, picture)]:
        names, picture = list(dict.fromkeys(step.name for step, _, _ in clipped)), clipped[0][1]
        origin = "After Normalize the values" if picture.normalized else "The images are floats that"
        message = (
            f"{origin} run from {_spelled(picture)}, and {listed(names)} {'cut' if names[1:] else 'cuts'} off all "
            "that lies outside 0 to 1."
        )
        yield found("range-clipped", message, _files(evidence, {dtype for _, _, dtype in clipped}))
    if misread := [(step, picture, dtype) for step, picture, dtype in inputs if _misreads(step, picture)]:
        step, picture, _ = misread[0]
        message = (
            f"Normalize's numbers are made for values from 0 to {_expected_top(step):g}, and it gets "
            f"{_spelled(picture)}. It gives about {_spelled(step.applied(picture))}."
        )
        yield found("range-misread", message, _files(evidence, {dtype for _, _, dtype in misread}))


def _clips(step: Step, picture: Picture) -> bool:
    assert picture.span
    is_outside = picture.span[0] < -_SLACK or picture.span[1] > 1 + _SLACK
    return step.type.behavior.clips and picture.dtype.startswith("float") and is_outside


def _expected_top(step: Step) -> float:
    """Returns the largest value that a Normalize is made for. Means above 1 are in units of 8-bit pixels."""
    is_in_fractions = max(np.max(step.arguments[name]) for name in ("mean", "std")) <= 1
    return step.arguments.get("max_pixel_value", 1) * (1 if is_in_fractions else 255)


def _misreads(step: Step, picture: Picture) -> bool:
    if not step.type.normalizes or step.arguments.get("normalization", "standard") != "standard":
        return False
    if any(note.argument in ("mean", "std", "max_pixel_value") for note in step.notes):
        return False
    assert picture.span
    top, unit = max(map(abs, picture.span)), step.arguments.get("max_pixel_value", 1)
    mean, std = (unit * float(np.mean(step.arguments[name])) for name in ("mean", "std"))
    if (mean, std) == (0, 1):
        return False
    # Numbers above 1 may be in the data's own units, which can reach far beyond the mean.
    is_too_large = _expected_top(step) == unit and top > 4 * unit and top > 25 * std
    return is_too_large or 0 < top < std / 10 or (0 < top < mean / 10)


def unscaled_input(evidence: Evidence) -> Iterator[Finding]:
    """Reports whole numbers at the end. With a model, they fail in its first layer instead."""
    setup, samples = evidence.setup, evidence.predictor.samples
    if setup.loader.model or setup.loader.processor:
        return
    if whole := {at: own.image.dtype for at, own in samples.items() if not own.image.dtype.startswith("float")}:
        message = f"The images leave the transforms as {listed(sorted(set(whole.values())))}, and are never scaled."
        yield found("unscaled-input", message, evidence.files(whole, masks=False))


def unscaled_floats(evidence: Evidence) -> Iterator[Finding]:
    """Reports floats that ToFloat seems to scale. It passes them on as they are."""
    if evidence.setup.pipeline.normalizes:
        return
    for step, picture, dtype in _inputs(evidence):
        if step.name == "ToFloat" and picture.dtype.startswith("float") and picture.span and picture.span[1] > 4:
            message = f"ToFloat does not scale floats, so the images still run from {_spelled(picture)}."
            yield found("unscaled-input", message, _files(evidence, {dtype}))
            return


def _spelled(picture: Picture) -> str:
    assert picture.span
    return " to ".join(f"{end:,.0f}" if abs(end) >= 100 else f"{end:.3g}" for end in picture.span)


def _files(evidence: Evidence, dtypes: set[str]) -> list[str]:
    images = evidence.setup.scan.images
    chosen = (at for at in evidence.predictor.samples if (header := images[at].header) and header.dtype in dtypes)
    return evidence.files(chosen, masks=False)


CHECKS = (wrong_ranges, unscaled_input, unscaled_floats)
