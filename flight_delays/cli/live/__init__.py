"""`live`: finds its commands only when one is called, since most need the `live` extra."""

import click

from flight_delays.extras import import_live

# Each command's module in this folder, and its line of help.
_COMMANDS = {
    "detect": ("detect", "Print the events in a file of OpenSky replies. Needs no server."),
    "poll": ("poll", "Publish positions and weather to Kafka."),
    "stream": ("stream", "Archive the positions, and keep the database's events up to date."),
    "replay": ("stream", "Find the events again, from a time."),
    "backup": ("backup", "Dump the database."),
    "restore": ("backup", "Restore the database from a dump."),
}


class LiveCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, text) for name, (_, text) in _COMMANDS.items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        name = f"{__name__}.{_COMMANDS[cmd_name][0]}:{cmd_name}"
        command: click.Command = import_live(name, f"`live {cmd_name}`")
        return command


live = LiveCommands("live", help="Arrivals, holding and go-arounds, from aircraft positions.")
