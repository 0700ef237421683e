"""Opens a finished run's files, for services that have checked their permission.

The files never change, so the most recently used stay in memory. Requests that want the same one wait for one load.
"""

import threading
from typing import Any, Generic, NamedTuple, TypeVar

from cachetools import LRUCache, cached

from webapp import limits
from webapp.errors import NotFound
from webapp.figures.plot_data import AnyPlotData, of_run
from webapp.models import Run
from webapp.predicting import model_file
from webapp.predicting.predictor import Predictor
from webapp.services import jobs
from webapp.storage import files
from webapp.training.evidence import Evidence

MODEL_BYTES = 100 * limits.MB
PLOT_BYTES = 100 * limits.MB  # with the models that they hold on to
MOST_RUNS = 64
Value = TypeVar("Value")


class _Loaded(NamedTuple, Generic[Value]):
    value: Value
    size: int


def _cache(room: int) -> LRUCache[Any, Any]:
    """No entry counts as so small that too many fit, or as so large that it cannot be kept alone."""
    return LRUCache(room, getsizeof=lambda loaded: min(max(loaded.size, room // MOST_RUNS), room))


def predictor(run: Run) -> Predictor:
    """Its model, and nothing of its plots."""
    return _predictor(jobs.finished(run)).value


def plot_data(run: Run) -> AnyPlotData:
    """Its model, result and evidence."""
    return _plot_data(jobs.finished(run)).value


@cached(_cache(MODEL_BYTES), key=lambda run: run.model_path, condition=threading.Condition())
def _predictor(run: Run) -> _Loaded[Predictor]:
    content = _read(run.model_path)
    return _Loaded(model_file.load(content), len(content))


@cached(_cache(PLOT_BYTES), key=lambda run: run.evidence_path, condition=threading.Condition())
def _plot_data(run: Run) -> _Loaded[AnyPlotData]:
    model = predictor(run)
    result = model.task.result_type.model_validate(run.result)
    return _Loaded(of_run(model, result, Evidence.load(_read(run.evidence_path))), run.stored_bytes)


def _read(path: str) -> bytes:
    try:
        return files.read(path)
    except FileNotFoundError:
        raise NotFound("This run's files are gone.") from None
