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
    with default_storage.open(name) as stored:
        return bytes(stored.read())


@contextlib.contextmanager
def local_copy(name: str, scratch: Path) -> Iterator[Path]:
    if isinstance(default_storage, FileSystemStorage):
        yield Path(default_storage.path(name))
        return
    with tempfile.NamedTemporaryFile(dir=scratch) as copy:
        with default_storage.open(name) as stored:
            shutil.copyfileobj(stored, copy)
        copy.flush()
        yield Path(copy.name)


def folders(parent: str) -> list[str]:
    return _listing(parent)[0]


def walk(folder: str) -> Iterator[str]:
    inner, names = _listing(folder)
    yield from (f"{folder}/{name}" for name in names)
    for each in inner:
        yield from walk(f"{folder}/{each}")


def remove(folder: str) -> None:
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
