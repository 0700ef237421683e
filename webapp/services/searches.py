"""Starting a search, and looking into it."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from webapp.errors import NotFound, validated
from webapp.figures import grid_search
from webapp.figures.style import Figure
from webapp.jobs import protocol
from webapp.models import Fold, Search
from webapp.schemas.runs import SearchRequest
from webapp.services import permissions, quotas, runs
from webapp.services.permissions import Action, Visitor
from webapp.training import names
from webapp.tuning import grids


def start(user: User, values: Any) -> Search:
    """Check a `SearchRequest`, and queue its folds."""
    resolved = runs.resolve(user, validated(SearchRequest, values))
    settings = resolved.settings
    if settings.widen is None:
        settings.widen = settings.grid is None
    if settings.grid:
        settings.grid = grids.checked(settings, settings.grid)
    grids.require_a_trainable_point(settings, resolved.dataset.by_name)
    quotas.check_room(user, jobs=settings.folds + 1)
    name = settings.name.strip() or names.of_search(settings)
    with transaction.atomic():
        search = Search.objects.create(owner=user, name=name, **resolved.row_fields())
        for number in range(settings.folds):
            Fold.objects.create(owner=user, name=f"Fold {number + 1}", parent=search, number=number)
        protocol.submit(search)
    return search


def figure(visitor: Visitor, search: Search, name: str) -> Figure:
    """The scores so far."""
    permissions.require(visitor, Action.VIEW, search)
    if name != "scores":
        raise NotFound("A search has one figure: scores.")
    return grid_search.draw(search.grid or {}, search.scores, search.settings["metric"])
