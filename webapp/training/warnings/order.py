"""Notices rows that reach an online learner sorted by class."""

import numpy as np

from webapp.tasks.curve import Curve
from webapp.tasks.summary import Fix, ResultWarning

RUNS_FOR_EACH_CLASS = 3  # a file may be two or three sorted ones joined
FEWER_THAN_BY_CHANCE = 10
HARM = "The learner forgets each class as the next arrives, and its curve looks far better than it is."


def of_run(curve: Curve) -> ResultWarning | None:
    """For a run that was not shuffled."""
    fix = Fix.train("Shuffle the rows", shuffle=True, split=None, split_by=None)
    return _warning(curve, f"The file is sorted by class, and was learned in that order. {HARM}", fix)


def of_stream(curve: Curve) -> ResultWarning | None:
    """Of all that it has learned."""
    return _warning(curve, f"The rows came sorted by class. {HARM} Start a new stream, and send them mixed.", None)


def _warning(curve: Curve, message: str, fix: Fix | None) -> ResultWarning | None:
    sizes = np.array([size for size in curve.class_counts if size])
    if len(sizes) < 2:
        return None
    changes = curve.label_changes()
    by_chance = curve.rows - sizes @ (sizes / curve.rows)
    if changes >= RUNS_FOR_EACH_CLASS * len(sizes) or changes * FEWER_THAN_BY_CHANCE > by_chance:
        return None
    return ResultWarning(code="sorted_by_class", title="The rows are sorted by class", message=message, fix=fix)
