"""A private Kafka broker on loopback, run from the JARs that Maven Central has."""

import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from importlib.resources import files
from pathlib import Path

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient
from filelock import FileLock
from platformdirs import user_cache_path

from tests.servers.processes import free_port, running, wait_for
from tests.support import need

VERSION = "4.2.0"
# The broker does little here, so the quick compiler alone leaves more of the machine to Spark.
_JAVA = ("java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")


def _run(*words):
    done = subprocess.run([*_JAVA, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def class_path():
    """Fetched once, by the Ivy that PySpark ships."""
    folder = user_cache_path("flight-delays", ensure_exists=True) / f"kafka-{VERSION}"
    listing = folder / "classpath"
    with FileLock(f"{folder}.lock"):
        if not listing.exists():
            ivy = next(Path(files("pyspark"), "jars").glob("ivy-*.jar"))
            wanted = ["-dependency", "org.apache.kafka", "kafka_2.13", VERSION, "-confs", "default"]
            _run("-jar", ivy, "-cache", folder, *wanted, "-cachepath", folder / "partial")
            (folder / "partial").replace(listing)
    return listing.read_text().strip()


class Broker:
    """One node, which is its own controller."""

    def __init__(self, folder):
        self.port, controller = free_port(), f"127.0.0.1:{free_port()}"
        self.address = f"127.0.0.1:{self.port}"
        self._config, self._log = folder / "server.properties", folder / "log"
        self._process = ExitStack()
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "listeners": f"PLAINTEXT://{self.address},CONTROLLER://{controller}",
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": f"1@{controller}",
            "log.dirs": folder / "data",
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "log.cleaner.dedupe.buffer.size": 2**21,
            # After a kill, the broker is refused until its last session has run out.
            "broker.heartbeat.interval.ms": 500,
            "broker.session.timeout.ms": 4000,
        }
        self._config.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        cluster = ["--cluster-id", "flight-delays-test-00A"]
        _run("-cp", class_path(), "kafka.tools.StorageTool", "format", "-c", self._config, *cluster)

    def start(self):
        words = [*_JAVA, "-cp", class_path(), "kafka.Kafka", self._config]
        self._process.enter_context(running(words, self._log, self.port))
        wait_for(self._leads_every_partition, "the broker")

    def kill(self):
        """SIGKILL. `start` then recovers from the same data."""
        self._process.close()

    def admin(self):
        return AdminClient({"bootstrap.servers": self.address, "log_level": 0})

    def _leads_every_partition(self):
        try:
            cluster = self.admin().list_topics(timeout=2)
        except KafkaException:
            return False
        partitions = [p for topic in cluster.topics.values() for p in topic.partitions.values()]
        return cluster.brokers and all(partition.leader >= 0 for partition in partitions)


@contextmanager
def serve_kafka():
    need(shutil.which("java"), "Java 17 or newer")
    with tempfile.TemporaryDirectory() as folder:
        broker = Broker(Path(folder))
        try:
            broker.start()
            yield broker
        finally:
            broker.kill()
