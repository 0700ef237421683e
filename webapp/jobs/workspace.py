"""A folder for each attempt that is running on this machine.

It holds the attempt's scratch files, and tells the watchdog which process does which job and by when,
whatever has become of the database row.
"""

import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from django.conf import settings


@dataclass(frozen=True)
class Workspace:
    """One attempt's folder, whose name says which process does which job."""

    supervisor_folder: Path
    pid: int
    job: str
    attempt: int

    @classmethod
    def all_in(cls, supervisor_folder: Path) -> list[Self]:
        """Those under one supervisor."""
        names = (folder.name.split("_") for folder in supervisor_folder.glob("attempt_*"))
        return [cls(supervisor_folder, int(pid), job, int(attempt)) for _, pid, job, attempt in names]

    @property
    def folder(self) -> Path:
        return self.supervisor_folder / f"attempt_{self.pid}_{self.job}_{self.attempt}"

    def allow(self, seconds: float) -> None:
        """Set the deadline, from now."""
        draft = self.folder / "deadline.draft"
        draft.write_text(str(time.monotonic() + seconds))
        draft.replace(self.folder / "deadline")

    def overdue(self) -> bool:
        """Whether its deadline, if it has one, has passed."""
        try:
            return time.monotonic() > float((self.folder / "deadline").read_text())
        except FileNotFoundError:
            return False

    def clear(self) -> None:
        """Delete the folder."""
        shutil.rmtree(self.folder, ignore_errors=True)


def jobs_on_this_machine() -> int:
    """Under any supervisor that shares this home."""
    return sum(1 for _ in settings.SCRATCH.glob("supervisor_*/attempt_*"))
