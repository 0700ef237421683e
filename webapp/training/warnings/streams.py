"""The warnings of a stream. Its rows are gone, so none has a fix to press."""

from webapp.tasks import class_warnings
from webapp.tasks.curve import Curve
from webapp.tasks.summary import ResultWarning
from webapp.training.warnings import order

FEWEST_BATCHES = 5  # the first meets an untrained model
FEWEST_ROWS = 500


def find(curve: Curve, batches: int, accuracy: float | None) -> list[ResultWarning]:
    """`accuracy` is that of the model as it stood before each batch."""
    if is_sorted := order.of_stream(curve):
        return [is_sorted]
    baseline = curve.commonest_share()
    if accuracy is None or baseline is None or baseline == 1 or batches < FEWEST_BATCHES or curve.rows < FEWEST_ROWS:
        return []
    if (accuracy - baseline) / (1 - baseline) >= class_warnings.NO_SKILL:
        return []
    message = f"Always answering the commonest class gets {baseline:.1%} right, and the model got {accuracy:.1%}."
    return [ResultWarning(code="no_better_than_guessing", title="No better than guessing", message=message, fix=None)]
