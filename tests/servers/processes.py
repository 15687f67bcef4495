"""What every real server in the tests needs: a port, a process that ends, and patience."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition, what, seconds=300, pause=0.1):
    """Returns the condition's first true value. The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(pause)
    return found


def kill(process):
    """Ends a process that `running` started, with its children, as a power cut would."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@contextmanager
def running(words, log, port=None, **options):
    """A process with its output in `log`. With a port, it is given once that port answers."""
    with log.open("ab") as output:
        process = subprocess.Popen(
            list(map(str, words)), stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        if port:
            wait_for(lambda: process.poll() is not None or is_listening(port), words[0])
            assert process.poll() is None, log.read_text(errors="replace")
        yield process
    finally:
        kill(process)
