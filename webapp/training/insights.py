"""What turns a classifier's scores into decisions: probabilities, the tallies that a cut needs, and what matters."""

from dataclasses import dataclass, replace

import numpy as np

from solvers import matrix, sampling
from solvers.calibration import Calibration, HeldOut
from solvers.fitting import Fitted
from webapp.schemas.runs import RunSettings
from webapp.tasks import class_metrics, reliability
from webapp.tasks.base import Outcomes
from webapp.tasks.cuts import Tally
from webapp.training import outcomes, trainer
from webapp.training.data import Data
from webapp.training.evidence import Evidence, Response
from webapp.training.importance import Study
from webapp.training.progress import Progress, between

CALIBRATED = 0.5
WEIGHED = 0.8
"""The share of the work that is done at each stage's end."""
KNOWN_BY_HEART = 0.85  # the log loss on its own rows, over that on held-out ones
FEWEST_ROWS = 1000
TIE_DIGITS = 10  # equal rows may differ beyond this, by the order of their sums
WEIGHTED = "An answer always has the highest probability, so class weights overstate that of a class that they favour."


@dataclass(frozen=True)
class Insights:
    """`outcomes` are the judged ones, with their probabilities."""

    calibration: Calibration
    training_tally: Tally | None
    outcomes: Outcomes
    importance: dict[str, float]
    responses: list[Response]
    notes: list[str]

    def added_to(self, evidence: Evidence) -> Evidence:
        """With what the figures and the cut need."""
        probabilities = self.outcomes.probabilities
        assert probabilities is not None
        targets = self.outcomes.targets[:: self.outcomes.stride]
        added = {"reliability": reliability.bins(targets, probabilities), "responses": self.responses}
        evidence = replace(evidence, series=evidence.series.model_copy(update=added))
        threshold = self.calibration.threshold
        if threshold is None:
            return evidence
        tally = Tally.of(probabilities[:, 1], targets == 1, threshold)
        return replace(evidence, tally=tally, training_tally=self.training_tally)


def find(fitted: Fitted, data: Data, judged: Outcomes, settings: RunSettings, progress: Progress) -> Insights:
    """`judged` are the outcomes of the test rows, or with none of the training rows."""
    progress(0, "Calibrating the probabilities")
    calibration, held_out, caveat = trainer.calibrate(fitted, data, settings, between(0, CALIBRATED, progress))
    judged = outcomes.with_probabilities(judged, data.judged, fitted.scorer, calibration)
    progress(CALIBRATED, "Finding what matters")
    study = Study(fitted.scorer.models, calibration, data)
    importance = study.importance(between(CALIBRATED, WEIGHED, progress))
    responses = study.responses(importance, between(WEIGHED, 1, progress))
    notes = [caveat] if caveat else []
    if calibration.threshold is None and settings.class_weight != "none":
        notes.append(WEIGHTED)
    return Insights(
        calibration, _training_tally(fitted, data, calibration, held_out), judged, importance, responses, notes
    )


def _training_tally(fitted: Fitted, data: Data, calibration: Calibration, held_out: HeldOut) -> Tally | None:
    """How new rows will spread over the probabilities.

    The model's own rows tell that best, as their ties and near ties are its own; unless it knows them by heart.
    """
    if calibration.threshold is None:
        return None
    rows, weights = sampling.by_class(data.train.targets, max(FEWEST_ROWS, len(held_out.targets)))
    known = fitted.training_scores()
    scores = fitted.scorer.scores(matrix.take(data.train.X, rows)) if known is None else known[rows]
    own = HeldOut(scores[None], data.train.targets[rows], weights)

    def loss(scored: HeldOut) -> float:
        losses = class_metrics.losses(scored.targets, calibration.probabilities(scored.part_scores))
        return float(np.average(losses, weights=scored.weights))

    chosen = held_out if len(held_out.targets) and loss(own) < KNOWN_BY_HEART * loss(held_out) else own
    probabilities = calibration.probabilities(chosen.part_scores)[:, 1].round(TIE_DIGITS)
    return Tally.of(probabilities, chosen.targets == 1, calibration.threshold, chosen.weights)
