"""Cross-validated scores over a grid of parameters."""

from functools import partial
from typing import Any, NamedTuple

from webapp.figures import style
from webapp.figures.style import Figure
from webapp.tasks import class_metrics
from webapp.tuning import choice
from webapp.tuning.scores import Grid, GridPoint


class _Axis(NamedTuple):
    """One parameter; or with no name, the single cell of a grid that has too few."""

    name: str
    values: list[Any]

    def place(self, point: GridPoint) -> int:
        return self.values.index(point.parameters[self.name]) if self.name else 0

    def layout(self) -> dict[str, Any]:
        ticks = [f"{value:g}" if isinstance(value, float) else str(value) for value in self.values]
        return style.named_axis(style.text(self.name), ticks)


def draw(grid: Grid, table: list[GridPoint], metric: str) -> Figure:
    """Over the two parameters with the most values; each cell shows its best over any others."""
    axes = [_Axis(name, grid[name]) for name in sorted(grid, key=lambda name: (-len(grid[name]), name))]
    while len(axes) < 2:
        axes.append(_Axis("", [""]))
    across, up = axes[:2]
    merit = partial(class_metrics.merit, metric)
    cells: list[list[float | None]] = [[None] * len(across.values) for _ in up.values]
    for point in table:
        if point.score is not None:
            row = cells[up.place(point)]
            x = across.place(point)
            earlier = row[x]
            row[x] = point.score if earlier is None else max(earlier, point.score, key=merit)
    merits = [[None if cell is None else merit(cell) for cell in row] for row in cells]
    known = sorted(cell for row in merits for cell in row if cell is not None) or [0.0]
    heatmap = {
        "type": "heatmap",
        "z": merits,
        "text": [["" if cell is None else class_metrics.written(metric, cell) for cell in row] for row in cells],
        "texttemplate": "%{text}",
        "textfont": {"color": style.INK},
        "hoverinfo": "skip",
        "zmin": min(known[len(known) // 5], known[-1] - 0.002),  # one bad corner should not flatten the rest
        "zmax": known[-1],
        "colorscale": [[0, style.faded(style.ACCENT, 0.06)], [1, style.faded(style.ACCENT, 0.65)]],
        "xgap": 3,
        "ygap": 3,
        "showscale": False,
    }
    leader = choice.leader(table, metric)
    shapes = [_outline(across.place(leader), up.place(leader))] if leader else []
    caption = f"The mean score on held-out folds of the training rows{'; the best is outlined' if leader else ''}."
    return style.figure([heatmap], caption, across.layout(), up.layout(), shapes=shapes)


def _outline(x: int, y: int) -> dict[str, Any]:
    corners = {"x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
    return {"type": "rect", "line": {"color": style.INK, "width": 2}} | corners
