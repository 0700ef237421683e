"""How long work says where it has got to."""

from collections.abc import Callable
from typing import Protocol

from pydantic import BaseModel

Live = Callable[[], BaseModel]
"""Gives the part of a result that a page can show meanwhile."""


class Progress(Protocol):
    """Cheap to call often."""

    def __call__(self, share: float, stage: str = "", live: Live | None = None) -> None:
        """Raises if the job should stop."""


def between(start: float, end: float, progress: Progress) -> Progress:
    """For one stage of the work, whose own shares run from 0 to 1."""

    def report(share: float, stage: str = "", live: Live | None = None) -> None:
        progress(start + (end - start) * share, stage, live)

    return report
