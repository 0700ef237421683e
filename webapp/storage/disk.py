"""Local file storage whose writes outlast a power cut."""

import contextlib
import fcntl
import os
from typing import Any

from django.core.files.storage import FileSystemStorage


class DurableStorage(FileSystemStorage):
    """Flushes each file as it is saved."""

    def save(self, name: str | None, content: Any, max_length: int | None = None) -> str:
        """The database row that names a file is committed next, and must not outlive the file's content."""
        name = super().save(name, content, max_length)
        with self.open(name) as written:
            os.fsync(written.fileno())
            if hasattr(fcntl, "F_FULLFSYNC"):  # on macOS, fsync stops at the drive's cache
                with contextlib.suppress(OSError):  # a network drive may not offer it
                    fcntl.fcntl(written.fileno(), fcntl.F_FULLFSYNC)
        return name
