"""Stored files, through Django's storage API only, so that web and workers need share no disk."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage


class _Movable(File):  # type: ignore[type-arg]
    """Local storage moves such a file into place instead of copying it."""

    def temporary_file_path(self) -> str | None:
        return self.name


def keep(name: str, source: Path) -> int:
    """Store a scratch file, which may be gone afterwards. Returns its size."""
    size = source.stat().st_size
    with source.open("rb") as content:
        default_storage.save(name, _Movable(content))
    return size


def read(name: str) -> bytes:
    """The whole of a stored file."""
    with default_storage.open(name) as stored:
        return bytes(stored.read())


@contextlib.contextmanager
def local_copy(name: str, scratch: Path) -> Iterator[Path]:
    """The path of a stored file; one that is not on this disk is first copied into `scratch`."""
    if isinstance(default_storage, FileSystemStorage):
        yield Path(default_storage.path(name))
        return
    with tempfile.NamedTemporaryFile(dir=scratch) as copy:
        with default_storage.open(name) as stored:
            shutil.copyfileobj(stored, copy)
        copy.flush()
        yield Path(copy.name)


def folders(parent: str) -> list[str]:
    """The names of those directly under `parent`."""
    return _listing(parent)[0]


def walk(folder: str) -> Iterator[str]:
    """The name of every file under a folder."""
    inner, names = _listing(folder)
    yield from (f"{folder}/{name}" for name in names)
    for each in inner:
        yield from walk(f"{folder}/{each}")


def remove(folder: str) -> None:
    """A folder with all that is in it. One that is absent is no error."""
    if isinstance(default_storage, FileSystemStorage):
        shutil.rmtree(default_storage.path(folder), ignore_errors=True)
    else:
        for name in list(walk(folder)):
            default_storage.delete(name)


def _listing(folder: str) -> tuple[list[str], list[str]]:
    try:
        return default_storage.listdir(folder)
    except FileNotFoundError:
        return [], []
