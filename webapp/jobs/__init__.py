"""Background work: one protocol for every kind of job, on Celery."""
