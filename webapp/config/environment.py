"""Turns the `MARGINLAB_*` variables into Django's terms, and stops at a bad one."""

import os
import secrets
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path


def text(name: str) -> str:
    """Empty if the variable is not set."""
    return os.environ.get(name, "").strip()


def count(name: str, default: int) -> int:
    """A whole number above 0."""
    value = text(name) or str(default)
    if not (value.isascii() and value.isdigit() and int(value)):
        raise ImproperlyConfigured(f"{name} must be a whole number above 0, not {value!r}.")
    return int(value)


def home() -> tuple[Path, str]:
    """The home folder, made if need be and closed to other users, and the secret kept in it."""
    folder = Path(text("MARGINLAB_HOME") or user_data_path("marginlab")).expanduser().resolve()
    secret = folder / "secret"
    try:
        for part in ("files", "broker", "scratch"):
            (folder / part).mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
        if not secret.exists():
            draft = folder / f"secret.{os.getpid()}"
            draft.write_text(secrets.token_urlsafe(48))
            draft.replace(secret)
        if not os.access(folder, os.W_OK):
            raise PermissionError(13, "Permission denied")
        return folder, secret.read_text()
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot write to the home folder {folder} ({error.strerror}). Set MARGINLAB_HOME to another."
        ) from None


def _url(name: str, schemes: dict[str, str | None]) -> str:
    """`schemes` maps each allowed one to the module that it needs."""
    url = text(name)
    if url and (scheme := urlsplit(url).scheme) not in schemes:
        raise ImproperlyConfigured(f"{name} must begin with {' or '.join(f'{each}://' for each in schemes)}.")
    if url and (module := schemes[scheme]) and not find_spec(module):
        raise ImproperlyConfigured(f"{name} needs the package {module}. Install Marginlab with its extra: '.[team]'.")
    return url


def public_url() -> str:
    """With no slash at its end; empty for a server that only this machine uses."""
    url = _url("MARGINLAB_PUBLIC_URL", {"http": None, "https": None}).rstrip("/")
    if url and (urlsplit(url).path or not urlsplit(url).hostname):
        raise ImproperlyConfigured("MARGINLAB_PUBLIC_URL must be a host with no path, like https://lab.example.org.")
    return url


def database(folder: Path) -> dict[str, Any]:
    """PostgreSQL if its URL is set, or else SQLite in the home `folder`."""
    if url := _url("MARGINLAB_DATABASE_URL", {"postgres": "psycopg", "postgresql": "psycopg"}):
        config: dict[str, Any] = environ.Env.db_url_config(url)
        config["OPTIONS"] = {"connect_timeout": 5} | config.get("OPTIONS", {})
    else:
        # A transaction that takes its write lock late fails at once instead of waiting.
        options = {"transaction_mode": "IMMEDIATE", "timeout": 30}
        # A commit reaches the disk on macOS too, and a deleted row does not stay behind in a free page.
        options["init_command"] = "PRAGMA fullfsync = ON; PRAGMA secure_delete = ON"
        config = {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / "marginlab.sqlite3", "OPTIONS": options}
    return config | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def broker_url() -> str:
    """Of Redis; empty for the embedded broker."""
    return _url("MARGINLAB_BROKER_URL", {"redis": "redis", "rediss": "redis"})


def storage(folder: Path) -> dict[str, Any]:
    """An S3 bucket or a folder if its URL is set, or else `files` in the home `folder`."""
    url = urlsplit(_url("MARGINLAB_STORAGE_URL", {"s3": "storages", "file": None}))
    if url.scheme != "s3":
        location = unquote(url.path) or folder / "files"
        return {"BACKEND": "webapp.storage.disk.DurableStorage", "OPTIONS": {"location": location}}
    query = dict(parse_qsl(url.query))
    options = {
        "bucket_name": url.hostname,
        "location": url.path.strip("/"),
        "access_key": unquote(url.username or ""),
        "secret_key": unquote(url.password or ""),
        "endpoint_url": query.get("endpoint"),
        "region_name": query.get("region"),
        "max_memory_size": 8 * 2**20,  # the default of 0 holds a whole download in memory
    }
    return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": {k: v for k, v in options.items() if v}}
