"""A review lists every sample once, the most suspect first."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from inspector.basics.wording import counted
from inspector.labeling.account import Account
from inspector.reviewing.suspects import Suspect


@dataclass(frozen=True)
class RankedSample:
    image: str
    score: float
    """The score is that of the first suspect, or else of the strongest doubt that fell short of one."""
    suspects: tuple[Suspect, ...] = ()
    skipped: str | None = None
    """This says why the sample could not be judged."""


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    samples: tuple[RankedSample, ...]
    class_names: Mapping[int, str]
    account: Account
    model: str | None = None
    """This model's features were used. Without one, only the borders and any predictions were."""
    notes: tuple[str, ...] = ()
    """These sentences say what could not be tested, and what all masks share."""
    is_complete: bool = field(default=True, kw_only=True)
    """While a review runs, it holds only the samples and the evidence so far."""

    def __iter__(self) -> Iterator[RankedSample]:
        return iter(self.samples)

    def __len__(self) -> int:
        return len(self.samples)

    def __repr__(self) -> str:
        return f"<Review: {self.summary}>"

    @property
    def suspect_samples(self) -> list[RankedSample]:
        return [sample for sample in self.samples if sample.suspects]

    @property
    def summary(self) -> str:
        judged = sum(sample.skipped is None for sample in self.samples)
        if not judged:
            return "No sample could be judged"
        left_out = f", and {len(self) - judged:,} not judged" if judged < len(self) else ""
        return f"{len(self.suspect_samples):,} of {counted(judged, 'sample')} suspect{left_out}"

    def sentence(self, suspect: Suspect) -> str:
        return suspect.sentence(self.class_names.__getitem__)

    def to_json(self) -> dict[str, Any]:
        samples = [
            {
                "image": sample.image,
                "score": round(sample.score, 3),
                "suspects": [one.to_json() | {"message": self.sentence(one)} for one in sample.suspects],
                "skipped": sample.skipped,
            }
            for sample in self.samples
        ]
        return {"model": self.model, "notes": list(self.notes), "samples": samples, **self.account.to_json()}
