"""Trains a run."""

import contextlib
from functools import partial

from django.db import Error as DatabaseError
from django.db import transaction

from webapp.figures import boundary, catalogue, plot_data
from webapp.jobs import protocol
from webapp.jobs.attempt import Attempt, Done
from webapp.jobs.kinds.reading import READING_SECONDS
from webapp.models import Run
from webapp.predicting import model_file
from webapp.predicting.predictor import Predictor
from webapp.schemas.runs import RunSettings
from webapp.tasks.summary import Summary
from webapp.training.evidence import Evidence
from webapp.training.run import execute


def train_run(run: Run, attempt: Attempt) -> Done:
    """A test file is read again, by the training file's rules."""
    settings = RunSettings(**run.settings)
    table = attempt.table(run.dataset)
    test_table = None
    caveats = []
    if settings.test_dataset:
        attempt.workspace.allow(READING_SECONDS)
        known = {name: table.columns[name].plan() for name in _test_columns(run, settings)}
        test_table, reading = attempt.read_like(run.test_dataset, known)
        caveats = reading.caveats
    attempt.allow_training(settings.time_limit, max(table, test_table or table, key=lambda each: each.rows))
    if run.figures:  # an earlier attempt's
        Run.objects.filter(pk=run.pk, attempt=run.attempt).update(figures=[])
    finished = execute(table, test_table, settings, attempt.report, partial(_show_boundary, run))
    attempt.keep(run.model_path, model_file.dump(finished.predictor))
    attempt.keep(run.evidence_path, finished.evidence.dump())
    figures = catalogue.names(plot_data.of_run(finished.predictor, finished.result, finished.evidence))

    def save() -> None:
        Run.objects.filter(pk=run.pk).update(
            parameters=finished.predictor.parameters,
            result=finished.result.model_dump(mode="json", exclude_unset=True),
            blocks=finished.blocks and finished.blocks.model_dump(),
            figures=figures,
            **finished.result.sort_keys(),
        )

    return Done(save, finished.notes + caveats)


def _show_boundary(run: Run, predictor: Predictor, summary: Summary, evidence: Evidence) -> None:
    """So that the plot does not wait for the rest. An online learner's page has its curve to show meanwhile."""
    drawn = plot_data.of_run(predictor, summary, evidence)
    if summary.online or "boundary" not in catalogue.names(drawn):
        return
    figure = boundary.draw(drawn)
    with contextlib.suppress(DatabaseError), transaction.atomic():  # the work goes on while the database restarts
        if protocol.beat(run.pk, run.attempt, live=figure):
            Run.objects.filter(pk=run.pk).update(figures=["boundary"])


def _test_columns(run: Run, settings: RunSettings) -> list[str]:
    """With the one that splits the rows, if the test file has it, to see how new its rows are."""
    names = [*(settings.features or []), settings.target or ""]
    if run.test_dataset and settings.split_by in run.test_dataset.by_name:
        names.append(settings.split_by or "")
    return names
