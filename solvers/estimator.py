"""Each solver as a scikit-learn classifier."""

import inspect
import time
import warnings
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, check_is_fitted, validate_data

from solvers import batch_host, registry
from solvers.classifier import Classifier, winners
from solvers.contract import OnlineSolver, Problem
from solvers.errors import Declined
from solvers.models import Array
from solvers.online_host import Learner


class Estimator(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Takes the solver's parameters, `time_limit` in seconds, and `class_weight` as scikit-learn means it."""

    declaration: ClassVar[Any]
    classifier_: Classifier
    classes_: Array
    time_limit: float

    def solver(self) -> Any:
        values = {name: getattr(self, name) for name in self.declaration.model_fields}
        return self.declaration(**{name: v.item() if isinstance(v, np.generic) else v for name, v in values.items()})

    def decision_function(self, X: Any) -> Array:
        check_is_fitted(self)
        rows: Array = validate_data(self, X, dtype=np.float64, reset=False)
        return self.classifier_.scores(rows)

    def predict(self, X: Any) -> Array:
        chosen = winners(self.decision_function(X))
        labels: Array = self.classes_[chosen]
        return labels

    @property
    def coef_(self) -> Array:
        if not (models := self.classifier_.linear_models()):
            raise AttributeError("coef_ exists only for a linear model.")
        return np.stack([self._orientation() * model.weights for model in models])

    @property
    def intercept_(self) -> Array:
        return np.array([self._orientation() * model.arrays()["bias"] for model in self.classifier_.models])

    def _orientation(self) -> int:
        """With many classes, scikit-learn's pairwise models favour the first class of each pair."""
        return -1 if len(self.classes_) > 2 and self.classifier_.scheme == "one-against-one" else 1

    def _begin(self, X: Any, y: Any, classes: Any = None, finite: bool = True) -> tuple[Array, Array]:
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_all_finite=finite)
        self.classes_ = _distinct(np.asarray(y if classes is None else classes))
        if self.classes_.dtype.kind not in "biuU":
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "The number of unique classes")
                check_classification_targets(self.classes_)
        if len(self.classes_) < 2:
            raise ValueError("Training needs two classes or more, and the labels hold only one class.")
        return X, y

    def _encode(self, y: Array) -> tuple[Array, Array]:
        """Each row's class number and weight."""
        labels = (y == self.classes_[1]).view(np.int8) if len(self.classes_) == 2 else np.searchsorted(self.classes_, y)
        if (class_weight := getattr(self, "class_weight", None)) is None:
            return labels, np.broadcast_to(1.0, len(y))
        weights = compute_class_weight(class_weight, classes=self.classes_, y=y)
        if not (weights > 0).all():
            raise ValueError("Class weights must be above 0.")
        return labels, weights[labels]

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank, (self.declaration.name,), self.__getstate__()


class BatchEstimator(Estimator):
    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._begin(X, y)
        trained = batch_host.train(self.solver(), X, *self._encode(y), time_limit=self.time_limit)
        self.classifier_, self.converged_ = trained.classifier, not trained.reason
        if trained.reason:
            warnings.warn(trained.reason, ConvergenceWarning, stacklevel=2)
        if (alpha := trained.multipliers(len(y))) is not None:
            self.certificates_ = [fit.certificate for fit in trained.fits]
            support = np.flatnonzero(alpha)
            self.support_ = support[np.argsort(y[support], kind="stable")]
            if len(self.classes_) == 2:
                self.dual_coef_ = np.where(y == self.classes_[1], alpha, -alpha)[None, self.support_]
        return self


class OnlineEstimator(Estimator):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # scikit-learn's accuracy floors assume up to 1,000 passes, not one
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._begin(X, y, finite=False)  # a NaN shows in the scores, which spares a pass over the rows
        deadline = time.monotonic() + self.time_limit
        self._start(X)
        labels, weights = self._encode(y)
        try:
            self._learn(X, labels, weights)
        except Declined:
            assert_all_finite(X, input_name="X")
            raise
        for _ in range(self.learner_.solver.epochs - 1):
            if time.monotonic() > deadline:
                warnings.warn("The time limit came before the last epoch.", ConvergenceWarning, stacklevel=2)
                break
            self.learner_.learn(X, labels, weights)
        self.classifier_ = self.learner_.classifier()
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """One pass over more rows. The first call needs `classes`, unless its rows hold them all."""
        if getattr(self, "class_weight", None) == "balanced":
            raise ValueError("Balanced weights need all the rows. Give partial_fit a weight for each class.")
        if hasattr(self, "learner_"):
            X, y = validate_data(self, X, y, dtype=np.float64, reset=False)
            if classes is not None and not np.array_equal(np.unique(classes), self.classes_):
                raise ValueError(f"`classes={classes}` is not the same as on last call to partial_fit.")
        else:
            X, y = self._begin(X, y, classes)
            self._start(X)
        if not (known := np.isin(y, self.classes_)).all():
            raise ValueError(f"The label {y[~known][0]} is not among the classes {self.classes_.tolist()}.")
        self._learn(X, *self._encode(y))
        self.classifier_ = self.learner_.classifier()
        return self

    def _start(self, X: Array) -> None:
        solver = self.solver()
        solver.check(Problem(len(X), X.shape[1], weighted=getattr(self, "class_weight", None) is not None))
        self.learner_ = Learner.start(solver.resolve(X), len(self.classes_), X.shape[1])
        self.mistakes_ = self.updates_ = 0

    def _learn(self, X: Array, labels: Array, weights: Array) -> None:
        predicted, updates = self.learner_.learn(X, labels, weights)
        self.mistakes_ += int(np.count_nonzero(predicted != labels))
        self.updates_ += updates


def _distinct(labels: Array) -> Array:
    """A sample nearly always holds every class, and checking that is quicker than sorting."""
    found = np.unique(labels[:: len(labels) // 1000 + 1])
    complete = len(found) == 2 and sum(np.count_nonzero(labels == label) for label in found) == len(labels)
    return found if complete else np.unique(labels)


@cache
def estimator_class(name: str) -> type[Estimator]:
    """scikit-learn reads an estimator's parameters from the signature of `__init__`, so each solver gets a class."""
    declaration = registry.get(name)
    defaults = declaration().model_dump() | {"time_limit": batch_host.DEFAULT_TIME_LIMIT}
    if declaration.takes_class_weights:
        defaults["class_weight"] = None

    def initialise(self: Estimator, **parameters: Any) -> None:
        if unknown := sorted(parameters.keys() - defaults.keys()):
            if unknown == ["class_weight"]:
                declaration().check(Problem(2, 1, weighted=True))
            raise ValueError(f"{name} has no parameter {unknown[0]!r}. It takes: {', '.join(defaults)}.")
        for key, value in (defaults | parameters).items():
            setattr(self, key, value)

    keywords = [inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=v) for key, v in defaults.items()]
    receiver = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    vars(initialise)["__signature__"] = inspect.Signature([receiver, *keywords])
    base = OnlineEstimator if issubclass(declaration, OnlineSolver) else BatchEstimator
    members = {"__init__": initialise, "__doc__": declaration.__doc__, "__module__": __name__}
    return type(declaration.__name__, (base,), members | {"declaration": declaration})


def _blank(name: str) -> Estimator:
    return estimator_class(name)()
