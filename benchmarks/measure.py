"""Timing side by side, and tables."""

import statistics
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

ROUNDS = 5
ENOUGH_SECONDS = 3.0


class Timed(NamedTuple):
    seconds: float
    answer: Any


def alternately(**contenders: Callable[[], Any]) -> dict[str, Timed]:
    """Each one's best of five turns; one that has used three seconds takes no more."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    answers = {}
    for _ in range(ROUNDS):
        for name, contender in contenders.items():
            if sum(times[name]) < ENOUGH_SECONDS:
                time.sleep(0.05)  # lets the last contender's threads stop spinning
                began = time.perf_counter()
                answers[name] = contender()
                times[name].append(time.perf_counter() - began)
    return {name: Timed(min(times[name]), answers[name]) for name in contenders}


def median_seconds(call: Callable[[], Any], repeats: int = 15) -> float:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def ratio(times: dict[str, Timed], as_good: bool) -> float | None:
    """The fastest peer's time over ours; none unless our answer is as good."""
    peers = (timed.seconds for name, timed in times.items() if name != "ours")
    return min(peers) / times["ours"].seconds if as_good else None


def times_faster(value: float | None) -> str:
    return "worse answer" if value is None else f"{value:.1f}x"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def heading(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def summary(ratios: Iterable[float | None]) -> str:
    known = [value for value in ratios if value is not None]
    return f"{statistics.geometric_mean(known):.1f}x (least {min(known):.1f}x)" if known else "none"


def cells(times: dict[str, Timed], as_good: bool) -> list[str]:
    return [*(duration(timed.seconds) for timed in times.values()), times_faster(ratio(times, as_good))]
