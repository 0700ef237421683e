"""What to try next, read off a classifier's result."""

from webapp.schemas.runs import RunSettings
from webapp.tasks.class_scores import Result

UNEVEN_RECALL = 0.08  # accuracy less balanced accuracy
OVERFIT = 0.02  # training accuracy above the test interval
GOOD = 0.9
NEARLY_PERFECT = 0.99
FEW_TEST_ROWS = 100


def next_steps(result: Result, settings: RunSettings, tuned: bool) -> list[str]:
    """Sentences for the run's page. `tuned` is whether a search chose its parameters."""
    test = result.test
    if test is None:
        return [
            "These scores come from rows the model was trained on. Hold some rows out to see how it does on new ones."
        ]
    steps = []
    if settings.class_weight == "none" and test.accuracy - test.balanced_accuracy > UNEVEN_RECALL:
        steps.append("It misses much of the smaller classes. Balanced class weights would make them count equally.")
    if result.train.accuracy > test.interval[1] + OVERFIT and not tuned:
        steps.append(
            "It does better on training rows than on new ones, so it overfits. Tune will look for a smoother fit."
        )
    elif test.accuracy < GOOD and result.weights is not None:
        steps.append(
            "A straight boundary may be too simple here. Try all solvers to see whether a curved one does better."
        )
    elif test.accuracy < NEARLY_PERFECT and not tuned:
        steps.append("Tune searches for better parameters by cross-validation, without looking at the test rows.")
    if test.rows < FEW_TEST_ROWS:
        steps.append(f"With only {test.rows} test rows the score is rough. Cross-validate for a steadier estimate.")
    return steps
