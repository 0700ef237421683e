"""Through a real server: whole jobs beside a notebook, and the time of each door."""

import shutil
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import requests
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks import measure
from benchmarks.cases import Source
from tests.harness import Server, wait_until

COSTS = "way=costs&false_alarm_cost=1&miss_cost=5"


def all_doors(source: Source) -> None:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder, "home")) as server:
        lab = server.account("benchmark")
        lab.upload(source.frame(200, 2)).train("smo").figure()
        measure.heading("Job", "Ours", "Theirs", "Ratio")
        measure.row("Upload to result, 25,000 × 20, beside notebook cells", *_to_plot(source, lab, Path(folder)))
        measure.row("The same, to the plot alone", *_to_plot(source, lab, Path(folder), whole=False))
        measure.row(
            "A search of 30 settings in 5 folds, 5,000 × 10, beside `GridSearchCV(SVC(), n_jobs=2)`",
            *_search(source, lab),
        )
        for decimals in (4, 15):
            name = f"Reading 1,000,000 × 20 with {decimals} decimals, once uploaded, beside `pandas.read_csv`"
            measure.row(name, *_reading(source, lab, Path(folder), decimals))
        measure.row("Two runs of 40,000 × 20 at once, beside one after the other", *_two_at_once(source, lab))
        measure.heading("Door", "Median")
        _latencies(source, server, lab)
        _cancelling(source, server, lab)
        _life_cycle(server)


def _notebook(path: Path) -> float:
    table = pd.read_csv(path)
    X, test, y, truth = train_test_split(table.iloc[:, :-1].to_numpy(), table.label, test_size=0.2, random_state=0)
    model = make_pipeline(StandardScaler(), SVC(cache_size=2000)).fit(X, y)
    grid = np.zeros((10_000, X.shape[1]))
    grid[:, :2] = np.mgrid[-3:3:100j, -3:3:100j].reshape(2, -1).T
    model.decision_function(grid)
    return float(model.score(test, truth))


def _to_plot(source: Source, lab: Any, folder: Path, whole: bool = True) -> list[str]:
    source.frame(25_000, 20).to_csv(path := folder / "plot.csv", index=False)

    def ours() -> Any:
        run = lab.upload(path).train("smo", wait=whole)
        while "boundary" not in run.figures:
            time.sleep(0.01)
            run.refresh()
        lab.connection.send("GET", run.path("figures/boundary/"))
        return run

    times = measure.alternately(ours=ours, notebook=lambda: _notebook(path))
    at_best = times["ours"].answer.wait().result["test"]["interval"][1]  # the two splits differ
    return measure.cells(times, at_best >= times["notebook"].answer - 0.005)


def _search(source: Source, lab: Any) -> list[str]:
    table = source.frame(5000, 10)
    dataset = lab.upload(table)
    grid = {"C": [0.125, 0.5, 2, 8, 32, 128], "gamma": [0.0063, 0.025, 0.1, 0.4, 1.6]}
    peer = GridSearchCV(SVC(cache_size=2000), grid, n_jobs=2)
    times = measure.alternately(
        ours=lambda: dataset.tune("smo", grid=grid, test_fraction=0).run,
        peer=lambda: peer.fit(table.iloc[:, :-1].to_numpy(), table.label),
    )
    return measure.cells(times, lab.searches()[0].best["score"] >= peer.best_score_ - 0.005)


def _reading(source: Source, lab: Any, folder: Path, decimals: int) -> list[str]:
    source.frame(1_000_000, 20, decimals).to_csv(path := folder / "large.csv", index=False)
    dataset = lab.upload(path)
    times = measure.alternately(ours=dataset.reread, pandas=lambda: len(pd.read_csv(path)))
    return measure.cells(times, dataset.rows == times["pandas"].answer)


def _two_at_once(source: Source, lab: Any) -> list[str]:
    dataset = lab.upload(source.frame(40_000, 20))
    times = measure.alternately(
        ours=lambda: [run.wait() for run in [dataset.train("smo", wait=False) for _ in range(2)]],
        in_turn=lambda: [dataset.train("smo") for _ in range(2)],
    )
    return measure.cells(times, True)


def _latencies(source: Source, server: Server, lab: Any) -> None:
    browser = server.signed_in(lab)
    table = source.frame(20_000, 10)
    X, y = source.public("magic") if source.folder else (table.iloc[:, :-1].to_numpy(), table.label)
    run = lab.upload(X, y).train("smo")
    ten_thousand = lab.upload(X[:10_000], y[:10_000])
    small = lab.upload(source.frame(300, 4))
    batch = source.frame(5000, 20)
    stream = lab.create_stream("scw1", target="label", classes=["no", "yes"])
    row = {"rows": [dict(zip(run.features, X[0], strict=True))]}
    doors = {
        f"A finished run's page, {len(X):,} × 10": lambda: browser.get(run.url).raise_for_status(),
        "A new slice of it": lambda: browser.get(f"{run.url}figures/boundary/?x=x1&y=x2").raise_for_status(),
        "One row predicted by it, over HTTP": lambda: lab.connection.json("POST", run.path("predict/"), row),
        "The same through the client, as a DataFrame": lambda: run.predict(row["rows"]),
        "The same with its reasons": lambda: run.explain(row["rows"]),
        "A cut by costs, on its page": lambda: browser.get(f"{run.url}cut/?{COSTS}").raise_for_status(),
        "Reasons for 10,000 rows, through the client": lambda: run.explain(X[:10_000]),
        "The same as a sorted file": lambda: run.predict_dataset(ten_thousand, explain=True, sort=True),
        "Train on 300 rows through the client": lambda: small.train("smo"),
    }
    for name, door in doors.items():
        measure.row(name, measure.duration(measure.median_seconds(door)))
    measure.row(
        "A stream, in batches of 5,000 × 20 through the client",
        f"{5000 / measure.median_seconds(lambda: stream.learn(batch)):,.0f} rows/s",
    )
    if shutil.which("chromium"):
        measure.row(
            "From pressing Train on 300 rows to a drawn plot, in Chromium",
            measure.duration(_in_browser(browser, small.url)),
        )


def _in_browser(session: requests.Session, url: str) -> float:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page()
        times = []
        page.context.add_cookies(
            [
                {"name": name, "value": value, "url": url.partition("/datasets")[0]}
                for name, value in session.cookies.items()
            ]
        )
        for _ in range(5):
            page.goto(url, wait_until="networkidle")
            page.get_by_label("Solver").select_option("smo")
            page.wait_for_selector("[name='parameters.C']")
            began = time.perf_counter()
            page.get_by_role("button", name="Train", exact=True).click()
            page.wait_for_selector("[data-figure=boundary][data-drawn]")
            times.append(time.perf_counter() - began)
    return statistics.median(times)


def _cancelling(source: Source, server: Server, lab: Any) -> None:
    run = lab.upload(source.frame(7500, 8).assign(label=np.arange(7500) % 2)).train("qp", C=100, wait=False)
    wait_until(lambda: server.process_of(run.id))
    time.sleep(8)
    freed = measure.median_seconds(lambda: run.cancel() and wait_until(lambda: not server.process_of(run.id)), 1)
    measure.row("From cancelling `qp` on 7,500 rows to a free process", measure.duration(freed))


def _life_cycle(server: Server) -> None:
    def used() -> float:
        return float(sum(sum(process.cpu_times()[:2]) for process in server.tree()))

    time.sleep(2)
    before = used()
    time.sleep(20)
    measure.row("All of `serve`, idle", f"{(used() - before) / 20:.1%} of a core")
    server.popen.terminate()
    wait_until(lambda: not server.alive)
    measure.row("From starting `serve` to its first answer", measure.duration(measure.median_seconds(server.start, 1)))
