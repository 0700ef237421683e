"""What to try next, read off a result."""

from webapp.training.result import Result
from webapp.training.settings import RunSettings


def next_steps(result: Result, settings: RunSettings, tuned: bool) -> list[str]:
    test, train, steps = result.test, result.train, []
    if test is None:
        return [
            "These scores come from rows the model was trained on. Hold some rows out to see how it does on new ones."
        ]
    if test.interval[0] <= result.baseline_accuracy and settings.class_weight == "none":
        steps.append("The model is not clearly better than always guessing the commonest class.")
    if test.accuracy - test.balanced_accuracy > 0.08 and settings.class_weight == "none":
        steps.append("It misses much of the smaller classes. Balanced class weights would make them count equally.")
    if train.accuracy > test.interval[1] + 0.02 and not tuned:
        steps.append(
            "It does better on training rows than on new ones, so it overfits. Tune will look for a smoother fit."
        )
    elif test.accuracy < 0.9 and result.weights is not None:
        steps.append(
            "A straight boundary may be too simple here. Try all solvers to see whether a curved one does better."
        )
    elif test.accuracy < 0.99 and not tuned:
        steps.append("Tune searches for better parameters by cross-validation, without looking at the test rows.")
    if test.rows < 100:
        steps.append(f"With only {test.rows} test rows the accuracy is rough. Cross-validate for a steadier estimate.")
    return steps
