"""The model as public JSON. docs/formats.md describes it, with the formula that programs compute from it."""

from typing import Any

from solvers import Model
from webapp.predicting.predictor import Predictor

FORMAT = 1


def as_json(predictor: Predictor, threshold: float | None = None) -> dict[str, Any]:
    """Each of its models stands alone, with a copy of its own support vectors. `threshold` is a saved cut."""
    models = [_model(model) for model in predictor.scorer.models]
    return {
        "format": FORMAT,
        "solver": predictor.solver,
        "parameters": predictor.parameters,
        "target": predictor.task.target,
        "features": [feature.export() for feature in predictor.encoder.features],
        **predictor.task.export(predictor.solver_kind, models),
        "calibration": _calibration(predictor, threshold),
    }


def _calibration(predictor: Predictor, threshold: float | None) -> dict[str, Any] | None:
    calibration = predictor.calibration
    if calibration is None:
        return None
    arrays = {name: array.tolist() for name, array in calibration.arrays().items()}
    return arrays | {
        "offsets": dict(zip(predictor.task.class_names, arrays["offsets"], strict=True)),
        "threshold": calibration.threshold if threshold is None else threshold,
    }


def _model(model: Model) -> dict[str, Any]:
    return {"kind": model.kind} | {name: array.tolist() for name, array in model.arrays().items()}
