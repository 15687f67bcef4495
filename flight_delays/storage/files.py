"""Moves and fetches files, wherever they are: on a disk or in object storage."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from flight_delays.storage.blob import Blob

Place = Path | Blob

TRANSFERS = 8


def on_disk(file: Place) -> Path:
    return file if isinstance(file, Path) else file.fetched()


def all_on_disk(files: Iterable[Place]) -> list[Path]:
    files = list(files)
    if missing := [file for file in files if isinstance(file, Blob) and not file.copy.exists()]:
        with ThreadPoolExecutor(TRANSFERS) as pool:
            list(pool.map(on_disk, missing))
    return [on_disk(file) for file in files]


def file_version(file: Place) -> str:
    """Changes when the file is replaced. Empty if there is none."""
    try:
        if isinstance(file, Blob):
            return str(file.stat())
        found = file.stat()
    except FileNotFoundError:
        return ""
    return f"{found.st_ino} {found.st_size} {found.st_mtime_ns}"


def move(file: Place, target: Place) -> None:
    """Readers find the target whole or not at all. What is uploaded stays as its copy."""
    if isinstance(target, Path):
        target.parent.mkdir(parents=True, exist_ok=True)
        on_disk(file).replace(target)
    elif isinstance(file, Blob):
        file.move_to(target)
    else:
        target.upload(file)
        move(file, target.copy)


def replace_file(file: Path, content: bytes) -> None:
    """Readers find it whole or not at all, and writers need no lock."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{uuid4().hex}.draft")
    try:
        draft.write_bytes(content)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def beside(file: Place, folder: Place) -> Place:
    """The file, where an engine that works in that folder can read it."""
    if isinstance(file, Blob) or isinstance(folder, Path):
        return file
    shared = folder / "inputs" / f"{uuid4().hex}{file.suffix}"
    shared.upload(file)
    return shared


def remove_tree(folder: Place) -> None:
    if isinstance(folder, Blob):
        folder.remove_tree()
    shutil.rmtree(folder.copy if isinstance(folder, Blob) else folder, ignore_errors=True)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        yield Path(folder)
