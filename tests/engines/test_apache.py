import pytest
from deltalake import DeltaTable

from flight_contracts.contract import SOURCE_COLUMNS
from flight_contracts.tables import TABLES
from flight_delays.home import Home
from tests.flights import as_csv, flight, month_of_flights, write_archive
from tests.reports import as_reply, hourly, report
from tests.servers.spark import BRIEF_JVM
from tests.support import fingerprints, query

ODD_FLIGHTS = [
    flight("1999-10-31", 130, number=20),
    flight("1999-10-31", 2400, "HNL", "GUM", number=21, delay=30),
    flight("1999-10-02", 700, "GUM", "HNL", number=""),
    flight("1999-10-02", number=22, CRSDepTime="0000", CRSArrTime="0000", delay=-4),
    flight("1999-10-31", 130, "JFK", "ATL", number=23, minutes=45, CRSElapsedTime=""),
    flight("1999-10-02", number=24, OriginCityName='A "quoted", back\\slashed town'),
    flight("1999-10-02", number=25, Tail_Number="\xe4NKNO\xe6", ArrTime="0101"),
    flight("1999-10-02", number=26, DepDelay="soon"),
    flight("1999-10-02", number=27, Dest="Q9Q", DestAirportID="", DestState=""),
    flight("1999-10-02", number=28, cancelled=True),
    flight("1999-10-02", number=28),
]
ODD_REPORTS = [
    report("2019-03-10 07:20", p01i="0.03", tmpf="-3.10", skyc2="VV ", skyl2="7999", wxcodes="+SN"),
    report("2019-03-10 07:51", p01i="0.07", remarks="COR"),
    report("2019-03-10 07:55", p01i="0.01", remarks="MADISHF"),
    report("2019-03-10 08:05", p01i="T", sknt="911", tmpf="1d", vsby="inf", wxcodes="#NAME?"),
    report("2019-03-10 08:10", **dict.fromkeys(("tmpf", "sknt", "p01i", "vsby", "metar"), "M")),
    report("2019-04-01 03:59"),
]


@pytest.mark.heavy
def test_both_engines_give_equal_tables_and_check_results(java, command, load, source, tmp_path):
    rows = [*month_of_flights("1999-10"), *ODD_FLIGHTS]
    write_archive(source, "1999-10", content=as_csv(rows).encode("latin-1"))
    few_columns = [c for c in SOURCE_COLUMNS if not c.endswith(("ID", "ElapsedTime", "ed"))]
    rows = [*month_of_flights("2019-03"), flight("2019-03-10", 230, number=20)]
    write_archive(source, "2019-03", rows, few_columns)
    write_archive(source, "2019-04", content=as_csv([flight("2019-04-01")]) + "2019,2\n")
    again = [flight("2019-03-10", 230, number=20, delay=5), flight("2019-03-11", number=21)]
    (source / "more.csv").write_text(as_csv(again))
    weather = tmp_path / "asos.csv"
    weather.write_text(as_reply([*hourly("JFK", "2019-02-28", 12), *ODD_REPORTS]))
    embedded, spark = Home(tmp_path / "embedded"), Home(tmp_path / "spark é [1]")

    load(embedded, source, ["1999-10", "2019-03", "2019-04"], "features", weather=str(weather))
    options = ["--source", source, "--weather", weather, "--until", "features", "--engine", "spark"]
    command(
        "run", "--home", spark.root, *options, code=1, env={"TZ": "Pacific/Auckland"} | BRIEF_JVM
    )

    assert query(spark, "select count(*) from fact_flight") == [(310 + 9 + 312,)]
    assert query(spark, "select count(*) from fact_weather") == [(11 * 24 - 5 + 4,)]
    assert fingerprints(spark) == fingerprints(embedded)
    for name in list(TABLES)[:3]:
        theirs, ours = DeltaTable(spark.table(name)), DeltaTable(embedded.table(name))
        assert theirs.schema() == ours.schema()
        assert any("Apache-Spark" in commit.get("engineInfo", "") for commit in theirs.history())
