"""What an SVM adds to a run: its support vectors and its certificate."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from solvers.dual.solution import SvmFit, svm_fits
from solvers.fitting import Fitted
from solvers.matrix import Array
from webapp.tasks.summary import Summary
from webapp.training.evidence import History

PLOTTED_HISTORIES = 12


@dataclass(frozen=True)
class Support:
    """The arrays have one entry for each part and each of its support vectors."""

    fits: list[SvmFit]
    part: Array
    row: Array
    """Among the training rows."""
    alpha: Array
    margin: Array
    inside: Array
    histories: list[History]
    """Of the parts that took longest."""

    @classmethod
    def of(cls, fitted: Fitted) -> Self | None:
        """None unless every part was solved as an SVM."""
        fits = svm_fits(fitted.fits)
        if not fits:
            return None
        chosen = [np.flatnonzero(fit.multipliers) for fit in fits]

        def gathered(arrays: list[Array]) -> Array:
            return np.concatenate([array[own] for array, own in zip(arrays, chosen, strict=True)])

        multipliers = gathered([fit.multipliers for fit in fits])
        slowest = sorted(range(len(fits)), key=lambda part: -len(fits[part].history))[:PLOTTED_HISTORIES]
        classes_of = fitted.scorer.reduction.classes_of
        return cls(
            fits=fits,
            part=np.repeat(np.arange(len(fits), dtype=np.int32), [len(own) for own in chosen]),
            row=gathered(fitted.rows),
            alpha=np.abs(multipliers),
            margin=np.sign(multipliers) * gathered([fit.scores for fit in fits]),
            inside=gathered([fit.at_bound for fit in fits]),
            histories=[History(pair=classes_of(part), points=fits[part].history) for part in slowest],
        )

    def add_to(self, summary: Summary) -> None:
        """Set the certificate's fields. A sum is left out if any part lacks its term."""
        certificates = [fit.certificate for fit in self.fits]
        summary.support_vectors = len(np.unique(self.row))
        summary.inside_margin = len(np.unique(self.row[self.inside]))
        summary.on_margin = summary.support_vectors - summary.inside_margin
        summary.objective = sum(each.objective for each in certificates)
        summary.kkt_violation = max(each.kkt_violation for each in certificates)
        if all(each.primal_objective is not None for each in certificates):
            summary.primal_objective = sum(each.primal_objective or 0 for each in certificates)
            summary.duality_gap = sum(each.duality_gap or 0 for each in certificates)
        if len(certificates) == 1 and certificates[0].margin_width:
            summary.margin_width = certificates[0].margin_width
