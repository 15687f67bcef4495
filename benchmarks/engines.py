"""Times the same months from archive to gold on each engine, on a disk and on S3.

The S3 server and the cluster are the tests' own, on this machine, so nothing here is faster for
having more cores. It shows what each choice costs.
"""

import os
import sys
from pkgutil import resolve_name
from unittest.mock import patch

from benchmarks.bench import Bench
from benchmarks.measure import to_gold, watch
from benchmarks.results import Results
from flight_delays import connect

_MONTHS = 2
_FINGERPRINT = "select count(*), sum(hash(f)) from fact_flight as f"


def each_engine(bench: Bench, results: Results) -> None:
    folder, periods, found = bench.fresh("engines"), list(bench.real)[:_MONTHS], set()
    homes = folder / "homes"

    def load(name: str, config: str) -> None:
        home = homes / "-".join(name.replace(",", "").split())
        home.mkdir(parents=True)
        (home / "config.toml").write_text(config)
        # Watching this process counts the servers' memory too.
        with watch(os.getpid()) as timing:
            to_gold(home, bench.archives, periods)
        results.add(name, timing)
        found.update(connect(home).sql(_FINGERPRINT).fetchall())

    load("Sail, disk", "")
    load("Spark, disk", 'engine = "spark"')
    with (
        resolve_name("tests.servers.storage:serve_s3")(folder) as s3,
        patch.dict(os.environ, s3.environment),
    ):
        load("Sail, S3", f'storage = "{s3.new_url()}"')
        with resolve_name("tests.servers.spark:serve_cluster")(folder, homes, {}) as cluster:
            load("Two workers, S3", f'storage = "{s3.new_url()}"\nspark_url = "{cluster.url}"')
    if len(found) > 1:
        sys.exit(f"The lakes differ: {found}")
