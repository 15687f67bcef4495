import json
import os

from deltalake import DeltaTable

from flight_contracts.tables import FEATURE_TABLES
from flight_delays import connect
from flight_delays.lake.staging import Staged
from flight_delays.lake.vacuum import vacuum
from flight_delays.lake.writer import open_writer
from tests.support import query

FEATURES_DAY_AHEAD = FEATURE_TABLES["day_ahead"]
WEEKDAY = "select weekday from features_day_ahead"


def publish(lake, weekday):
    lake.publish(
        [Staged(lake.staging, FEATURES_DAY_AHEAD, "2019-01").write_rows([{"weekday": weekday}])]
    )


def test_superseded_files_go_unless_a_reader_or_a_model_may_need_them(home):
    folder = home.table(FEATURES_DAY_AHEAD.name)
    with open_writer(home) as lake:
        publish(lake, 1)
        home.model("day_ahead", "v").mkdir(parents=True)
        (home.model("day_ahead", "v") / "model.json").write_text(
            json.dumps({"features_delta_version": 1})
        )
        publish(lake, 2)
        reader = connect(home.root)
        publish(lake, 3)
        (folder / "period=2019-01" / "left by a killed run.parquet").touch()

        assert vacuum(lake, retention_days=7) == 0
        assert reader.sql(WEEKDAY).fetchall() == [(2,)]
        assert vacuum(lake, retention_days=0) == 2

    assert len(list(folder.glob("period=*/*.parquet"))) == 2
    assert query(home, WEEKDAY) == [(3,)]
    trained_on = DeltaTable(folder, version=1).to_pyarrow_table(engine="datafusion")
    assert trained_on["weekday"].to_pylist() == [1]


def test_retention_counts_from_when_a_file_was_superseded(home):
    with open_writer(home) as lake:
        publish(lake, 1)
        (old,) = lake.files(FEATURES_DAY_AHEAD)
        os.utime(old, (0, 0))
        publish(lake, 2)
        vacuum(lake, retention_days=7)
    assert old.exists()
