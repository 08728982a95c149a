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
    """Each tile counts as one sample."""
    splits: dict[str, int]
    size: tuple[int, int] | None
    bytes: int
    """The images and masks take this many bytes. A dry run estimates the number."""
    padding: float
    """This share of all pixels is padding."""
    lost_classes: dict[int, list[str]]
    """Maps each class index that vanishes from some masks to those masks of the dataset."""
    dropped_tiles: int
    skipped: dict[str, str]
    """Maps each file that was left out to the reason."""
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]
    account: Account
    repaired: dict[str, int] = field(default_factory=dict)
    """Maps each repaired mask of the dataset to its number of changed pixels."""
    batches: bool | None = None
    """Tells whether a plain DataLoader can batch the output. It is None for a dry run and for masks alone."""
    verdict: str = ""
    resumed: int = 0
    """An earlier attempt had finished this many of the dataset's samples."""
    dry_run: bool = False
    suggested_sizes: dict[str, tuple[int, int]] = field(default_factory=dict)
    """A dry run suggests `auto`, which needs little padding, and the `smallest` size that loses no class."""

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
