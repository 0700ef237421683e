"""Runs, and what is made of them."""

import contextlib
import time
from pathlib import Path
from typing import Any, Self

import pandas as pd

from marginlab_client import downloads, frames, uploads
from marginlab_client.connection import MarginlabError
from marginlab_client.resource import ACTIVE, Job, Plotted, Predicting, Resource, Shared
from marginlab_client.stream import Stream


class Run(Job, Predicting):
    """One trained model, with its result and figures."""

    plural = "runs"
    main_figure = "boundary"
    index: pd.Index | None = None

    def trained_on(self, frame: pd.DataFrame | None) -> Self:
        """Remember the uploaded frame's index and label types, to answer in its terms."""
        if frame is not None:
            self.index = frame.index
            self.label_values = frames.label_values(frame[self.target])
        return self

    def summary(self) -> dict[str, str]:
        """Its accuracy beside the baseline, and how training ended."""
        if not (result := self.result):
            return super().summary()
        part = "test" if result["test"] else "train"
        state = {True: "solved", False: "stopped early", None: "finished"}[result.get("converged")]
        return {
            f"{part} accuracy": f"{result[part]['accuracy']:.1%} on {result[part]['rows']:,} rows",
            "baseline": f"{result['baseline_accuracy']:.1%}",
            "training": f"{state} in {result['seconds']:.3g} s",
        }

    def support_vectors(self) -> pd.DataFrame:
        """Under the uploaded frame's index, or else by row number from 1."""
        table = pd.DataFrame(
            self.connection.pages(self.path("support-vectors/")), columns=["row", "label", "alpha", "margin"]
        )
        table["label"] = self.own_labels(table["label"].tolist())
        if self.index is None:
            return table.set_index("row")
        return table.set_axis(self.index[table["row"].to_numpy(int) - 1])

    def predict_dataset(self, dataset: Resource | uploads.Table) -> "Prediction":
        """Label a whole dataset, file or DataFrame, as a job."""
        body = {"run": self.id, "dataset": uploads.for_a_model(self.connection, dataset)}
        return Prediction.create(self.connection, body).wait()

    def stream(self, name: str = "") -> Stream:
        """Go on learning from where this online run stopped."""
        stream = Stream.create(self.connection, {"run": self.id, "name": name})
        stream.label_values = self.label_values
        return stream


class Prediction(Job):
    """The answers for every row of a file."""

    plural = "predictions"

    def save(self, path: str | Path) -> None:
        """Write the file as it was sent, with the answers added."""
        with self.connection.send("GET", self.path("download/"), stream=True) as reply, Path(path).open("wb") as out:
            out.writelines(reply.iter_content(2**20))

    def frame(self) -> pd.DataFrame:
        """The rows that were predicted, with the added columns last."""
        form = self.fields.get("written") or downloads.PLAIN_CSV
        return downloads.as_frame(self.connection.send("GET", self.path("download/")).content, form)


class Search(Job, Plotted):
    """Cross-validation over a grid of parameters."""

    plural = "searches"
    main_figure = "scores"
    source: pd.DataFrame | None = None

    @property
    def run(self) -> Run:
        """The best setting, trained on all the training rows."""
        return Run.fetch(self.connection, self.wait().fields["run"]).wait().trained_on(self.source)

    def table(self) -> pd.DataFrame:
        """Each setting's score and spread, best first."""
        rows = [point["parameters"] | {"score": point["score"], "spread": point["spread"]} for point in self.scores]
        return pd.DataFrame(rows).sort_values("score", ascending=False, kind="stable", ignore_index=True)

    def summary(self) -> dict[str, str]:
        """The best setting and its score."""
        if not self.best:
            return super().summary()
        return {"cross-validated score": f"{self.best['score']:.1%}"} | {
            k: str(v) for k, v in self.best["parameters"].items()
        }


class Comparison(Shared):
    """Runs side by side."""

    plural = "comparisons"

    def wait(self) -> Self:
        """Until every run has ended. Ctrl-C cancels those that have not."""
        try:
            while self._unfinished():
                time.sleep(0.2)
                self.refresh()
        except KeyboardInterrupt:
            for key in self.refresh()._unfinished():
                with contextlib.suppress(MarginlabError):  # it may just have ended
                    Run(self.connection, {"id": key}).cancel()
            raise
        return self

    def _unfinished(self) -> list[str]:
        return [entry["run"] for entry in self.leaderboard if entry["status"] in ACTIVE]

    def table(self) -> pd.DataFrame:
        """The leaderboard."""
        return pd.DataFrame(self.leaderboard)

    def summary(self) -> dict[str, str]:
        """Each run's place and accuracy."""

        def outcome(entry: dict[str, Any]) -> str:
            if entry["accuracy"] is None:
                return str(entry["status"])
            text = f"{entry['accuracy']:.1%}"
            if entry["stopped_early"]:
                text += " (stopped early)"
            if entry["other_test_rows"]:
                text += " (other test rows)"
            return text

        return {f"{place}. {entry['name']}": outcome(entry) for place, entry in enumerate(self.leaderboard, 1)}
