"""The calls under `datasets/`."""

from typing import Any

from django.utils.datastructures import MultiValueDict
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from webapp import models
from webapp.api.parsing import BoundedJson, parse_json
from webapp.api.resource import JobItem, JobResource
from webapp.services import datasets, deletion
from webapp.tables.columns.column import Column
from webapp.tables.options import ReadOptions
from webapp.tables.reader import Assumed

AS_JSON = ("ignore_lines", "missing", "missing_in", "types")


class Upload(ReadOptions):
    """As form fields. Lists and objects are written as JSON."""

    file: bytes = Field(json_schema_extra={"format": "binary"})
    name: str = ""


class Dataset(JobItem):
    """An upload, and what reading it found."""

    rows: int | None
    target: str | None = Field(description="A suggestion.")
    columns: list[Column]
    assumed: Assumed | None
    options: dict[str, Any] = Field(description="The overrides given so far.")
    preview: list[list[str]]
    sheets: list[str] = Field(description="Those of a workbook, to choose from.")


class Datasets(JobResource):
    """Uploading files, and reading them again."""

    model = models.Dataset
    shape = Dataset
    parser_classes = [BoundedJson, MultiPartParser]
    queries = {"destroy": set(deletion.Choices.model_fields)}

    def details(self, item: models.Dataset) -> dict[str, Any]:
        described = {
            "columns": [column.model_dump() for column in item.described],
            "assumed": item.assumed and Assumed(**item.assumed).model_dump(),
        }
        return described | {name: getattr(item, name) for name in ("rows", "target", "options", "preview", "sheets")}

    @extend_schema(request={"multipart/form-data": Upload})
    def create(self, request: Request) -> Response:
        """Upload a file, which a worker then reads."""
        form = request.data.dict() if isinstance(request.data, MultiValueDict) else {}
        values = {
            name: parse_json(str(value).encode(), name) if name in AS_JSON else value
            for name, value in form.items()
            if name != "file"
        }
        return self.created(datasets.upload(self.user, request.FILES.get("file"), values))

    @extend_schema(
        parameters=[
            OpenApiParameter(name, enum=["keep", "delete"], default=field.default, description=field.description or "")
            for name, field in deletion.Choices.model_fields.items()
        ]
    )
    def destroy(self, request: Request, pk: str) -> Response:
        """Delete it and its predictions. Its finished runs stay, unless `runs=delete`."""
        deletion.delete(self.user, self.item(), request.query_params.dict())
        return Response(status=204)

    @extend_schema(request={"application/json": ReadOptions})
    @action(["post"], detail=True, parser_classes=[BoundedJson])
    def reread(self, request: Request, pk: str) -> Response:
        """Read the same upload again with other options. Null puts one back to its default."""
        return Response(self.present(datasets.reread(self.user, self.item(), request.data)))
