"""`live backup` and `live restore`."""

from pathlib import Path

import click

from flight_delays.cli.options import home_option
from flight_delays.home import Home
from flight_delays.live.backup import back_up, restore_dump
from flight_delays.live.settings import load_live_settings


@click.command()
@home_option()
def backup(home: Home) -> None:
    """Dump the database into live/backups in the home, and print the file's path."""
    click.echo(back_up(home, load_live_settings(home).backups_kept))


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Restore even if the database has newer rows.")
def restore(file: Path, replace: bool) -> None:
    """Put the database back as it was when FILE was dumped. If that fails, nothing changes."""
    rows = restore_dump(file, replace)
    click.echo(
        f"Restored {sum(rows.values()):,} rows, of which {rows['events']:,} are events. "
        "`flight-delays live replay` finds the events since the dump."
    )
