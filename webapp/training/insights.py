"""What turns a classifier's scores into decisions: probabilities, the tallies that a cut needs, and what matters."""

from dataclasses import dataclass, replace

from solvers.calibration import Calibration, HeldOut
from solvers.fitting import Fitted
from webapp.schemas.runs import RunSettings
from webapp.tasks import reliability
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


@dataclass(frozen=True)
class Insights:
    """`outcomes` are the judged ones, with their probabilities."""

    calibration: Calibration
    held_out: HeldOut
    outcomes: Outcomes
    importance: dict[str, float]
    responses: list[Response]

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
        of_folds = self.calibration.probabilities(self.held_out.part_scores)
        return replace(
            evidence,
            tally=Tally.of(probabilities[:, 1], targets == 1, threshold),
            fold_tally=Tally.of(of_folds[:, 1], self.held_out.targets == 1, threshold, self.held_out.weights),
        )


def find(fitted: Fitted, data: Data, judged: Outcomes, settings: RunSettings, progress: Progress) -> Insights:
    """`judged` are the outcomes of the test rows, or with none of the training rows."""
    progress(0, "Calibrating the probabilities")
    calibration, held_out = trainer.calibrate(fitted, data, settings, between(0, CALIBRATED, progress))
    judged = outcomes.with_probabilities(judged, data.judged, fitted.scorer, calibration)
    progress(CALIBRATED, "Finding what matters")
    study = Study(fitted.scorer.models, calibration, data)
    importance = study.importance(between(CALIBRATED, WEIGHED, progress))
    responses = study.responses(importance, between(WEIGHED, 1, progress))
    return Insights(calibration, held_out, judged, importance, responses)
