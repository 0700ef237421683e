"""Notices test rows that the model was trained on."""

import math

import numpy as np

from solvers.matrix import Array
from webapp.errors import counted
from webapp.schemas.runs import RunSettings
from webapp.tasks.summary import Fix, ResultWarning
from webapp.training.splits.copies import Copies

HARMLESS_SHARE = 0.05
FEWEST_ROWS = 3
FEWEST_TO_SCORE = 20
HELD_OUT_INSTEAD = Fix.train(
    "Test on held-out rows instead", test_dataset=None, test_fraction=RunSettings.defaults()["test_fraction"]
)


def find(copies: Copies, held: Array, mistakes: Array, settings: RunSettings, not_by_time: Fix) -> ResultWarning | None:
    """`mistakes` marks the test rows that the model got wrong."""
    if not settings.test_dataset and (copies.natural or (settings.split == "random" and settings.group_copies)):
        return None
    is_seen = copies.seen_in_training(held)
    rows = len(is_seen)
    seen = int(np.count_nonzero(is_seen))
    expected = copies.repeated if copies.natural else 0
    noise = 3 * math.sqrt(rows * expected * (1 - expected))
    room = rows * (1 - expected) * max(HARMLESS_SHARE, expected / 2)
    if seen < FEWEST_ROWS or seen <= rows * expected + max(noise, room):
        return None
    message = (
        f"{seen:,} of the {counted(rows, 'test row')} repeat a training row in every feature, "
        "so the score rewards memory and will not hold on new rows."
    )
    if rows - seen >= FEWEST_TO_SCORE:
        message += f" Of the other {rows - seen:,}, the model gets {1 - mistakes[~is_seen].mean():.1%} right."
    return ResultWarning(
        code="test_overlap", title="Test rows repeat training rows", message=message, fix=_fix(settings, not_by_time)
    )


def _fix(settings: RunSettings, not_by_time: Fix) -> Fix | None:
    if settings.test_dataset:
        return HELD_OUT_INSTEAD
    if settings.split == "time":
        return not_by_time
    if not settings.group_copies:
        return Fix.train("Keep copies on one side", group_copies=True)
    return None  # the copies chain most groups together, and to part the groups would flatter the score more
