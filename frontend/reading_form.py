"""Between the form for how a file is read and its options."""

import re
from typing import Any, get_args

from django.http import QueryDict

from frontend.parameter_form import as_text
from webapp.errors import UserError
from webapp.models import Dataset
from webapp.tables.options import MISSING, ColumnType

DECIDE_NAMES = ("sheet", "encoding", "delimiter", "header", "skip_rows", "skip_under_header")
CHOICES = (*DECIDE_NAMES, "decimal", "fold_case", "keep_totals", "skip_bad_lines")
BETWEEN_MARKS = re.compile(r"(?<!\d),|,(?!\d)")  # a comma between digits is the decimal mark of -99,9
DELIMITERS = {
    ",": "comma",
    ";": "semicolon",
    "tab": "tab",
    "|": "bar",
    "spaces": "aligned spaces",
    "libsvm": "LIBSVM format",
}
ENCODINGS = {
    "utf-8": "Unicode",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese",
}
TYPES = get_args(ColumnType)


def read(form: QueryDict, dataset: Dataset) -> dict[str, Any]:
    """The changes that the whole form asks for, or that one of the page's one-click corrections does."""
    if "fix" in form or "mark" in form:
        return _correction(form, dataset)
    changes: dict[str, Any] = {name: form.get(name) or None for name in CHOICES}
    changes["ignore_lines"] = form.get("ignore_lines", "").replace(",", " ").split()
    changes["missing"] = [mark.strip() for mark in BETWEEN_MARKS.split(form.get("missing", "")) if mark.strip()]
    kept = form.getlist("missing_in")
    changes["missing_in"] = {
        name: marks for name, marks in dataset.options.get("missing_in", {}).items() if name in kept
    }
    current = {column.name: column.type for column in dataset.described}
    posted = {name.removeprefix("type."): form[name] for name in form if name.startswith("type.")}
    earlier = dataset.options.get("types", {})
    changes["types"] = {
        name: kind for name, kind in posted.items() if kind and (name in earlier or kind != current.get(name))
    }
    changed = {name for name in DECIDE_NAMES if as_text(changes[name]) != _shown(dataset.options)[name]}
    if "sheet" in changed or (changed and dataset.succeeded):
        changes |= {"types": {}, "missing_in": {}}  # the columns may no longer have these names
    return changes


def _correction(form: QueryDict, dataset: Dataset) -> dict[str, Any]:
    if form.get("fix") == "lines":
        return {"skip_bad_lines": True}
    if form.get("fix") == "words":
        return {"types": dataset.options.get("types", {}) | dict.fromkeys(_with_words(dataset), "number")}
    marks = dict(dataset.options.get("missing_in", {}))
    for name in _maybe_missing(dataset).get(form.get("mark", ""), []):
        marks[name] = [*marks.get(name, []), form["mark"]]
    return {"missing_in": marks}


def _faults(dataset: Dataset) -> dict[str, list[str]]:
    return dict((dataset.error or {}).get("fields", {}))


def _with_words(dataset: Dataset) -> list[str]:
    """The number columns whose words stopped the reading."""
    return [name.removeprefix("types.") for name in _faults(dataset) if name.startswith("types.")]


def _maybe_missing(dataset: Dataset) -> dict[str, list[str]]:
    """Each value that may mean missing, with the columns in which it may."""
    found: dict[str, list[str]] = {}
    for column in dataset.described:
        if column.maybe_missing:
            found.setdefault(column.maybe_missing, []).append(column.name)
    return found


def _shown(options: dict[str, Any]) -> dict[str, str]:
    shown = {name: as_text(options.get(name)).replace("\t", "tab") for name in CHOICES}
    shown["ignore_lines"] = ", ".join(map(str, options.get("ignore_lines") or []))
    return shown | {"missing": ", ".join(options.get("missing", MISSING))}


def context(dataset: Dataset, changes: dict[str, Any] | None, error: UserError | None) -> dict[str, Any]:
    """For parts/reading.html. `changes` are those that were just refused with `error`."""
    assumed = _shown(dataset.assumed or {}) if dataset.succeeded else {}
    assumed["delimiter"] = DELIMITERS.get(assumed.get("delimiter", ""), assumed.get("delimiter", ""))
    options = dataset.options | (changes or {})
    faults = _faults(dataset)
    assumed_format = (dataset.assumed or {}).get("format", "text") if dataset.succeeded else "text"
    retypable = dict.fromkeys(_with_words(dataset), "")
    return {
        "reading": _shown(options),
        "assumed": assumed,
        "delimiters": DELIMITERS,
        "encodings": ENCODINGS,
        "types": TYPES,
        "given_types": {} if dataset.succeeded else retypable | options.get("types", {}),
        "reading_error": error,
        "format": assumed_format,
        "chosen_sheet": (dataset.assumed or {}).get("sheet"),
        "missing_in": options.get("missing_in", {}),
        "maybe_missing": _maybe_missing(dataset),
        "with_words": list(retypable),
        "bad_lines": faults.get("skip_bad_lines"),
        "bad_lines_summary": " ".join(faults.get("ignore_lines", [])),
    }
