"""Between the class weights of a form and the setting."""

from collections.abc import Iterable
from typing import Any

from django.http import QueryDict

from frontend.parameter_form import as_text

PER_CLASS = "per-class"
PREFIX = "weight."


def read(form: QueryDict, classes: Iterable[str]) -> str | dict[str, str]:
    """For the classes that are kept. A blank weight is 1."""
    choice = form.get("class_weight") or "none"
    if choice != PER_CLASS:
        return choice
    return {label: form.get(PREFIX + label) or "1" for label in classes}


def context(setting: Any, classes: Iterable[str]) -> dict[str, Any]:
    """For parts/class_weight.html."""
    weights = setting if isinstance(setting, dict) else {}
    return {
        "weighting": PER_CLASS if isinstance(setting, dict) else setting,
        "class_weights": [(label, as_text(weights.get(label, 1))) for label in classes],
    }
