"""A comparison."""

from django.db import models

from webapp.models.fields import JSONText
from webapp.models.owned import Owned, Shareable
from webapp.models.run import Run


class Comparison(Owned, Shareable):
    """Some of one user's runs. Its leaderboard is worked out when it is shown."""

    plural = "comparisons"

    runs = models.ManyToManyField(Run, related_name="comparisons")
    notes = JSONText(default=list)
