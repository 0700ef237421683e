"""Lists of items, searched and sorted."""

import re
from typing import TypeVar

from django.contrib.auth.models import User
from django.db.models import F, Q, QuerySet

from webapp.errors import UserError
from webapp.models import Job, Owned
from webapp.services import permissions

Item = TypeVar("Item", bound=Owned)
SEARCHED = ("name", "comment", "solver")
ORDERINGS = ("created", "name", "score", "accuracy", "solver", "rows")
MOST_WORDS = 8
LONGEST_WORD = 200


def items(user: User, model: type[Item], search: str = "", ordering: str = "", team: bool = False) -> QuerySet[Item]:
    """The user's own, or with `team` those that others share. An ordering with a minus sign descends."""
    rows = permissions.shared_with(user, model) if team else permissions.owned_by(user, model)
    if issubclass(model, Job) and not team:
        rows = rows.filter(Q(kind=model.__name__.lower()))  # which lets the database use an index
    fields = {field.name for field in model._meta.concrete_fields}
    searched: list[str] = [name for name in SEARCHED if name in fields]
    if "dataset" in fields and not team:  # a teammate may not know the dataset's name
        searched.append("dataset__name")
    for word in search.replace("\0", "").split()[:MOST_WORDS]:
        rows = rows.filter(Q(*(_contains(name, word[:LONGEST_WORD]) for name in searched), _connector=Q.OR))
    return _sorted(rows, ordering or "-created", [name for name in ORDERINGS if name in fields])


def _contains(field: str, word: str) -> Q:
    """In either case. SQLite's quicker test folds only ASCII letters, and PostgreSQL's depends on its locale."""
    if word.isascii():
        return Q(**{f"{field}__icontains": word})
    letters = (f"({re.escape(letter.lower())}|{re.escape(letter.upper())}|{re.escape(letter)})" for letter in word)
    return Q(**{f"{field}__regex": "".join(letters)})


def _sorted(rows: QuerySet[Item], ordering: str, choices: list[str]) -> QuerySet[Item]:
    name = ordering.removeprefix("-")
    if name not in choices:
        raise UserError(f"Sort by one of: {', '.join(choices)}.", field="ordering")
    if name == "created":
        return rows.order_by(ordering)
    order = F(name).asc(nulls_last=True) if ordering == name else F(name).desc(nulls_last=True)
    return rows.order_by(order, "-created")
