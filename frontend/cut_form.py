"""Between the forms that hold a cut, which show percentages, and the services, which take probabilities."""

from decimal import Decimal, InvalidOperation
from typing import Any

from django.http import QueryDict

from webapp.errors import UserError
from webapp.schemas.predictions import FileOptions

INPUTS = {"costs": ("false_alarm_cost", "miss_cost"), "capacity": ("capacity", "among")}
ADVICE = {
    "threshold": "Give a cut from 0% to 100%.",
    "costs": "Give both costs, as numbers above 0 in any one unit.",
    "capacity": "Give two whole numbers above 0.",
}
PREDICTION_INPUTS = ("cut", "explain", "sort")


def way(form: QueryDict) -> str:
    """The chosen way to set the cut."""
    return form["way"] if form.get("way") in INPUTS else "threshold"  # type: ignore[return-value]


def read(form: QueryDict) -> dict[str, Any]:
    """A `CutChoice`, from the inputs of that way alone. A blank one is refused by the service."""
    if way(form) in INPUTS:
        return {name: form.get(name, "") for name in INPUTS[way(form)]}
    return {"threshold": _probability(form.get("cut", ""))}


def read_options(form: QueryDict) -> dict[str, Any]:
    """The `FileOptions` of a prediction."""
    options: dict[str, Any] = {name: True for name in FileOptions.model_fields if form.get(name) == "yes"}
    if form.get("cut"):
        options["threshold"] = _probability(form.get("cut", ""))
    return options


def carried(form: QueryDict) -> dict[str, str]:
    """A prediction's inputs, to hand on to another page."""
    return {name: form.get(name, "") for name in PREDICTION_INPUTS if form.get(name)}


def _probability(percent: str) -> float:
    try:
        if 0 <= Decimal(percent) <= 100:
            return float(Decimal(percent) / 100)
    except InvalidOperation:
        pass
    raise UserError(ADVICE["threshold"], field="threshold")
