"""What a notebook is told about a score."""

import numpy as np
import pytest

from marginlab_client import ScoreWarning
from tests import data

pytestmark = pytest.mark.xdist_group("server")


@pytest.mark.parametrize("call", ["train", "cross_validate", "try_all"])
def test_a_warning_is_raised_once_at_the_caller_s_line(server, call):
    dataset = server.lab.upload(data.leaky(200))
    with pytest.warns(ScoreWarning, match="“reason” is blank") as raised:
        found = getattr(dataset, call)()
        found.wait()
        assert call != "cross_validate" or found.run.warnings
    assert [each.filename for each in raised] == [__file__]
    assert "WARNING: A column gives the answer away" in repr(found) and "reason" in found._repr_html_()
    assert dataset.train(**found.warnings[0]["fix"]["settings"]).warnings == []


@pytest.mark.parametrize("classes", [2, 3])
def test_a_stream_counts_what_predicting_each_batch_first_would_have_got(server, classes):
    table = data.frame(1200, classes=classes)
    stream = server.lab.create_stream("perceptron", target="label", classes=data.CLASSES[:classes]).learn(table[:200])
    wrong = stream.batch_mistakes
    assert wrong == np.count_nonzero(table.label[:200] != data.A)
    for start in range(200, 1200, 200):
        batch = table[start : start + 200]
        wrong += np.count_nonzero(stream.predict(batch).prediction != batch.label)
        stream.learn(batch)
    assert stream.batch_mistakes == wrong != stream.mistakes
    end = stream.curve().loc[1200]
    assert [end.accuracy_before_batch, end.accuracy_row_by_row] == pytest.approx(
        [1 - wrong / 1200, 1 - stream.mistakes / 1200], abs=1e-6
    )
    assert "Before each batch" in [line.name for line in stream.figure().data]


def test_a_stream_of_sorted_rows_is_warned(server):
    stream = server.lab.create_stream("arow", target="label", classes=[data.A, data.B])
    with pytest.warns(ScoreWarning, match="sorted by class"):
        stream.learn(data.frame(400).sort_values("label"))
