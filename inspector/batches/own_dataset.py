"""This module reports on a user's own Dataset, which the child process imports and runs."""

import os
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from inspector.basics.errors import InspectorError
from inspector.basics.wording import counted, listed
from inspector.batches.loader import Batch, Loader
from inspector.batches.outcome import Failure, Outcome, ShapeCount, verdict_of
from inspector.batches.protocol import OwnBatch, OwnDatasetRequest
from inspector.findings import Finding, by_severity, found, has_errors
from inspector.storage import absolute


@dataclass
class Field:
    """A field records the types and values seen in the samples' images, or in their targets."""

    dtypes: Counter[str] = field(default_factory=Counter)
    lowest: float | None = None
    highest: float | None = None
    values: set[int] | None = field(default_factory=set)
    """This becomes None once there are fractions, or too many values to be labels."""

    def __str__(self) -> str:
        span = "" if self.lowest is None else f", from {self.lowest:g} to {self.highest:g}"
        return "/".join(self.dtypes) + (f", values {listed(sorted(self.values), 24)}" if self.values else span)

    def to_json(self) -> dict[str, Any]:
        return {
            "dtypes": dict(self.dtypes),
            "min": self.lowest,
            "max": self.highest,
            "values": sorted(self.values) if self.values else None,
        }


@dataclass(frozen=True, eq=False, repr=False)
class OwnDatasetRun:
    location: str
    epoch: tuple[Batch, ...]
    outcome: Outcome
    fields: dict[str, Field]
    errors: dict[int, str]
    """This gives the error for each index at which the Dataset raises."""
    assumptions: str
    preview: OwnBatch | None = None
    """This shows the first batch that fails, or else the first one."""

    def __repr__(self) -> str:
        return f"<OwnDatasetRun: {self.verdict}>"

    @property
    def shapes(self) -> tuple[ShapeCount, ...]:
        return self.outcome.shape_counts

    @cached_property
    def failures(self) -> tuple[Failure, ...]:
        return tuple(Failure.of(self.epoch[place], stop, ()) for place, stop in self.outcome.stops.items())

    @property
    def failing_indices(self) -> list[int]:
        return sorted({*self.errors, *(index for stop in self.outcome.stops.values() for index in stop.samples)})

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        findings = []
        for code in dict.fromkeys(stop.code for stop in self.outcome.stops.values()):
            stops = [stop for stop in self.outcome.stops.values() if stop.code == code]
            indices = self.errors if code == "dataset-raises" else [index for stop in stops for index in stop.samples]
            message = (
                f"It stops {counted(len(stops), 'batch')}, at index {listed(sorted(indices), 8)}: {stops[0].error}"
            )
            if code in ("target-shape", "model-input") and self._has_channels_last:
                advice = "Return the images as [C, H, W], as ToTensor and ToTensorV2 do."
                findings.append(found(code, f"The images seem to have their channels last. {message}", fix=advice))
            else:
                findings.append(found(code, message))
        if len(self.shapes) > 1 and all(finding.code != "shape-mismatch" for finding in findings):
            message = f"There are {len(self.shapes):,} shapes, which these settings hide."
            findings.append(found("shape-mismatch", message, severity="warning"))
        if self.outcome.device == "mps" and any("float64" in seen.dtypes for seen in self.fields.values()):
            message = "The samples hold float64, which cannot be moved to MPS. This run made it float32 first."
            findings.append(found("model-input", message, severity="warning", fix="Return float32 from the Dataset."))
        return by_severity(findings)

    @property
    def _has_channels_last(self) -> bool:
        return all(len(shape.image) == 3 and shape.image[2] <= 4 < shape.image[0] for shape in self.shapes)

    @property
    def ok(self) -> bool:
        return not has_errors(self.findings)

    @property
    def verdict(self) -> str:
        return verdict_of(len(self.epoch), self.failures, observed=True)

    def to_json(self) -> dict[str, Any]:
        return {
            "source": self.location,
            "batches": len(self.epoch),
            "failing_batches": len(self.failures),
            "device": self.outcome.device,
            "shapes": [shape.to_json() for shape in self.shapes],
            "first_failure": self.failures[0].to_json() if self.failures else None,
            "failures": [failure.to_json() for failure in self.failures],
            "failing_indices": self.failing_indices,
            "fields": {name: seen.to_json() for name, seen in self.fields.items()},
            "findings": [finding.to_json() for finding in self.findings],
            "assumptions": self.assumptions,
        }


def own_dataset_request(location: str, loader: Loader, device: str) -> OwnDatasetRequest:
    path, _, name = location.rpartition(":")
    if not name.isidentifier() or not os.path.isfile(absolute(path)):
        raise InspectorError(
            f"{location} does not name a Python file and something in it. Write it as train.py:make_dataset."
        )
    return OwnDatasetRequest(absolute(path), name, loader, device)
