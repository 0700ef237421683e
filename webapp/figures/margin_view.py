"""Any number of features, truthfully: the model's own score across, so each row is on its real side."""

from typing import Any, NamedTuple

import numpy as np

from solvers.classifier import pairs
from solvers.models import Array
from webapp.errors import UserError
from webapp.figures import points, style
from webapp.figures.style import Figure
from webapp.figures.subject import Subject, View, lead


class Contest(NamedTuple):
    """What the horizontal axis measures."""

    scores: Array
    belongs_right: Array
    shown: Array
    title: str
    caption: str
    sides: tuple[int | None, int | None] = (None, None)
    models: list[int] | None = None


def _contest(subject: Subject, view: View) -> Contest:
    X, labels = subject.evidence.arrays["X"], subject.evidence.arrays["label"]
    names, everything = [style.text(name, 24) for name in subject.classes], np.ones(len(X), bool)
    own_side = "Across is the model's own score, so every row is on the side that the model predicts for it."
    if len(names) == 2:
        return Contest(
            subject.scores, labels == 1, everything, f"← {names[0]}  ·  score  ·  {names[1]} →", own_side, (0, 1)
        )
    if view.focus is None:
        caption = (
            "Across is how far a row's own class leads its nearest rival: rows left of the solid line are mistakes."
        )
        return Contest(
            lead(subject.classifier, X, labels), everything, everything, "← wrong  ·  lead  ·  right →", caption
        )
    focus, duels = subject.number(view.focus, "focus"), pairs(len(names))
    if view.against is None:
        scores, title = lead(subject.classifier, X, np.full(len(X), focus)), f"← others  ·  score  ·  {names[focus]} →"
        models = [at for at, pair in enumerate(duels) if focus in pair]
        return Contest(scores, labels == focus, everything, title, own_side, (None, focus), models)
    other = subject.number(view.against, "against")
    if other == focus:
        raise UserError("Choose two different classes.", field="against")
    duel = duels.index((min(focus, other), max(focus, other)))
    if subject.classifier.scheme == "one-against-one":
        scores = subject.classifier.models[duel].decide(X) * (1 if focus > other else -1)
    else:
        scores = subject.scores[:, focus] - subject.scores[:, other]
    title, shown = f"← {names[other]}  ·  score  ·  {names[focus]} →", np.isin(labels, (focus, other))
    caption = "Across is the model's score for this pair of classes alone."
    return Contest(
        scores, labels == focus, shown if shown.any() else everything, title, caption, (other, focus), [duel]
    )


def remaining_direction(subject: Subject, scores: Array, shown: Array) -> tuple[Array, dict[str, Any]]:
    """Each row's place along the first principal component of what the score leaves unexplained, and its axis."""
    X = subject.evidence.arrays["X"]
    X, scores = X - X[shown].mean(axis=0), scores - scores[shown].mean()
    rest = X - np.outer(scores, scores[shown] @ X[shown] / (scores[shown] @ scores[shown] or 1))
    random, seen = np.random.default_rng(0), rest[shown]
    direction = random.normal(size=X.shape[1])
    for _ in range(30):
        direction = seen @ direction @ seen
        direction /= np.linalg.norm(direction) or 1
    strongest = int(np.abs(direction).argmax())
    heights = rest @ direction * np.sign(direction[strongest])
    title = f"Main remaining direction<br>(led by {style.text(subject.encoder.labels[strongest], 24)})"
    if len(np.unique(heights.round(6))) < len(heights) / 3:  # categories put many rows on one spot
        heights, title = (
            heights + random.normal(size=len(X)) * (0.04 * np.ptp(heights) + 1e-3),
            "Main remaining direction, jittered",
        )
    return heights, style.axis(title, range=points.padded(heights[shown]), showgrid=False)


def shapes(
    subject: Subject, sides: tuple[int | None, int | None], reach: tuple[float, float], margin: bool
) -> list[dict[str, Any]]:
    upright = {"yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    shades = [style.MUTED if side is None else style.colour(subject.position(side)) for side in sides]
    halves = [
        upright | {"type": "rect", "x0": 0, "x1": edge, "fillcolor": style.faded(shade, 0.1), "line": {"width": 0}}
        for edge, shade in zip(reach, shades if sides != (None, None) else shades[:1], strict=False)
    ]
    lines = [(0, "solid", 2)] + [(-1, "dash", 1), (1, "dash", 1)] * margin
    return halves + [
        upright | {"type": "line", "x0": at, "x1": at, "line": {"color": style.INK, "dash": dash, "width": width}}
        for at, dash, width in lines
    ]


def draw(subject: Subject, view: View) -> Figure:
    contest = _contest(subject, view)
    heights, vertical = remaining_direction(subject, contest.scores, contest.shown)
    reach = points.padded(np.append(contest.scores[contest.shown], [-0.2, 1] if subject.has_margin else 0))
    wrong = (contest.scores > 0) != contest.belongs_right
    caption = contest.caption + " Dashed lines are the margin." * subject.has_margin + points.caption(subject)
    return style.figure(
        points.traces(subject, contest.scores, heights, contest.shown, wrong, contest.models),
        caption,
        style.axis(contest.title, range=reach, showgrid=False),
        vertical,
        shapes=shapes(subject, contest.sides, reach, subject.has_margin),
    )
