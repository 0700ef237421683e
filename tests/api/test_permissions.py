"""The services refuse by themselves, whatever door a request came through."""

import pytest
from django.contrib.auth.models import User

from webapp.errors import NotFound
from webapp.services import (
    comparisons,
    cuts,
    datasets,
    deletion,
    jobs,
    loading,
    naming,
    predictions,
    results,
    runs,
    searches,
    sharing,
    streams,
)
from webapp.services.permissions import LinkHolder

ROWS = {"rows": [{"colour": "red", "x1": 1, "x2": 2, "x3": 3, "label": "ok"}]}


@pytest.fixture
def calls(owner, dataset, finish):
    """Each service's call on a shared item, by the narrowest role that may make it."""
    run = finish(runs.start(owner, {"dataset": dataset.pk, "solver": "scw1"}))
    other = finish(runs.start(owner, {"dataset": dataset.pk}))
    stream = streams.start(owner, {"run": run.pk})
    comparison = comparisons.create(owner, {"runs": [run.pk, other.pk]})
    prediction = finish(predictions.start(owner, {"run": run.pk, "dataset": dataset.pk}))
    search = searches.start(owner, {"dataset": dataset.pk})
    sampled = loading.plot_data(run).sample
    for item in (run, stream, comparison):
        sharing.share(owner, item, {"link": True, "team": True})
        item.link_token = "sent"
    return {
        "link holder": [
            lambda who: results.result(who, run),
            lambda who: results.figure(who, run, "boundary"),
            lambda who: results.support_vectors(who, run),
            lambda who: cuts.evaluate(who, run, {"threshold": 0.2}),
            lambda who: streams.figure(who, stream, "online-accuracy"),
            lambda who: comparisons.figure(who, comparison, f"boundary-{other.pk}"),
        ],
        "teammate": [
            lambda who: results.figure(who, run, "boundary", {"x": "x1", "y": "x2"}),
            lambda who: results.slice_features(who, run),
        ],
        "owner": [
            lambda who: results.result(who, other),
            lambda who: results.model(who, run),
            lambda who: predictions.predict(who, run, ROWS),
            lambda who: predictions.explain_point(who, run, int(sampled.row[0]), False),
            lambda who: cuts.save(who, run, {"threshold": 0.2}),
            lambda who: cuts.forget(who, run),
            lambda who: predictions.typical_row(who, run),
            lambda who: predictions.feature_names(who, run),
            lambda who: predictions.download(who, prediction).file_to_stream.close(),
            lambda who: streams.predict(who, stream, ROWS),
            lambda who: streams.learn(who, stream, ROWS, None),
            lambda who: streams.model(who, stream),
            lambda who: searches.figure(who, search, "scores"),
            lambda who: jobs.cancel(who, search),
            lambda who: datasets.reread(who, dataset, {}),
            lambda who: naming.change(who, run, {"name": "Mine"}),
            lambda who: sharing.share(who, run, {"team": False}),
            lambda who: deletion.delete(who, run),
        ],
    }


def is_let_in(call, visitor):
    try:
        call(visitor)
    except NotFound:
        return False
    return True


def test_each_service_lets_in_just_those_who_may(owner, calls):
    visitors = {
        "guesser": LinkHolder("guessed"),
        "link holder": LinkHolder("sent"),
        "teammate": User.objects.create_user("other"),
        "owner": owner,
    }
    roles = list(visitors)
    for narrowest, own in calls.items():
        for at, call in enumerate(own):
            let_in = [role for role, visitor in visitors.items() if is_let_in(call, visitor)]
            assert let_in == roles[roles.index(narrowest) :], (narrowest, at)
