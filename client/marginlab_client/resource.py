"""What the server's objects have in common."""

import contextlib
import html
import io
import time
import warnings
from collections.abc import Iterator
from inspect import currentframe
from itertools import takewhile
from traceback import walk_stack
from typing import TYPE_CHECKING, Any, ClassVar, Self

import pandas as pd
from tqdm import tqdm

from marginlab_client import frames
from marginlab_client.connection import Connection, MarginlabError

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

ACTIVE = ("queued", "running")


class ScoreWarning(UserWarning):
    """A reason not to act on a score. The object's `warnings` have the cause and the fix."""


class Resource:
    """The fields of its JSON are attributes: `run.status`, `run.result`, `dataset.columns`."""

    plural: ClassVar[str]

    def __init__(self, connection: Connection, fields: dict[str, Any]) -> None:
        self.connection = connection
        self.fields = fields
        self._warned: set[str] = set()

    @classmethod
    def fetch(cls, connection: Connection, key: str) -> Self:
        """The one with this id."""
        return cls(connection, connection.json("GET", f"{cls.plural}/{key}/"))

    @classmethod
    def create(cls, connection: Connection, body: dict[str, Any], route: str = "") -> Self:
        """Make one on the server."""
        return cls(connection, connection.json("POST", f"{cls.plural}/{route}", body))

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("fields", {}):
            return self.fields[name]
        raise AttributeError(f"{type(self).__name__} has no field {name!r}.")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.fields]

    def path(self, route: str = "") -> str:
        """The address of one of its calls, relative to the API."""
        return f"{self.plural}/{self.id}/{route}"

    def refresh(self) -> Self:
        """Fetch its fields again."""
        self.fields = self.connection.json("GET", self.path())
        return self

    def edit(self, name: str | None = None, comment: str | None = None) -> Self:
        """Change its name or its comment."""
        self.fields = self.connection.json("PATCH", self.path(), {"name": name, "comment": comment}, safe=True)
        return self

    def delete(self) -> None:
        """Delete it on the server, with its files."""
        self.connection.send("DELETE", self.path())

    def summary(self) -> dict[str, str]:
        """The facts that it shows when it is printed."""
        return {}

    @property
    def warnings(self) -> list[dict[str, Any]]:
        """Reasons not to act on its score, each with a `code`, a `message` and perhaps a `fix`."""
        return list(self.fields.get("warnings", []))

    def _pass_on_warnings(self) -> Self:
        """Each once."""
        for warning in self.warnings:
            if warning["code"] not in self._warned:
                self._warned.add(warning["code"])
                _warn_from_outside(f"{self.name}: {warning['title']}. {warning['message']}", ScoreWarning)
        return self

    def __repr__(self) -> str:
        facts = "".join(f"WARNING: {warning['title']}; " for warning in self.warnings)
        facts += "; ".join(f"{name} {value}" for name, value in self.summary().items())
        return f"<{type(self).__name__} {self.name!r}: {facts} {self.url}>"

    def _repr_html_(self) -> str:
        rows = [(f"⚠ {warning['title']}", warning["message"]) for warning in self.warnings]
        rows += [*self.summary().items(), *(("note", note) for note in self.fields.get("notes", []))]
        cells = "".join(
            f'<tr><th>{html.escape(k)}</th><td style="text-align:left">{html.escape(v)}</td></tr>' for k, v in rows
        )
        link = f'<a href="{html.escape(self.url)}" target="_blank"><b>{html.escape(self.name)}</b></a>'
        return f"{link}<table>{cells}</table>"


class Job(Resource):
    """Something that a worker does."""

    def cancel(self) -> Self:
        """Stop it, whether it is waiting or running."""
        self.fields = self.connection.json("POST", self.path("cancel/"), safe=True)
        return self

    def wait(self) -> Self:
        """Until it has succeeded; otherwise raises the reason. Ctrl-C cancels it on the server too."""
        began = time.monotonic()
        look = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
        try:
            with tqdm(total=1, delay=1, leave=False, bar_format=look, disable=not self.connection.progress) as bar:
                while self.status in ACTIVE:
                    time.sleep(min(0.5, 0.01 + (time.monotonic() - began) / 25))
                    self.refresh()
                    bar.set_description_str(self.notes[0] if self.notes else self.stage or self.name, refresh=False)
                    bar.update(self.progress - bar.n)
        except KeyboardInterrupt:
            with contextlib.suppress(MarginlabError):  # it may just have ended
                self.cancel()
            raise
        if self.error:
            raise MarginlabError(**self.error)
        if self.status != "succeeded":
            raise MarginlabError(f"{self.name} was cancelled.", "cancelled")
        return self._pass_on_warnings()

    def summary(self) -> dict[str, str]:
        """Its status, and why it failed if it did."""
        return {"status": self.status} | ({"error": self.error["message"]} if self.error else {})


class Plotted(Resource):
    """Something that has figures."""

    main_figure: ClassVar[str] = ""

    def figure(self, name: str | None = None, **view: str | float) -> "Figure":
        """One of its `figures`, by default the main one. A boundary takes `x` and `y`, or `focus` and `against`."""
        from plotly.graph_objects import Figure

        drawn = self.connection.json(
            "GET", self.path(f"figures/{name or self.main_figure or self.figures[0]}/"), params=view
        )
        drawn["layout"] |= {"paper_bgcolor": "white", "template": "none"}
        return Figure(drawn)


class Shared(Plotted):
    """Something that others can be shown."""

    def share(self, expires_in_days: float | None = None) -> str:
        """A link that needs no account."""
        body = {"expires_in_days": expires_in_days} if expires_in_days else {}
        return str(self.connection.json("POST", self.path("share/"), body, safe=True)["url"])

    def share_with_team(self, visible: bool = True) -> None:
        """Let everyone who is signed in read it, or stop that."""
        self.connection.send("POST", self.path("share/"), {"team": visible}, safe=True)

    def unshare(self) -> None:
        """Revoke its link, and hide it from the team."""
        self.connection.send("DELETE", self.path("share/"), safe=True)


class Predicting(Shared):
    """Something that has a model."""

    def feature_names(self) -> list[str]:
        """The columns that a row needs, in the order that an array must have them."""
        return list(self.features or self.refresh().features)

    def predict(self, data: Any, threshold: float | None = None) -> pd.DataFrame:
        """A `prediction` for each row, with its scores and probabilities, under the rows' own index.

        For a run of two classes, the positive one is the answer from a probability of `threshold` up.
        """
        frame = frames.as_frame(data, self.feature_names())
        answers = self._answers(frame, {} if threshold is None else {"threshold": threshold})
        parts = [frames.of_answer(answer, self.own_labels(answer["labels"])) for answer in answers]
        return (pd.concat(parts) if parts else pd.DataFrame(columns=["prediction", "score"])).set_axis(frame.index)

    def _answers(self, frame: pd.DataFrame, options: dict[str, Any], most: int = frames.BATCH_ROWS) -> Iterator[Any]:
        for rows in frames.batches(frame, self.feature_names(), most):
            answer = self.connection.json("POST", self.path("predict/"), {"rows": rows} | options, safe=True)
            warn(answer["notes"])
            yield answer

    def own_labels(self, labels: list[str]) -> list[Any]:
        """The server's labels are text; these are as the caller gave them, where that is known."""
        return [self.label_values.get(label, label) for label in labels]

    label_values: dict[str, Any] = {}

    def curve(self) -> pd.DataFrame:
        """An online learner's accuracies while it learned, by the rows seen."""
        return pd.read_csv(io.BytesIO(self.connection.send("GET", self.path("curve/")).content), index_col="rows")

    def model(self) -> dict[str, Any]:
        """The model download, from which any program can compute its scores."""
        return dict(self.connection.json("GET", self.path("model/")))


def warn(notes: list[str]) -> None:
    """Pass the server's notes on as warnings, from the user's own line."""
    for note in notes:
        _warn_from_outside(note, UserWarning)


def _warn_from_outside(message: str, category: type[Warning]) -> None:
    packages = (frame.f_globals.get("__package__") for frame, _ in walk_stack(currentframe()))
    depth = len(list(takewhile(lambda package: package == __package__, packages)))
    warnings.warn(message, category, stacklevel=depth + 1)
