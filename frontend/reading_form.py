"""Between the form for how a file is read and its options."""

from typing import Any

from django.http import QueryDict

from frontend.parameter_form import as_text
from webapp.errors import UserError
from webapp.models import Dataset
from webapp.tables.options import MISSING

CHOICES = ("encoding", "delimiter", "decimal", "header", "skip_rows", "fold_case", "keep_totals")
DECIDE_NAMES = ("encoding", "delimiter", "header", "skip_rows")
DELIMITERS = {
    ",": "comma",
    ";": "semicolon",
    "tab": "tab",
    "|": "bar",
    "spaces": "aligned spaces",
    "libsvm": "LIBSVM format",
}
TYPES = ["number", "category", "date", "text"]


def read(form: QueryDict, dataset: Dataset) -> dict[str, Any]:
    changes: dict[str, Any] = {name: form.get(name) or None for name in CHOICES}
    changes["ignore_lines"] = form.get("ignore_lines", "").replace(",", " ").split()
    changes["missing"] = [mark.strip() for mark in form.get("missing", "").split(",") if mark.strip()]
    current = {column.name: column.type for column in dataset.described}
    posted = {name.removeprefix("type."): form[name] for name in form if name.startswith("type.")}
    earlier = dataset.options.get("types", {})
    changes["types"] = {
        name: kind for name, kind in posted.items() if kind and (name in earlier or kind != current.get(name))
    }
    if dataset.succeeded and any(
        as_text(changes[name]) != _shown(dataset.options).get(name, "") for name in DECIDE_NAMES
    ):
        changes["types"] = {}  # the columns may no longer have these names
    return changes


def _shown(options: dict[str, Any]) -> dict[str, str]:
    shown = {name: as_text(options.get(name)).replace("\t", "tab") for name in CHOICES}
    shown["ignore_lines"] = ", ".join(map(str, options.get("ignore_lines") or []))
    return shown | {"missing": ", ".join(options.get("missing", MISSING))}


def context(dataset: Dataset, changes: dict[str, Any] | None, error: UserError | None) -> dict[str, Any]:
    assumed = _shown(dataset.assumed or {}) if dataset.succeeded else {}
    assumed["delimiter"] = DELIMITERS.get(assumed.get("delimiter", ""), assumed.get("delimiter", ""))
    options, faults = changes or dataset.options, (dataset.error or {}).get("fields", {})
    retypable = {name.removeprefix("types."): "" for name in faults if name.startswith("types.")}
    return {
        "reading": _shown(options),
        "assumed": assumed,
        "delimiters": DELIMITERS,
        "types": TYPES,
        "given_types": {} if dataset.succeeded else retypable | options.get("types", {}),
        "reading_error": error,
    }
