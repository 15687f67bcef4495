"""Apache Spark with delta-spark as the engine: on this machine, on a cluster, or over Connect."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from flight_contracts.tables import DIM_DELAY_CAUSE
from flight_delays.engines.base import Connect, Engine
from flight_delays.engines.hadoop import hadoop_path
from flight_delays.engines.session import SPARK_ERRORS, cause, open_session, shown
from flight_delays.errors import UserError
from flight_delays.lake.staging import Staged
from flight_delays.lake.writer import LakeWriter
from flight_delays.settings import Settings
from flight_delays.storage.files import Place

log = logging.getLogger(__name__)


class ApacheEngine(Engine):
    def staging(self, lake: LakeWriter) -> Place:
        return lake.shared_staging

    def source(self, file: Place) -> str:
        return re.sub(r"([\\*?\[\]{}])", r"\\\1", self.target(file))

    def target(self, folder: Place) -> str:
        return hadoop_path(folder)

    def commit(self, folder: Place, parts: Sequence[Staged]) -> None:
        periods = ", ".join(f"'{part.period}'" for part in parts)
        try:
            months = [
                self.read(part.files())
                .withColumn("period", F.lit(part.period))
                .select(*part.table.names)
                for part in parts
            ]
            reduce(DataFrame.unionByName, months).write.save(
                self.target(folder), "delta", "overwrite", replaceWhere=f"period in ({periods})"
            )
        except SPARK_ERRORS as error:
            raise UserError(f"Spark could not commit to {folder}: {cause(error)}") from None


def _require_access(engine: Engine, lake: LakeWriter) -> None:
    """Has the workers copy one row, so that a cluster that cannot work says so at once."""
    asked, answered = (Staged(engine.staging(lake) / n, DIM_DELAY_CAUSE) for n in ("ping", "pong"))
    try:
        engine.write(engine.read(asked.write_rows([{}]).files()), answered.folder)
        fault = "" if answered.rows() == 1 else "what they wrote is not there"
    except SPARK_ERRORS as error:
        fault = cause(error)
    if fault:
        advice = (
            "Give them its credentials and Hadoop's connector for it."
            if lake.home.bucket
            else "Set `storage` to an s3:// or az:// URL, or put the home on a disk that they "
            "all mount at the same path."
        )
        raise UserError(
            f"Spark's workers cannot use {lake.home.shared_staging} ({fault}). {advice}"
        )


@contextmanager
def open_apache(connect: Connect, settings: Settings, lake: LakeWriter) -> Iterator[Engine]:
    with ExitStack() as stack:
        try:
            engine = ApacheEngine(stack.enter_context(open_session(connect, settings, lake.home)))
        except UserError as error:
            raise UserError(f"{error} Or use --engine embedded, which needs no Java.") from None
        if settings.cluster:
            log.info("Waiting for the workers of %s.", shown(settings.cluster))
            _require_access(engine, lake)
        yield engine
