"""The stored form of models and evidence: an `.npz` of plain arrays with a JSON manifest."""

import io
import json
from typing import Any

import numpy as np

from solvers.models import Array
from webapp.errors import require_format

FORMAT = 1


def dump(manifest: dict[str, Any], arrays: dict[str, Array]) -> bytes:
    out = io.BytesIO()
    text = np.frombuffer(json.dumps({"format": FORMAT, **manifest}).encode(), np.uint8)
    np.savez(out, allow_pickle=False, manifest=text, **arrays)
    return out.getvalue()


def load(content: bytes) -> tuple[dict[str, Any], dict[str, Array]]:
    with np.load(io.BytesIO(content), allow_pickle=False) as stored:
        manifest = json.loads(stored["manifest"].tobytes())
        require_format("model", manifest.pop("format"), FORMAT)
        return manifest, {name: stored[name] for name in stored.files if name != "manifest"}


def flatten(prefix: str, groups: list[dict[str, Array]]) -> dict[str, Array]:
    """Like-named arrays of many groups as one, with their shapes: hundreds of class pairs stay quick to open."""
    flat = {}
    for name in groups[0] if groups else ():
        flat[f"{prefix}/{name}"] = np.concatenate([group[name].ravel() for group in groups])
        flat[f"{prefix}.shapes/{name}"] = np.array([group[name].shape for group in groups], np.int64)
    return flat


def unflatten(prefix: str, arrays: dict[str, Array]) -> list[dict[str, Array]]:
    columns = {}
    for key in arrays:
        if key.startswith(f"{prefix}/"):
            name = key.partition("/")[2]
            shapes = arrays[f"{prefix}.shapes/{name}"]
            pieces = np.split(arrays[key], np.cumsum(shapes.prod(axis=1))[:-1])
            columns[name] = [piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=True)]
    return [dict(zip(columns, group, strict=True)) for group in zip(*columns.values(), strict=True)]
