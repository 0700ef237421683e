import contextlib
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import requests

import solvers
from marginlab_client import MarginlabError
from tests import data

TABLE = data.frame(600)


@pytest.fixture
def stream(lab):
    return lab.create_stream("scw1", target="label", classes=[data.A, data.B], scaling="none")


def send(lab, stream, table, key):
    url = f"{lab.connection.url}/api/v1/{stream.path('learn/')}"
    headers = {"Authorization": f"Bearer {lab.token}"}
    return requests.post(url, json={"rows": table.to_dict("records")}, headers=headers | {"Idempotency-Key": key})


def test_equals_one_pass_however_it_is_batched(stream):
    for part in (TABLE[:1], TABLE[1:2], TABLE[2:]):
        stream.learn(part)
    expected = solvers.create("scw1").fit(TABLE.iloc[:, :3], TABLE.label)
    assert (stream.rows, stream.mistakes, stream.updates) == (600, expected.mistakes_, expected.updates_)
    np.testing.assert_allclose(stream.predict(TABLE).score, expected.decision_function(TABLE.iloc[:, :3]), atol=1e-9)


def test_a_bad_batch_changes_nothing(stream):
    before = stream.learn(TABLE[:50]).model()
    with pytest.raises(MarginlabError, match="Row 50 has the label “z”"):
        stream.learn(TABLE[50:100].assign(label=[data.A] * 49 + ["z"]))
    assert (stream.refresh().rows, stream.model()) == (50, before)


def test_concurrent_senders_and_retries_lose_and_repeat_nothing(lab, stream):
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda at: send(lab, stream, TABLE[at // 2 * 20 :][:20], f"key {at // 2}"), range(60)))
    assert all(reply.ok for reply in replies) and stream.refresh().rows == 600
    assert send(lab, stream, TABLE[:7], "key 0").status_code == 409


def test_an_acknowledged_batch_survives_sigkill_and_its_rows_are_nowhere(deployment, stream):
    stream.learn(TABLE).learn(TABLE[:3].assign(x1=123.456789))
    send(deployment.lab, stream, TABLE[:3].assign(remark="private words"), "with an extra column")
    before = stream.model()
    deployment.server.kill()
    deployment.revive()
    assert (stream.refresh().rows, stream.model()) == (606, before)
    for path in deployment.folder.rglob("*"):
        with contextlib.suppress(FileNotFoundError, IsADirectoryError):  # journals come and go
            assert not re.search(rb"private words|123\.456789", path.read_bytes()), path


def test_a_small_first_batch_is_refused_with_the_ways_out(lab):
    table = data.mixed()
    start = {"target": "label", "classes": [data.A, data.B]}
    with pytest.raises(MarginlabError, match=r"30 rows or more.* declare .* from a run"):
        lab.create_stream("arow", **start).learn(table[:5])
    declared = {"x1": {"mean": 50, "deviation": 10}, "colour": {"categories": ["red", "green", "blue"]}}
    assert lab.create_stream("arow", features=declared, **start).learn(table[:1]).rows == 1
    assert (
        lab.create_stream("arow", **start).learn(table[1:17].iloc[list(range(16)) * 2]).refresh().features
        == list(table)[:-1]
    )


def test_identifiers_in_a_first_batch_are_not_kept_as_categories(lab):
    stream = lab.create_stream("arow", target="label", classes=[data.A, data.B])
    with pytest.warns(UserWarning, match="Left out .* “email”"):
        stream.learn(TABLE[:40].assign(email=[f"person{at}@example.org" for at in range(40)]))
    assert "person" not in str(stream.model())


def test_goes_on_from_a_run(lab):
    settings = {"scaling": "none", "shuffle": False, "test_fraction": 0}
    stream = lab.upload(TABLE[:300]).train("arow", **settings).stream().learn(TABLE[300:])
    whole = lab.upload(TABLE).train("arow", **settings)
    np.testing.assert_allclose(stream.predict(TABLE).score, whole.predict(TABLE).score, atol=1e-9)
