import pytest
from playwright.sync_api import expect

from tests import data

pytestmark = pytest.mark.xdist_group("server")


@pytest.fixture
def run(page):
    run = page.lab.upload(data.moons()).train("smo")
    page.goto(run.url)
    page.wait_for_selector("[data-figure=boundary][data-drawn]")
    return run


def open_the_box(page):
    with page.expect_response("**/share/"):
        page.get_by_role("button", name="Share", exact=True).click()
    return page.get_by_label("Everyone signed in")


def shared_with_team(run):
    return run.connection.json("POST", run.path("share/"), {"link": False})["team"]


def test_the_box_sends_what_was_chosen_after_a_lost_connection(page, run):
    box = open_the_box(page)
    alert = page.locator("#share [role=alert]")
    page.context.set_offline(True)
    box.click()
    expect(alert).to_be_visible()
    expect(box).not_to_be_checked()
    page.context.set_offline(False)
    expect(alert).to_be_hidden()
    assert not shared_with_team(run)
    for wanted in (True, False):
        with page.expect_response("**/share/"):
            box.press("Space")
        expect(box).to_be_checked(checked=wanted)
        expect(box).to_be_focused()
        assert shared_with_team(run) == wanted


def test_a_tick_just_as_the_box_is_redrawn_is_sent(page, run):
    tick = "() => setTimeout(() => document.getElementById('team').click())"
    page.evaluate(f"document.getElementById('share').addEventListener('htmx:afterSwap', {tick}, {{once: true}})")
    with page.expect_response(lambda response: response.request.method == "POST", timeout=15_000):
        open_the_box(page)
    assert shared_with_team(run)


def test_the_box_shows_a_change_made_elsewhere(page, run):
    run.share_with_team()
    expect(open_the_box(page)).to_be_checked()


def test_a_slow_change_is_not_overtaken_and_its_failure_is_shown(page, run):
    box = open_the_box(page)
    held = []
    page.route("**/share/", lambda route: held.append(route))
    box.click()
    for name in ("Done", "Share", "Done"):
        page.get_by_role("button", name=name, exact=True).click()
    assert [route.request.method for route in held] == ["POST"]
    held[0].abort("internetdisconnected")
    expect(page.locator("#share [role=alert]")).to_be_visible()


def test_a_chosen_expiry_outlasts_a_lost_connection_and_a_stale_box_does_not_lift_it(page, run):
    open_the_box(page)
    page.get_by_label("Expiry").select_option("1")
    page.context.set_offline(True)
    page.get_by_role("button", name="Create link").click()
    expect(page.locator("#share [role=alert]")).to_be_visible()
    page.context.set_offline(False)
    expect(page.locator("#share [role=alert]")).to_be_hidden()
    expect(page.get_by_label("Expiry")).to_have_value("1")
    page.get_by_label("Expiry").select_option("")
    run.share(expires_in_days=1)
    page.get_by_role("button", name="Create link").click()
    expect(page.locator("#share")).to_contain_text("Expires on")


def test_an_ended_sign_in_leads_to_the_sign_in_page(page, run):
    box = open_the_box(page)
    page.context.clear_cookies(name="marginlab_session")
    box.click()
    page.wait_for_url("**/sign-in/**")
    assert not shared_with_team(run)


def test_deleting_a_dataset_asks_what_to_keep(page, run):
    dataset = page.lab.datasets()[0]
    run.predict_dataset(dataset)
    page.goto(dataset.url)
    for name in ("Edit", "Delete"):
        page.get_by_role("button", name=name, exact=True).click()
    page.get_by_role("button", name="Delete for good").dispatch_event("click", {"detail": 2})  # of a double click
    page.get_by_label("Keep the 1 run").check()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_role("status")).to_contain_text("Deleted")
    assert len(page.lab.runs()) == 1 and not list(page.lab.connection.pages("predictions/"))
