"""Where a notebook starts."""

import os
from collections.abc import Iterable
from typing import Any, TypeVar

import pandas as pd

from marginlab_client import frames, keywords, uploads
from marginlab_client.connection import Connection, MarginlabError
from marginlab_client.dataset import Dataset
from marginlab_client.resource import Resource
from marginlab_client.results import Comparison, Run, Search
from marginlab_client.settings import STREAM
from marginlab_client.stream import Stream

Item = TypeVar("Item", bound=Resource)


class Client:
    """`url` and `token` default to MARGINLAB_URL and MARGINLAB_TOKEN.

    Calls that are safe to repeat wait up to `patience` seconds for a server that is restarting.
    """

    def __init__(
        self, url: str | None = None, token: str | None = None, *, patience: float = 60, progress: bool = True
    ) -> None:
        token = token or os.environ.get("MARGINLAB_TOKEN")
        if not token:
            raise MarginlabError("Set MARGINLAB_TOKEN, or pass a token. Your account page on the server makes one.")
        url = url or os.environ.get("MARGINLAB_URL") or "http://127.0.0.1:8000"
        self.connection = Connection(url, token.strip(), patience, progress)

    def upload(self, data: Any, y: Any = None, *, name: str | None = None, **options: Any) -> Dataset:
        """A path, a DataFrame, or an array with its labels `y`. Options say how to read a file.

        If it cannot be read, the error's `dataset` can be `reread` without another upload.
        """
        frame = None
        if not isinstance(data, str | os.PathLike):
            frame = frames.labelled(frames.as_frame(data), y, str(getattr(y, "name", None) or "label"))
        dataset = Dataset(
            self.connection, uploads.send(self.connection, data if frame is None else frame, name, options)
        )
        dataset.source = frame
        return dataset.wait()

    def create_stream(self, solver: str, *, target: str, classes: Iterable[Any], **settings: Any) -> Stream:
        """A keyword that is not one of a stream's settings is a parameter of the solver."""
        classes = list(classes)
        labels = frames.label_values(classes)
        body = keywords.as_request(settings, STREAM) | {"solver": solver, "target": target, "classes": list(labels)}
        stream = Stream.create(self.connection, body)
        stream.label_values = labels
        return stream

    def compare(self, *runs: Run, name: str = "") -> Comparison:
        """Put runs side by side."""
        return Comparison.create(self.connection, {"runs": [run.id for run in runs], "name": name})

    def solvers(self) -> pd.DataFrame:
        """The server's algorithms, by name, with their parameters."""
        return pd.DataFrame(self.connection.pages("solvers/")).set_index("name")

    def dataset(self, key: str) -> Dataset:
        """The dataset with this id."""
        return Dataset.fetch(self.connection, key)

    def run(self, key: str) -> Run:
        """The run with this id, yours or one that a teammate shares."""
        return Run.fetch(self.connection, key)

    def stream(self, key: str) -> Stream:
        """The stream with this id, yours or one that a teammate shares."""
        return Stream.fetch(self.connection, key)

    def datasets(self, **query: Any) -> list[Dataset]:
        """Your datasets. Each listing takes `search` and `ordering`; those that can be shared take `team=True`."""
        return self._all(Dataset, query)

    def runs(self, **query: Any) -> list[Run]:
        """Your runs, newest first. It takes what `datasets` takes."""
        return self._all(Run, query)

    def searches(self, **query: Any) -> list[Search]:
        """Your searches, newest first. It takes what `datasets` takes."""
        return self._all(Search, query)

    def streams(self, **query: Any) -> list[Stream]:
        """Your streams, newest first. It takes what `datasets` takes."""
        return self._all(Stream, query)

    def comparisons(self, **query: Any) -> list[Comparison]:
        """Your comparisons, newest first. It takes what `datasets` takes."""
        return self._all(Comparison, query)

    def _all(self, kind: type[Item], query: dict[str, Any]) -> list[Item]:
        return [kind(self.connection, fields) for fields in self.connection.pages(f"{kind.plural}/", **query)]
