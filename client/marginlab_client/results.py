"""Runs, and what is made of them."""

import contextlib
import time
from pathlib import Path
from typing import Any, Self

import pandas as pd

from marginlab_client import downloads, frames, uploads
from marginlab_client.connection import MarginlabError
from marginlab_client.resource import ACTIVE, Job, Plotted, Predicting, Resource, Shared, warn
from marginlab_client.stream import Stream

EXPLAINED_ROWS = 256  # in one request


def _written(metric: str, value: float) -> str:
    return f"{value:.1%}" if metric.endswith("accuracy") else f"{value:.3f}"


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

    @property
    def warnings(self) -> list[dict[str, Any]]:
        return list(self.result["warnings"]) if self.result else []

    def summary(self) -> dict[str, str]:
        """Its score beside the baseline, and how training ended."""
        if not (result := self.result):
            return super().summary()
        part = "test" if result["test"] else "train"
        metric = result["headline"]["metric"]
        value = _written(metric, result["headline"]["value"])
        state = "stopped early" if result.get("converged") is False else "finished"
        return {
            f"{part} {metric.replace('_', ' ')}": f"{value} on {result[part]['rows']:,} rows",
            "baseline": _written(metric, result["headline"]["baseline"]),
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

    def explain(self, data: Any) -> pd.DataFrame:
        """Each column's effect on each row. A row's effects add up to its score less that of a typical row."""
        frame = frames.as_frame(data, self.feature_names())
        effects = [
            {reason["column"]: reason["effect"] for reason in reasons}
            for answer in self._answers(frame, {"explain": True}, EXPLAINED_ROWS)
            for reasons in answer["reasons"]
        ]
        return pd.DataFrame(effects, columns=self.feature_names()).set_axis(frame.index)

    def cut(self, *, save: bool = False, **choice: float) -> dict[str, Any]:
        """What a cut does on the test rows: by `threshold`, `false_alarm_cost` and `miss_cost`, or `capacity` `among`.

        With `save`, predictions use it from then on. Saving no choice goes back to the model's own cut.
        """
        if save:
            self.connection.send("POST" if choice else "DELETE", self.path("cut/"), choice or None, safe=True)
            self.refresh()
        return dict(self.connection.json("GET", self.path("cut/"), params=choice))

    def predict_dataset(
        self,
        dataset: Resource | uploads.Table,
        *,
        threshold: float | None = None,
        explain: bool = False,
        sort: bool = False,
    ) -> "Prediction":
        """Label a whole dataset, file or DataFrame, as a job. It can add reasons, and sort by probability."""
        body = {"run": self.id, "dataset": uploads.for_a_model(self.connection, dataset)}
        options = {"threshold": threshold, "explain": explain, "sort": sort}
        prediction = Prediction.create(self.connection, body | options).wait()
        warn(prediction.doubts)
        return prediction

    def stream(self, name: str = "") -> Stream:
        """Go on learning from where this online run stopped."""
        if self.threshold is not None:
            warn(["A stream has no probabilities, so it does not use the run's saved cut."])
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
        return self._refit(self.wait().fields["run"]).wait().trained_on(self.source)

    def wait(self) -> Self:
        """Until the best setting is trained too, since its warnings hold for the search."""
        if key := super().wait().fields["run"]:
            with contextlib.suppress(MarginlabError):  # the scores stand, and `run` raises this again
                self._refit(key).wait()
            self.refresh()
        return self

    def _refit(self, key: str) -> Run:
        """It shares the search's record of warnings, so that none is given twice."""
        refit = Run.fetch(self.connection, key)
        refit._warned = self._warned
        return refit

    def table(self) -> pd.DataFrame:
        """Each setting's score and spread, best first."""
        rows = [point["parameters"] | {"score": point["score"], "spread": point["spread"]} for point in self.scores]
        lowest_first = self.metric == "log_loss"
        return pd.DataFrame(rows).sort_values("score", ascending=lowest_first, kind="stable", ignore_index=True)

    def summary(self) -> dict[str, str]:
        """The best setting and its score."""
        if not self.best:
            return super().summary()
        score = {f"cross-validated {self.metric.replace('_', ' ')}": _written(self.metric, self.best["score"])}
        return score | {name: str(value) for name, value in self.best["parameters"].items()}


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
        return self._pass_on_warnings()

    @property
    def warnings(self) -> list[dict[str, Any]]:
        """The leader's. The leaderboard has each run's."""
        return list(self.leaderboard[0]["warnings"]) if self.leaderboard else []

    def _unfinished(self) -> list[str]:
        return [entry["run"] for entry in self.leaderboard if entry["status"] in ACTIVE]

    def table(self) -> pd.DataFrame:
        """The leaderboard."""
        return pd.DataFrame(self.leaderboard)

    def summary(self) -> dict[str, str]:
        """Each run's place and score."""

        def outcome(entry: dict[str, Any]) -> str:
            if entry["score"] is None:
                return str(entry["status"])
            text = _written(self.metric, entry["score"])
            if entry["within_noise"]:
                text += " (within noise of the best)"
            for warning in entry["warnings"]:
                text += f" ({warning['title'].lower()})"
            if entry["stopped_early"]:
                text += " (stopped early)"
            if entry["other_test_rows"]:
                text += " (other test rows)"
            return text

        return {f"{place}. {entry['name']}": outcome(entry) for place, entry in enumerate(self.leaderboard, 1)}
