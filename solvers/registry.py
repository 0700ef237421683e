"""Finds the solvers: those built in, and plugins in the entry-point group `marginlab.solvers`."""

from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from solvers.contract import AnySolver, BatchSolver, OnlineSolver
from solvers.errors import Unavailable

GROUP = "marginlab.solvers"
BUILT_IN = {
    "auto": "solvers.algorithms.auto.solver:Auto",
    "smo": "solvers.algorithms.svm.smo:Smo",
    "qp": "solvers.algorithms.svm.qp:QuadraticProgram",
    "gradient-ascent": "solvers.algorithms.svm.gradient_ascent:GradientAscent",
    "coordinate-descent": "solvers.algorithms.svm.coordinate_descent:CoordinateDescent",
    "least-squares": "solvers.algorithms.least_squares:LeastSquares",
    "scw1": "solvers.algorithms.online.confidence_weighted:SoftConfidenceWeighted1",
    "scw2": "solvers.algorithms.online.confidence_weighted:SoftConfidenceWeighted2",
    "cw": "solvers.algorithms.online.confidence_weighted:ConfidenceWeighted",
    "arow": "solvers.algorithms.online.arow:Arow",
    "passive-aggressive": "solvers.algorithms.online.passive_aggressive:PassiveAggressive",
    "pegasos": "solvers.algorithms.online.pegasos:Pegasos",
    "perceptron": "solvers.algorithms.online.perceptron:Perceptron",
}


class UnknownSolver(ValueError):
    """No solver of that name can be used; the message says which can."""


@dataclass(frozen=True)
class Registry:
    """The solvers by name, with those built in first."""

    available: dict[str, type[AnySolver]] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)
    """Why each solver that cannot be used cannot."""


@cache
def discover() -> Registry:
    """Load every solver. One that cannot be loaded is listed with its reason, and harms no other."""
    registry = Registry()
    built_in = [EntryPoint(name, path, GROUP) for name, path in BUILT_IN.items()]
    for point in [*built_in, *entry_points(group=GROUP)]:
        if point.name in registry.available or point.name in registry.broken:
            registry.broken[f"{point.name} ({point.module})"] = "Another solver already has this name."
            continue
        try:
            registry.available[point.name] = _load(point)
        except Unavailable as error:
            registry.broken[point.name] = str(error)
        except (Exception, SystemExit) as error:
            if point in built_in:
                raise
            registry.broken[point.name] = f"{type(error).__name__}: {error}"
    return registry


def _load(point: EntryPoint) -> type[AnySolver]:
    solver = point.load()
    if not (isinstance(solver, type) and issubclass(solver, BatchSolver | OnlineSolver)):
        raise TypeError(f"{point.value} is not a BatchSolver or an OnlineSolver.")
    if solver.name != point.name or not solver.title:
        raise ValueError(f"{point.value} needs a title, and the name {point.name!r} of its entry point.")
    solver().model_json_schema()  # fails on a missing method, default or schema
    return solver


def names() -> list[str]:
    """Of the solvers that can be used."""
    return list(discover().available)


def get(name: str) -> type[AnySolver]:
    """A solver's class. Raises `UnknownSolver` if it is absent or cannot be loaded."""
    registry = discover()
    if name in registry.broken:
        raise UnknownSolver(f"The solver {name} cannot be loaded. {registry.broken[name]}")
    if name not in registry.available:
        raise UnknownSolver(f"There is no solver called {name!r}. Choose one of: {', '.join(names())}.")
    return registry.available[name]
