"""Writes the client's `settings.py`, since the client is installed without the server. `make generate` runs it."""

from webapp.schemas.base import Request
from webapp.schemas.runs import SearchRequest
from webapp.schemas.streams import StreamSettings

NOT_KEYWORDS = {"dataset", "run", "solver", "parameters"}
"""The client fills these in by other means."""


def _names(schema: type[Request]) -> str:
    return "{\n" + "".join(f'    "{name}",\n' for name in schema.model_fields if name not in NOT_KEYWORDS) + "}"


def source() -> str:
    """The whole module."""
    lines = [
        '"""The names of the server\'s settings. Generated from its declarations by `make generate`."""',
        "",
        f"TRAINING = {_names(SearchRequest)}",
        f"STREAM = {_names(StreamSettings)}",
    ]
    return "\n".join(lines)


if __name__ == "__main__":
    print(source())
