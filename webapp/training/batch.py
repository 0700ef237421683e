"""Trains a batch solver, and gathers its certificate and support vectors."""

import time
from typing import Any

import numpy as np

from solvers import BatchSolver, NotSeparable, batch_host
from solvers.batch_host import Trained
from solvers.classifier import pairs
from solvers.models import Array
from webapp.errors import UserError
from webapp.training.data import Data
from webapp.training.outcome import Outcome, Progress, Support

PLOTTED_HISTORIES = 12


def train(solver: BatchSolver, data: Data, time_limit: float, progress: Progress) -> Outcome:
    part, began = data.train, time.perf_counter()
    weights = data.class_weights[part.labels]
    try:
        trained = batch_host.train(solver, part.X, part.labels, weights, time_limit=time_limit, progress=progress)
    except NotSeparable as error:
        raise UserError(str(error.renumbered((part.positions + 1).tolist())), code="not_separable") from None
    outcome = Outcome(trained.solver, trained.classifier, time.perf_counter() - began, trained.reason)
    outcome.facts["converged"] = not trained.reason
    if len(trained.fits) == 1:
        outcome.train_scores = trained.fits[0].scores
    if all(fit.certificate and fit.multipliers is not None and fit.scores is not None for fit in trained.fits):
        outcome.support = _support(trained, weights)
        outcome.facts |= _certificate(trained, outcome.support)
    slowest = sorted(zip(trained.fits, pairs(len(data.classes)), strict=True), key=lambda both: -len(both[0].history))
    histories = [{"pair": pair, "points": fit.history} for fit, pair in slowest[:PLOTTED_HISTORIES] if fit.history]
    if histories:
        outcome.records["convergence"] = histories
    return outcome


def _support(trained: Trained, weights: Array) -> Support:
    entries = []
    for at, (fit, rows) in enumerate(zip(trained.fits, trained.rows, strict=True)):
        assert fit.multipliers is not None and fit.scores is not None and fit.certificate
        chosen = np.flatnonzero(fit.multipliers)
        beta = fit.multipliers[chosen]
        load = np.abs(beta) / weights[rows[chosen]]
        inside = (load >= load.max(initial=0) * (1 - 1e-14)) & (fit.certificate.inside_margin > 0)
        entries.append(
            (np.full(len(chosen), at), rows[chosen], np.abs(beta), np.sign(beta) * fit.scores[chosen], inside)
        )
    return Support(*map(np.concatenate, zip(*entries, strict=True)))


def _certificate(trained: Trained, support: Support) -> dict[str, Any]:
    certificates = [fit.certificate for fit in trained.fits if fit.certificate]
    count, inside = len(np.unique(support.row)), len(np.unique(support.row[support.inside]))
    facts: dict[str, Any] = {"support_vectors": count, "inside_margin": inside, "on_margin": count - inside}
    for name in ("objective", "primal_objective", "duality_gap"):
        values = [getattr(certificate, name) for certificate in certificates]
        if None not in values:
            facts[name] = sum(values)
    facts["kkt_violation"] = max(certificate.kkt_violation for certificate in certificates)
    if len(certificates) == 1 and certificates[0].margin_width:
        facts["margin_width"] = certificates[0].margin_width
    return facts
