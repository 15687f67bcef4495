"""A real standalone cluster, whose workers cannot see the driver's home."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from flight_delays.home import Home
from tests.flights import as_csv, flight, month_of_flights, write_archive
from tests.servers.processes import kill, wait_for
from tests.servers.spark import BRIEF_JVM, serve_cluster
from tests.support import fingerprints, leaks, query, stored_home

pytestmark = pytest.mark.heavy

TABLES = ("bronze_flights", "silver_flights", "silver_rejects", "fact_flight", "check_results")
MONTHS = ["2019-01", "2019-02", "2019-03", "2019-04"]
TO_THE_DRIVER_BYTES = 150_000


@pytest.fixture(scope="module")
def homes(tmp_path_factory):
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(scope="module")
def cluster(java, homes, tmp_path_factory):
    with serve_cluster(tmp_path_factory.mktemp("cluster"), hidden=homes) as started:
        yield started


def events(folder):
    """Spark's own record of the run. Its last line may be half written."""
    lines = [line for file in folder.glob("app-*") for line in file.read_text().split("\n")[:-1]]
    return [json.loads(line) for line in lines]


def writers(folder):
    """The executors that have finished a task that wrote rows of a month."""
    return {
        event["Task Info"]["Executor ID"]
        for event in events(folder)
        if event.get("Task Metrics", {}).get("Output Metrics", {}).get("Records Written", 0) > 1
    }


def months_side_by_side(folder):
    running, most = {}, 0
    for event in events(folder):
        if event["Event"].endswith("SQLExecutionStart"):
            named = set(re.findall(r"2019-0\d", event["physicalPlanDescription"]))
            running[event["executionId"]] = named.pop() if len(named) == 1 else None
        elif event["Event"].endswith("SQLExecutionEnd"):
            del running[event["executionId"]]
        most = max(most, len(set(running.values()) - {None}))
    return most


def test_workers_that_cannot_see_the_home_say_so(cluster, homes, command, source):
    write_archive(source, "2019-01", [flight()])
    options = ["--home", homes / "private", "--source", source, "--spark-url", cluster.url]
    said = command("run", *options, "--spark-conf", "spark.cores.max=1", code=1, env=BRIEF_JVM)
    assert "Spark's workers cannot use" in said.stderr
    assert "Set `storage`" in said.stderr


def test_months_load_on_s3_though_a_worker_is_killed(
    cluster, homes, s3, command, load, source, tmp_path
):
    home, plain = stored_home(homes / "team", s3.new_url()), Home(tmp_path / "plain")
    write_archive(source, "2019-01")
    large = month_of_flights("2019-02", 400)
    write_archive(source, "2019-02", [*large, large[0], flight("2019-02-01", DepDelay="soon")])
    write_archive(source, "2019-03")
    (source / "saved.csv").write_text(as_csv(month_of_flights("2019-04")))
    assert load(home, source, MONTHS[:1]) == {"2019-01": None}

    (log := tmp_path / "events").mkdir()
    home.config.write_text(f"""{home.config.read_text()}
        spark_url = "{cluster.url}"
        [spark_conf]
        spark.driver.maxResultSize = "{TO_THE_DRIVER_BYTES}b"
        spark.eventLog.enabled = true
        spark.eventLog.dir = "{log.as_uri()}"
        spark.eventLog.compress = false
        spark.eventLog.rolling.enabled = false
    """)
    with ThreadPoolExecutor(1) as pool:
        options = ["--home", home.root, "--source", source, "--until", "gold"]
        run = pool.submit(command, "run", *options, env=BRIEF_JVM)
        wait_for(lambda: run.done() or len(writers(log)) == 2, "work on both workers", 900)
        kill(cluster.workers[0])
        said = run.result()

    assert len(writers(log)) == 2
    assert any(event["Event"] == "SparkListenerExecutorRemoved" for event in events(log))
    assert months_side_by_side(log) == 3
    # Spark fails any job that sends the driver more than the limit, and one month is more.
    february = home.table("silver_flights").glob("period=2019-02/*.parquet")
    assert sum(file.stat().st_size for file in february) > 2 * TO_THE_DRIVER_BYTES
    assert not list(home.copies.rglob("bronze*"))
    assert not [f for n in range(2, 7) for f in home.shared_staging.glob("/".join("*" * n))]
    assert not leaks(s3.secrets, home, said, log)

    assert not any(load(plain, source, MONTHS, "gold").values())
    assert query(home, "select count(*) from silver_rejects") == [(2,)]
    assert fingerprints(home, TABLES) == fingerprints(plain, TABLES)

    write_archive(source, "2019-05")
    for lake in (home, plain):
        assert not any(load(lake, source, ["2019-05"]).values())
        assert not any(load(lake, source, ["2019-02"], steps=["silver"], force=True).values())
    assert fingerprints(home, TABLES) == fingerprints(plain, TABLES)
