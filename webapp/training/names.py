"""What a run or a search is called when the user gives no name. A shared page shows it, so it names no file."""

from collections.abc import Iterable
from typing import Any

from solvers import registry
from webapp.schemas.base import LONGEST_NAME
from webapp.schemas.runs import RunSettings, SearchSettings, build_solver

MOST_PARAMETERS = 3


def changed_parameters(solver: str, parameters: dict[str, Any]) -> dict[str, Any]:
    """Those that differ from the solver's defaults; all of them, if it is no longer installed."""
    declaration = registry.discover().available.get(solver)
    usual = declaration().model_dump(mode="json") if declaration else {}
    return {name: value for name, value in parameters.items() if name not in usual or usual[name] != value}


def of_run(settings: RunSettings) -> str:
    """The solver, the target, and the first parameters that are not at their defaults."""
    return _name("", settings, changed_parameters(settings.solver, settings.parameters))


def of_search(settings: SearchSettings) -> str:
    """Tuning replaces the parameters that it starts from, so its name shows none."""
    if settings.grid == {}:
        return _name("Cross-validated ", settings, changed_parameters(settings.solver, settings.parameters))
    return _name("Tuned ", settings, [])


def of_refit(settings: RunSettings, tuned: Iterable[str]) -> str:
    """With the values that the search chose first."""
    return _name("Tuned ", settings, [*tuned, *changed_parameters(settings.solver, settings.parameters)])


def _name(prefix: str, settings: RunSettings, parameters: Iterable[str]) -> str:
    solver = build_solver(settings.solver, settings.parameters)
    shown = [name for name in dict.fromkeys(parameters) if solver.applies(name)][:MOST_PARAMETERS]
    values = "".join(f", {name} {_short(settings.parameters[name])}" for name in shown)
    return f"{prefix}{settings.solver} for {settings.target}{values}"[:LONGEST_NAME]


def _short(value: Any) -> str:
    if value is None:
        return "auto"
    return f"{value:g}" if isinstance(value, float) else str(value)
