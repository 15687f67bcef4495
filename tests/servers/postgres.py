"""A private PostgreSQL server on loopback, which asks for a password."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg

from tests.servers.processes import free_port
from tests.support import need


@dataclass
class Postgres:
    port: int
    user: str
    password: str

    def url(self, database):
        return f"postgresql://{self.user}:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self, name=None):
        name = name or f"test_{secrets.token_hex(4)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as db:
            db.execute(f"create database {name}")
        return self.url(name)


@contextmanager
def serve_postgres(user="flights"):
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    programs = Path(need(found[-1], "PostgreSQL's server")).parent
    server = Postgres(free_port(), user, secrets.token_hex(8))
    # PostgreSQL refuses to run as root.
    owner = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "password").write_text(server.password)
        if owner:
            shutil.chown(folder, owner)

        def call(program, *words):
            words = [programs / program, "-D", "data", *words]
            subprocess.run(words, check=True, cwd=folder, user=owner, stdout=subprocess.DEVNULL)

        call("initdb", "-U", user, "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "-N")
        options = f"-h 127.0.0.1 -p {server.port} -k '' -F"
        call("pg_ctl", "start", "-w", "-l", "log", "-o", options)
        try:
            yield server
        finally:
            call("pg_ctl", "stop", "-m", "immediate")
