"""What Marginlab's commands share."""

import fcntl
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from webapp.errors import UserError, WrongState

MIGRATION_LOCK = 0x6D6C6162


class MarginlabCommand(BaseCommand):
    """Brings the database up to date first, and turns each foreseeable failure into one line."""

    requires_system_checks: list[str] = []
    migrates = True

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.migrates:
                migrate()
            return super().execute(*args, **options)
        except UserError as error:
            raise CommandError(error.message) from None
        except OperationalError as error:
            raise CommandError(f"Cannot use the database: {str(error).splitlines()[0]}") from None
        except OSError as error:
            raise CommandError(error) from None


def migrate() -> None:
    """Processes that start together take turns."""
    with (settings.HOME / "migrate.lock").open("w") as lock, connection.cursor() as cursor:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        executor = MigrationExecutor(connection)
        known = executor.loader.graph
        applied = executor.loader.applied_migrations
        newer = [name for app, name in applied if app == "webapp" and (app, name) not in known]
        if newer:
            raise WrongState(f"The database has the schema {max(newer)}, from a newer Marginlab. Upgrade to open it.")
        if executor.migration_plan(known.leaf_nodes()):
            call_command("migrate", verbosity=0)
    connection.close()  # which releases the advisory lock
