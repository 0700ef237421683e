"""The model as public JSON. docs/formats.md describes it, with the formula that programs compute from it."""

from typing import Any

from solvers import Model
from webapp.predicting.predictor import Predictor

FORMAT = 1


def as_json(predictor: Predictor) -> dict[str, Any]:
    """Each of its models stands alone, with a copy of its own support vectors."""
    models = [_model(model) for model in predictor.scorer.models]
    return {
        "format": FORMAT,
        "solver": predictor.solver,
        "parameters": predictor.parameters,
        "target": predictor.task.target,
        "features": [feature.export() for feature in predictor.encoder.features],
        **predictor.task.export(predictor.solver_kind, models),
    }


def _model(model: Model) -> dict[str, Any]:
    return {"kind": model.kind} | {name: array.tolist() for name, array in model.arrays().items()}
