"""A live online model: how it starts, and how it takes a batch."""

from collections import Counter
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import numpy as np
from pydantic import Field

from solvers import OnlineSolver, Problem
from solvers.models import Array
from solvers.online_host import Learner
from webapp import limits
from webapp.errors import UserError, listed, quoted
from webapp.tables import encoding, rows, spelling
from webapp.tables.encoding import CategoryFeature, Encoder, NumberFeature, Scaling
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


def estimated_encoder(
    settings: StreamSettings, batch: list[dict[str, Any]], delimiter: str
) -> tuple[Encoder, list[str]]:
    """The features that an upload of the first batch would get, and notes on them."""
    names = [name for name in batch[0] if name != settings.target]
    if not names:
        raise UserError("The rows have no columns to learn from, besides the target.", field="rows")
    encoding.check_width(len(names))
    columns, block, notes = rows.typed(batch, names, delimiter)
    as_given = settings.scaling == "none" and all(column.type == "number" for column in columns)
    if len(batch) < FEWEST_TO_ESTIMATE and not as_given:
        raise UserError(
            f"The first batch sets the stream's scaling and categories, so it needs {FEWEST_TO_ESTIMATE} rows or more. "
            "Send more at once, declare the stream's features, or start it from a run.",
            field="rows",
        )
    # A column that has not varied yet may do so later, and a few rows are too few to tell a row number by.
    kept = [each for each in columns if not each.left_out or each.distinct in (0, 1) or len(batch) < FEWEST_TO_ESTIMATE]
    reasons = "; ".join(f"{quoted(each.name)} is {each.left_out}" for each in columns if each not in kept)
    if not kept:
        raise UserError(f"No column is left to learn from: {reasons}. Declare the stream's features.", field="rows")
    if reasons:
        notes.append(f"Left out of the stream for good: {reasons}.")
    flat = [each.name for each in kept if each.type == "number" and each.distinct in (0, 1)]
    if flat and settings.scaling != "none":
        notes.append(
            f"{listed(flat)} did not vary in the first batch, and so will not be rescaled. If their later values are "
            "far from 1 in size, start again with a longer first batch, or declare the features."
        )
    features = [encoding.blank_feature(each).fitted(block[each.name], settings.scaling) for each in kept]
    return Encoder(features=features), notes


def unused_columns(predictor: Predictor, batch: list[dict[str, Any]]) -> set[str]:
    """The names in a learned batch that are neither a feature nor the target."""
    used = {*predictor.manifest.encoder.names, predictor.manifest.target}
    return {name for row in batch if len(row) > len(used) for name in row} - used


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
