"""One month's way through a run: what it has staged, what its checks found, whether it failed."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy

from flight_contracts.types import Table
from flight_delays.checks.results import Finding, blocking_message
from flight_delays.checks.store import as_result, stage_results
from flight_delays.errors import CheckError, Unavailable, UserError, disk_advice, redact, trace
from flight_delays.lake.manifest import Failure, Step
from flight_delays.lake.staging import Staged, count_rows
from flight_delays.lake.writer import LakeWriter
from flight_delays.pipeline.plan import TABLE_STEPS, month_record
from flight_delays.settings import Thresholds
from flight_delays.storage.files import Place

log = logging.getLogger(__name__)


class Attempt:
    def __init__(self, lake: LakeWriter, period: str, thresholds: Thresholds) -> None:
        self.lake = lake
        self.period = period
        self.record = deepcopy(month_record(lake.manifest, period))
        """The month's record as it will be if every step passes."""
        self.failure: Failure | None = None
        self.unavailable: str | None = None
        self._unexpected: Exception | None = None
        self.findings: dict[Step, list[Finding]] = {}
        self._thresholds = thresholds
        self._parts: dict[str, Staged] = {}

    @property
    def stopped(self) -> bool:
        return bool(self.failure or self.unavailable)

    def rows(self, table: Table) -> int:
        return 0 if self.stopped else count_rows(self.files(table))

    def stage(self, table: Table, root: Place | None = None) -> Staged:
        part = Staged(root or self.lake.staging, table, self.period)
        return self._parts.setdefault(table.name, part)

    def files(self, table: Table) -> list[Place]:
        """The month's rows: those staged in this attempt, or else the published ones."""
        staged = self._parts.get(table.name)
        return staged.files() if staged else self.lake.files(table, [self.period])

    @contextmanager
    def step(self, step: Step) -> Iterator[None]:
        """Runs a step. Whatever goes wrong fails this month alone, unless the disk is full."""
        self.findings[step] = []
        try:
            yield
        except Unavailable as reason:
            self.unavailable = str(reason)
            log.info("%s  is not available. %s", self.period, reason)
        except CheckError as error:
            self.judge(step, [Finding(error.check, 1, 1, note=str(error))])
        except Exception as error:
            self.fail_with(step, error)

    def fail_with(self, step: Step, error: Exception) -> None:
        if advice := disk_advice(str(error)):
            raise UserError(advice) from None
        self._unexpected = None if isinstance(error, UserError | OSError) else error
        message = redact(repr(error) if self._unexpected else str(error))
        self.failure = Failure(step=step, message=message)

    def judge(self, step: Step, findings: Iterable[Finding]) -> None:
        self.findings[step] = list(findings)
        if message := blocking_message(self.findings[step], self._thresholds):
            self.failure = Failure(step=step, message=message)

    def log_failure(self) -> None:
        """Left to the main thread, which says nothing of failures that a Ctrl-C has caused."""
        if failure := self.failure:
            said = f"{self.period}  failed in {failure['step']}: {failure['message']}"
            log.error(f"{said}\n{trace(self._unexpected)}" if self._unexpected else said)

    def conclude(self, run_id: str) -> list[Staged]:
        """Writes the outcome into the lake's manifest, and returns what is to be published.

        After a failure that is the check results alone. A sound archive is remembered even so,
        because fetching it again can take ten minutes.
        """
        if not self.findings:
            return []
        record = self.record
        record.pop("unavailable", None)
        if self.unavailable:
            self.lake.manifest["months"][self.period] = record | {"unavailable": self.unavailable}
            return []
        if self.failure:
            record = deepcopy(month_record(self.lake.manifest, self.period))
            record.pop("unavailable", None)
            if "landing" in self.record:
                record["landing"] = self.record["landing"]
                record["versions"]["landing"] = self.record["versions"]["landing"]
            record["failure"] = self.failure
        elif "failure" in record and record["failure"]["step"] in self.findings:
            del record["failure"]
        self.lake.manifest["months"][self.period] = record

        found = [finding for findings in self.findings.values() for finding in findings]
        results = [as_result(finding, self._thresholds, run_id) for finding in found]
        checks = stage_results(self.lake, self.period, self.findings, results)
        return checks if self.failure else [*self._parts.values(), *checks]

    def stands(self, step: Step) -> bool:
        """Whether the step is published for this month, given how the attempt ended."""
        if not self.failure:
            return not self.unavailable
        return step == "landing" and self.failure["step"] in TABLE_STEPS
