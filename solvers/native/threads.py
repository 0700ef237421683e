"""Spreads GIL-free work over the cores. Results never depend on the number of threads."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_allowed = CORES
_thread = threading.local()
_blas_owner = threading.RLock()


def share_cores(jobs: int) -> None:
    """Use only this process's share of the cores, with so many jobs running on the machine."""
    global _allowed
    _allowed = max(1, CORES // max(1, jobs))


def available() -> int:
    """The threads that the caller may use: just its own, inside a task."""
    return 1 if getattr(_thread, "busy", False) else _allowed


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool a process, since threads do not survive a fork."""
    return ThreadPoolExecutor(CORES, thread_name_prefix="solver")


def for_each(count: int, task: Callable[[int], object]) -> None:
    """Call `task` on 0 to count - 1. Calls to this function from inside a task stay on its thread."""
    pending = iter(range(count))

    def drain() -> None:
        _thread.busy = True
        try:
            for index in pending:
                task(index)
        finally:
            _thread.busy = False
            list(pending)  # after an error, leaves the other threads nothing to begin

    helpers = min(available(), count) - 1
    if helpers < 1:
        for index in pending:
            task(index)
        return
    futures = [_pool(os.getpid()).submit(drain) for _ in range(helpers)]
    try:
        drain()
    finally:
        begun = [future for future in futures if not future.cancel()]
        wait(begun)
    for future in begun:
        future.result()


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def blas_threads(count: int) -> Iterator[None]:
    """Limit BLAS meanwhile. Its threads spin after each call, and would take a core from our own.

    The process has one such setting, so one thread at a time changes it. Another would restore the limit it found.
    """
    with ExitStack() as held:
        if _blas_owner.acquire(blocking=False):
            held.callback(_blas_owner.release)
            held.enter_context(_libraries().limit(limits=count))
        yield
