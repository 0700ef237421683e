"""The embedded broker: kombu's filesystem transport, with every step made an atomic rename."""

import json
import os
import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):  # type: ignore[misc]
    """The stock channel can read a half-written message, which loses it or kills the worker."""

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:
        message = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.{queue}.msg")
        draft = message.with_suffix(".draft")
        try:
            draft.write_text(json.dumps(payload))
            draft.rename(message)
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str) -> Any:
        folder = self.data_folder_in
        for name in sorted(name for name in os.listdir(folder) if name.endswith(f".{queue}.msg")):  # noqa: PTH208
            taken = Path(folder, name).with_suffix(".taken")
            try:
                Path(folder, name).rename(taken)
            except FileNotFoundError:
                continue  # another worker was first
            content = taken.read_bytes()
            taken.unlink()
            try:
                return json.loads(content)
            except ValueError:
                continue  # emptied by a power cut; the sweep will publish its job again
        raise Empty


class Transport(filesystem.Transport):  # type: ignore[misc]
    """What Celery's `broker_transport` names."""

    Channel = Channel
    polling_interval = 0.02
