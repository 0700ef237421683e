"""The solvers, as users are shown them."""

from typing import Any

from pydantic import BaseModel, Field

from solvers import registry
from solvers.contract import SolverKind


class Solver(BaseModel):
    """One algorithm."""

    name: str
    title: str
    kind: SolverKind | None
    description: str
    parameters: dict[str, Any] = Field(description="A JSON Schema.")
    unavailable: str | None = Field(description="Why it cannot be used.")


def describe() -> list[Solver]:
    """Those that can be used, and then the others."""
    found = registry.discover()
    described = [
        Solver(
            name=name,
            title=solver.title,
            kind=solver.kind,
            description=solver.advice(),
            parameters=solver.model_json_schema(),
            unavailable=None,
        )
        for name, solver in found.available.items()
    ]
    for name, reason in found.broken.items():
        described.append(Solver(name=name, title=name, kind=None, description="", parameters={}, unavailable=reason))
    return described
