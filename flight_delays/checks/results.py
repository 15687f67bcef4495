"""What a check counted, and the verdict that the thresholds give it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from flight_delays.checks.catalog import CHECKS, Rule
from flight_delays.settings import Thresholds

SAMPLE_SIZE = 5

Status = Literal["passed", "warned", "failed", "not_applicable"]


@dataclass(frozen=True)
class Finding:
    """A check's counts. If it had nothing to look at, it is not applicable, never passed."""

    check: str
    checked: int
    failed: int = 0
    sample: Sequence[Mapping[str, object]] = ()
    note: str = ""
    """Said in place of the counts."""
    month_rows: int = 0
    """The size of the month, for the rules that spare small ones."""

    def status(self, thresholds: Thresholds) -> Status:
        if not self.failed:
            return "passed" if self.checked else "not_applicable"
        match CHECKS[self.check].rule:
            case Rule.BLOCKS:
                blocks = True
            case Rule.REJECTED_SHARE:
                blocks = self.failed / self.checked > thresholds.max_rejected_share
            case Rule.AGREEMENT:
                blocks = (
                    self.month_rows >= thresholds.agreement_min_rows
                    and (self.checked - self.failed) / self.checked < thresholds.min_agreement
                )
            case Rule.MAJORITY:
                blocks = self.failed * 2 > self.checked
            case Rule.WARNS:
                blocks = False
        return "failed" if blocks else "warned"

    @property
    def message(self) -> str:
        if self.note:
            return self.note
        if not self.checked and not self.failed:
            return "The month has nothing that this check can compare."
        if not self.failed:
            return f"No fault in {self.checked:,}."
        return f"{self.failed:,} of {self.checked:,} {CHECKS[self.check].fault}."


def blocking_message(findings: Iterable[Finding], thresholds: Thresholds) -> str | None:
    """What the checks that block have to say, if any does."""
    failed = [finding for finding in findings if finding.status(thresholds) == "failed"]
    return " ".join(f"{finding.message} [{finding.check}]" for finding in failed) or None


def same_count(check: str, expected: int, found: int) -> Finding:
    sample = [] if expected == found else [{"expected_rows": expected, "found_rows": found}]
    return Finding(check, expected, abs(expected - found), sample)
