"""Streams: each batch is scored, learned and forgotten, inside one transaction."""

import hashlib
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from webapp.errors import NotFound, UserError, WrongState, listed, validated
from webapp.figures import learning
from webapp.figures.style import Figure
from webapp.models import Run, Stream
from webapp.services import access, predictions, results
from webapp.tables import rows
from webapp.training import stream as live
from webapp.training.curve import Curve
from webapp.training.predictor import Predictor
from webapp.training.stream import StreamSettings

RECEIPTS_KEPT = 10_000
WINDOW = 200
SHOWN = {"solver", "parameters", "target", "classes", "positive_class", "scaling"}


def start(user: User, values: Any) -> Stream:
    request = validated(StreamSettings, values)
    if request.run:
        if extra := sorted(request.model_fields_set - {"run", "name"}):
            raise UserError(f"A stream from a run takes its settings from the run. Omit {extra[0]}.", field=extra[0])
        run = access.finished(access.owned(Run, user, request.run, "run"))
        live.online_solver(run.solver, {})
        settings = StreamSettings(**{name: run.resolved[name] for name in SHOWN})
        predictor: Predictor | None = results.subject(run).predictor
    else:
        settings = live.resolve(request)
        predictor = live.start(settings, live.declared_encoder(settings.features)) if settings.features else None
    stream = Stream(
        owner=user,
        name=request.name.strip() or f"{settings.solver} stream for {settings.target}"[:200],
        settings=settings.model_dump(mode="json", include=SHOWN),
        curve=Curve(window=WINDOW, class_counts=[0] * len(settings.classes or [])).model_dump(),
    )
    if predictor:
        _store(stream, predictor)
    access.check_room(user, jobs=0, more_bytes=stream.stored_bytes)
    stream.save()
    return stream


def _store(stream: Stream, predictor: Predictor) -> None:
    stream.model = content = predictor.dump()
    stream.features, stream.stored_bytes = predictor.manifest.encoder.names, len(content)


def learn(stream: Stream, values: Any, idempotency_key: str | None, delimiter: str = ",") -> tuple[Stream, list[str]]:
    """The stream as it stands afterwards, and notes. `delimiter` is that of the text that the rows came from."""
    batch = rows.check(validated(predictions.Rows, values).rows)
    key = idempotency_key and hashlib.sha256(idempotency_key.encode()).hexdigest()
    # Enough to notice a key reused for another batch, and too little to give a row back.
    fingerprint = hashlib.sha256(
        repr((len(batch), sorted(batch[0].items()), sorted(batch[-1].items()))).encode()
    ).hexdigest()[:3]
    with transaction.atomic():
        if (locked := Stream.objects.select_for_update().filter(pk=stream.pk).first()) is None:
            raise NotFound("This stream has been deleted.")
        if key and (receipt := locked.receipts.filter(key=key).first()):
            if receipt.fingerprint != fingerprint:
                raise WrongState("This Idempotency-Key was used for other rows. Give each batch its own key.")
            return locked, ["This batch had already been learned."]
        first = not locked.model
        predictor, notes = _begin(locked, batch, delimiter) if first else (_predictor(locked), [])
        learned = live.learn(predictor, batch)
        curve = Curve.model_validate(locked.curve)
        curve.add(learned.labels, learned.predicted)
        _store(locked, learned.predictor)
        locked.curve, locked.rows, locked.batches = curve.model_dump(), curve.rows, locked.batches + 1
        locked.mistakes += int((learned.labels != learned.predicted).sum())
        locked.updates += learned.updates
        locked.save()
        if key:
            locked.receipts.create(key=key, batch=locked.batches, fingerprint=fingerprint)
            locked.receipts.filter(batch__lte=locked.batches - RECEIPTS_KEPT).delete()
    explained = batch[0].keys() if first else set[str]()
    if unused := live.unused_columns(learned.predictor, batch) - explained:
        notes.append(f"Ignored {listed(sorted(unused))}: a stream's columns are fixed at its start.")
    return locked, learned.notes + notes


def _begin(stream: Stream, batch: list[dict[str, Any]], delimiter: str) -> tuple[Predictor, list[str]]:
    settings = StreamSettings(**stream.settings)
    encoder, notes = live.estimated_encoder(settings, batch, delimiter)
    predictor = live.start(settings, encoder)
    access.check_room(stream.owner, jobs=0, more_bytes=len(predictor.dump()))
    return predictor, notes


def _predictor(stream: Stream) -> Predictor:
    if not stream.model:
        raise WrongState("This stream has learned nothing yet. Send it a batch first.")
    return Predictor.load(bytes(stream.model))


def predict(stream: Stream, values: Any) -> predictions.Answer:
    return predictions.answer(_predictor(stream), values)


def model(stream: Stream) -> dict[str, Any]:
    return _predictor(stream).as_json()


def figure(stream: Stream, name: str) -> Figure:
    if name != "online-accuracy":
        raise NotFound("A stream has one figure: online-accuracy.")
    return learning.accuracy(Curve.model_validate(stream.curve))
