"""The decision boundary: a plane where one shows everything or is asked for, and otherwise the margin view."""

from webapp.figures import margin_view, plane
from webapp.figures.plot_data import ClassPlotData, View
from webapp.figures.style import Figure


def draw(run: ClassPlotData, view: View | None = None) -> Figure:
    """As the `view` asks."""
    view = view or View()
    if view.x is not None or view.y is not None:
        return plane.draw(plane.named(run, view.x, view.y))
    if run.is_flat and view.focus is None:
        return plane.draw(plane.whole(run))
    return margin_view.draw(run, view)
