"""The one table of everything that can be found."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


@dataclass(frozen=True)
class Rule:
    code: str
    severity: Severity
    title: str
    explanation: str
    """What is wrong, and what it does to training."""


RULES = {
    rule.code: rule
    for rule in (
        Rule(
            "unreadable-file",
            "error",
            "A file cannot be read",
            "A strict decode fails, or a PNG checksum does. Training stops when it reaches the file.",
        ),
        Rule(
            "unmapped-value",
            "error",
            "A value has no class",
            "A mask holds a value that the palette neither gives a class nor ignores. Most conversion code turns such "
            "pixels into class 0 without a word.",
        ),
        Rule(
            "shape-mismatch",
            "error",
            "Samples cannot be stacked",
            "A batch is one tensor, so its samples need the same shape. It is a warning where only this order, or a "
            "batch size of 1, hides the difference.",
        ),
        Rule(
            "transform-fails",
            "error",
            "A transform raises",
            "A step cannot take what it is given: a crop larger than the image, or Normalize on the wrong channels or "
            "type.",
        ),
        Rule(
            "target-shape",
            "error",
            "The loss rejects the target's shape",
            "Cross-entropy wants one class index per pixel, in the size of the image. A color mask has an axis too "
            "many.",
        ),
        Rule(
            "target-out-of-range",
            "error",
            "A label is outside the classes",
            "A label is neither below the number of classes nor the ignore index. On a GPU this is the nameless "
            "'device-side assert triggered'.",
        ),
    )
}
