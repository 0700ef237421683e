"""The stored form of a model, for runs and streams alike. An older format is upgraded here as it is opened."""

from typing import Any

from pydantic import BaseModel

from solvers import KernelExpansion, Model, registry
from solvers.calibration import Calibration
from solvers.models import sets
from solvers.reductions.classes import ClassReduction
from solvers.reductions.scorer import Scorer
from webapp.errors import WrongState
from webapp.features.encoder import Encoder
from webapp.predicting.predictor import Predictor
from webapp.predicting.usual import UsualValues
from webapp.storage.archive import Archive
from webapp.tasks import registry as tasks

FORMAT = 2


class _Manifest(BaseModel):
    solver: str
    solver_kind: str
    parameters: dict[str, Any]
    task_name: str
    task: dict[str, Any]
    encoder: Encoder
    model_kind: str


def dump(predictor: Predictor) -> bytes:
    """In the present format."""
    manifest = _Manifest(
        solver=predictor.solver,
        solver_kind=predictor.solver_kind,
        parameters=predictor.parameters,
        task_name=predictor.task.name,
        task=predictor.task.model_dump(mode="json"),
        encoder=predictor.encoder,
        model_kind=predictor.scorer.models.kind,
    )
    archive = Archive(FORMAT, manifest.model_dump(mode="json"), {})
    archive.put_groups("model", predictor.scorer.models.groups())
    archive.put_groups("state", predictor.states)
    if predictor.calibration:
        archive.put_groups("calibration", [predictor.calibration.arrays()])
    if predictor.usual:
        archive.put_groups("usual", [predictor.usual._asdict()])
    return archive.dump()


def load(content: bytes) -> Predictor:
    """From any format up to the present one."""
    archive = Archive.load(content, "model", FORMAT)
    try:
        while archive.format < FORMAT:
            UPGRADES[archive.format](archive)
            archive.format += 1
        return _predictor(archive)
    except ValueError as error:
        raise WrongState(f"{archive.manifest['solver']} stored a model that cannot be right. {error}") from None


def _predictor(archive: Archive) -> Predictor:
    manifest = _Manifest.model_validate(archive.manifest)
    if manifest.model_kind not in Model.kinds:
        registry.discover()
    if manifest.model_kind not in Model.kinds:
        raise WrongState(f"This model needs the plugin that provides {manifest.solver}. Install it again.")
    task = tasks.named(manifest.task_name).model_validate(manifest.task)
    models = sets.restore(manifest.model_kind, archive.take_groups("model"))
    reduction = task.reduction(manifest.solver_kind)
    calibration = None
    if stored := archive.take_groups("calibration"):
        assert isinstance(reduction, ClassReduction)
        calibration = Calibration.from_arrays(reduction, stored[0])
    usual = archive.take_groups("usual")
    return Predictor(
        solver=manifest.solver,
        solver_kind=manifest.solver_kind,
        parameters=manifest.parameters,
        task=task,
        encoder=manifest.encoder,
        scorer=Scorer(models, reduction),
        states=archive.take_groups("state"),
        calibration=calibration,
        usual=UsualValues(**usual[0]) if usual else None,
    )


def _upgrade_format_1(archive: Archive) -> None:
    """It knew only classes, and kept a copy of a support vector for each pair of classes that used it."""
    manifest = archive.manifest
    manifest["task_name"] = "classification"
    manifest["task"] = {name: manifest.pop(name) for name in ("target", "classes", "class_weights")}
    manifest["solver_kind"] = "batch" if manifest.pop("scheme") == "one-against-one" else "online"
    manifest["model_kind"] = manifest.pop("kind")
    if manifest["model_kind"] == KernelExpansion.kind:
        models = [KernelExpansion.from_arrays(group) for group in archive.take_groups("model")]
        archive.put_groups("model", sets.KernelSet.of(models).groups())


UPGRADES = {1: _upgrade_format_1}
"""Each brings a format to the next."""
