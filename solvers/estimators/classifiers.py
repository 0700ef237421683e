"""The estimators for classes."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, validate_data

from solvers import fitting
from solvers.dual.solution import svm_fits
from solvers.errors import Declined
from solvers.estimators.base import Estimator
from solvers.fitting import Examples, Fitted, Observer, Schedule
from solvers.matrix import Array
from solvers.reductions.classes import SCHEMES, Binary, ClassReduction, OneAgainstOne, for_classes

LABELS_SAMPLED = 1000


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """Also takes `class_weight`, as scikit-learn means it, if the solver has a loss to weight."""

    classes_: Array

    def decision_function(self, X: Any) -> Array:
        """For two classes one score a row, above 0 for `classes_[1]`; with more, a score for each class."""
        return self._scores(X)

    def predict(self, X: Any) -> Array:
        """The class of each row."""
        scores = self._scores(X)
        labels: Array = self.classes_[self.scorer_.reduction.answers(scores)]
        return labels

    @property
    def coef_(self) -> Array:
        """The weights of a linear model, of shape (models, features)."""
        models = self.scorer_.models.linear()
        if not models:
            raise AttributeError("coef_ exists only for a linear model.")
        return np.stack([self._orientation() * model.weights for model in models])

    @property
    def intercept_(self) -> Array:
        """The bias of each model."""
        return np.array([self._orientation() * model.arrays()["bias"] for model in self.scorer_.models])

    def _orientation(self) -> int:
        """With many classes, scikit-learn's pairwise models favour the first class of each pair."""
        return -1 if isinstance(self.scorer_.reduction, OneAgainstOne) else 1

    def _reduction(self) -> ClassReduction:
        return for_classes(len(self.classes_), SCHEMES[self.declaration.kind])

    def _begin(self, X: Any, y: Any, classes: Any = None, finite: bool = True) -> tuple[Array, Array]:
        """Check the first rows, and set `classes_`."""
        self._forget()
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_all_finite=finite)
        self.classes_ = _distinct(np.asarray(y if classes is None else classes))
        if self.classes_.dtype.kind not in "biuU":
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "The number of unique classes")
                check_classification_targets(self.classes_)
        if len(self.classes_) < 2:
            raise ValueError("Training needs two classes or more, and the labels hold only one class.")
        return X, y

    def _examples(self, X: Array, y: Array) -> Examples:
        labels = _numbered(y, self.classes_)
        class_weight = getattr(self, "class_weight", None)
        if class_weight is None:
            return Examples(X, labels)
        by_class = compute_class_weight(class_weight, classes=self.classes_, y=y)
        if not (by_class > 0).all():
            raise ValueError("Class weights must be above 0.")
        return Examples(X, labels, by_class[labels])


class BatchClassifier(Classifier):
    """A classifier that sees all its rows at once."""

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the rows X and their labels y. Gives a `ConvergenceWarning` if it stops early."""
        X, y = self._begin(X, y)
        examples = self._examples(X, y)
        fitted = self._fit(self._reduction(), examples)
        self.converged_ = not fitted.stopped_early
        self._describe_support(fitted, y)
        if self.declaration.gives_probabilities:
            self.calibration_ = fitting.calibrate(fitted, examples, time_limit=self.time_limit).calibration
        if fitted.findings.importance is not None:
            self.feature_importances_ = fitted.findings.importance
        if fitted.findings.choices:
            self.choices_ = fitted.findings.choices
        return self

    @available_if(lambda self: self.declaration.gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        """Of shape (rows, classes), calibrated on training rows that were held out for it."""
        rows = self._checked(X)
        blocks = self.scorer_.part_scores(rows)
        return np.concatenate([self.calibration_.probabilities(part_scores) for part_scores in blocks])

    def _describe_support(self, fitted: Fitted, y: Array) -> None:
        fits = svm_fits(fitted.fits)
        if not fits:
            return
        self.certificates_ = [fit.certificate for fit in fits]
        in_support = np.zeros(len(y), bool)
        for fit, rows in zip(fits, fitted.rows, strict=True):
            in_support[rows] |= fit.multipliers != 0
        support = np.flatnonzero(in_support)
        self.support_ = support[np.argsort(y[support], kind="stable")]
        if isinstance(fitted.scorer.reduction, Binary):
            self.dual_coef_ = fits[0].multipliers[None, self.support_]


class _Totals(Observer):
    def __init__(self) -> None:
        self.mistakes = 0
        self.updates = 0

    def scored(self, targets: Array, answers: Array, updates: int) -> None:
        self.mistakes += int(np.count_nonzero(answers != targets))
        self.updates += updates


class OnlineClassifier(Classifier):
    """A classifier that learns a row at a time. `mistakes_` and `updates_` count those of each row's first pass."""

    fitted_: Fitted

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # scikit-learn's accuracy floors assume up to 1,000 passes, not one
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Learn afresh from the rows X and their labels y, in their order."""
        X, y = self._begin(X, y, finite=False)  # a NaN shows in the scores, which spares a pass over the rows
        totals = _Totals()
        try:
            self.fitted_ = self._fit(self._reduction(), self._examples(X, y), Schedule(observer=totals))
        except Declined:
            assert_all_finite(X, input_name="X")
            raise
        self.mistakes_ = totals.mistakes
        self.updates_ = totals.updates
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """One pass over more rows. The first call needs `classes`, unless its rows hold them all."""
        if getattr(self, "class_weight", None) == "balanced":
            raise ValueError("Balanced weights need all the rows. Give partial_fit a weight for each class.")
        totals = _Totals()
        if hasattr(self, "fitted_"):
            X, y = validate_data(self, X, y, dtype=np.float64, reset=False)
            if classes is not None and not np.array_equal(np.unique(classes), self.classes_):
                raise ValueError(f"`classes={classes}` is not the same as on last call to partial_fit.")
            solver = self.fitted_.solver
            schedule = Schedule(passes=1, observer=totals, states=self.fitted_.states)
        else:
            X, y = self._begin(X, y, classes)
            self.mistakes_ = 0
            self.updates_ = 0
            solver = self.solver()
            schedule = Schedule(passes=1, observer=totals)
        known = np.isin(y, self.classes_)
        if not known.all():
            raise ValueError(f"The label {y[~known][0]} is not among the classes {self.classes_.tolist()}.")
        self.fitted_ = fitting.fit(solver, self._reduction(), self._examples(X, y), schedule=schedule)
        self.scorer_ = self.fitted_.scorer
        self.mistakes_ += totals.mistakes
        self.updates_ += totals.updates
        return self


def _numbered(y: Array, classes: Array) -> Array:
    if len(classes) == 2:
        return np.asarray(y == classes[1]).view(np.int8)  # far quicker than a search
    return np.searchsorted(classes, y)


def _distinct(labels: Array) -> Array:
    """A sample nearly always holds both of two classes, and checking that is quicker than sorting."""
    found = np.unique(labels[:: len(labels) // LABELS_SAMPLED + 1])
    if len(found) == 2 and sum(np.count_nonzero(labels == label) for label in found) == len(labels):
        return found
    return np.unique(labels)
