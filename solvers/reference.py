"""Writes the solver reference from the declarations: `python -m solvers.reference > docs/solver-reference.md`."""

from typing import Any

from solvers import registry

BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def _allowed(schema: dict[str, Any]) -> str:
    kind = schema.get("anyOf", [schema])[0]
    if "enum" in kind:
        return ", ".join(f"`{value}`" for value in kind["enum"])
    return ", ".join(f"{sign} {kind[key]:g}" for key, sign in BOUNDS.items() if key in kind) or "true or false"


def _row(name: str, schema: dict[str, Any]) -> str:
    default = "auto" if schema["default"] is None else f"`{schema['default']}`"
    tuned = f" Tune tries {', '.join(f'{value:g}' for value in schema['x-search'])}." if "x-search" in schema else ""
    return f"| `{name}` | {default} | {_allowed(schema)} | {schema['description']}{tuned} |"


def markdown() -> str:
    """The whole page."""
    lines = ["# Solver reference", "", "Generated from the solvers' declarations by `python -m solvers.reference`."]
    for name in registry.BUILT_IN:
        solver = registry.get(name)
        lines += ["", f"## `{name}`: {solver.title}", "", f"{solver.kind.capitalize()}. {solver.advice()}", ""]
        lines += ["| Parameter | Default | Allowed | Meaning |", "|---|---|---|---|"]
        lines += [_row(*declared) for declared in solver.model_json_schema()["properties"].items()]
    return "\n".join(lines)


if __name__ == "__main__":
    print(markdown())
