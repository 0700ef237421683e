"""Database rows."""

from webapp.models.accounts import ApiToken, Invitation
from webapp.models.comparison import Comparison
from webapp.models.dataset import Dataset
from webapp.models.job import Job, Status
from webapp.models.operation import Secret, Worker
from webapp.models.owned import Owned, Shareable
from webapp.models.prediction import Prediction
from webapp.models.run import Run
from webapp.models.search import Fold, Search
from webapp.models.stream import Receipt, Stream

__all__ = [
    "ApiToken",
    "Comparison",
    "Dataset",
    "Fold",
    "Invitation",
    "Job",
    "Owned",
    "Prediction",
    "Receipt",
    "Run",
    "Search",
    "Secret",
    "Shareable",
    "Status",
    "Stream",
    "Worker",
]
