"""One row's answer and its reasons, as a page shows them."""

from typing import Any, NamedTuple

from webapp.figures import style
from webapp.predicting.reasons import MISSING

SHOWN = 6
NEGLIGIBLE = 1e-5  # of the typical score; a form holds the typical values rounded


class Push(NamedTuple):
    """One line of the table. `size` is the length of its bar, from 0 to 100."""

    column: str
    value: str
    effect: float
    share: float
    size: int
    colour: str


def context(answer: dict[str, Any]) -> dict[str, Any]:
    """For parts/answer.html, from the answer for one row. Of two classes, it speaks of the positive one."""
    classes = answer["classes"]
    about = answer["positive_class"] or answer["labels"][0]
    position = classes.index(about)
    is_binary = len(classes) == 2
    found = {
        "answer": answer,
        "about": about,
        "rival": classes[1 - position] if is_binary else None,
        "score": answer["scores"][0] if is_binary else answer["scores"][0][position],
        "probability": answer["probabilities"][0][position] if answer["probabilities"] else None,
    }
    if answer.get("reasons"):
        against = style.colour(1 - position) if is_binary else style.MUTED
        least = NEGLIGIBLE * abs(answer["typical_scores"][0])
        moving = [reason for reason in answer["reasons"][0] if abs(reason["effect"]) > least]
        found["pushes"] = _pushes(moving, style.colour(position), against)
    return found


def _pushes(moving: list[dict[str, Any]], colour: str, against: str) -> list[Push]:
    """The largest, and then the rest as one."""
    count = len(moving) if len(moving) <= SHOWN + 1 else SHOWN
    lines = [
        (each["column"], MISSING if each["value"] is None else each["value"], each["effect"]) for each in moving[:count]
    ]
    if rest := moving[count:]:
        lines.append((f"{len(rest):,} more columns", "", sum(each["effect"] for each in rest)))
    total = sum(abs(effect) for *_, effect in lines)
    largest = max((abs(effect) for *_, effect in lines), default=1)
    return [
        Push(
            column,
            value,
            effect,
            abs(effect) / total,
            round(100 * abs(effect) / largest),
            colour if effect > 0 else against,
        )
        for column, value, effect in lines
    ]
