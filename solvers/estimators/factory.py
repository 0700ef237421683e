"""Makes a class for each solver, since scikit-learn reads an estimator's parameters from its `__init__`."""

import inspect
from functools import cache
from typing import Any

from solvers import registry
from solvers.contract import OnlineSolver, Problem
from solvers.estimators.base import DEFAULT_TIME_LIMIT
from solvers.estimators.classifiers import BatchClassifier, Classifier, OnlineClassifier


@cache
def estimator_class(name: str) -> type[Classifier]:
    """The estimator of a registered solver."""
    declaration = registry.get(name)
    defaults = declaration().model_dump() | {"time_limit": DEFAULT_TIME_LIMIT}
    if declaration.takes_class_weights:
        defaults["class_weight"] = None

    def initialise(self: Classifier, **parameters: Any) -> None:
        if unknown := sorted(parameters.keys() - defaults.keys()):
            if unknown == ["class_weight"]:
                declaration().check(Problem(rows=2, features=1, weighted=True))  # for its own reason
            raise ValueError(f"{name} has no parameter {unknown[0]!r}. It takes: {', '.join(defaults)}.")
        for key, value in (defaults | parameters).items():
            setattr(self, key, value)

    def reduce(self: Classifier) -> tuple[Any, ...]:
        """A pickle cannot import a class that is made here, so it names the solver."""
        return _blank, (name,), self.__getstate__()

    vars(initialise)["__signature__"] = _signature(defaults)
    base = OnlineClassifier if issubclass(declaration, OnlineSolver) else BatchClassifier
    members = {
        "__init__": initialise,
        "__reduce__": reduce,
        "__doc__": declaration.__doc__,
        "__module__": __name__,
        "declaration": declaration,
    }
    return type(declaration.__name__, (base,), members)


def _signature(defaults: dict[str, Any]) -> inspect.Signature:
    parameters = [inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)]
    for name, default in defaults.items():
        parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default))
    return inspect.Signature(parameters)


def _blank(name: str) -> Classifier:
    return estimator_class(name)()
