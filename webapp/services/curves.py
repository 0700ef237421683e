"""The online accuracy curve of a run or a stream, as a table."""

import pyarrow as pa

from webapp.errors import NotFound
from webapp.models import Run, Stream
from webapp.services import loading, permissions
from webapp.services.permissions import Action, Visitor
from webapp.tables.writing import export
from webapp.tasks.curve import Curve

DIGITS = 6


def as_csv(visitor: Visitor, item: Run | Stream) -> bytes:
    """Every point of the figure, from the first row to the last."""
    permissions.require(visitor, Action.VIEW, item)
    if isinstance(item, Stream):
        curve: Curve | None = Curve.model_validate(item.curve)
    else:
        curve = loading.plot_data(item).evidence.series.curve
    if curve is None:
        raise NotFound("Only an online learner has a curve.")
    columns = curve.as_columns()
    return export.as_csv({name: pa.array(values.round(DIGITS), from_pandas=True) for name, values in columns.items()})
