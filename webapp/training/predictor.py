"""A trained model with all that it needs to answer for raw rows."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
from pydantic import BaseModel

from solvers import Model, State, registry
from solvers.classifier import Classifier, Scheme, pairs, winners
from solvers.models import Array
from webapp.errors import UserError, WrongState
from webapp.tables import spelling
from webapp.tables.encoding import Encoder, Remarks
from webapp.tables.table import Block
from webapp.training import archive


class Manifest(BaseModel):
    solver: str
    parameters: dict[str, Any]
    target: str
    classes: list[str]
    """As the models number them, which need not be sorted. Of two, the positive one is second."""
    class_weights: list[float]
    encoder: Encoder


@dataclass(frozen=True)
class Predicted:
    labels: list[str]
    scores: Array
    """Of shape (rows,) for two classes; otherwise (rows, classes), with the classes sorted."""
    confidence: Array | None

    def columns(self) -> Block:
        """For a download. With many classes, the score is the winner's."""
        scores = self.scores if self.scores.ndim == 1 else self.scores.max(axis=1)
        added = {"prediction": pa.array(self.labels, pa.string()), "score": pa.array(scores)}
        return added if self.confidence is None else added | {"confidence": pa.array(self.confidence)}


@dataclass(frozen=True)
class Predictor:
    manifest: Manifest
    classifier: Classifier
    states: list[State] = field(default_factory=list)
    """An online learner's memory, from which a stream can go on."""

    @cached_property
    def sorted_classes(self) -> list[str]:
        return spelling.in_order(self.manifest.classes)

    @cached_property
    def _numbers_of_sorted_classes(self) -> list[int]:
        return [self.manifest.classes.index(label) for label in self.sorted_classes]

    def predict(self, block: Block, remarks: Remarks) -> Predicted:
        X = self.manifest.encoder.encode(block, remarks)
        with np.errstate(all="ignore"):
            scores = self.classifier.scores(X)
        if not np.isfinite(scores).all():
            raise UserError("A row lies so far outside the training data that its score overflows. Check its values.")
        chosen = winners(scores)
        labels = np.array(self.manifest.classes, object)[chosen].tolist()
        if scores.ndim == 2:
            scores = scores[:, self._numbers_of_sorted_classes]
        return Predicted(labels, scores, self.classifier.confidence(X, chosen))

    def dump(self) -> bytes:
        models = self.classifier.models
        header = {"kind": models[0].kind, "scheme": self.classifier.scheme, **self.manifest.model_dump(mode="json")}
        arrays = archive.flatten("model", [model.arrays() for model in models]) | archive.flatten("state", self.states)
        return archive.dump(header, arrays)

    @classmethod
    def load(cls, content: bytes) -> Self:
        header, arrays = archive.load(content)
        manifest, kind = Manifest.model_validate(header), header["kind"]
        scheme: Scheme = header["scheme"]
        if kind not in Model.kinds:
            registry.discover()
        if kind not in Model.kinds:
            raise WrongState(f"This model needs the plugin that provides {manifest.solver}. Install it again.")
        try:
            models = [Model.kinds[kind].from_arrays(group) for group in archive.unflatten("model", arrays)]
        except ValueError as error:
            raise WrongState(f"{manifest.solver} stored a model that cannot be right. {error}") from None
        return cls(manifest, Classifier(models, len(manifest.classes), scheme), archive.unflatten("state", arrays))

    def as_json(self) -> dict[str, Any]:
        """The download that docs/formats.md describes."""
        classes = self.manifest.classes
        sides: list[tuple[str | None, str]] = [(None, label) for label in classes]
        if len(classes) == 2 or self.classifier.scheme == "one-against-one":
            sides = [(classes[negative], classes[positive]) for negative, positive in pairs(len(classes))]
        models = [
            {"kind": model.kind, "negative": negative, "positive": positive}
            | {name: array.tolist() for name, array in model.arrays().items()}
            for model, (negative, positive) in zip(self.classifier.models, sides, strict=True)
        ]
        if len(classes) > 2 and self.classifier.scheme == "one-against-rest":
            models = [models[number] for number in self._numbers_of_sorted_classes]
        return {
            "format": archive.FORMAT,
            **self.manifest.model_dump(mode="json", include={"solver", "parameters", "target"}),
            "classes": self.sorted_classes,
            "scheme": self.classifier.scheme,
            "features": self.manifest.encoder.model_dump(mode="json")["features"],
            "models": models,
        }
