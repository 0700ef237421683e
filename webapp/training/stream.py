"""A live online model: how it starts, and how it takes a batch."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from solvers import OnlineSolver, Problem, fitting
from solvers.fitting import Examples, Schedule
from webapp.errors import UserError, quoted
from webapp.features.encoder import Encoder, check_width
from webapp.features.remarks import Remarks
from webapp.predicting.predictor import Predictor
from webapp.schemas.runs import build_solver
from webapp.schemas.streams import StreamDefinition, StreamSettings
from webapp.tables import rows
from webapp.tables.values import spelling
from webapp.tasks import class_labels
from webapp.tasks.base import Outcomes
from webapp.tasks.classification import Classification
from webapp.tasks.curve import Curve
from webapp.tasks.summary import OnlineTotals
from webapp.training import checks
from webapp.training.online import FirstPass


@dataclass(frozen=True)
class LearnedBatch:
    """The model and the curve after a batch, and that batch's totals."""

    predictor: Predictor
    curve: Curve
    totals: OnlineTotals
    batch_mistakes: int
    """Of the model as it stood before the batch."""
    notes: list[str]


def online_solver(name: str, parameters: dict[str, Any]) -> OnlineSolver:
    """The named solver. Refuses a batch one."""
    solver = build_solver(name, parameters)
    if not isinstance(solver, OnlineSolver):
        raise UserError(
            f"{name} needs all its rows at once, so it cannot learn a stream. Choose an online solver.", field="solver"
        )
    return solver


def resolve(settings: StreamSettings) -> StreamSettings:
    """Check the settings of a stream that starts empty, and fill in their defaults."""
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
    positive = class_labels.positive_class(classes, settings.positive_class)
    parameters = solver.model_dump(mode="json")
    return settings.model_copy(update={"parameters": parameters, "classes": classes, "positive_class": positive})


def task_of(definition: StreamDefinition) -> Classification:
    """Of a resolved definition."""
    return Classification.among(definition.target or "", definition.classes or [], definition.positive_class)


def start(definition: StreamDefinition, encoder: Encoder) -> Predictor:
    """The model before its first row."""
    solver = online_solver(definition.solver or "", definition.parameters)
    task = task_of(definition)
    reduction = task.reduction(solver.kind)
    check_width(encoder.width)
    with checks.declines_as_errors():
        fitting.check(solver, Problem(rows=0, features=encoder.width, task=task.name))
    checks.check_state_size(solver, encoder.width, reduction.parts)
    return Predictor.of(fitting.untrained(solver, reduction, encoder.width), task, encoder)


def learn(predictor: Predictor, curve: Curve, batch: list[dict[str, Any]]) -> LearnedBatch:
    """Changes the curve and the predictor's state in place; on an error, discard both."""
    task = predictor.task
    assert isinstance(task, Classification)
    encoder = predictor.encoder
    block = rows.to_block(rows.check(batch, encoder.width), [*encoder.names, task.target], encoder.with_decimal_comma)
    targets = task.read_batch_targets(block[task.target])
    remarks = Remarks()
    examples = Examples(encoder.encode(block, remarks), targets, task.sample_weight(targets))
    solver = online_solver(predictor.solver, predictor.parameters)
    with np.errstate(all="ignore"):  # learning refuses a row that overflows
        before_batch = predictor.scorer.answers(examples.X)
    first_pass = FirstPass(task, curve, before_batch)
    schedule = Schedule(passes=1, states=predictor.states, observer=first_pass)
    with checks.declines_as_errors():
        fitted = fitting.fit(solver, predictor.scorer.reduction, examples, schedule=schedule)
    batch_mistakes = int(np.count_nonzero(task.mistakes(Outcomes(targets, before_batch))))
    learned = replace(predictor, scorer=fitted.scorer)
    return LearnedBatch(learned, first_pass.curve, first_pass.totals, batch_mistakes, remarks.sentences())


def unused_columns(predictor: Predictor, batch: list[dict[str, Any]]) -> set[str]:
    """The names in a learned batch that are neither a feature nor the target."""
    used = {*predictor.encoder.names, predictor.task.target}
    return {name for row in batch if len(row) > len(used) for name in row} - used
