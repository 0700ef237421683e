"""Streams: each batch is scored, learned and forgotten, inside one transaction."""

import hashlib
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from webapp.errors import NotFound, UserError, WrongState, listed, validated
from webapp.figures import learning
from webapp.figures.style import Figure
from webapp.models import Run, Stream
from webapp.predicting import download, model_file
from webapp.predicting.predictor import Predictor
from webapp.schemas.base import LONGEST_NAME
from webapp.schemas.predictions import AnswerOptions, Rows
from webapp.schemas.streams import StreamDefinition, StreamSettings
from webapp.services import jobs, loading, permissions, predictions, quotas
from webapp.services.permissions import Action, Visitor
from webapp.tables import rows
from webapp.tasks.curve import Curve
from webapp.training import stream as training
from webapp.training import stream_features

RECEIPTS_KEPT = 10_000
WINDOW = 200
Batch = list[dict[str, Any]]


def start(user: User, values: Any) -> Stream:
    """`values` are `StreamSettings`."""
    request = validated(StreamSettings, values)
    definition, predictor = _from_run(user, request) if request.run else _from_nothing(request)
    default_name = f"{definition.solver} stream for {definition.target}"[:LONGEST_NAME]
    stream = Stream(
        owner=user,
        name=request.name.strip() or default_name,
        settings=definition.model_dump(mode="json", include=set(StreamDefinition.model_fields)),
        curve=training.task_of(definition).empty_curve(WINDOW).model_dump(),
    )
    if predictor:
        _store(stream, predictor)
    quotas.check_room(user, jobs=0, more_bytes=stream.stored_bytes)
    stream.save()
    return stream


def _from_run(user: User, request: StreamSettings) -> tuple[StreamDefinition, Predictor | None]:
    if extra := sorted(request.model_fields_set - {"run", "name"}):
        raise UserError(f"A stream from a run takes its settings from the run. Omit {extra[0]}.", field=extra[0])
    run = jobs.finished(permissions.find(user, Action.TRAIN, Run, request.run or "", "run"))
    training.online_solver(run.solver, {})
    definition = StreamDefinition(**{name: run.resolved[name] for name in StreamDefinition.model_fields})
    return definition, loading.predictor(run).for_a_stream()


def _from_nothing(request: StreamSettings) -> tuple[StreamDefinition, Predictor | None]:
    """Unless its features are declared, it has no model until its first batch."""
    settings = training.resolve(request)
    if settings.features is None:
        return settings, None
    return settings, training.start(settings, stream_features.declared(settings.features))


def learn(
    user: User, stream: Stream, values: Any, idempotency_key: str | None, delimiter: str = ","
) -> tuple[Stream, list[str]]:
    """The stream as it stands afterwards, and notes. `delimiter` is that of the text that the rows came from."""
    permissions.require(user, Action.LEARN, stream)
    batch = rows.check(validated(Rows, values).rows)
    key = idempotency_key and _digest(idempotency_key)
    fingerprint = _fingerprint(batch)
    with transaction.atomic():
        locked = Stream.objects.select_for_update().filter(pk=stream.pk).first()
        if locked is None:
            raise NotFound("This stream has been deleted.")
        if key and (receipt := locked.receipts.filter(key=key).first()):
            if receipt.fingerprint != fingerprint:
                raise WrongState("This Idempotency-Key was used for other rows. Give each batch its own key.")
            return locked, ["This batch had already been learned."]
        notes = _learn(locked, batch, delimiter)
        if key:
            locked.receipts.create(key=key, batch=locked.batches, fingerprint=fingerprint)
            locked.receipts.filter(batch__lte=locked.batches - RECEIPTS_KEPT).delete()
    return locked, notes


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _fingerprint(batch: Batch) -> str:
    """Enough to notice a key reused for another batch, and too little to give a row back."""
    return _digest(repr((len(batch), sorted(batch[0].items()), sorted(batch[-1].items()))))[:3]


def _learn(stream: Stream, batch: Batch, delimiter: str) -> list[str]:
    explained = set[str]()
    notes: list[str] = []
    if stream.model:
        predictor = _predictor(stream)
    else:
        predictor, notes = _begin(stream, batch, delimiter)
        explained.update(batch[0])
    learned = training.learn(predictor, Curve.model_validate(stream.curve), batch)
    _store(stream, learned.predictor)
    stream.curve = learned.curve.model_dump()
    stream.batches += 1
    stream.rows += learned.totals.rows
    stream.mistakes += learned.totals.mistakes
    stream.batch_rows += learned.totals.rows
    stream.batch_mistakes += learned.batch_mistakes
    stream.updates += learned.totals.updates
    stream.save()
    if unused := training.unused_columns(predictor, batch) - explained:
        notes.append(f"Ignored {listed(sorted(unused))}: a stream's columns are fixed at its start.")
    return learned.notes + notes


def _begin(stream: Stream, batch: Batch, delimiter: str) -> tuple[Predictor, list[str]]:
    definition = StreamDefinition(**stream.settings)
    encoder, notes = stream_features.estimated(definition, batch, delimiter)
    predictor = training.start(definition, encoder)
    quotas.check_room(stream.owner, jobs=0, more_bytes=len(model_file.dump(predictor)))
    return predictor, notes


def _store(stream: Stream, predictor: Predictor) -> None:
    content = model_file.dump(predictor)
    stream.model = content
    stream.features = predictor.encoder.names
    stream.stored_bytes = len(content)


def _predictor(stream: Stream) -> Predictor:
    if not stream.model:
        raise WrongState("This stream has learned nothing yet. Send it a batch first.")
    return model_file.load(bytes(stream.model))


def predict(user: User, stream: Stream, values: Any, notes: list[str] | None = None) -> dict[str, Any]:
    """With the model as it stands. `notes` are added to the answer's."""
    permissions.require(user, Action.PREDICT, stream)
    return predictions.answer(_predictor(stream), validated(Rows, values), AnswerOptions(), notes or [])


def model(user: User, stream: Stream) -> dict[str, Any]:
    """The download."""
    permissions.require(user, Action.DOWNLOAD, stream)
    return download.as_json(_predictor(stream))


def figure(visitor: Visitor, stream: Stream, name: str) -> Figure:
    """The curve so far."""
    permissions.require(visitor, Action.VIEW, stream)
    if name != "online-accuracy":
        raise NotFound("A stream has one figure: online-accuracy.")
    return learning.accuracy(Curve.model_validate(stream.curve))
