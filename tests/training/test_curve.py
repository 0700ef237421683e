import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from webapp.tasks.curve import MOST_BUCKETS, Curve


def test_a_brief_dip_survives_the_thinning():
    labels = np.zeros(200_000, int)
    curve = Curve(window=200, class_counts=[0, 0])
    predicted = labels.copy()
    predicted[123_450:123_600] = 1
    curve.add(labels, predicted)
    lines = curve.lines()
    assert len(lines.rows) <= MOST_BUCKETS
    assert lines.lowest.min() == 0.25
    assert abs(lines.rows[lines.lowest.argmin()] - 123_600) < 1000


@given(st.lists(st.integers(1, 2999), max_size=8, unique=True))
def test_batches_do_not_change_the_curve(cuts):
    labels, predicted = np.random.default_rng(0).integers(3, size=(2, 3000))
    whole, pieces = (Curve(window=50, class_counts=[0] * 3) for _ in range(2))
    whole.add(labels, predicted)
    for part in np.split(np.arange(3000), sorted(cuts)):
        pieces.add(labels[part], predicted[part])
    assert pieces == whole
    assert whole.lines().cumulative[-1] == np.mean(labels == predicted)


def test_the_baseline_knows_only_earlier_rows():
    curve = Curve(window=2, class_counts=[0, 0])
    curve.add(np.array([1, 1, 0, 0, 0]), np.zeros(5, int))
    assert curve.lines().baseline.tolist() == [0, 1 / 2, 1 / 3, 1 / 4, 2 / 5]
    assert curve.lines().repeat.tolist() == [0, 1 / 2, 1 / 3, 2 / 4, 3 / 5]
