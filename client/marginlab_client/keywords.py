"""One call's keywords hold both the settings of a request and the parameters of its solver."""

from collections.abc import Container, Mapping
from typing import Any

from marginlab_client import frames


def as_request(given: dict[str, Any], setting_names: Container[str]) -> dict[str, Any]:
    """The settings, with every other keyword added to their `parameters`."""
    settings = {name: value for name, value in given.items() if name in setting_names}
    if isinstance(weights := settings.get("class_weight"), Mapping):
        settings["class_weight"] = {frames.label_text(label): weight for label, weight in weights.items()}
    others = {name: value for name, value in given.items() if name not in setting_names}
    parameters = others.pop("parameters", {}) | others
    return settings | {"parameters": parameters}
