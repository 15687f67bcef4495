"""Runs deploy/compose.yaml as plain processes, as Compose itself resolves it.

Only hosts, ports and paths are changed. The tests' PostgreSQL stands in for the image's.
"""

import json
import os
import re
import shutil
import subprocess
import sysconfig
import time
from contextlib import ExitStack
from graphlib import TopologicalSorter
from pathlib import Path

import psycopg
from psycopg import sql

from tests.servers.postgres import serve_postgres
from tests.servers.processes import free_port, running, wait_for
from tests.support import need

ROOT = Path(__file__).parents[2]
_FROM_THE_MACHINE = ("HOME", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "TMPDIR")


def compose_config(folder, settings, *options):
    """`settings` is the text of .env. Nothing comes from this process's environment."""
    program = need(shutil.which("docker-compose"), "docker-compose, which `make tools` installs")
    (folder / ".env").write_text(settings)
    files = ["--file", ROOT / "deploy" / "compose.yaml", "--env-file", folder / ".env"]
    words = [program, *files, *options, "config", "--format", "json"]
    return subprocess.run(words, capture_output=True, text=True, env={"HOME": str(folder)})


def resolve(folder, settings, *options):
    done = compose_config(folder, settings, *options)
    assert (done.returncode, done.stderr) == (0, "")
    # `config` writes a Compose file, in which a dollar sign is doubled.
    return json.loads(done.stdout.replace("$$", "$"))


class Deployment(ExitStack):
    def __init__(self, config, folder):
        super().__init__()
        self.config, self.services, self.folder = config, config["services"], folder
        self.home = folder / "home"
        self.ports = {
            str(port["target"]): str(free_port())
            for service in self.services.values()
            for port in service.get("ports", [])
        }
        self._processes, self._ready = {}, set()

    def up(self):
        self.home.mkdir()
        needs = {name: service.get("depends_on", {}) for name, service in self.services.items()}
        for name in TopologicalSorter(needs).static_order():
            for other, gate in needs[name].items():
                self._wait(other, gate["condition"])
            if name == "postgres":
                self._start_postgres()
            else:
                words = [self._here(word) for word in self.services[name]["command"]]
                started = running(words, self.folder / f"{name}.log", **self._options(name))
                self._processes[name] = self.enter_context(started)
        for name, service in self.services.items():
            if "healthcheck" in service:
                self._wait(name, "service_healthy")

    def exec(self, name, *words):
        words = [self._here(word) for word in words]
        return subprocess.run(words, capture_output=True, text=True, **self._options(name))

    def url(self, name):
        (port,) = self.services[name]["ports"]
        return f"http://127.0.0.1:{self.ports[str(port['target'])]}"

    def environment(self, name):
        given = self.services[name]["environment"]
        return {key: self._here(value) for key, value in given.items() if value is not None}

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def connect(self, database):
        password = self.services["postgres"]["environment"]["POSTGRES_PASSWORD"]
        return psycopg.connect(self._postgres.url(database), password=password, autocommit=True)

    def _here(self, text):
        text = re.sub(r"^0\.0\.0\.0$|(?<=@)postgres(?=:)", "127.0.0.1", text)
        text = re.sub(r"(?:^|(?<=:))\d{4}(?=/|$)", lambda n: self.ports.get(n[0], n[0]), text)
        return re.sub(r"^/data\b", lambda _: str(self.home), text)

    def _options(self, name):
        machine = {key: os.environ[key] for key in _FROM_THE_MACHINE if key in os.environ}
        path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
        return {"cwd": self.home, "env": machine | {"PATH": path} | self.environment(name)}

    def _start_postgres(self):
        """What the image does at its first start."""
        service = self.services["postgres"]
        user, password, database = (
            service["environment"][f"POSTGRES_{name}"] for name in ("USER", "PASSWORD", "DB")
        )
        self._postgres = self.enter_context(serve_postgres(user))
        self.ports["5432"] = str(self._postgres.port)
        with psycopg.connect(self._postgres.new_database(database), autocommit=True) as db:
            db.execute(sql.SQL("alter role current_user password {}").format(password))
            for script in service["configs"]:
                db.execute(self.config["configs"][script["source"]]["content"])

    def _wait(self, name, condition):
        process = self._processes.get(name)

        def is_healthy():
            assert not process or process.poll() is None, self.log(name)
            check = self.services[name]["healthcheck"]
            kind, *words = check["test"]
            assert kind == "CMD"
            if failed := self.exec(name, *words).returncode:
                time.sleep(int(check["start_interval"].removesuffix("s")))
            return not failed

        if condition == "service_completed_successfully":
            assert process.wait(300) == 0, self.log(name)
        elif name not in self._ready:
            wait_for(is_healthy, f"{name} to be healthy")
            self._ready.add(name)
