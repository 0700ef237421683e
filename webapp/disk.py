"""Local file storage whose writes outlast a power cut."""

import os
from typing import Any

from django.core.files.storage import FileSystemStorage


class DurableStorage(FileSystemStorage):
    def save(self, name: str | None, content: Any, max_length: int | None = None) -> str:
        """The database row that names a file is committed next, and must not outlive the file's content."""
        name = super().save(name, content, max_length)
        with self.open(name) as written:
            os.fsync(written.fileno())
        return name
