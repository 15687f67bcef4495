"""Options that the `live` commands share."""

import click

airports_option = click.option(
    "--airports",
    metavar="CODES",
    help="ICAO or IATA codes, such as KJFK,KLGA. [default: the setting, or KEWR,KJFK,KLGA]",
)
