"""Times the same months from archive to gold on each engine, on a disk and on S3.

python benchmarks/engines.py ARCHIVES [--months N]

The S3 server and the cluster are the tests' own, on this machine, so nothing here is faster for
having more cores. It shows what each choice costs.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from pkgutil import resolve_name

from measure import measure, watch

from flight_delays import connect
from flight_delays.landing.sources import ARCHIVE_NAME, named_period

_QUERY = "select origin, avg(dep_del15) from fact_flight group by origin"
_FINGERPRINT = "select count(*), sum(hash(f)) from fact_flight as f"


def time_load(name: str, home: Path, config: str, months: list[object]) -> object:
    """Returns a fingerprint of the flights."""
    home.mkdir(parents=True)
    (home / "config.toml").write_text(config)
    # Watching this process counts the servers' memory too.
    with watch(os.getpid()) as load:
        measure(["-m", "flight_delays", "run", *months, "--until", "gold", "--home", home])
    query = measure(["-m", "flight_delays", "sql", _QUERY, "--home", home])
    cells = name, f"{load.seconds:.0f} s", f"{load.gigabytes:.1f} GB", f"{query.seconds:.2f} s"
    print(f"| {' | '.join(cells)} |", flush=True)
    return connect(home).sql(_FINGERPRINT).fetchall()[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", type=Path)
    parser.add_argument("--months", type=int, default=2)
    options = parser.parse_args()
    names = (ARCHIVE_NAME.fullmatch(file.name) for file in options.archives.iterdir())
    periods = sorted(named_period(name) for name in names if name)[: options.months]
    months = ["--source", options.archives, "--from", periods[0], "--to", periods[-1]]
    sys.path.append(str(Path(__file__).parents[1]))
    print(f"{periods[0]} to {periods[-1]}, {os.cpu_count()} cores\n")
    print("| Engine and storage | To gold | Peak memory | A query |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder, homes = Path(scratch), Path(scratch, "homes")
        found = [
            time_load("Sail, disk", homes / "sail", "", months),
            time_load("Spark, disk", homes / "spark", 'engine = "spark"', months),
        ]
        with resolve_name("tests.servers.storage:serve_s3")(folder) as s3:
            os.environ |= s3.environment
            found += [time_load("Sail, S3", homes / "s3", f'storage = "{s3.new_url()}"', months)]
            with resolve_name("tests.servers.spark:serve_cluster")(folder, homes, {}) as cluster:
                config = f'storage = "{s3.new_url()}"\nspark_url = "{cluster.url}"'
                found += [time_load("Two workers, S3", homes / "cluster", config, months)]
    if len(set(found)) > 1:
        sys.exit(f"The lakes differ: {found}")


if __name__ == "__main__":
    main()
