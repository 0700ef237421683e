"""A column of JSON that reads the same from every database."""

import json
from typing import Any

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper


class JSONText(models.JSONField):
    """Stored as text. PostgreSQL's own type, jsonb, reorders an object's keys and turns 1e30 into an integer."""

    def db_type(self, connection: BaseDatabaseWrapper) -> str:
        return "text"

    def get_db_prep_value(self, value: Any, connection: BaseDatabaseWrapper, prepared: bool = False) -> str:
        return json.dumps(value)
