"""A solver's form fields, made from its JSON Schema."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from solvers import registry

PREFIX = "parameters."


@dataclass(frozen=True)
class Field:
    """The input for one parameter."""

    name: str
    help: str
    value: str
    choices: list[str]
    numeric: bool
    when: str
    """JSON: the values of other parameters under which this one matters."""
    error: str


def as_text(value: Any) -> str:
    """A value as a form holds it, which the services read back as the same value."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value)


def fields(solver: str, values: Mapping[str, Any], errors: Mapping[str, list[str]]) -> list[Field]:
    """One for each parameter, holding its value or else its default."""
    found = []
    for name, schema in registry.get(solver).model_json_schema()["properties"].items():
        kind = schema.get("anyOf", [schema])[0]
        found.append(
            Field(
                name=name,
                help=schema.get("description", ""),
                value=as_text(values.get(name, schema.get("default"))),
                choices=["yes", "no"] if kind.get("type") == "boolean" else [as_text(v) for v in kind.get("enum", [])],
                numeric=kind.get("type") in ("number", "integer"),
                when=json.dumps(
                    {other: list(map(as_text, allowed)) for other, allowed in schema.get("x-when", {}).items()}
                ),
                error=" ".join(errors.get(PREFIX + name, [])),
            )
        )
    return found


def read(form: Mapping[str, Any]) -> dict[str, Any]:
    """A blank field takes its default."""
    return {name.removeprefix(PREFIX): form[name] for name in form if name.startswith(PREFIX) and form[name].strip()}


def context(
    solver: str, values: Mapping[str, Any], errors: Mapping[str, list[str]], kind: str | None = None
) -> dict[str, Any]:
    """For parts/solver.html. `kind` limits the solvers on offer."""
    offered = {name: each for name, each in registry.discover().available.items() if kind in (None, each.kind)}
    chosen = offered.get(solver) or next(iter(offered.values()))
    groups = (("batch", "All rows at once"), ("online", "Online, one row at a time"))
    return {
        "solver_groups": [
            (title, [(s.name, s.title) for s in offered.values() if s.kind == each]) for each, title in groups
        ],
        "solver_name": chosen.name,
        "solver_advice": chosen.advice(),
        "parameter_fields": fields(chosen.name, values, errors),
    }
