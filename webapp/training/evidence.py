"""What the figures are drawn from: a sample of rows, the support vectors and some series."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from solvers.classifier import Classifier
from solvers.models import Array
from webapp.tables.encoding import NumberFeature
from webapp.training import archive
from webapp.training.data import Data, Part
from webapp.training.outcome import Outcome

MOST_POINTS, MOST_CELLS = 2500, 2_000_000
RANKED_ROWS, RANKED_CLASSES, CURVE_POINTS = 50_000, 10, 150


@dataclass(frozen=True)
class Evidence:
    """`arrays` holds the sampled points (`X`, `label`, `row`, `test`) and `typical`, a row of usual values.

    For an SVM it adds the points that each model rings (`ring_*`) and every support vector (`support_*`);
    for a linear online learner, `snapshots`.
    """

    records: dict[str, Any]
    arrays: dict[str, Array]

    def dump(self) -> bytes:
        return archive.dump(self.records, self.arrays)

    @classmethod
    def load(cls, content: bytes) -> Self:
        return cls(*archive.load(content))


def gather(data: Data, outcome: Outcome, wrong: Array, test_scores: Array | None) -> Evidence:
    """`wrong` marks the mistakes among the training rows and then the test rows."""
    train, test, support = data.train, data.test, outcome.support
    chosen = _sample(wrong, np.unique(support.row) if support else np.empty(0, int), data.encoder.width)
    in_train, in_test = chosen[chosen < len(train)], chosen[chosen >= len(train)] - len(train)
    arrays = {
        "X": np.vstack([train.X[in_train], test.X[in_test]]),
        "label": np.append(train.labels[in_train], test.labels[in_test]),
        "row": np.append(train.positions[in_train], test.positions[in_test]) + 1,
        "test": chosen >= len(train),
        "typical": _typical(data),
    }
    if support:
        drawn = np.isin(support.row, in_train)
        arrays["ring_point"] = np.searchsorted(in_train, support.row[drawn])
        arrays["ring_model"], arrays["ring_inside"] = support.model[drawn], support.inside[drawn]
        strongest = np.argsort(-support.alpha, kind="stable")
        _, first = np.unique(train.positions[support.row[strongest]], return_index=True)
        entry = strongest[first]
        arrays["support_row"] = train.positions[support.row[entry]] + 1
        arrays["support_label"] = train.labels[support.row[entry]]
        arrays["support_alpha"], arrays["support_margin"] = support.alpha[entry], support.margin[entry]
    if outcome.snapshots is not None:
        arrays["snapshots"] = outcome.snapshots
    judged, scores = (test, test_scores) if len(test) else (train, outcome.train_scores)
    rankings = _rankings(outcome.classifier, judged, scores)
    return Evidence(outcome.records | {"rows": len(wrong), "rankings": rankings}, arrays)


def _sample(wrong: Array, support: Array, width: int) -> Array:
    """A random sample, with room kept for mistakes and support vectors, which may be too rare to be drawn by chance."""
    size, random = min(MOST_POINTS, max(200, MOST_CELLS // width)), np.random.default_rng(0)
    if len(wrong) <= size:
        return np.arange(len(wrong))
    groups = [(np.flatnonzero(wrong), size // 10), (support, size // 5), (np.arange(len(wrong)), size * 7 // 10)]
    return np.unique(np.concatenate([random.choice(rows, min(room, len(rows)), False) for rows, room in groups]))


def _typical(data: Data) -> Array:
    """The median of each number and the commonest of each category."""
    X = data.train.X[:: data.train.X.size // 200_000 + 1]
    typical = np.zeros(X.shape[1])
    for feature, span in zip(data.encoder.features, data.encoder.spans, strict=True):
        if isinstance(feature, NumberFeature):
            typical[span] = np.median(X[:, span])
        else:
            typical[span.start + X[:, span].sum(axis=0).argmax()] = 1
    return typical


def _rankings(classifier: Classifier, part: Part, scores: Array | None) -> list[dict[str, Any]]:
    """ROC and precision-recall curves: of the positive class, or of each of the commonest against the rest."""
    from sklearn import config_context, metrics

    stride = len(part) // RANKED_ROWS + 1
    scores = classifier.scores(part.X[::stride]) if scores is None else scores[::stride]
    labels, rankings = part.labels[::stride], []
    commonest = np.argsort(-np.bincount(labels), kind="stable")[:RANKED_CLASSES]
    for label in [1] if scores.ndim == 1 else sorted(commonest.tolist()):
        truth = labels == label
        if truth.all() or not truth.any():
            continue
        with config_context(assume_finite=True, skip_parameter_validation=True):
            false, true, _ = metrics.roc_curve(
                truth, scores if scores.ndim == 1 else scores[:, label], drop_intermediate=False
            )
        share = truth.mean()
        precision = true[1:] * share / (true[1:] * share + false[1:] * (1 - share))
        kept = np.unique(np.searchsorted(false + true, np.linspace(0, 2, CURVE_POINTS)).clip(1, len(true) - 1))
        rankings.append(
            {
                "class": label,
                "share": float(share),
                "area": float(np.trapezoid(true, false)),
                "average_precision": float(np.diff(true) @ precision),
                "false": false[kept].round(4).tolist(),
                "true": true[kept].round(4).tolist(),
                "precision": precision[kept - 1].round(4).tolist(),
            }
        )
    return rankings
