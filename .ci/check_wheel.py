"""Installs the package outside the checkout, from a wheel and then from a git URL, and uses it."""

import os
import sys
import tempfile
from pathlib import Path

from smoke import CHECKOUT, check_demo, check_ui, free_port, run


def use(venv: Path, folder: Path) -> None:
    """As a new user would: nothing cached, and no virtual environment on PATH."""
    user, work = folder / "user", folder / "work"
    user.mkdir(parents=True)
    work.mkdir()
    env = {"PATH": os.defpath, "HOME": str(user), "XDG_CACHE_HOME": str(user / "cache")}
    program, home, port = venv / "bin" / "flight-delays", ["--home", "lake"], free_port()
    check_demo([program], home, cwd=work, env=env)
    check_ui([program, "ui", *home, "--port", str(port)], port, cwd=work, env=env)


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="flight-delays-wheel-") as name:
        folder = Path(name)
        venv = folder / "venv"
        pip = [str(venv / "bin" / "python"), "-m", "pip", "--disable-pip-version-check"]

        print("From a wheel, built from the sdist", flush=True)
        run(sys.executable, "-m", "build", "--outdir", folder / "dist", CHECKOUT, cwd=folder)
        [wheel] = (folder / "dist").glob("*.whl")
        run(sys.executable, "-m", "venv", venv)
        run(*pip, "install", "--no-compile", "--constraint", CHECKOUT / "requirements.lock", wheel)
        use(venv, folder / "wheel")

        head = run("git", "rev-parse", "HEAD", cwd=CHECKOUT).strip()
        print(f"From a git URL, at {head[:7]}", flush=True)
        run(*pip, "uninstall", "--yes", "flight-delays")
        run(*pip, "install", "--quiet", "--no-deps", f"git+{CHECKOUT.as_uri()}@{head}")
        use(venv, folder / "git")


if __name__ == "__main__":
    main()
