"""Sending a file or a DataFrame."""

import contextlib
import os
from pathlib import Path
from typing import Any, TypeAlias

import orjson
import pandas as pd

from marginlab_client import frames
from marginlab_client.connection import Connection, MarginlabError
from marginlab_client.resource import Job, Resource

Table: TypeAlias = pd.DataFrame | str | os.PathLike[str]


class _Upload(Job):
    plural = "datasets"


def send(connection: Connection, table: Table, name: str | None, options: dict[str, Any]) -> dict[str, Any]:
    """The fields of the new dataset, which a worker has yet to read."""
    if isinstance(table, pd.DataFrame):
        content, exact = frames.as_upload(table)
        options = exact | options | {"types": exact["types"] | options.get("types", {})}
    else:
        content = Path(table).read_bytes()
        name = name or Path(table).name
    form = {key: v if isinstance(v, str) else orjson.dumps(v) for key, v in options.items() if v is not None}
    return dict(
        connection.json("POST", "datasets/", data=form | {"name": name or "DataFrame"}, files={"file": content})
    )


def for_a_model(connection: Connection, table: Resource | Table) -> str:
    """The id of a test or prediction file, which is uploaded if need be."""
    if isinstance(table, Resource):
        return str(table.id)
    upload = _Upload(
        connection, send(connection, frames.as_frame(table) if isinstance(table, pd.DataFrame) else table, None, {})
    )
    with contextlib.suppress(MarginlabError):  # it takes its types from the model; the server refuses any other fault
        upload.wait()
    return str(upload.id)
