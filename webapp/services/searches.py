"""Looking into a search."""

from webapp.errors import NotFound
from webapp.figures import grid_search
from webapp.figures.style import Figure
from webapp.models import Search


def figure(search: Search, name: str) -> Figure:
    if name != "scores":
        raise NotFound("A search has one figure: scores.")
    return grid_search.draw(search.grid or {}, search.scores)
