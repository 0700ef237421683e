"""The work of each kind of job."""

from collections.abc import Callable
from typing import Any, NamedTuple

from webapp.jobs.attempt import Attempt, Done
from webapp.jobs.kinds import predicting, reading, searching, training
from webapp.models import Dataset, Fold, Job, Prediction, Run, Search


class JobKind(NamedTuple):
    """A job's row, and what does its work."""

    model: type[Job]
    perform: Callable[[Any, Attempt], Done]


KINDS = {
    "dataset": JobKind(Dataset, reading.read_dataset),
    "run": JobKind(Run, training.train_run),
    "fold": JobKind(Fold, searching.score_fold),
    "search": JobKind(Search, searching.conclude_search),
    "prediction": JobKind(Prediction, predicting.predict_file),
}
