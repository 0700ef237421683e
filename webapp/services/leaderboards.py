"""Ranks the runs of a comparison, and says which differences are more than noise."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

from webapp.models import Comparison, Run
from webapp.tasks import class_metrics
from webapp.tasks.measures import Blocks

NOT_COMPARED = {"parameters", "solver", "dataset", "test_dataset"}
SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Entry:
    """One run, as it stands to the leader."""

    run: Run
    label: str
    """A short name for legends: the solver, where that tells the runs apart."""
    score: float | None
    """By the leaderboard's metric; with no test rows, on the training rows."""
    differences: dict[str, Any]
    """Those of its settings that another run has set otherwise."""
    other_test_rows: bool
    p_value: float | None
    """Of a paired test against the leader, corrected for the number of such tests. None if there can be none."""

    @property
    def within_noise(self) -> bool | None:
        return None if self.p_value is None else self.p_value > SIGNIFICANCE


@dataclass(frozen=True)
class Leaderboard:
    """The best first; then those with no test rows, and last the unfinished."""

    metric: str
    entries: list[Entry]

    @property
    def runs(self) -> list[Run]:
        return [entry.run for entry in self.entries]


def of(comparison: Comparison) -> Leaderboard:
    """By the metric that most of its runs have; of equals, the oldest run's."""
    runs = sorted(comparison.runs.all(), key=lambda run: run.created)
    if not runs:
        return Leaderboard("accuracy", [])
    ((metric, _),) = Counter(run.metric for run in runs).most_common(1)

    def place(run: Run) -> tuple[bool, bool, float]:
        value = run.measured(metric)
        return not run.succeeded, run.score is None, math.inf if value is None else -class_metrics.merit(metric, value)

    ranked = sorted(runs, key=place)
    uses = Counter(run.solver for run in ranked)
    p_values = _p_values(ranked, metric)
    entries = [
        Entry(
            run=run,
            label=run.solver if uses[run.solver] == 1 else f"{number}. {run.name}",
            score=run.measured(metric),
            differences=_differences(run, ranked),
            other_test_rows=not _tested_alike(run, ranked[0]),
            p_value=p_values.get(run),
        )
        for number, run in enumerate(ranked, 1)
    ]
    return Leaderboard(metric, entries)


def _tested_alike(run: Run, leader: Run) -> bool:
    return not (run.result and leader.result) or bool(run.result["test_rows_key"] == leader.result["test_rows_key"])


def _p_values(ranked: list[Run], metric: str) -> dict[Run, float]:
    """The leader was picked for its luck too, so each is multiplied by their number (Bonferroni)."""
    leader, *others = ranked
    if not leader.blocks:
        return {}
    best = Blocks.model_validate(leader.blocks)
    found = {}
    for run in others:
        if run.blocks and _tested_alike(run, leader):
            p_value = best.p_value(Blocks.model_validate(run.blocks), metric)
            if p_value is not None:
                found[run] = p_value
    return {run: min(1.0, p_value * len(found)) for run, p_value in found.items()}


def _differences(run: Run, ranked: list[Run]) -> dict[str, Any]:
    same_solver = [other.settings["parameters"] for other in ranked if other.solver == run.solver]
    settings = {name: value for name, value in run.settings.items() if name not in NOT_COMPARED}
    every = [other.settings for other in ranked]
    return _differing(run.settings["parameters"], same_solver) | _differing(settings, every)


def _differing(own: dict[str, Any], others: list[dict[str, Any]]) -> dict[str, Any]:
    return {name: value for name, value in own.items() if any(other.get(name) != value for other in others)}
