"""A copy of everything in one ZIP file, which loads into SQLite or PostgreSQL and into local or S3 storage."""

import json
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from webapp.errors import UserError, WrongState, require_format
from webapp.models import Dataset, Job, Prediction, Run, Secret, Status, Worker

FORMAT = 1
TRIES = 3
Table = type[models.Model]


def write(path: Path) -> None:
    """Safe while the server runs: rows come from one snapshot, and a job's files never change once it names them."""
    draft = path.with_name(f"{path.name}.partial")
    try:
        for _ in range(TRIES):
            try:
                _write_once(draft)
            except FileNotFoundError:
                if not draft.exists():
                    raise
                continue  # deleted since the snapshot
            draft.replace(path)
            return
        raise WrongState(
            "Stored files are missing, or kept being deleted during the backup. Try again when it is quieter."
        )
    finally:
        draft.unlink(missing_ok=True)


def _write_once(path: Path) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name in _write_rows(archive):
            with default_storage.open(name) as stored, archive.open(f"files/{name}", "w", force_zip64=True) as out:
                shutil.copyfileobj(stored, out)


def _write_rows(archive: zipfile.ZipFile) -> list[str]:
    """Returns the names of the files that the rows refer to."""
    ours = apps.get_app_config("webapp").get_models(include_auto_created=True)
    tables: list[Table] = [User, *(table for table in ours if table not in (Worker, Secret))]
    with transaction.atomic():
        if connection.vendor == "postgresql":
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        schema = MigrationExecutor(connection).loader.graph.leaf_nodes("webapp")[0][1]
        manifest = {"format": FORMAT, "schema": schema, "tables": [table._meta.label for table in tables]}
        archive.writestr("manifest.json", json.dumps(manifest))
        for table in tables:
            with archive.open(f"rows/{table._meta.label}.jsonl", "w", force_zip64=True) as out:
                out.writelines(f"{json.dumps(row)}\n".encode() for row in _dump(table))
        names = []
        for kind in (Dataset, Run, Prediction):
            for job in kind.objects.iterator(100):
                names += job.stored_files
        return names


def _dump(table: Table) -> Iterator[dict[str, Any]]:
    fields = table._meta.local_concrete_fields
    for row in table._base_manager.iterator(100):
        yield {
            field.attname: None if field.value_from_object(row) is None else field.value_to_string(row)
            for field in fields
        }


def restore(path: Path) -> None:
    """Into an empty installation. Rows load into the schema that they came from, which is then migrated."""
    if User._meta.db_table in connection.introspection.table_names() and User.objects.exists():
        raise WrongState("This installation already has accounts. Restore into an empty home folder or database.")
    try:
        with zipfile.ZipFile(path) as archive:
            _restore(archive)
    except (zipfile.BadZipFile, KeyError):
        raise UserError(f"{path} is not a whole Marginlab backup.") from None
    call_command("migrate", verbosity=0)
    Job.objects.filter(status=Status.QUEUED).update(published=None)


def _restore(archive: zipfile.ZipFile) -> None:
    manifest = json.loads(archive.read("manifest.json"))
    require_format("backup", manifest["format"], FORMAT)
    executor = MigrationExecutor(connection)
    schema = ("webapp", manifest["schema"])
    if schema not in executor.loader.graph.nodes:
        raise WrongState(f"This backup has the schema {schema[1]}, from a newer Marginlab. Upgrade to restore it.")
    targets = [schema, *executor.loader.graph.leaf_nodes("auth")]
    executor.migrate(targets)
    tables = list(map(executor.loader.project_state(targets).apps.get_model, manifest["tables"]))
    for name in archive.namelist():
        if name.startswith("files/"):
            with archive.open(name) as content:
                default_storage.delete(name.removeprefix("files/"))
                default_storage.save(name.removeprefix("files/"), File(content))
    with transaction.atomic(), connection.cursor() as cursor:
        for table in tables:
            fields = {field.attname: field for field in table._meta.local_concrete_fields}
            for line in archive.open(f"rows/{table._meta.label}.jsonl"):
                values = {
                    name: None if value is None else fields[name].to_python(value)
                    for name, value in json.loads(line).items()
                }
                table(**values).save_base(raw=True, force_insert=True)
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
