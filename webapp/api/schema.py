"""The OpenAPI schema."""

from typing import Any
from uuid import UUID

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter
from pydantic import BaseModel, create_model

from solvers import registry
from webapp.api.errors import Refusal

ERRORS = (400, 401, 404, 409, 413, 415)
PAGING = [OpenApiParameter("page", int), OpenApiParameter("page_size", int, description="100 by default; up to 1,000.")]
_pages: dict[type[BaseModel], type[BaseModel]] = {}


class PlotlyFigure(BaseModel):
    """As Plotly's `Figure` takes it."""

    data: list[dict[str, Any]]
    layout: dict[str, Any]


def page_of(item: Any) -> type[BaseModel]:
    """The shape of one page of such items. Each is made once, since the schema knows shapes by identity."""
    if item not in _pages:
        link: Any = (str | None, ...)
        _pages[item] = create_model(
            f"{item.__name__}Page", count=(int, ...), next=link, previous=link, results=(list[item], ...)
        )
    return _pages[item]


class Described(AutoSchema):
    """Takes an action's answer from its resource's `shape`, and adds the errors that any call can give."""

    def get_response_serializers(self) -> Any:
        shape = getattr(self.view, "shape", None)
        return page_of(shape) if getattr(self.view, "action", None) == "list" else shape

    def get_override_parameters(self) -> list[Any]:
        key = [OpenApiParameter("id", UUID, OpenApiParameter.PATH)] if "{id}" in self.path else []
        return key + (PAGING if getattr(self.view, "action", None) in ("list", "support_vectors") else [])

    def _is_list_view(self, serializer: Any = None) -> bool:
        return serializer is None and getattr(self.view, "action", None) == "list"

    def _get_paginator(self) -> None:
        return None

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        bodies: dict[str, Any] = super()._get_response_bodies(direction)
        if getattr(self.view, "action", None) in ("create", "try_all"):
            bodies = {"201": next(iter(bodies.values()))}
        refusal = self._get_response_for_code(Refusal, "400")  # type: ignore[no-untyped-call]
        return bodies | {str(code): refusal for code in ERRORS}


def add_solver_parameters(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Completes the schema with the parameters of each installed solver."""
    schemas = result["components"]["schemas"]
    references = []
    for solver in registry.discover().available.values():
        name = f"{solver.name}.parameters"
        schema = solver.model_json_schema(ref_template="#/components/schemas/{model}")
        schemas |= schema.pop("$defs", {}) | {name: schema}
        references.append({"$ref": f"#/components/schemas/{name}"})
    for request in ("RunRequest", "SearchRequest", "StreamSettings"):
        properties = schemas[request]["properties"]
        properties["solver"]["examples"] = registry.names()
        properties["parameters"] = {"anyOf": references, "description": "As the chosen solver declares them."}
    return result
