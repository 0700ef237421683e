"""Choosing a split, and following a warning to its cure."""

import pytest
from playwright.sync_api import expect

from tests import data

pytestmark = pytest.mark.xdist_group("server")


def test_the_form_says_which_split_and_one_click_changes_it(page):
    table = data.recordings(name="subject", write="{person}").sample(frac=1, random_state=0)
    table = table.assign(when=data.log(360).when.to_numpy(), mood=["up", "down", "down"] * 120)
    page.goto(page.lab.upload(table).url)
    split = page.locator("#split")
    expect(split).to_contain_text("“subject” is an identifier that repeats")
    expect(page.locator("[name=features][value=subject]")).to_be_disabled()
    page.select_option("[name=target]", "mood")
    expect(split).to_contain_text("The file is a log, in the order of “when”")
    expect(page.locator("[name=features][value=subject]")).to_be_enabled()
    split.get_by_text("Random", exact=True).click()
    expect(split).to_contain_text("may be higher than on new rows")
    page.select_option("[name=target]", "label")
    expect(split).to_contain_text("at random from each class. “subject” is an identifier")
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.locator("#verdict")).to_contain_text("may be higher than on new rows")
    assert (page.lab.runs()[0].split, page.lab.runs()[0].split_by) == ("random", None)
    page.go_back()
    expect(page.locator("#split-random")).to_be_checked()
    expect(split).to_contain_text("may be higher than on new rows")


@pytest.mark.filterwarnings("ignore::marginlab_client.ScoreWarning")
def test_a_warning_s_button_trains_without_the_fault(page):
    page.goto(page.lab.upload(data.leaky()).train().url)
    page.get_by_role("button", name="Train without “reason”").dblclick()
    expect(page.locator(".verdict dd.accent")).to_be_visible()
    assert [len(run.features) for run in page.lab.runs()] == [3, 4]
