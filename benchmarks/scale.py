"""Time and memory at ten times the usual size, and with a full database."""

import contextlib
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil

from benchmarks import measure
from benchmarks.cases import Source
from tests.harness import ROOT, Server

COPY_RUNS = """
import django; django.setup()
from django.db import transaction
from webapp.models import Run
run = Run.objects.earliest("created")
copied = "owner dataset solver settings parameters result accuracy score figures status"
same = {name: getattr(run, name) for name in copied.split()}
with transaction.atomic():
    for number in range(10_000):
        Run.objects.create(name=f"run {number}", **same)
"""


def at_size(source: Source) -> None:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder, "home")) as server:
        lab = server.account("benchmark")
        path = Path(folder, "large.csv")
        first = lab.upload(source.frame(300, 4)).train("smo")
        header, rows = source.frame(200_000, 20).to_csv(index=False).split("\n", 1)
        measure.heading("Job", "Time", "Peak private memory of any process")
        path.write_text(f"{header}\n{rows}")
        medium = lab.upload(path)
        _watch("`smo` on 200,000 × 20", server, lambda: medium.train("smo"))
        million = lab.upload(source.frame(1_000_000, 20))
        _watch("`auto` on 1,000,000 × 20", server, lambda: million.train(test_fraction=0))
        with path.open("a") as out:
            out.writelines([rows] * (10**9 // len(rows)))
        large = _watch(f"Uploading and reading {path.stat().st_size / 1e9:.2f} GB", server, lambda: lab.upload(path))
        path.unlink()
        _watch(f"`scw1` over its {large.rows:,} rows, shuffled", server, lambda: large.train("scw1"))
        _full_database(server, lab, first)


def _watch(name: str, server: Server, job: Callable[[], Any]) -> Any:
    peak = 0
    done = threading.Event()

    def sample() -> None:
        nonlocal peak
        while not done.wait(0.02):
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(
                    peak, *(memory.rss - memory.shared for memory in (each.memory_info() for each in server.tree()))
                )

    threading.Thread(target=sample, daemon=True).start()
    began = time.perf_counter()
    answer = job()
    done.set()
    measure.row(name, measure.duration(time.perf_counter() - began), f"{peak / 1e6:,.0f} MB")
    return answer


def _full_database(server: Server, lab: Any, run: Any) -> None:
    subprocess.run(
        [sys.executable, "-c", COPY_RUNS],
        env=server.env | {"DJANGO_SETTINGS_MODULE": "webapp.settings"},
        cwd=ROOT,
        check=True,
    )
    browser = server.signed_in(lab)
    browser.headers["Authorization"] = f"Bearer {lab.token}"
    lists = ["runs/", "runs/?ordering=-accuracy", "runs/?search=99", "runs/?page=100", "datasets/", "searches/"]
    items = [f"runs/{run.id}/", f"datasets/{run.dataset}/"]
    measure.heading("With 10,000 runs", "Page", "API")
    for path in ["", *lists, *items]:
        urls = [f"{server.url}/{path}", f"{server.url}/api/v1/{path or 'solvers/'}"]
        seconds = [measure.median_seconds(lambda url=url: browser.get(url).raise_for_status()) for url in urls]
        name = path.replace(run.id, "ID").replace(run.dataset, "ID")
        measure.row(f"`{name}`" if name else "Home; `solvers/`", *map(measure.duration, seconds))
