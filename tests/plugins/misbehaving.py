import ctypes
import os
import signal
import time
from typing import Literal

import numpy as np

from solvers import BatchSolver, Fit, LinearModel, parameter


class Misbehaving(BatchSolver):
    """Does what it is told to, for tests of the jobs around it."""

    name = "misbehaving"
    title = "Misbehaving"

    act: Literal["dawdle", "raise", "crash", "hang", "gorge"] = parameter("dawdle", "What to do.")
    seconds: float = parameter(0, "How long to dawdle.")

    def fit(self, X, y, weights, report):
        if self.act == "raise":
            raise RuntimeError("a bug in the plugin")
        if self.act == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.act == "hang":
            ctypes.PyDLL(None).sleep(600)  # holds the GIL, as stuck compiled code would
        hoard = []
        while self.act == "gorge" and len(hoard) < 150:
            hoard.append(np.ones(2**20))
            time.sleep(0.005)
        deadline = time.monotonic() + self.seconds
        while time.monotonic() < deadline:
            report(1 - (deadline - time.monotonic()) / self.seconds)
            time.sleep(0.05)
        return Fit(LinearModel(y @ X, 0.0))
