"""The warnings that can be read off a classifier's scores."""

import math

from solvers import Declined, Problem
from webapp.errors import counted, listed, quoted
from webapp.schemas.runs import RunSettings, build_solver
from webapp.tasks import class_metrics, measures
from webapp.tasks.class_scores import Result
from webapp.tasks.summary import Fix, Headline, ResultWarning

# Skill is the share of the way from a guess's score to a perfect one.
NO_SKILL = 0.05
CLEAR_SKILL = 0.5  # too much to call guessing, even on so few rows that the interval reaches the baseline
RARE = 9  # the largest class has at least this many times its rows
TESTABLE_ROWS = 25  # a smaller class may well get no test row, and a note says so
CLASSES_NAMED = 3
RANKS_WELL = 0.75


def of_result(result: Result, settings: RunSettings, not_by_time: Fix) -> list[ResultWarning]:
    """A cause comes before what it may explain."""
    one_sided = _class_on_one_side(result, settings, not_by_time)
    return [warning for warning in (one_sided, _rare_class_missed(result, settings), _guessing(result)) if warning]


def _class_on_one_side(result: Result, settings: RunSettings, not_by_time: Fix) -> ResultWarning | None:
    if result.test is None or settings.test_dataset or settings.split == "random":
        return None
    sides = list(zip(result.train.per_class, result.test.per_class, strict=True))
    unlearned = [trained.label for trained, _ in sides if not trained.rows]
    untested = [trained.label for trained, tested in sides if trained.rows >= TESTABLE_ROWS and not tested.rows]
    sentences = []
    if unlearned:
        sentences.append(f"Every row of {listed(unlearned)} is among the test rows, so the model has not learned it.")
    if untested:
        sentences.append(f"No row of {listed(untested)} is among the test rows, so the score says nothing of it.")
    if not sentences:
        return None
    fix = not_by_time if settings.split == "time" else None  # to part a group would flatter the score
    advice = (
        "If the file is only sorted by class, do not split it by time." if fix else "It needs rows from more groups."
    )
    message = " ".join([*sentences, advice])
    return ResultWarning(code="class_on_one_side", title="A class is on one side only", message=message, fix=fix)


def _skill(headline: Headline, value: float) -> float:
    """1 if a guess is perfect too. A loss falls with the square of a small advantage, so it gets a root."""
    if class_metrics.METRICS[headline.metric].is_loss:
        return math.sqrt(max(0, 1 - value / headline.baseline)) if headline.baseline else 1
    return (value - headline.baseline) / (1 - headline.baseline) if headline.baseline < 1 else 1


def _guessing(result: Result) -> ResultWarning | None:
    headline = result.headline
    skill = _skill(headline, headline.value)
    least_skill = min(_skill(headline, end) for end in headline.interval)
    if skill >= CLEAR_SKILL or (skill >= NO_SKILL and least_skill > 0):
        return None
    value, baseline = (class_metrics.written(headline.metric, each) for each in (headline.value, headline.baseline))
    rows = counted((result.test or result.train).rows, "row")
    side = "test" if result.test else "training"
    title = class_metrics.METRICS[headline.metric].title
    cause = f"On {rows}, that gap may be luck. " if skill >= NO_SKILL else ""
    advice = "The columns may say little about the target, or another solver may find more."
    auc = (result.test or result.train).auc or 0
    if result.threshold is not None and skill < NO_SKILL and auc >= RANKS_WELL:
        advice = f"Yet it ranks the rows well, with an AUC of {auc:.2f}, so another cut may be all that it needs."
    return ResultWarning(
        code="no_better_than_guessing",
        title="Not clearly better than guessing" if cause else "No better than guessing",
        message=(
            f"Its {side} {title} is {value}, and a guess that ignores every column scores {baseline}. {cause}{advice}"
        ),
        fix=Fix.try_all(),
    )


def _rare_class_missed(result: Result, settings: RunSettings) -> ResultWarning | None:
    """Only where the rows are enough to be sure that less than half of the class is found."""
    largest = max(each.rows for each in result.train.per_class)
    missed = []
    for trained, tested in zip(result.train.per_class, (result.test or result.train).per_class, strict=True):
        is_rare = 0 < trained.rows * RARE <= largest
        if is_rare and tested.recall is not None and measures.wilson(tested.recall, tested.rows)[1] < 0.5:
            found = round(tested.recall * tested.rows)
            missed.append(f"{found:,} of the {tested.rows:,} rows of {quoted(tested.label)}")
    if not missed:
        return None
    more = ", and misses most of other rare classes too" if len(missed) > CLASSES_NAMED else ""
    advice, fix = _weighting(settings)
    message = f"The model finds {' and '.join(missed[:CLASSES_NAMED])}{more}. {advice}"
    return ResultWarning(code="rare_class_missed", title="A rare class is mostly missed", message=message, fix=fix)


def _weighting(settings: RunSettings) -> tuple[str, Fix]:
    if settings.class_weight != "none":
        return "Class weights did not cure that.", Fix.try_all()
    cause = "Missing a rare class costs little in training, unless the classes are weighted equally."
    try:
        build_solver(settings.solver, settings.parameters).check(Problem(rows=1, features=1, weighted=True))
    except Declined:
        return cause, Fix.try_all("Try the solvers that take weights", class_weight="balanced")
    return cause, Fix.train("Weight the classes equally", class_weight="balanced")
