"""The Spark contender: an MLlib pipeline, from the lake's files to test scores."""

import os
from pathlib import Path

from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.classification import GBTClassificationModel, GBTClassifier
from pyspark.ml.evaluation import BinaryClassificationEvaluator
from pyspark.ml.feature import SQLTransformer, StringIndexer, VectorAssembler
from pyspark.ml.functions import vector_to_array
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from benchmarks.mllib.job import Cost, Fit, Job, Trained, answer, stopwatch
from flight_contracts.contract import FEATURE_KEY
from flight_contracts.tables import FACT_FLIGHT, FEATURE_TABLES
from flight_contracts.types import Table
from flight_delays.features.facts import HAS_SCHEDULE
from flight_delays.lake.reader import published_files
from flight_delays.models.registry import current_label
from flight_delays.periods import period_of

# MLlib's trees take no nulls. Below every real value, they can be split off, as a mean cannot.
_MISSING = -1_000_000
_CORES = os.cpu_count() or 1


def start_spark(folder: Path) -> SparkSession:
    spark = SparkSession.builder.config(
        map={
            "spark.master": f"local[{_CORES}]",
            "spark.driver.memory": "6g",
            "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "ERROR",
            "spark.local.dir": str(folder / "spill"),
            "spark.sql.warehouse.dir": str(folder / "warehouse"),
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.shuffle.partitions": _CORES,
            "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
        }
    ).getOrCreate()
    # Without checkpoints, each tree's lineage is longer than the last one's.
    spark.sparkContext.setCheckpointDir(str(folder / "checkpoints"))
    return spark


def read_split(spark: SparkSession, job: Job, split: str) -> DataFrame:
    days = job.days(split)

    def read(table: Table) -> DataFrame:
        files = published_files(job.home, job.manifest, table, set(map(period_of, days)))
        rows = spark.read.parquet(*map(str, files))
        return rows.where(F.col("flight_date").between(days[0], days[-1]))

    label = current_label(job.manifest)
    features = read(FEATURE_TABLES[job.model])
    flown = read(FACT_FLIGHT).where(f"{HAS_SCHEDULE} and {label} is not null")
    same = [features[name].eqNullSafe(flown[name]) for name in FEATURE_KEY]
    rows = features.join(flown.hint("shuffle_hash"), same).select(
        features["*"], flown[label].cast("double").alias("label")
    )
    return rows.fillna(_MISSING, [f.name for f in job.inputs if f.trend != "category"])


def fit_encoder(job: Job, train: DataFrame) -> PipelineModel:
    """Inputs that never vary, such as weather in a lake without any, would only cost time."""
    varies = train.select(*(F.min(f.name) < F.max(f.name) for f in job.inputs)).collect()[0]
    inputs = [feature for feature, kept in zip(job.inputs, varies, strict=True) if kept]
    ids = [f.name for f in inputs if f.trend == "category"]
    indexer = StringIndexer(
        inputCols=ids, outputCols=[f"{name}_index" for name in ids], handleInvalid="keep"
    )
    # As categories, airports need a bin each, which is slower and overfits. Adding 0 makes an
    # index a plain number: the airport's rank by flights.
    columns = {f.name: f.name for f in inputs} | {
        name: f"{name}_index + 0" if "airport" in name else f"{name}_index" for name in ids
    }
    listed = ", ".join(f"{value} as {name}_input" for name, value in columns.items())
    ranker = SQLTransformer(statement=f"select *, {listed} from __THIS__")
    assembler = VectorAssembler(
        inputCols=[f"{name}_input" for name in columns], outputCol="features"
    )
    return Pipeline(stages=[indexer, ranker, assembler]).fit(train)


def encoded(encoder: PipelineModel, rows: DataFrame) -> DataFrame:
    """Cached, in one partition for each core."""
    return encoder.transform(rows).select("features", "label").repartition(_CORES).cache()


def fit_trees(
    job: Job, depth: int, train: DataFrame, validation: DataFrame
) -> tuple[float, Fit, GBTClassificationModel]:
    """First comes the AUC on the later days. MLlib's own tuners would validate on random rows."""
    with stopwatch() as cost:
        trees = GBTClassifier(
            maxDepth=depth,
            maxIter=job.trees,
            stepSize=0.1,
            maxBins=64,
            minInstancesPerNode=200,
            featureSubsetStrategy="onethird",
            seed=0,
        ).fit(train)
        auc = BinaryClassificationEvaluator().evaluate(trees.transform(validation))
    return auc, Fit(f"{job.trees} trees of depth {depth}, validation AUC {auc:.4f}", cost), trees


def contend(job: Job) -> tuple[Trained, Cost]:
    with start_spark(job.folder) as spark, stopwatch() as cost:
        rows = read_split(spark, job, "train").cache()
        encoder = fit_encoder(job, rows)
        train = encoded(encoder, rows)
        validation = encoded(encoder, read_split(spark, job, "early_stopping"))
        # Counting fills both caches, so that the first fit is not charged for it.
        count, _ = train.count(), validation.count()
        rows.unpersist()
        grid = [fit_trees(job, depth, train, validation) for depth in job.depths]
        (_, kept, trees), *others = sorted(grid, key=lambda tried: -tried[0])

        saved = str(job.folder / "model")
        PipelineModel([encoder, trees]).save(saved)
        scored = PipelineModel.load(saved).transform(read_split(spark, job, "test"))
        score = vector_to_array(F.col("rawPrediction"))[1].alias("score")
        scored.select(*FEATURE_KEY, score).write.parquet(str(job.scores))
    return Trained(count, kept, [fit for _, fit, _ in others]), cost


if __name__ == "__main__":
    answer(contend)
