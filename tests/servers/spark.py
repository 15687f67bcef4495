"""Real Spark servers on loopback, from the JARs in the pyspark package."""

import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.resources import files

from flight_delays.engines.session import delta_package
from tests.servers.processes import free_port, running, wait_for
from tests.support import clean_environment, need

SPARK_HOME = files("pyspark")
# A JVM that lives for a minute is not repaid for optimising.
BRIEF_JVM = {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}


def _environment(jvm=BRIEF_JVM):
    """No credentials: executors must get theirs from the driver."""
    kept = {name: v for name, v in clean_environment().items() if not name.startswith("AWS_")}
    own = {"SPARK_HOME": str(SPARK_HOME), "SPARK_LOCAL_IP": "127.0.0.1"}
    return kept | own | jvm | {"AWS_EC2_METADATA_DISABLED": "true"}


@dataclass
class Cluster:
    url: str
    workers: list


@contextmanager
def serve_cluster(folder, hidden, jvm=BRIEF_JVM):
    """A master and two workers of one core. To the workers, the folder `hidden` is empty."""
    need(not subprocess.call(["unshare", "--mount", "true"]), "the right to hide a folder")
    port, launch = free_port(), SPARK_HOME / "bin" / "spark-class"
    url, on_loopback = f"spark://127.0.0.1:{port}", ["--host", "127.0.0.1", "--webui-port", 0]
    environment = _environment(jvm) | {"SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false"}
    master = [launch, "org.apache.spark.deploy.master.Master", *on_loopback, "--port", port]
    worker = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', hidden]
    worker += [launch, "org.apache.spark.deploy.worker.Worker", *on_loopback, "-c", 1, "-m", "2g"]
    log = folder / "master.log"
    with ExitStack() as stack:
        # Each executor keeps its own copy of AWS's JAR, which is 700 MB.
        stack.callback(shutil.rmtree, folder / "work", ignore_errors=True)
        stack.enter_context(running(master, log, port, env=environment))
        workers = [
            stack.enter_context(
                running(
                    [*worker, "--work-dir", folder / "work" / name, url],
                    folder / f"{name}.log",
                    env=environment | {"SPARK_LOCAL_DIRS": str(folder / "work" / f"{name}-local")},
                )
            )
            for name in ("worker-0", "worker-1")
        ]
        wait_for(lambda: log.read_text().count("Registering worker") == 2, "both workers")
        yield Cluster(url, workers)


@contextmanager
def serve_connect(folder, token):
    port = free_port()
    settings = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.connect.authenticate.token": token,
        "spark.ui.enabled": "false",
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        # What a shared server might have, and must not show in the tables.
        "spark.sql.session.timeZone": "Asia/Kolkata",
        "spark.sql.ansi.enabled": "false",
    }
    words = [SPARK_HOME / "bin" / "spark-submit", "--master", "local[2]"]
    words += [word for name, value in settings.items() for word in ("--conf", f"{name}={value}")]
    words += ["--packages", delta_package(), "--driver-memory", "2g"]
    words += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
    with running(words, folder / "connect.log", port, env=_environment(), cwd=folder):
        # A token is sent without TLS only to this name.
        yield f"sc://localhost:{port}/;token={token}"
