"""A finding is one fault, with its files and remedies. Its code names a rule in `resources/findings.toml`."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from inspector.basics.advice import Advice, joined
from inspector.dataset.corrections import Corrections
from inspector.palette import Palette
from inspector.storage import resource

if TYPE_CHECKING:
    from inspector.correcting.edits import MaskEdit

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
Relation = Literal["same", "augmented", "frame", "near", "source"]


@dataclass(frozen=True)
class Rule:
    code: str
    commands: list[str]
    severity: Severity
    title: str
    explanation: str
    """This says what is wrong, and what it does to training."""
    fix: str
    other_severity: str = ""
    """This says when the severity is not the usual one. Only the page of findings shows it."""
    about_dataset: bool = False
    """The fault lies in the classes or the storage. Its files show it, but are no worse than the others."""
    titles: Mapping[Relation, str] = field(default_factory=dict, hash=False)
    """These replace the title of a finding that has a relation."""


def _rule(code: str, row: dict[str, Any]) -> Rule:
    for key in ("explanation", "fix"):
        if isinstance(row[key], list):
            row[key] = joined(*(Advice(**part) if isinstance(part, dict) else part for part in row[key]))
    return Rule(code, **row)


RULES = {code: _rule(code, row) for code, row in tomllib.loads(resource("findings.toml").read_text("utf-8")).items()}


@dataclass(frozen=True)
class Remedy:
    """A remedy is a one-click change to the project. Checks, simulations and refused exports all offer these."""

    title: str
    change: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """This gives new values for fields of the project, under names such as `palette` or `loader.collate`."""
    exclude: tuple[str, ...] = ()
    """The samples of these files are left out."""
    safe: bool = True
    """A safe remedy needs no person's judgment. For a change to the training, it means that every batch passes."""
    effect: str = ""
    """This says in numbers what the remedy would do."""
    edits: Mapping[str, "MaskEdit"] = field(default_factory=dict, hash=False)
    """These masks, listed by id, are corrected."""
    reverted: tuple[str, ...] = ()
    """The samples with these keys lose their corrections."""

    @property
    def palette(self) -> Palette | None:
        return self.change.get("palette")

    @property
    def repair(self) -> bool:
        return self.change.get("export.unmapped") == "repair"

    @property
    def changes_masks(self) -> bool:
        """Returns whether it corrects masks, or drops corrections."""
        return bool(self.edits or self.reverted)

    @property
    def changes_labels(self) -> bool:
        return self.repair or self.palette is not None or self.changes_masks


REPAIR = Remedy("Repair the masks", {"export.unmapped": "repair"})


@dataclass(frozen=True, repr=False)
class Finding:
    code: str
    severity: Severity
    message: str
    fix: str
    files: tuple[str, ...] = ()
    remedies: tuple[Remedy, ...] = field(default=(), compare=False)
    groups: tuple[tuple[str, ...], ...] = ()
    """Each group lists images that show the same picture, or nearly. It starts with the best one to keep."""
    relation: Relation | None = None
    """This says what the images of a leak's groups are to each other."""
    is_guess: bool = False

    def __repr__(self) -> str:
        return f"<Finding {self.code} ({self.severity}), {len(self.files)} files: {self.message}>"

    @property
    def title(self) -> str:
        rule = RULES[self.code]
        return rule.titles.get(self.relation, rule.title) if self.relation else rule.title

    @property
    def dismissal_key(self) -> str:
        """Returns the code with the severity, so that dismissing a note never hides an error of the same code.

        Nor does dismissing a guess hide what is known, or dismissing exact copies hide augmented ones.
        """
        key = f"{self.code}:{self.severity}"
        return f"{key}:{self.relation}" if self.relation in ("augmented", "source") else key

    def is_dismissed(self, corrections: Corrections) -> bool:
        """Tells whether the user dismissed this. Questions cannot be, since their shared code would hide later ones."""
        return self.code != "unsure-decision" and self.dismissal_key in corrections.dismissed

    def to_json(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "severity": self.severity,
            "message": self.message,
            "fix": self.fix,
            "files": list(self.files),
            "groups": [list(group) for group in self.groups],
            "relation": self.relation,
            "guess": self.is_guess,
            "remedies": [{"title": one.title, "effect": one.effect, "safe": one.safe} for one in self.remedies],
        }


def found(
    code: str,
    message: str,
    files: Iterable[str] = (),
    *remedies: Remedy,
    severity: Severity | None = None,
    fix: str | None = None,
    groups: Iterable[Iterable[str]] = (),
) -> Finding:
    """Makes a finding. Its severity and advice default to those of the code's rule."""
    rule = RULES[code]
    distinct, grouped = tuple(dict.fromkeys(files)), tuple(map(tuple, groups))
    return Finding(code, severity or rule.severity, message, fix or rule.fix, distinct, remedies, grouped)


def using_palette(title: str, palette: Palette, safe: bool = True) -> Remedy:
    return Remedy(title, {"palette": palette}, safe=safe)


def excluding(files: Iterable[str], title: str = "Exclude these samples", safe: bool = True) -> Remedy:
    return Remedy(title, exclude=tuple(files), safe=safe)


def by_severity(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)))


def has_errors(findings: Iterable[Finding], strict: bool = False) -> bool:
    """Tells whether any finding is an error. With `strict`, warnings count too."""
    return any(finding.severity == "error" or (strict and finding.severity == "warning") for finding in findings)
