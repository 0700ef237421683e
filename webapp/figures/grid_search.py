"""Cross-validated scores over a grid of parameters."""

from typing import Any

from webapp.figures import style
from webapp.figures.style import Figure
from webapp.training import choice


def draw(grid: dict[str, list[Any]], table: list[dict[str, Any]]) -> Figure:
    """Over the two parameters with the most values; each cell shows its best over any others."""
    axes = sorted(grid, key=lambda name: (-len(grid[name]), name))[:2]
    across, up = ([*(grid[name] for name in axes), [""], [""]])[:2]
    cells: list[list[float | None]] = [[None] * len(across) for _ in up]

    def place(point: choice.Point) -> list[int]:
        return [*(grid[name].index(point["parameters"][name]) for name in axes), 0, 0][:2]

    for point in table:
        x, y = place(point)
        if point["score"] is not None:
            cells[y][x] = max(cells[y][x] or 0, point["score"])
    known = sorted(cell for row in cells for cell in row if cell is not None) or [0.0]
    heatmap = {
        "type": "heatmap",
        "z": cells,
        "text": [["" if cell is None else f"{cell:.1%}" for cell in row] for row in cells],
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
    best = [place(leader)] if (leader := choice.leader(table)) else []
    frame = {"type": "rect", "line": {"color": style.INK, "width": 2}}
    outline = [frame | {"x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5} for x, y in best]
    titles = [*map(style.text, axes), "", ""]
    caption = "The mean score on held-out folds of the training rows; the best is outlined."
    return style.figure(
        [heatmap],
        caption,
        style.named_axis(titles[0], _ticks(across)),
        style.named_axis(titles[1], _ticks(up)),
        shapes=outline,
    )


def _ticks(values: list[Any]) -> list[str]:
    return [f"{value:g}" if isinstance(value, float) else str(value) for value in values]
