"""Looking into a finished run: its figures, support vectors and model."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any, overload

import numpy as np

from webapp import files, limits
from webapp.errors import NotFound, UserError, validated
from webapp.figures import catalogue, learning
from webapp.figures.style import Figure
from webapp.figures.subject import Subject, View
from webapp.models import Run
from webapp.services import access
from webapp.tables import export
from webapp.training.curve import Curve
from webapp.training.evidence import Evidence
from webapp.training.predictor import Predictor
from webapp.training.result import Result

CACHED_BYTES = 200 * limits.MB
CACHED_RUNS = 64
_loaded: OrderedDict[str, tuple[Subject, int]] = OrderedDict()
_lock = threading.Lock()


def subject(run: Run) -> Subject:
    """A run's files never change, so the most recently used stay in memory."""
    key = access.finished(run).model_path
    with _lock:
        if key in _loaded:
            _loaded.move_to_end(key)
            return _loaded[key][0]
    try:
        model, evidence = files.read(run.model_path), files.read(run.evidence_path)
    except FileNotFoundError:
        raise NotFound("This run's files are gone.") from None
    found = Subject(Predictor.load(model), Result.model_validate(run.result), Evidence.load(evidence))
    with _lock:
        _loaded[key] = found, run.stored_bytes
        while len(_loaded) > CACHED_RUNS or (
            len(_loaded) > 1 and sum(size for _, size in _loaded.values()) > CACHED_BYTES
        ):
            _loaded.popitem(last=False)
    return found


def figure(run: Run, name: str, options: dict[str, Any] | None = None) -> Figure:
    if run.active and name == "online-accuracy":
        live = (run.live or {}).get("curve", {"window": 1, "class_counts": []})
        return learning.accuracy(Curve.model_validate(live))
    if name not in access.finished(run).figures:
        raise NotFound(f"This run has no such figure. It has: {', '.join(run.figures)}.")
    if name == "boundary":
        return catalogue.boundary(subject(run), validated(View, options or {}))
    if options:
        raise UserError("Only the boundary figure takes options.", field=next(iter(options)))
    return catalogue.KINDS[name].draw(subject(run))


class SupportVectors(Sequence[dict[str, Any]]):
    """In a chosen order, made into rows only a page at a time."""

    COLUMNS = ("row", "label", "alpha", "margin")

    def __init__(self, run: Run, ordering: str = "") -> None:
        found, name = subject(run), (ordering or "row").removeprefix("-")
        if name not in self.COLUMNS:
            raise UserError(f"Sort by one of: {', '.join(self.COLUMNS)}.", field="ordering")
        columns = {each: found.evidence.arrays.get(f"support_{each}", np.empty(0, int)) for each in self.COLUMNS}
        order = np.argsort(-columns[name] if ordering.startswith("-") else columns[name], kind="stable")
        columns["label"] = np.array(found.classes, object)[columns["label"]]
        self.columns = {each: values[order] for each, values in columns.items()}

    def __len__(self) -> int:
        return len(self.columns["row"])

    @overload
    def __getitem__(self, at: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, at: slice) -> list[dict[str, Any]]: ...
    def __getitem__(self, at: int | slice) -> Any:
        values = (column[at if isinstance(at, slice) else [at]].tolist() for column in self.columns.values())
        rows = [dict(zip(self.COLUMNS, row, strict=True)) for row in zip(*values, strict=True)]
        return rows if isinstance(at, slice) else rows[0]

    def position(self, row: int) -> int | None:
        return next(iter(np.flatnonzero(self.columns["row"] == row).tolist()), None)

    def as_csv(self) -> bytes:
        return export.as_csv(self.columns)
