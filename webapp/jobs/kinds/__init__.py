"""The work of each kind of job."""

from collections.abc import Callable
from typing import Any, NamedTuple

from webapp.jobs.attempt import Attempt, Done
from webapp.jobs.kinds import predicting, reading, searching, training
from webapp.models import Dataset, Fold, Job, Prediction, Run, Search


class Kind(NamedTuple):
    """A job's row, and what does its work."""

    model: type[Job]
    perform: Callable[[Any, Attempt], Done]


KINDS = {
    "dataset": Kind(Dataset, reading.read_dataset),
    "run": Kind(Run, training.train_run),
    "fold": Kind(Fold, searching.score_fold),
    "search": Kind(Search, searching.conclude_search),
    "prediction": Kind(Prediction, predicting.predict_file),
}
