from django.db import models

from webapp.models.fields import JSONText
from webapp.models.owned import Owned, Shareable
from webapp.models.run import Run


class Comparison(Owned, Shareable):
    plural = "comparisons"

    runs = models.ManyToManyField(Run, related_name="comparisons")
    notes = JSONText(default=list)
