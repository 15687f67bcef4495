"""`demo`: the ordinary pipeline on a real sample, then what it found."""

import sys
from pathlib import Path

from flight_delays.cli.run import bring_up_to_date
from flight_delays.cli.text import command_line
from flight_delays.errors import UserError
from flight_delays.home import DEFAULT_DEMO_HOME, STORAGE_VARIABLE, Home
from flight_delays.lake.manifest import STEPS, read_manifest
from flight_delays.lake.reader import connect
from flight_delays.landing.locate import open_source
from flight_delays.landing.sample import SAMPLE_PERIODS, write_sample
from flight_delays.pipeline.request import Request
from flight_delays.settings import load_settings
from flight_delays.weather.sample import write_weather_sample

_FINDINGS = (
    """
    select format('Of {:,} flights from New York in 2013, {:.1f}% were cancelled. Of the rest, '
        || '{:.1f}% left 15 minutes late or more.',
        count(*), 100 * avg(cancelled::int), 100 * avg(dep_del15))
    from fact_flight
    """,
    """
    select format('Delay builds through the day: {:.0f}% left late before 09:00, and {:.0f}% '
        || 'from 18:00.',
        100 * avg(dep_del15) filter (sched_dep_hhmm < 900),
        100 * avg(dep_del15) filter (sched_dep_hhmm >= 1800))
    from fact_flight
    """,
    """
    select format('Among carriers with 5,000 flights, {} left late least ({:.0f}%) and {} most '
        || '({:.0f}%).', arg_min(name, late), min(late), arg_max(name, late), max(late))
    from (
        select name, 100 * avg(dep_del15) as late
        from fact_flight join dim_carrier using (carrier_dot_id)
        group by name having count(*) >= 5000
    )
    """,
    """
    select format('The worst day for cancellations was {}, with {} of {} flights.',
        flight_date, count_if(cancelled)::int, count(*))
    from fact_flight group by flight_date order by count_if(cancelled) desc limit 1
    """,
)

_FLIGHT = "--date 2014-03-14 --carrier B6 --origin JFK --dest MCO --time 19:30"
_TRY = "select origin, count(*) flights, avg(dep_del15) late from fact_flight group by origin"


def run_demo(home: Home) -> None:
    if home.bucket and home.root != Path(DEFAULT_DEMO_HOME).expanduser().resolve():
        raise UserError(
            f"{home.root} keeps its lake in {home.stored}, and the demo's sample must not take its "
            f"place. Unset {STORAGE_VARIABLE}, or give the demo a home with no `storage`."
        )
    home = Home(home.root)
    if read_manifest(home)["months"] and not home.sample.exists():
        raise UserError(
            f"{home.root} holds real months, and the demo's sample must not mix with them. "
            "Give the demo a folder of its own with --home."
        )
    write_sample(home.sample)
    write_weather_sample(home.sample_weather)
    settings = load_settings(home, source=str(home.sample))
    request = Request(SAMPLE_PERIODS, STEPS, settings, weather=True)
    if not bring_up_to_date(home, open_source(home, settings), request, model=True, report=True):
        sys.exit(1)
    print("\nFindings")
    with connect(home.root) as db:
        for query in _FINDINGS:
            print(f"- {db.sql(query).fetchall()[0][0]}")
    print("\nNext")
    print(f"  Open the report:    {home.report.as_uri()}")
    print(f"  See it in Dagster:  {command_line(home, 'ui')}")
    print(f"  Score a flight:     {command_line(home, 'predict', *_FLIGHT.split())}")
    print(f"  Ask a question:     {command_line(home, 'sql', _TRY)}")
    print(f"  Load BTS's latest:  {command_line(Home(Home.locate(None)), 'run')}")
