"""Whether a long history costs more for each row or each new month. On shifted copies."""

from benchmarks.bench import Bench, rows_in
from benchmarks.measure import flight_delays, to_gold
from benchmarks.results import Results
from benchmarks.shifted import shifted_home
from flight_delays.periods import shift

_SHORT, _LONG, _LONGEST = 12, 78, 120
_LONG_FOR_FEATURES = 36


def months(count: int) -> list[str]:
    return [shift("2007-03", n) for n in range(count)]


def long_history(bench: Bench, results: Results) -> None:
    periods = months(_LONGEST + bench.rounds)
    source, homes, rows = bench.shifted(periods), {}, {}
    for size, rounds in ((_SHORT, bench.rounds), (_LONG, max(bench.slow_rounds, 1))):
        for _ in range(rounds):
            homes[size] = shifted_home(bench.fresh(f"months-{size}"))
            results.add(f"{size} months", to_gold(homes[size], source, periods[:size]))
        rows[size] = rows_in(homes[size])
        print(f"{size} shifted months, {rows[size]:,} rows")
    per_row = results.ratio(f"{_LONG} months", f"{_SHORT} months") * rows[_SHORT] / rows[_LONG]
    results.at_most(f"Time a row, {_LONG} months over {_SHORT}", per_row, 1)
    results.at_most(f"Memory for {_LONG} months", results.gigabytes(f"{_LONG} months"), 3, " GB")

    to_gold(homes[_LONG], source, periods[_LONG:_LONGEST])
    small, large = (f"A new month after {size}" for size in (_SHORT, _LONGEST))
    for round_ in range(bench.rounds):
        results.add(small, to_gold(homes[_SHORT], source, [periods[_SHORT + round_]]))
        results.add(large, to_gold(homes[_LONG], source, [periods[_LONGEST + round_]]))
    memory = results.gigabytes(large) / results.gigabytes(small)
    results.at_most(f"{large} over {_SHORT}: time", results.ratio(large, small), 1.2)
    results.at_most(f"{large} over {_SHORT}: memory", memory, 1.2)


def long_features(bench: Bench, results: Results) -> None:
    """The same lake's features, a year at a time. Each year has more history behind it."""
    periods = months(_LONG_FOR_FEATURES)
    source, home = bench.shifted(periods), shifted_home(bench.fresh("features"))
    names = []
    for start in range(0, len(periods), _SHORT):
        year = periods[start : start + _SHORT]
        to_gold(home, source, year)
        names.append(f"Features of months {start + 1} to {start + _SHORT}")
        options = ["--source", source, "--from", year[0], "--to", year[-1], "--until", "features"]
        results.add(names[-1], flight_delays(home, "run", *options))
    # A month reads up to 15 before it, so the first year is the cheapest. The tenth is for noise.
    results.at_most(
        "The last year's time over the one before", results.ratio(names[-1], names[-2]), 1.1
    )
