"""Many jobs from many clients while processes are killed at random: none may be lost, doubled or stuck."""

import argparse
import contextlib
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import psutil

from marginlab_client import MarginlabError
from tests import data
from tests.deployment import Deployment
from tests.harness import ROOT, kill, wait_until


def submit(lab: Any, jobs: int, seconds: float) -> list[str]:
    """The runs that the server accepted. A request cut off by a kill is sent again, as a person would."""
    accepted: list[str] = []
    dataset = lab.datasets()[0]
    pace = random.Random(lab.token)
    while len(accepted) < jobs:
        time.sleep(pace.uniform(0, 2 * seconds / jobs))
        with contextlib.suppress(MarginlabError):
            solver = pace.choice([{"solver": "smo"}, {"solver": "scw1"}, {"solver": "misbehaving", "seconds": 0.7}])
            accepted.append(dataset.train(**solver, wait=False).id)
    return accepted


def strike(deployment: Deployment, chance: random.Random) -> str:
    worker = chance.choice(deployment.workers)
    victim = chance.choice(["pool process"] * 5 + ["Celery"] * 2 + ["command"] * 2 + ["everything"])
    with contextlib.suppress(psutil.NoSuchProcess, IndexError):
        if victim == "pool process":
            kill([chance.choice(worker.workers()[0].children())])
        elif victim == "Celery":
            kill([chance.choice(worker.workers())])
        elif victim == "command":
            (command := chance.choice(deployment.processes).popen).kill()
            command.wait()
        else:
            for process in deployment.processes:
                process.kill()
        deployment.revive()
        return victim
    time.sleep(0.5)
    return strike(deployment, chance)


def soak(shape: str, jobs: int, clients: int, kills: int, seed: int) -> bool:
    chance = random.Random(seed)
    began = time.monotonic()
    with (
        tempfile.TemporaryDirectory() as folder,
        Deployment(Path(folder), shape, PYTHONPATH=str(ROOT / "tests/plugins")) as deployment,
    ):
        labs = [deployment.server.account(f"client-{number}") for number in range(clients)]
        for lab in labs:
            lab.upload(data.moons())
        with ThreadPoolExecutor(clients) as pool:
            submitting = [pool.submit(submit, lab, jobs // clients, 4 * kills) for lab in labs]
            victims = Counter[str]()
            for _ in range(kills):
                time.sleep(chance.uniform(2, 5))
                victims[strike(deployment, chance)] += 1
            accepted = [key for each in submitting for key in each.result()]
        with contextlib.suppress(TimeoutError):
            wait_until(lambda: not any(run.status in ("queued", "running") for lab in labs for run in lab.runs()), 180)
        runs = {run.id: run for lab in labs for run in lab.runs()}
        log = deployment.log()
        files = deployment.files()
    found = {
        "lost": sum(key not in runs for key in accepted),
        "doubled": sum(
            log.count(f"job {key}: succeeded") > 1 or sum(key in name for name in files) > 2 for key in runs
        ),
        "stuck": sum(run.status in ("queued", "running") for run in runs.values()),
        "failed": sum(run.status == "failed" for run in runs.values()),
    }
    print(f"{shape}: {len(accepted)} jobs from {clients} clients in {time.monotonic() - began:.0f} s.")
    print(f"Kills: {dict(victims)}.")
    print(f"{log.count('queued again')} attempts were cut off and repeated. {found}")
    return not any(found.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", nargs="?", choices=["embedded", "team"], default="embedded")
    for option, default in {"jobs": 500, "clients": 20, "kills": 50, "seed": 0}.items():
        parser.add_argument(f"--{option}", type=int, default=default)
    sys.exit(not soak(**vars(parser.parse_args())))
