"""The yardstick: archives to fact files with DuckDB alone. No checks, Delta or orchestration.

python -m benchmarks.peers.bare_duckdb ARCHIVES OUT
"""

import sys
import zipfile
from pathlib import Path

import duckdb

AIRPORTS = Path(__file__).parents[2] / "flight_delays" / "reference" / "airports.csv"

TYPED = """
with typed as (
    select
        FlightDate::date as flight_date,
        DOT_ID_Reporting_Airline::int as carrier_dot_id,
        Reporting_Airline as carrier_code,
        Flight_Number_Reporting_Airline::int as flight_number,
        nullif(Tail_Number, 'UNKNOW') as tail_number,
        columns('^(Origin|Dest)(AirportID|CityMarketID)$')::int,
        columns('^(Origin|Dest)(CityName|State)?$'),
        columns('^((CRS)?(Dep|Arr)Time|WheelsOff|WheelsOn)$')::int,
        columns('^(Dep|Arr|Carrier|Weather|NAS|Security|LateAircraft|DivArr)Delay$')::double::int,
        columns('^((CRS|Actual)ElapsedTime|AirTime|TaxiOut|TaxiIn|Distance|(Dep|Arr)Del15)$')
            ::double::int,
        columns('^(Cancelled|Diverted|DivReachedDest)$')::double = 1,
        CancellationCode,
        Div1Airport
    from read_parquet($bronze)
),
scheduled as (
    select typed.*, timezone(
        time_zone, flight_date + to_minutes(CRSDepTime // 100 * 60 + CRSDepTime % 100)
    ) as sched_dep_utc
    from typed left join airports on airport_id = OriginAirportID
)
select
    *,
    after(sched_dep_utc, CRSElapsedTime) as sched_arr_utc,
    after(sched_dep_utc, DepDelay) as dep_utc,
    after(sched_dep_utc, DepDelay + TaxiOut) as wheels_off_utc,
    after(sched_dep_utc, DepDelay + ActualElapsedTime - TaxiIn) as wheels_on_utc,
    after(sched_dep_utc, DepDelay + ActualElapsedTime) as arr_utc
from scheduled
"""

FACT = """
select * exclude (
    OriginCityName, OriginState, DestCityName, DestState,
    CarrierDelay, WeatherDelay, NASDelay, SecurityDelay, LateAircraftDelay
)
from read_parquet($silver)
"""


def load(archives: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    db = duckdb.connect()
    db.execute("create table airports as from read_csv(?)", [str(AIRPORTS)])
    # Adding an interval to a zoned timestamp is slow, and a fair yardstick avoids it.
    db.execute(
        "create macro after(t, minutes) as make_timestamptz(epoch_us(t) + minutes * 60000000::long)"
    )
    for archive in sorted(archives.glob("*.zip")):
        with zipfile.ZipFile(archive) as zipped:
            csv = zipped.extract(next(n for n in zipped.namelist() if n.endswith(".csv")), out)
        bronze, silver, fact = (str(out / f"{archive.stem}.{n}.parquet") for n in ("b", "s", "f"))
        db.read_csv(csv, all_varchar=True).write_parquet(bronze)
        Path(csv).unlink()
        db.execute(f"copy ({TYPED}) to $out", {"bronze": bronze, "out": silver})
        db.execute(f"copy ({FACT}) to $out", {"silver": silver, "out": fact})


if __name__ == "__main__":
    load(Path(sys.argv[1]), Path(sys.argv[2]))
