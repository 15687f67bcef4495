"""What the assets run against: a home with its settings, and a Spark engine."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from threading import Lock

import dagster as dg
from dagster_pyspark import LazyPySparkResource
from pyspark.sql import SparkSession

from flight_delays.alerts.webhook import post_new_failures
from flight_delays.engines.apache import open_apache
from flight_delays.engines.base import Engine
from flight_delays.engines.embedded import open_embedded
from flight_delays.errors import UserError, redact
from flight_delays.home import Home
from flight_delays.lake.writer import LakeWriter, open_writer
from flight_delays.orchestration.history import quick_events
from flight_delays.orchestration.liveness import alive, reap_dead_runs
from flight_delays.settings import Settings, load_settings


@dataclass(frozen=True)
class Lakehouse:
    """A home, and the command line's settings if they override its config.toml.

    It is no ConfigurableResource, because Dagster stores those values, and some are secret.
    """

    home: Home
    given: Settings | None = field(default=None, repr=False)

    def settings(self) -> Settings:
        return self.given or load_settings(self.home)

    @contextmanager
    def open(
        self, instance: dg.DagsterInstance, run_id: str
    ) -> Iterator[tuple[LakeWriter, Settings]]:
        """Takes the lake's lock. A user's own mistake fails the run with just its message.

        However the run ends, the webhook then hears of new failures, with the lock released.
        """
        home = self.home
        try:
            with alive(home, run_id), quick_events(instance, run_id):
                reap_dead_runs(instance, home)
                with ExitStack() as afterwards, open_writer(home) as lake:
                    settings = self.settings()
                    afterwards.callback(post_new_failures, home, settings)
                    yield lake, settings
        except (UserError, OSError) as error:
            raise dg.Failure(redact(str(error)), allow_retries=False) from None


def pyspark_session(config: dict[str, str]) -> SparkSession:
    session: SparkSession = LazyPySparkResource(spark_config=config).spark_session
    return session


def _open_engine(settings: Settings, lake: LakeWriter) -> AbstractContextManager[Engine]:
    if settings.engine == "spark":
        return open_apache(pyspark_session, settings, lake)
    return open_embedded(pyspark_session)


@contextmanager
def lazy_engine(settings: Settings, lake: LakeWriter) -> Iterator[Callable[[], Engine]]:
    """One session for the run, started when the first month needs it."""
    lock = Lock()
    started: list[Engine | UserError] = []
    with ExitStack() as stack:

        def get_engine() -> Engine:
            with lock:
                if not started:
                    try:
                        started.append(stack.enter_context(_open_engine(settings, lake)))
                    except UserError as error:
                        started.append(error)
            if isinstance(started[0], UserError):
                raise started[0]
            return started[0]

        yield get_engine
