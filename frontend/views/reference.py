"""Pages generated from declarations: the solvers, and the API."""

from functools import cache
from itertools import groupby
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from drf_spectacular.generators import SchemaGenerator

from frontend import parameter_form
from webapp.services import links
from webapp.services.solvers import describe

Schema = dict[str, Any]


def solvers(request: HttpRequest) -> HttpResponse:
    """Every solver with its parameters, and why any cannot be used."""
    described = [(each, [] if each.unavailable else parameter_form.fields(each.name, {}, {})) for each in describe()]
    return render(request, "solvers.html", {"solvers": described})


def solver_fields(request: HttpRequest) -> HttpResponse:
    """The inputs for a newly chosen solver."""
    return render(request, "parts/parameters.html", parameter_form.context(request.GET.get("solver", ""), {}, {}))


def api(request: HttpRequest) -> HttpResponse:
    """Every call and every shape of JSON, from the OpenAPI schema."""
    return render(request, "api.html", _api_reference() | {"url": links.absolute("/api/v1/", request)})


@cache
def _api_reference() -> dict[str, Any]:
    schema = SchemaGenerator().get_schema(public=True)
    calls = [
        _call(path, method, operation)
        for path, methods in schema["paths"].items()
        for method, operation in methods.items()
    ]
    groups = [(name, list(group)) for name, group in groupby(calls, lambda call: call["path"].split("/")[0])]
    shapes = [(name, _fields(shape)) for name, shape in schema["components"]["schemas"].items()]
    return {"groups": groups, "shapes": shapes}


def _fields(shape: Schema) -> list[dict[str, Any]]:
    required = shape.get("required", ())
    return [_field(name, schema, name in required) for name, schema in shape.get("properties", {}).items()]


def _call(path: str, method: str, operation: Schema) -> dict[str, Any]:
    def shape(body: Schema) -> str:
        return next(
            (each["schema"].get("$ref", "").rpartition("/")[2] for each in body.get("content", {}).values()), ""
        )

    return {
        "method": method.upper(),
        "path": path.removeprefix("/api/v1/"),
        "description": operation.get("description", ""),
        "takes": shape(operation.get("requestBody", {})),
        "gives": shape(next(iter(operation["responses"].values()))),
        "options": [each["name"] for each in operation.get("parameters", []) if each["in"] != "path"],
    }


def _field(name: str, schema: Schema, required: bool) -> dict[str, Any]:
    return {
        "name": name,
        "type": _type(schema),
        "required": required,
        "description": schema.get("description", ""),
        "default": parameter_form.as_text(schema.get("default")),
    }


def _type(schema: Schema) -> str:
    if "$ref" in schema:
        return str(schema["$ref"].rpartition("/")[2])
    if options := schema.get("anyOf"):
        return " or ".join(map(_type, options)) if len(options) < 6 else "object"
    if "enum" in schema:
        return " | ".join(map(str, schema["enum"]))
    return f"list of {_type(schema['items'])}" if schema.get("items") else str(schema.get("type", "any"))
