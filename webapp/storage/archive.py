"""The container of stored models and evidence: an `.npz` of plain arrays with a JSON manifest."""

import io
import json
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from solvers.matrix import Array
from solvers.models.sets import Groups
from webapp.errors import require_format


@dataclass
class Archive:
    """`format` is the version of what it holds, which each kind of content counts for itself."""

    format: int
    manifest: dict[str, Any]
    arrays: dict[str, Array]

    def dump(self) -> bytes:
        """Nothing is pickled."""
        text = json.dumps({"format": self.format, **self.manifest}).encode()
        out = io.BytesIO()
        np.savez(out, allow_pickle=False, manifest=np.frombuffer(text, np.uint8), **self.arrays)
        return out.getvalue()

    @classmethod
    def load(cls, content: bytes, what: str, newest: int) -> Self:
        """A format above `newest` is refused, as a `what` from a newer release."""
        with np.load(io.BytesIO(content), allow_pickle=False) as stored:
            manifest = json.loads(stored["manifest"].tobytes())
            version = manifest.pop("format")
            require_format(what, version, newest)
            return cls(version, manifest, {name: stored[name] for name in stored.files if name != "manifest"})

    def put_groups(self, prefix: str, groups: Groups) -> None:
        """Like-named arrays of many groups go in as one, so that thousands of class pairs stay quick to open."""
        for name in groups[0] if groups else ():
            self.arrays[f"{prefix}/{name}"] = np.concatenate([group[name].ravel() for group in groups])
            self.arrays[f"{prefix}.shapes/{name}"] = np.array([group[name].shape for group in groups], np.int64)

    def take_groups(self, prefix: str) -> Groups:
        """Remove and return what `put_groups` put."""
        names = [key.removeprefix(f"{prefix}/") for key in self.arrays if key.startswith(f"{prefix}/")]
        columns = []
        for name in names:
            shapes = self.arrays.pop(f"{prefix}.shapes/{name}")
            pieces = np.split(self.arrays.pop(f"{prefix}/{name}"), np.cumsum(shapes.prod(axis=1))[:-1])
            columns.append([piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=True)])
        return [dict(zip(names, group, strict=True)) for group in zip(*columns, strict=True)]
