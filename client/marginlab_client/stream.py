"""A live online model."""

import uuid
from typing import Any, Self

from marginlab_client import frames
from marginlab_client.resource import Predicting, warn


class Stream(Predicting):
    """It scores each row that it is sent, learns it, and stores none."""

    plural = "streams"
    main_figure = "online-accuracy"

    def learn(self, data: Any, y: Any = None) -> Self:
        """Send rows in order. Each batch has an idempotency key, so a restart loses or repeats none."""
        features = self.feature_names()
        frame = frames.labelled(frames.as_frame(data, features or None), y, self.target)
        if features and (unused := [name for name in frame if name not in (*features, self.target)]):
            warn([f"Ignored {', '.join(f'“{name}”' for name in unused)}: a stream's columns are fixed at its start."])
        for rows in frames.batches(frame, [*features, self.target] if features else None):
            headers = {"Idempotency-Key": uuid.uuid4().hex}
            totals = self.connection.json("POST", self.path("learn/"), {"rows": rows}, safe=True, headers=headers)
            warn(totals.pop("notes"))
            self.fields |= totals
        return self._pass_on_warnings()

    def summary(self) -> dict[str, str]:
        """The rows that it has learned, and its accuracy on them."""
        facts = {"rows": f"{self.rows:,}"}
        if self.batch_rows:
            facts["accuracy before each batch"] = f"{1 - self.batch_mistakes / self.batch_rows:.1%}"
        if self.rows:
            facts["row by row"] = f"{1 - self.mistakes / self.rows:.1%}"
        return facts
