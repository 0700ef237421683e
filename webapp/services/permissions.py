"""Who may do what to an item. Each service asks for itself, so a page and its endpoint cannot differ."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import TypeVar
from uuid import UUID

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet

from webapp.errors import NotFound, UserError
from webapp.models import Owned, Shareable

Item = TypeVar("Item", bound=Owned)


class Action(StrEnum):
    """A template asks for one by its name in lower case, as in `may.edit`."""

    VIEW = auto()
    """Its page, with the figures as they were drawn."""
    INSPECT = auto()
    """Other views of a figure, the page as a file, and why it failed."""
    SEE_SOURCES = auto()
    """What it was made from: a run's dataset and search, or a comparison's runs."""
    TRAIN = auto()
    """Make a run, search or stream from it."""
    COMPARE = auto()
    """Put a run in a comparison, whose viewers then see its figures."""
    PREDICT = auto()
    """With a model, or for the rows of a dataset."""
    READ_ROWS = auto()
    """The values of a run's own rows, and so the reasons for them."""
    DOWNLOAD = auto()
    """A model, or a file of predictions."""
    LEARN = auto()
    """Send a stream rows."""
    EDIT = auto()
    """Rename it, save a run's cut, or read a dataset again."""
    CANCEL = auto()
    SHARE = auto()
    DELETE = auto()


class Role(Enum):
    """What a visitor is to one item."""

    OWNER = auto()
    TEAMMATE = auto()
    LINK_HOLDER = auto()
    STRANGER = auto()


GRANTS: dict[Role, frozenset[Action]] = {
    Role.OWNER: frozenset(Action),
    Role.TEAMMATE: frozenset({Action.VIEW, Action.INSPECT}),
    Role.LINK_HOLDER: frozenset({Action.VIEW}),
    Role.STRANGER: frozenset(),
}


@dataclass(frozen=True)
class LinkHolder:
    """Someone who came by a shared link, whether signed in or not."""

    token: str


Visitor = User | LinkHolder


def role(visitor: Visitor, item: Owned) -> Role:
    """Sharing counts as it stands on the item now."""
    if isinstance(visitor, LinkHolder):
        opens_it = isinstance(item, Shareable) and item.link_is_open and item.link_token == visitor.token
        return Role.LINK_HOLDER if opens_it else Role.STRANGER
    if item.owner_id == visitor.pk:
        return Role.OWNER
    return Role.TEAMMATE if isinstance(item, Shareable) and item.team else Role.STRANGER


def allowed(visitor: Visitor, action: Action, item: Owned) -> bool:
    """The one rule."""
    if action is Action.SHARE and not isinstance(item, Shareable):
        return False
    return action in GRANTS[role(visitor, item)]


def require(visitor: Visitor, action: Action, item: Owned) -> None:
    """Refuse as if the item did not exist, so that nobody learns of what they may not see."""
    if not allowed(visitor, action, item):
        raise NotFound(_absent(type(item)))


def find(user: User, action: Action, model: type[Item], key: UUID | str, field: str | None = None) -> Item:
    """The item, if the user may do this to it. With `field`, the key came in a request's body, so is bad input."""
    try:
        item = next(iter(model.light_rows().filter(pk=key)), None)
    except ValidationError:  # not a UUID
        item = None
    if item is not None and allowed(user, action, item):
        return item
    if field:
        raise UserError(_absent(model), field=field)
    raise NotFound(_absent(model))


def owned_by(user: User, model: type[Item]) -> QuerySet[Item]:
    """The items of which the user is the `OWNER`, as a query."""
    return model.light_rows().filter(owner=user)


def shared_with(user: User, model: type[Item]) -> QuerySet[Item]:
    """The items to which the user is a `TEAMMATE`, as a query."""
    if not issubclass(model, Shareable):
        return model.light_rows().none()
    return model.light_rows().filter(Q(team=True)).exclude(owner=user)


def _absent(model: type[Owned]) -> str:
    return f"There is no such {model.__name__.lower()}, or it is not yours."
