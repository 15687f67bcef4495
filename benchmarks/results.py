"""A run's timings, and its targets with what was measured for each."""

import sys
from collections import defaultdict
from statistics import median

from benchmarks.measure import Timing


def _digits(seconds: float) -> str:
    return f"{seconds:.0f}" if seconds >= 100 else f"{seconds:#.3g}"


class Results:
    def __init__(self) -> None:
        self._timings: dict[str, list[Timing]] = defaultdict(list)
        self._targets: list[str] = []
        self.missed: list[str] = []

    def add(self, name: str, timing: Timing) -> None:
        print(f"{name}: {_digits(timing.seconds)} s", file=sys.stderr)
        self._timings[name].append(timing)

    def seconds(self, name: str) -> float:
        return median(timing.seconds for timing in self._timings[name])

    def gigabytes(self, name: str) -> float:
        return max(timing.gigabytes for timing in self._timings[name])

    def ratio(self, name: str, against: str) -> float:
        return self.seconds(name) / self.seconds(against)

    def at_most(self, what: str, found: float, limit: float, unit: str = "×") -> None:
        self._target(what, f"at most {limit:g}{unit}", f"{found:.2f}{unit}", found <= limit)

    def at_least(self, what: str, found: float, limit: float, unit: str = "×") -> None:
        self._target(what, f"at least {limit:g}{unit}", f"{found:.2f}{unit}", found >= limit)

    def _target(self, what: str, target: str, found: str, is_met: bool) -> None:
        self._targets.append(
            f"| {what} | {target} | {found if is_met else f'**{found}, missed**'} |"
        )
        if not is_met:
            self.missed.append(what)

    def tables(self) -> str:
        lines = []
        if self._timings:
            lines += [
                "",
                "| Work | Median | Range | Rounds | Peak memory |",
                "|---|---|---|---|---|",
            ]
        for name, timings in self._timings.items():
            seconds = sorted(timing.seconds for timing in timings)
            spread = f"{_digits(seconds[0])} to {_digits(seconds[-1])}" if timings[1:] else ""
            memory = f"{peak:.2f} GB" if (peak := self.gigabytes(name)) else ""
            cells = name, f"{_digits(median(seconds))} s", spread, str(len(seconds)), memory
            lines.append(f"| {' | '.join(cells)} |")
        if self._targets:
            lines += ["", "| Measure | Target | Result |", "|---|---|---|", *self._targets]
        return "\n".join(lines)
