"""What is read from storage to answer a request."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from webapp.services import loading, predictions, results
from webapp.storage import files


@pytest.fixture
def read(monkeypatch):
    """The last part of the name of each file that is read."""
    names = []
    real = files.read
    monkeypatch.setattr(files, "read", lambda path: names.append(path.rpartition("/")[2]) or real(path))
    return names


def test_predicting_loads_no_plot_data_and_each_file_is_read_once(owner, run, read):
    for _ in range(2):
        predictions.predict(owner, run, {"rows": [{"colour": "red", "x1": 1, "x2": 2, "x3": 3}]})
        results.model(owner, run)
    assert read == ["model.npz"]
    for _ in range(2):
        results.figure(owner, run, "boundary")
    assert read == ["model.npz", "evidence.npz"]


def test_requests_that_come_together_share_one_load(run, read):
    together = threading.Barrier(6)

    def load(_):
        together.wait()
        return id(loading.predictor(run))

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(load, range(6)))) == 1
    assert read == ["model.npz"]


def test_a_run_that_is_larger_than_the_cache_is_still_kept(run, read):
    run.stored_bytes = 10 * loading.PLOT_BYTES
    assert loading.plot_data(run) is loading.plot_data(run)
