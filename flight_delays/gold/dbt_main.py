"""dbt's command line, from this installation: python -m flight_delays.gold.dbt_main ARGUMENTS."""

from flight_delays.garbage import collect_seldom

if __name__ == "__main__":
    collect_seldom()
    from dbt.cli.main import cli

    cli()
