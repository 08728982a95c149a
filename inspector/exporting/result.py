"""What an export gave, or would give."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inspector.basics.decisions import Decision
from inspector.basics.wording import counted, percent, spelled_bytes
from inspector.findings import Finding
from inspector.labeling.account import Account


@dataclass(frozen=True, repr=False)
class Export:
    out: Path
    samples: int
    """Tiles count one by one."""
    splits: dict[str, int]
    size: tuple[int, int] | None
    bytes: int
    """Of the images and masks. A dry run estimates it."""
    padding: float
    """The share of all pixels."""
    lost_classes: dict[int, list[str]]
    """For each class index that vanishes from some masks, those source masks."""
    dropped_tiles: int
    skipped: dict[str, str]
    """Each file that was left out, and why."""
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]
    account: Account
    repaired: dict[str, int] = field(default_factory=dict)
    """For each source mask that was repaired, the number of changed pixels."""
    batches: bool | None = None
    """Whether a plain DataLoader gets through the output. None for a dry run, and for masks alone."""
    verdict: str = ""
    resumed: int = 0
    """How many source samples an earlier attempt had finished."""
    dry_run: bool = False
    suggested_sizes: dict[str, tuple[int, int]] = field(default_factory=dict)
    """In a dry run: `auto`, with little padding, and the `smallest` that keeps every class in every mask."""

    def __repr__(self) -> str:
        return f"<Export{' (dry run)' if self.dry_run else ''}: {counted(self.samples, 'sample')} in {self.out}>"

    @property
    def decisions(self) -> tuple[Decision, ...]:
        return self.account.decisions

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity != "note"]

    @property
    def figures(self) -> list[str]:
        figures = [f"{'about ' if self.dry_run else ''}{spelled_bytes(self.bytes)} on disk"]
        if self.size:
            figures.append(f"{percent(self.padding)} padding" if self.padding else "no padding")
        if self.splits:
            figures.append(", ".join(f"{split} {count:,}" for split, count in self.splits.items()))
        if self.dropped_tiles:
            figures.append(f"{counted(self.dropped_tiles, 'empty tile')} left out")
        return figures

    def to_json(self) -> dict[str, Any]:
        return {
            "out": str(self.out),
            "samples": self.samples,
            "splits": self.splits,
            "size": self.size and list(self.size),
            "bytes": self.bytes,
            "padding": self.padding,
            "lost_classes": [{"index": index, "files": files} for index, files in self.lost_classes.items()],
            "dropped_tiles": self.dropped_tiles,
            "skipped": list(self.skipped),
            "skip_reasons": self.skipped,
            "findings": [finding.to_json() for finding in self.findings],
            "repaired": self.repaired,
            "notes": list(self.notes),
            "batches": self.batches,
            "verdict": self.verdict,
            "resumed": self.resumed,
            "dry_run": self.dry_run,
            "suggested_sizes": {name: list(size) for name, size in self.suggested_sizes.items()},
            **self.account.to_json(),
        }
