"""A live online model: how it starts, and how it takes a batch."""

from collections import Counter
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import numpy as np
import pyarrow as pa
from pydantic import Field

from solvers import OnlineSolver, Problem
from solvers.models import Array
from solvers.online_host import Learner
from webapp import limits
from webapp.errors import UserError, listed, quoted
from webapp.tables import encoding, numbers, plans, rows, spelling
from webapp.tables.encoding import CategoryFeature, Encoder, NumberFeature, Scaling
from webapp.tables.options import MISSING
from webapp.training import task
from webapp.training.predictor import Manifest, Predictor
from webapp.training.settings import Label, Name, Request, build_solver

FEWEST_TO_ESTIMATE = 30


class Declared(Request):
    """A number, with the mean and deviation to standardise it by, or a category."""

    mean: float = Field(0, ge=-encoding.LARGEST, le=encoding.LARGEST)
    deviation: float = Field(1, ge=1 / encoding.LARGEST)
    categories: list[Label] | None = Field(None, min_length=1)


class StreamSettings(Request):
    name: Name = ""
    run: UUID | None = Field(None, description="Go on from this finished online run; then give nothing else.")
    solver: str | None = None
    parameters: dict[str, Any] = {}
    target: Label | None = None
    classes: list[Label] | None = Field(None, min_length=2, max_length=limits.CLASSES)
    positive_class: Label | None = None
    scaling: Scaling = "standard"
    features: dict[str, Declared] | None = Field(None, min_length=1, description="By default, from the first batch.")


@dataclass(frozen=True)
class Learned:
    predictor: Predictor
    labels: Array
    predicted: Array
    updates: int
    notes: list[str]


def online_solver(name: str, parameters: dict[str, Any]) -> OnlineSolver:
    solver = build_solver(name, parameters)
    if not isinstance(solver, OnlineSolver):
        raise UserError(
            f"{name} needs all its rows at once, so it cannot learn a stream. Choose an online solver.", field="solver"
        )
    return solver


def resolve(settings: StreamSettings) -> StreamSettings:
    for name in ("solver", "target", "classes"):
        if getattr(settings, name) is None:
            raise UserError(f"{name} is required, unless the stream goes on from a run.", field=name)
    solver = online_solver(settings.solver or "", settings.parameters)
    if solver.epochs != 1:
        raise UserError("A stream sees each row once, so epochs must be 1.", field="parameters.epochs")
    classes = spelling.in_order(set(settings.classes or []))
    if len(classes) < 2:
        raise UserError("Give at least two different classes.", field="classes")
    if settings.target in (settings.features or {}):
        raise UserError(f"{quoted(settings.target)} is the target, so it cannot be a feature too.", field="features")
    positive = task.positive_class(classes, settings.positive_class)
    parameters = solver.model_dump(mode="json")
    return settings.model_copy(update={"parameters": parameters, "classes": classes, "positive_class": positive})


def declared_encoder(features: dict[str, Declared]) -> Encoder:
    return Encoder(
        features=[
            CategoryFeature(name=name, categories=list(dict.fromkeys(given.categories)))
            if given.categories
            else NumberFeature(name=name, fill=given.mean, centre=given.mean, scale=given.deviation)
            for name, given in features.items()
        ]
    )


def estimated_encoder(settings: StreamSettings, batch: list[dict[str, Any]]) -> Encoder:
    names = [name for name in batch[0] if name != settings.target]
    if not names:
        raise UserError("The rows have no columns to learn from, besides the target.", field="rows")
    encoding.check_width(len(names))
    block = rows.to_block(batch, names)
    blank = [
        NumberFeature(name=n, fill=0) if _numeric(block[n]) else CategoryFeature(name=n, categories=[]) for n in names
    ]
    if len(batch) >= FEWEST_TO_ESTIMATE:  # identifiers teach nothing, and as categories they would be stored
        blank = [
            each for each in blank if each.type == "number" or len(block[each.name].unique()) <= max(20, len(batch) / 2)
        ]
    if not blank:
        raise UserError(
            "Every column but the target looks like identifiers. Declare the stream's features.", field="rows"
        )
    as_given = settings.scaling == "none" and all(feature.type == "number" for feature in blank)
    if len(batch) < FEWEST_TO_ESTIMATE and not as_given:
        raise UserError(
            f"The first batch sets the stream's scaling and categories, so it needs {FEWEST_TO_ESTIMATE} rows or more. "
            "Send more at once, declare the stream's features, or start it from a run.",
            field="rows",
        )
    return Encoder(features=[feature.fitted(block[feature.name], settings.scaling) for feature in blank])


def first_batch_notes(settings: StreamSettings, encoder: Encoder, batch: list[dict[str, Any]]) -> list[str]:
    notes = []
    if unused := [name for name in batch[0] if name not in (*encoder.names, settings.target)]:
        notes.append(f"Left out as identifiers or free text: {listed(unused)}.")
    names = [feature.name for feature in encoder.numeric().values()] if settings.scaling != "none" else []
    if flat := [name for name in names if all(row[name] == batch[0][name] for row in batch)]:
        notes.append(
            f"{listed(flat)} did not vary in the first batch, and so will not be rescaled. If their later values are "
            "far from 1 in size, start again with a longer first batch, or declare the features."
        )
    return notes


def _numeric(values: pa.Array) -> bool:
    if not pa.types.is_string(values.type):
        return True
    cells = plans.present(values, MISSING).drop_null()
    return bool(numbers.parse(cells, None).null_count <= len(cells) / 10)


def start(settings: StreamSettings, encoder: Encoder) -> Predictor:
    solver = online_solver(settings.solver or "", settings.parameters)
    classes = task.model_order(settings.classes or [], settings.positive_class)
    encoding.check_width(encoder.width)
    task.check_solver(solver, Problem(0, encoder.width), len(classes))
    learner = Learner.start(solver, len(classes), encoder.width)
    manifest = Manifest(
        solver=solver.name,
        parameters=settings.parameters,
        target=settings.target or "",
        classes=classes,
        class_weights=[1.0] * len(classes),
        encoder=encoder,
    )
    return Predictor(manifest, learner.classifier(), learner.states)


def learn(predictor: Predictor, batch: list[dict[str, Any]]) -> Learned:
    """Uses up `predictor`, whose state it changes; on an error, discard that."""
    manifest, remarks = predictor.manifest, Counter[tuple[str, str]]()
    encoder = manifest.encoder
    block = rows.to_block(
        rows.check(batch, encoder.width), [*encoder.names, manifest.target], encoder.with_decimal_comma
    )
    labels, unknown = encoding.locate(block[manifest.target], spelling.Vocabulary(manifest.classes))
    if (labels < 0).any():
        at = int(np.argmax(labels < 0))
        found = f"the label {quoted(unknown[0])}" if labels[at] == -1 else "no label"
        raise UserError(f"Row {at + 1} has {found}; the classes are {listed(manifest.classes)}.", field="rows")
    learner = Learner(online_solver(manifest.solver, manifest.parameters), len(manifest.classes), predictor.states)
    with task.declines_as_errors():
        X = encoder.encode(block, remarks)
        predicted, updates = learner.learn(X, labels, np.array(manifest.class_weights)[labels])
    after = Predictor(manifest, learner.classifier(), learner.states)
    return Learned(after, labels, predicted, updates, encoding.sentences(remarks))
