"""Starting a run."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Generic

from django.contrib.auth.models import User

from solvers import registry
from webapp.errors import UserError, listed, validated
from webapp.jobs import protocol
from webapp.models import Dataset, Run
from webapp.schemas.runs import DEFAULT_SOLVER, RunRequest, Settings, build_solver
from webapp.services import datasets, permissions, quotas
from webapp.services.permissions import Action
from webapp.training import checks, names, resolution


@dataclass(frozen=True)
class Resolved(Generic[Settings]):
    """The checked settings of a run or a search, with the datasets that they name."""

    settings: Settings
    dataset: Dataset
    test_dataset: Dataset | None

    def row_fields(self) -> dict[str, Any]:
        """Those that a run and a search share."""
        return {
            "dataset": self.dataset,
            "test_dataset": self.test_dataset,
            "solver": self.settings.solver,
            "settings": self.settings.model_dump(mode="json", exclude={"name"}),
        }


def resolve(user: User, request: Settings) -> Resolved[Settings]:
    """Find the datasets, check the settings against them, and fill in the defaults."""
    given = [*request.parameters, *(getattr(request, "grid", None) or {})]
    if "solver" not in request.model_fields_set and set(given) - registry.get(DEFAULT_SOLVER).model_fields.keys():
        raise UserError(
            f"No solver is named for {listed(given)}. The default is now {DEFAULT_SOLVER}, which "
            'chooses its own parameters; for the former default, give solver="smo".',
            field="solver",
        )
    dataset = datasets.surveyed(permissions.find(user, Action.TRAIN, Dataset, request.dataset, "dataset"))
    test = None
    test_columns = None
    if request.test_dataset:
        test = datasets.with_rows(permissions.find(user, Action.TRAIN, Dataset, request.test_dataset, "test_dataset"))
        if test.names_its_columns:  # another is checked as it is read
            test_columns = test.described
    return Resolved(resolution.resolve(request, dataset.described, dataset.target or "", test_columns), dataset, test)


def start(user: User, values: Any, unless: Iterable[Run] = ()) -> Run:
    """Check a `RunRequest`, and queue it; `unless` one of these runs has the same settings, and is given instead."""
    resolved = resolve(user, validated(RunRequest, values))
    settings = resolved.settings
    fields = resolved.row_fields()
    if twin := next((run for run in unless if run.settings == fields["settings"]), None):
        return twin
    checks.check_size(build_solver(settings.solver, settings.parameters), settings, resolved.dataset.by_name)
    quotas.check_room(user)
    name = settings.name.strip() or names.of_run(settings)
    run = Run.objects.create(owner=user, name=name, **fields)
    protocol.submit(run)
    return run
