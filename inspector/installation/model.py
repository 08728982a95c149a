"""These are the types that `doctor` returns."""

from dataclasses import dataclass
from typing import Any, Literal

from inspector.basics.wording import counted

Status = Literal["ok", "warning", "error"]


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    message: str
    advice: str = ""
    command: str = ""
    """This shell command follows the advice."""

    @property
    def fix(self) -> str | None:
        return (f"{self.advice} Run: {self.command}" if self.command else self.advice) or None

    def to_json(self) -> dict[str, Any]:
        fields = {"name": self.name, "status": self.status, "message": self.message}
        return {**fields, "fix": self.fix, "command": self.command or None}


@dataclass(frozen=True, repr=False)
class Checkup:
    python: str
    checks: tuple[Check, ...]

    @property
    def ok(self) -> bool:
        return all(check.status != "error" for check in self.checks)

    @property
    def summary(self) -> str:
        statuses = [check.status for check in self.checks]
        counts = [counted(statuses.count(status), status) for status in ("error", "warning") if status in statuses]
        return ", ".join(counts) or "All is well"

    def to_json(self) -> dict[str, Any]:
        return {"python": self.python, "ok": self.ok, "checks": [check.to_json() for check in self.checks]}

    def __repr__(self) -> str:
        faults = (check for check in self.checks if check.status != "ok")
        lines = "".join(f"\n  {check.status} {check.name}: {check.message} {check.fix}" for check in faults)
        return f"<Checkup of {self.python}: {self.summary}{lines}>"
