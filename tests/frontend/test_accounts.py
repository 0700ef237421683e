"""What ends a sign-in, a token and a link."""

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client

from tests.frontend.test_access import visitor
from webapp.errors import WrongState
from webapp.models import Invitation
from webapp.services import accounts

NEW = {"new_password1": "plum-orbit-42", "new_password2": "plum-orbit-42"}


@pytest.fixture
def admin(owner):
    return User.objects.create_user("admin", is_staff=True)


def access(client):
    """Whether its token works, and whether its sign-in does."""
    return [client.get(path).status_code == 200 for path in ("/api/v1/runs/", "/runs/")]


def is_open(link):
    return Client().get(link).status_code == 200


def test_enabling_revives_nothing(owner, admin):
    old = visitor(owner)
    console = visitor(admin)
    link = accounts.invite(owner, by=admin)
    for action in ("disable", "enable"):
        console.post("/admin/", {"action": action, "member": "owner"})
    assert access(old) == [False, False] and not is_open(link)
    fresh = visitor(owner)
    console.post("/admin/", {"action": "enable", "member": "owner"})  # as from a stale page
    assert access(fresh) == access(console) == [True, True]


def test_nor_what_an_account_held_while_it_was_disabled(owner, admin):
    old = visitor(owner)
    User.objects.filter(pk=owner.pk).update(is_active=False)
    with pytest.raises(WrongState, match="disabled"):
        accounts.create_token(accounts.named("owner"), "new")
    accounts.set_enabled(admin, owner, True)
    assert access(old) == [False, False]


def test_an_admin_s_password_link_ends_tokens_and_sign_ins_once_it_is_used(owner, admin):
    old = visitor(owner)
    link = accounts.invite(owner, by=admin)
    browser = Client()
    assert access(old) == [True, True]
    browser.post(link, NEW)
    assert access(old) == [False, False] and browser.get("/runs/").status_code == 200


def test_changing_a_password_closes_links_and_other_sign_ins_and_keeps_tokens(owner, admin):
    own = visitor(owner)
    other = visitor(owner)
    links = [accounts.invite(owner, by=admin), accounts.invite(by=owner), accounts.invite(by=admin)]
    own.post("/account/", {"action": "password", "old_password": "a long password", **NEW})
    assert (access(own), access(other)) == ([True, True], [True, False])
    assert list(map(is_open, links)) == [False, False, True]


def test_so_does_the_command(owner, admin, monkeypatch):
    link = accounts.invite(owner, by=admin)
    monkeypatch.setattr("getpass.getpass", lambda prompt: "plum-orbit-42")
    call_command("changepassword", "owner")
    assert accounts.named("owner").check_password("plum-orbit-42") and not is_open(link)


def test_an_admin_lists_and_revokes_invitations(owner, admin):
    console = visitor(admin)
    links = [accounts.invite(by=admin), accounts.invite(owner, by=admin)]
    page = console.get("/admin/").text
    revoke = {"action": "revoke", "invitation": Invitation.objects.earliest("pk").pk}
    assert "A new account" in page and "Password for owner" in page
    assert visitor(owner).post("/admin/", revoke).status_code == 404 and is_open(links[0])
    console.post("/admin/", revoke)
    assert list(map(is_open, links)) == [False, True]
    assert "already been used or revoked" in console.post("/admin/", revoke, follow=True).text
