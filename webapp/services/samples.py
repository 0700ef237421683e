"""Small datasets to try, each with the settings that show its point."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from django.contrib.auth.models import User
from django.core.files.base import ContentFile

from webapp.errors import NotFound
from webapp.models import Comparison, Dataset, Run, Status
from webapp.services import comparisons, datasets, naming, runs
from webapp.tables.writing import export

Columns = dict[str, Any]


class SampleDataset(NamedTuple):
    """A dataset on the home page."""

    title: str
    lesson: str
    make: Callable[[], Columns]
    settings: dict[str, Any]
    compare: str = ""
    """A kind of solver, if the point lies in comparing all of them."""
    hint: str = ""


def _plane(points: np.ndarray, classes: Any) -> Columns:
    return {"x1": points[:, 0].round(3), "x2": points[:, 1].round(3), "label": list(classes)}


def _cloud(mean: list[float], rows: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).multivariate_normal(mean, [[1, 0.8], [0.8, 1]], rows, method="cholesky")


def clouds() -> Columns:
    """Two classes that a line separates."""
    return _plane(np.vstack([_cloud([-1, 2], 50, 1), _cloud([1, -1], 50, 2)]), ["up"] * 50 + ["down"] * 50)


def outliers() -> Columns:
    """The two clouds, with more rows far out on one's own side."""
    far = _plane(_cloud([8, -8], 15, 3), ["down"] * 15)
    near = clouds()
    return {name: [*near[name], *far[name]] for name in near}


def noisy_labels() -> Columns:
    """Two clouds that overlap, with a tenth of the labels flipped."""
    flipped = np.random.default_rng(6).random(1000) < 0.1
    classes = np.where((np.arange(1000) < 500) != flipped, "up", "down")
    return _plane(np.vstack([_cloud([-0.6, 0.6], 500, 4), _cloud([0.6, -0.6], 500, 5)]), classes.tolist())


def moons() -> Columns:
    """Two interleaved half circles."""
    from sklearn.datasets import make_moons

    points, classes = make_moons(300, noise=0.16, random_state=0)
    return _plane(points, np.array(["upper", "lower"])[classes].tolist())


def _bundled(name: str, target: str) -> Columns:
    from sklearn import datasets as bundled

    found = getattr(bundled, f"load_{name}")()
    return dict(zip(map(str, found.feature_names), found.data.T, strict=True)) | {
        target: found.target_names[found.target].tolist()
    }


AS_GIVEN = {"scaling": "none", "test_fraction": 0}
HARD_LINE = {"solver": "smo", "parameters": {"kernel": "linear", "margin": "hard"}, **AS_GIVEN}
SAMPLES = {
    "clouds": SampleDataset("Two clouds", "A hard margin, held by three support vectors.", clouds, HARD_LINE),
    "outliers": SampleDataset(
        "Far outliers",
        "They drag least squares, and leave the SVM where it was.",
        outliers,
        HARD_LINE,
        "batch",
        "The far rows are on their own class's side. "
        "Every SVM ignores them; the least-squares line is pulled into the near cloud.",
    ),
    "moons": SampleDataset(
        "Two moons",
        "No line will do, so a kernel bends the boundary.",
        moons,
        {"solver": "smo", "parameters": {"C": 10}},
    ),
    "noisy-labels": SampleDataset(
        "Noisy labels",
        "One label in ten is wrong. See which online learners hold.",
        noisy_labels,
        {},
        "online",
        "Look at the mistakes while learning: "
        "a learner that insists on every label is thrown by each wrong one, and its soft forms are not.",
    ),
    "iris": SampleDataset(
        "Iris", "Three species from four measurements (Fisher).", lambda: _bundled("iris", "species"), {}
    ),
    "breast-cancer": SampleDataset(
        "Breast cancer",
        "Thirty features, seen in the margin view (Wolberg et al.).",
        lambda: _bundled("breast_cancer", "diagnosis"),
        {},
    ),
    "digits": SampleDataset(
        "Digits",
        "Ten classes of 8 × 8 handwriting (Alpaydin and Kaynak).",
        lambda: _bundled("digits", "label"),
        {},
    ),
}


def named(name: str) -> SampleDataset:
    """The sample whose address has this name."""
    if name not in SAMPLES:
        raise NotFound("There is no such sample.")
    return SAMPLES[name]


def as_csv(sample: SampleDataset) -> bytes:
    """The file that is uploaded for it."""
    return export.as_csv(sample.make())


def train(user: User, sample: SampleDataset, dataset: Dataset) -> Run | Comparison:
    """Start what shows the sample's point, on the user's copy of it."""
    values = {"dataset": dataset.pk, "name": sample.title, **sample.settings}
    if not sample.compare:
        return runs.start(user, values)
    comparison = comparisons.try_all(user, values, sample.compare, values.get("parameters", {}))
    naming.change(user, comparison, {"comment": sample.hint})
    return comparison


def add(user: User, sample: SampleDataset) -> Dataset:
    """The user's copy of the sample, made if they have none."""
    content = as_csv(sample)
    copies = Dataset.objects.filter(owner=user, name=sample.title, upload_bytes=len(content), status=Status.SUCCEEDED)
    return copies.first() or datasets.upload(user, ContentFile(content, sample.title), {})
