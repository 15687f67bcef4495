"""`flight-delays`, but killed with SIGKILL just before its Nth change to the home.

python tests/end_to_end/killed.py N HOME run …      With N = 0 it prints each change instead.
"""

import os
import signal
import sys
from itertools import count

from flight_delays.cli.main import main

point, home = int(sys.argv.pop(1)), sys.argv.pop(1)
changes = count(1)


def on_event(event, arguments):
    if event in ("os.rename", "os.mkdir") and str(arguments[0]).startswith(home):
        if not point:
            print("change", event, arguments[event == "os.rename"])
        if next(changes) == point:
            os.kill(os.getpid(), signal.SIGKILL)


sys.addaudithook(on_event)
main()
