"""Reads a test or prediction file by the training file's rules, where it was read otherwise on its own."""

from collections.abc import Sequence

from webapp.tables.columns import Column
from webapp.tables.encoding import CategoryFeature, Feature
from webapp.tables.options import ReadOptions


def options_like(known: Sequence[Column | Feature], columns: list[Column], options: ReadOptions) -> ReadOptions:
    """On their own, the codes 01 and 02 look like numbers, and 1.234 like a decimal."""
    found = {column.name: column for column in columns}
    both = [(each, found[each.name]) for each in known if each.name in found]
    words = {
        each.name: "string" for each, column in both if each.type in ("category", "text") and column.type == "number"
    }
    changes: dict[str, object] = {"types": options.types | words}
    if not any(column.decimal for column in columns) and any(
        each.decimal == "," for each, _ in both if not isinstance(each, CategoryFeature)
    ):
        changes["decimal"] = ","
    if "missing" not in options.model_fields_set and both:
        changes["missing"] = both[0][0].marks
    return options.model_copy(update=changes)
