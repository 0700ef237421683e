"""Scores the folds of a search, and concludes it."""

from webapp.errors import UserError
from webapp.jobs import protocol
from webapp.jobs.attempt import Attempt, Done, needed
from webapp.models import Fold, Run, Search
from webapp.schemas.runs import RunSettings, SearchSettings
from webapp.training import names
from webapp.tuning import choice, folds, widening
from webapp.tuning.scores import FoldScores, Grid


def score_fold(fold: Fold, attempt: Attempt) -> Done:
    """On every point of the grid that it has not scored yet."""
    search = Search.objects.get(parts=fold)
    settings = SearchSettings(**search.settings)
    table = attempt.table(search.dataset)
    attempt.allow_training(settings.time_limit, table)
    earlier = FoldScores.model_validate(fold.result) if fold.result else None
    widened = search.widened[-1] if search.widened else None
    scores = folds.score_fold(table, settings, fold.number, attempt.report, widened, earlier)

    def save() -> None:
        Fold.objects.filter(pk=fold.pk).update(result=scores.model_dump(mode="json"))

    return Done(save)


def conclude_search(search: Search, attempt: Attempt) -> Done:
    """Choose the best point, and queue a run of it on all the training rows; or first widen the grid."""
    for fold in search.folds:
        if fold.error:
            raise UserError(fold.error["message"], code=fold.error["code"])
    settings = SearchSettings(**search.settings)
    table = search.scores
    notes = choice.fold_notes(search.fold_scores)
    best = choice.best(settings, table)
    columns = needed(search.dataset).by_name
    may_widen = settings.widen and len(search.widened) < widening.MOST_ROUNDS
    if may_widen and (wider := widening.wider(settings, search.grid or {}, table, columns)):
        return _another_round(search, wider)
    refit_settings = {name: value for name, value in search.settings.items() if name in RunSettings.model_fields}
    refit_settings["parameters"] = settings.parameters | best.parameters
    name = search.name
    if settings.grid != {} and name == names.of_search(settings):
        name = names.of_refit(RunSettings(**refit_settings), best.parameters)

    def save() -> None:
        refit = Run.objects.create(
            owner_id=search.owner_id,
            name=name,
            dataset_id=search.dataset_id,
            test_dataset_id=search.test_dataset_id,
            solver=search.solver,
            settings=refit_settings,
        )
        Search.objects.filter(pk=search.pk).update(best=best.model_dump(mode="json"), refit=refit)

    notes += choice.notes(settings, table, columns)
    if settings.grid is None and not search.grid:
        notes.insert(0, f"{settings.solver} has no parameter to search over, so it was cross-validated as it is.")
    if search.widened:
        notes.insert(0, "The best setting lay on an edge of the grid, so the grid was widened.")
    return Done(save, notes)


def _another_round(search: Search, grid: Grid) -> Done:
    def save() -> None:
        Search.objects.filter(pk=search.pk).update(widened=[*search.widened, grid])
        protocol.repeat(search.pk)

    return Done(save)
