"""A run's result in plain words."""

from frontend.formatting import percent
from webapp.errors import counted, quoted
from webapp.tasks.class_metrics import UNEVEN
from webapp.tasks.class_scores import Result, Score


def sentence(result: Result) -> str:
    """How often it is right, beside guessing, and how it does on the class that is hardest to find."""
    score = result.test or result.train
    rows = counted(score.rows, "test row") if result.test else f"the {counted(score.rows, 'row')} that it learned from"
    commonest = max(result.train.per_class, key=lambda each: each.rows).label
    guess = f"always answering {quoted(commonest)} gets {percent(result.baseline_accuracy)}"
    return f"On {rows} it is right {percent(score.accuracy)} of the time, where {guess}.{_hardest(score)}"


def likely_sought(result: Result) -> str | None:
    """Of two classes, the negative one if it is by far the rarer."""
    rarer, commoner = sorted(result.train.per_class, key=lambda each: each.rows)
    return rarer.label if commoner.label == result.positive_class and commoner.rows > UNEVEN * rarer.rows else None


def _hardest(score: Score) -> str:
    """Of two classes, the rarer is mostly the one that is sought."""
    present = [each for each in score.per_class if each.rows]
    if score.accuracy == 1:
        return ""
    if len(score.per_class) > 2:
        weakest = min(present, key=lambda each: each.recall or 0)
        return f" It is weakest on {quoted(weakest.label)}, of which it finds {percent(weakest.recall)}."
    rarer = min(reversed(present), key=lambda each: each.rows)
    if rarer.precision is None:
        return f" It never answers {quoted(rarer.label)}."
    found = f" It finds {percent(rarer.recall)} of {quoted(rarer.label)}"
    return f"{found}, and is right {percent(rarer.precision)} of the times that it says so."
