"""Every route, as each kind of visitor."""

import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from tests import data
from webapp.config.logs import SECRET
from webapp.models import ApiToken, Run
from webapp.services import accounts, comparisons, predictions, runs, searches, sharing, streams

OWNER = {"owner"}
TEAM = {"owner", "teammate"}
MEMBERS = TEAM | {"stranger"}
EVERYONE = MEMBERS | {"link holder", "nobody"}
HOLDERS = {"link holder"}
SHARED = "(runs|comparisons|streams)"
ALL = "(datasets|runs|comparisons|searches|predictions|streams)"
AUDIENCES = {
    r"GET (healthz|sign-in/|vendor/plotly-V\.js|api/v1/schema/|join/SECRET/)": EVERYONE,
    rf"GET (|{ALL}/|solvers/|solvers/fields/|api/|account/|streams/new/|api/v1/({ALL}|solvers)/)": MEMBERS,
    rf"POST (upload/|compare/|samples/NAME/|sign-out/|api/v1/({ALL}|comparisons/all-solvers)/)": MEMBERS,
    r"GET admin/": set(),
    rf"GET (api/v1/)?{SHARED}/ID/(|status/|cut/|figures/NAME/|(support-vectors|curve)(/|\.csv)|report\.html)": TEAM,
    rf"GET shared/{SHARED}/TOKEN/(|status/|cut/|figures/NAME/|support-vectors(/|\.csv)|curve\.csv)": HOLDERS,
    r"GET (api/v1/)?(datasets|searches|predictions)/ID/(|status/|classes/|split/|download/|figures/NAME/)": OWNER,
    rf"GET {SHARED}/ID/(share|why)/": OWNER,
    r"GET (api/v1/)?(runs|streams)/ID/model(/|\.json)": OWNER,
    r"POST runs/ID/(cut/save|seek)/": OWNER,
    rf"POST (api/v1/)?{ALL}/ID/(edit|delete|cancel|share|train|reread|again|fix|try|predict|stream|learn)/": OWNER,
    r"(POST|DELETE) api/v1/runs/ID/cut/": OWNER,
    rf"(PATCH|DELETE) api/v1/{ALL}/ID/(share/)?": OWNER,
}
PLACEHOLDERS = {"pk": "ID", "token": "TOKEN", "name": "NAME", "secret": "SECRET", "version": "V"}
FIGURES = {
    "runs": "confusion",
    "comparisons": "roc",
    "searches": "scores",
    "streams": "online-accuracy",
    "samples": "clouds",
}


def routes(patterns=None, prefix=""):
    for pattern in patterns or get_resolver().url_patterns:
        route = prefix + str(pattern.pattern).strip("^$")
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        else:
            route = re.sub(r"\(\?P<(\w+)>.*?[}+]\)(?=/)|<\w+:(\w+)>", lambda m: PLACEHOLDERS[m[1] or m[2]], route)
            yield route, [verb.upper() for verb in getattr(pattern.callback, "actions", ()) if verb != "head"]


def audience(method, route):
    return next((who for pattern, who in AUDIENCES.items() if re.fullmatch(pattern, f"{method} {route}")), None)


@pytest.fixture
def items(owner, dataset, finish):
    run, other = (finish(runs.start(owner, {"dataset": dataset.pk, "solver": name})) for name in ("scw1", "smo"))
    return {
        "datasets": dataset,
        "runs": run,
        "comparisons": comparisons.create(owner, {"runs": [run.pk, other.pk]}),
        "searches": finish(
            searches.start(owner, {"dataset": dataset.pk, "solver": "smo", "grid": {"C": [1]}, "folds": 2})
        ),
        "predictions": finish(predictions.start(owner, {"run": run.pk, "dataset": dataset.pk})),
        "streams": streams.start(owner, {"run": run.pk}),
    }


def visitor(user):
    client = Client(headers={"Authorization": f"Bearer {accounts.create_token(user, 'test')}"} if user else {})
    if user:
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.mark.parametrize("role", sorted(EVERYONE))
def test_every_route(role, owner, items, monkeypatch):
    monkeypatch.setattr("webapp.storage.files.remove", lambda folder: None)  # each request is rolled back
    monkeypatch.setattr("frontend.views.waiting.time.sleep", lambda seconds: None)
    monkeypatch.setattr("frontend.views.home.wait_briefly", lambda *_: None)
    for plural in ("runs", "comparisons", "streams"):
        sharing.share(items[plural].owner, items[plural], {"link": True, "team": role != "stranger"})
    user = owner if role == "owner" else User.objects.create_user("other") if role in MEMBERS else None
    secret = accounts.invite(by=owner).split("/")[2]
    wrong = []
    for route, verbs in routes():
        methods = verbs or [method for method in ("GET", "POST") if audience(method, route) is not None]
        assert methods and all(audience(method, route) is not None for method in methods), f"Who may use {route}?"
        plural = route.removeprefix("api/v1/").removeprefix("shared/").partition("/")[0]
        token = getattr(items.get(plural), "link_token", "") if role == "link holder" else "guessed"
        values = {
            "ID": getattr(items.get(plural), "pk", ""),
            "TOKEN": token,
            "NAME": FIGURES.get(plural),
            "SECRET": secret,
            "V": 1,
        }
        path = "/" + re.sub("[A-Z]+", lambda found, values=values: str(values[found[0]]), route)
        for method in methods:
            with transaction.atomic():
                reply = visitor(user).generic(method, path, "{}", "application/json")
                transaction.set_rollback(True)
            let_in = reply.status_code not in (401, 404) and "/sign-in/?next" not in reply.get("Location", "")
            let_in = let_in or (route == "sign-out/" and role in MEMBERS)
            if let_in != (role in audience(method, route)) or reply.status_code >= 500 or reply.status_code == 405:
                wrong.append((method, route, reply.status_code))
    assert wrong == []


def test_another_user_s_things_cannot_be_named_in_a_request(items):
    sharing.share(items["runs"].owner, items["runs"], {"team": True})
    other = visitor(User.objects.create_user("other"))
    run = str(items["runs"].pk)
    dataset = str(items["datasets"].pk)
    bodies = {
        "runs": {"dataset": dataset},
        "searches": {"dataset": dataset},
        "predictions": {"run": run, "dataset": dataset},
        "streams": {"run": run},
        "comparisons": {"runs": [run, run]},
    }
    for plural, body in bodies.items():
        assert "not yours" in other.post(f"/api/v1/{plural}/", body, "application/json").json()["error"]["message"]
        assert other.get(f"/api/v1/{plural}/").json()["count"] == 0
    assert other.get("/api/v1/runs/?team=true").json()["count"] == 1


def test_a_link_shows_only_what_is_drawn(client, owner, upload, finish):
    dataset = upload(data.frame().assign(salary_band="confidential"))
    run = finish(runs.start(owner, {"dataset": dataset.pk, "features": ["x1", "x2", "x3"], "name": "A run"}))
    sharing.share(run.owner, run, {})
    link = sharing.link_path(run)
    page = client.get(link)
    assert not re.search(f"salary_band|confidential|table.csv|{run.pk}|{dataset.pk}|<form[^>]*post", page.text)
    assert (page["Referrer-Policy"], page["X-Robots-Tag"]) == ("no-referrer", "noindex, nofollow")
    assert client.get(f"{link}figures/boundary/?x=x1&y=x2").status_code == 404
    assert run.link_token not in SECRET.sub("", f"Internal Server Error: {link}")


def test_an_expired_link_stays_dead(client, run):
    sharing.share(run.owner, run, {"expires_in_days": 1})
    link = sharing.link_path(run)
    assert client.get(link).status_code == 200
    Run.objects.update(link_expires=timezone.now() - timedelta(seconds=1))
    assert client.get(link).status_code == 404
    sharing.share(Run.objects.get().owner, Run.objects.get(), {})
    assert client.get(link).status_code == 404


def test_revoked_tokens_and_disabled_accounts_stop_at_once(client, owner, run):
    sharing.share(run.owner, run, {})
    first = visitor(owner)
    second = visitor(owner)
    assert first.get("/api/v1/runs/").status_code == 200
    first.post("/account/", {"action": "revoke", "token": ApiToken.objects.earliest("pk").pk})
    assert [each.get("/api/v1/runs/").status_code for each in (first, second)] == [401, 200]
    visitor(User.objects.create_user("admin", is_staff=True)).post("/admin/", {"action": "disable", "member": "owner"})
    assert [second.get(path).status_code for path in ("/api/v1/runs/", "/runs/", sharing.link_path(run))] == [
        401,
        302,
        404,
    ]


def test_tokens_are_stored_hashed(owner):
    assert accounts.create_token(owner, "laptop")[5:] not in str(ApiToken.objects.values().get())


def test_sign_in_is_throttled_for_one_account(client, owner):
    User.objects.create_user("other", password="another password")
    for _ in range(5):
        client.post("/sign-in/", {"username": "owner", "password": "wrong"})
    assert client.post("/sign-in/", {"username": "owner", "password": "a long password"}).status_code == 429
    assert client.post("/sign-in/", {"username": "other", "password": "another password"}).status_code == 302


def test_a_first_account_link_works_once_and_only_while_there_is_none(client, transactional_db):
    used = accounts.invite(admin=True)
    spare = accounts.invite(admin=True)
    client.post(used, {"username": "first", "password1": "plum-orbit-42", "password2": "plum-orbit-42"})
    assert User.objects.get().is_staff and client.get("/admin/").status_code == 200
    assert client.get(used).status_code == client.get(spare).status_code == 404
