"""Replays the Dockerfile without a Docker engine, then runs its entrypoint and default command.

A minimal Debian in a temporary folder stands in for the base image, and each step runs with that
folder as its root. Only the forms that the Dockerfile uses are known: any other is an error.
"""

import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from smoke import ASSETS, CHECKOUT, LOOPBACK, check_ui, free_port, run

# Debian 12's own Python is 3.11.
BASE_IMAGE, SUITE = "python:3.11-slim-bookworm", "bookworm"
BASE_PACKAGES = "ca-certificates,python-is-python3,python3-venv"
BASE_PATH = "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

# So that apt and pip reach their packages the way that they do on this machine.
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
NETWORK_FILES = ("/etc/hosts", "/etc/resolv.conf", "/etc/pip.conf", CERTIFICATES)
NETWORK_VARIABLES = re.compile(r"(https?|no)_proxy|pip_(index_url|default_timeout)", re.IGNORECASE)

# Compiling every installed module takes longer than the install. Those in use are kept here.
BYTECODE = "/tmp/bytecode"

FLIGHTS = """\
FlightDate,Reporting_Airline,Flight_Number_Reporting_Airline,Origin,Dest,CRSDepTime,DepDelay
2019-01-15,AA,1,JFK,LAX,0900,20
2019-01-15,DL,2,ATL,ORD,1730,-3
"""


@dataclass
class Image:
    root: Path
    env: dict[str, str] = field(default_factory=lambda: {"PATH": BASE_PATH})
    workdir: Path = Path("/")
    uid: str = "0"
    gid: str = "0"
    volumes: list[str] = field(default_factory=list)
    ports: list[str] = field(default_factory=list)
    entrypoint: list[str] = field(default_factory=list)
    cmd: list[str] = field(default_factory=list)

    def outside(self, path: str) -> Path:
        return self.root / (self.workdir / path).relative_to("/")

    def inside(self, *command: str, **extra_env: str) -> list[str]:
        """The namespaces end with the command, and take its mounts and processes with them."""
        users = [line.split(":") for line in self.outside("/etc/passwd").read_text().splitlines()]
        home = next((user[5] for user in users if user[2] == self.uid), "/")
        env = {"HOME": home, "PYTHONPYCACHEPREFIX": f"{BYTECODE}-{self.uid}"} | self.env | extra_env
        return [
            *("unshare", "--mount", "--pid", "--kill-child", "--mount-proc"),
            *(f"--root={self.root}", f"--wd={self.workdir}"),
            *(f"--setuid={self.uid}", f"--setgid={self.gid}"),
            *("/usr/bin/env", "-i", *(f"{name}={value}" for name, value in env.items())),
            *command,
        ]


def meaningful_lines(name: str) -> list[str]:
    lines = (line.strip() for line in (CHECKOUT / name).read_text("utf-8").splitlines())
    return "\n".join(x for x in lines if x and x[0] != "#").replace("\\\n", "").splitlines()


def is_ignored(path: Path, rules: list[str]) -> bool:
    """As in .dockerignore: the last rule that matches the path or a folder above it decides."""
    wildcards = {r"\*\*/": "(.*/)?", r"\*\*": ".*", r"\*": "[^/]*", r"\?": "[^/]"}
    for rule in reversed(rules):
        pattern = re.escape(rule.removeprefix("!").strip("/"))
        pattern = re.sub("|".join(map(re.escape, wildcards)), lambda m: wildcards[m[0]], pattern)
        if re.fullmatch(f"{pattern}(/.*)?", path.relative_to(CHECKOUT).as_posix()):
            return not rule.startswith("!")
    return False


def copy(image: Image, sources: list[str], destination: str) -> None:
    rules, target = meaningful_lines(".dockerignore"), image.outside(destination)
    for source in (CHECKOUT / name for name in sources):
        if source.is_dir():
            files = {file: target / file.relative_to(source) for file in source.rglob("*")}
        else:
            files = {source: target / source.name if destination.endswith("/") else target}
        kept = [file for file in files if file.is_file() and not is_ignored(file, rules)]
        if not kept:
            sys.exit(f"{source.relative_to(CHECKOUT)} is missing, or .dockerignore leaves it out.")
        for file in kept:
            files[file].parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, files[file])


def bootstrap(image: Image) -> None:
    # debootstrap mounts /proc and /sys in the folder, which must not outlive an interruption.
    options = ["--variant=minbase", f"--include={BASE_PACKAGES}"]
    run("unshare", "--mount", "debootstrap", *options, SUITE, image.root)
    image.outside("/dev/shm").chmod(0o1777)
    for file in NETWORK_FILES:
        if Path(file).exists():
            shutil.copyfile(file, image.outside(file))


def replay(image: Image, line: str) -> None:
    instruction, _, rest = line.partition(" ")
    match instruction, shlex.split(rest):
        case "FROM", [base, "AS", "base"] if base == BASE_IMAGE:
            bootstrap(image)
        case "FROM", ["base", "AS", "server"]:
            # The server's steps go on in the same folder, so the plain image is tried first.
            use(image)
        case "RUN", _:
            network = {k: v for k, v in os.environ.items() if NETWORK_VARIABLES.fullmatch(k)}
            run(
                *image.inside(
                    "/bin/sh", "-c", rest, PIP_CERT=CERTIFICATES, PIP_COMPILE="0", **network
                )
            )
        case "COPY", [*sources, destination] if not rest.startswith("--"):
            copy(image, sources, destination)
        case "ENV", pairs:
            expanded = (Template(pair).substitute(image.env).split("=", 1) for pair in pairs)
            image.env |= dict(expanded)
        case "WORKDIR", [folder]:
            image.outside(folder).mkdir(parents=True, exist_ok=True)
            image.workdir /= folder
        case "USER", [user] if re.fullmatch("[0-9]+:[0-9]+", user):
            image.uid, image.gid = user.split(":")
        case "VOLUME", folders:
            image.volumes += folders
        case "EXPOSE", ports:
            image.ports += ports
        case "ENTRYPOINT", _:
            image.entrypoint = json.loads(rest)
        case "CMD", _:
            image.cmd = json.loads(rest)
        case _:
            sys.exit(f"{Path(__file__).name} cannot replay: {line}")


def use(image: Image) -> None:
    if image.uid == "0":
        sys.exit("The image runs as root.")
    if "0.0.0.0" not in image.cmd or not set(image.ports) & set(image.cmd):
        sys.exit("The default command must listen on 0.0.0.0, at a port that EXPOSE names.")
    if image.outside("/usr/lib/jvm").exists():
        sys.exit("The plain image has Java.")

    image.outside("/flights.csv").write_text(FLIGHTS, "utf-8")
    run(*image.inside(*image.entrypoint, "run", "--source", "/flights.csv", "--until", "gold"))
    # It needs a library from Debian, and two flights train no model.
    run(*image.inside("python", "-c", "import lightgbm"))
    if not any(image.outside(f"{volume}/lake/manifest.json").exists() for volume in image.volumes):
        sys.exit("The lake is not on a volume.")

    # The replay shares this machine's network, so the server is moved to a free loopback port.
    port = free_port()
    moved = {"0.0.0.0": LOOPBACK} | dict.fromkeys(image.ports, str(port))
    command = [*image.entrypoint, *(moved.get(word, word) for word in image.cmd)]
    check_ui(image.inside(*command), port, ASSETS)


def use_server(image: Image) -> None:
    """It has what the services in deploy/compose.yaml call."""
    if image.uid == "0":
        sys.exit("The server's image runs as root.")
    for program in ("java", "pg_dump", "curl"):
        print(run(*image.inside(program, "--version")).splitlines()[0], flush=True)
    run(*image.inside("python", "-c", "import confluent_kafka, dagster_postgres, psycopg"))
    run(*image.inside("sh", "-c", "test -w ~/.ivy2.5.2"))


def main() -> None:
    if os.geteuid() != 0 or not (shutil.which("debootstrap") and shutil.which("unshare")):
        sys.exit("The replay needs Linux, root and debootstrap. With Docker, run: docker build .")
    os.umask(0o022)
    with tempfile.TemporaryDirectory(prefix="flight-delays-image-") as folder:
        image = Image(Path(folder, "root"))
        *steps, last = meaningful_lines("Dockerfile")
        if last != "FROM base":
            sys.exit("The Dockerfile must end with `FROM base`, so that the plain image is built.")
        for line in steps:
            print(line, flush=True)
            replay(image, line)
        use_server(image)


if __name__ == "__main__":
    main()
